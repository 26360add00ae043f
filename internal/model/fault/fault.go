// Package fault separates errors that a retry can cure from those that it
// cannot. An error is retried unless it is marked permanent.
package fault

import (
	"errors"
	"fmt"
)

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// Permanent marks err as one that trying again will not change. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

// Permanentf is fmt.Errorf for a permanent error.
func Permanentf(format string, args ...any) error { return permanent{fmt.Errorf(format, args...)} }

// IsPermanent reports whether err or an error that it wraps is permanent.
func IsPermanent(err error) bool { return errors.As(err, new(permanent)) }
