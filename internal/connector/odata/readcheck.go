package odata

import (
	"crypto/sha256"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// readCheck checks that a read has had each row exactly once. Pages have no snapshot in common, so a change
// between two of them can repeat or skip a row: that is worth a retry, and a fault within one page is not.
type readCheck struct {
	*selection
	pages         int32
	rows, counted int64
	// seen holds the page on which each key has come.
	seen map[[16]byte]int32
}

func newReadCheck(s *selection) *readCheck {
	return &readCheck{selection: s, counted: noCount, seen: map[[16]byte]int32{}}
}

// add returns the rows of a page that the query selects.
func (t *readCheck) add(p page) ([]system.Row, error) {
	// Some services count only the page.
	t.pages++
	if t.pages == 1 && (p.next == "" || p.count != int64(len(p.entities))) {
		t.counted = p.count
	}
	rows := make([]system.Row, 0, len(p.entities))
	for _, e := range p.entities {
		t.rows++
		holds := false
		row, err := t.row(e)
		if err == nil {
			holds, err = t.holds(row)
		}
		if err != nil {
			return nil, fault.Permanentf("row %d %s: %w", t.rows, t.describe(e), err)
		}
		if err := t.once(e, row); err != nil {
			return nil, err
		}
		if holds {
			rows = append(rows, row.Pick(t.wanted))
		}
	}
	return rows, nil
}

func (t *readCheck) once(e entity, row system.Row) error {
	if len(t.key) == 0 {
		return nil
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", row.Pick(t.key)))
	key := [16]byte(sum[:])
	switch earlier := t.seen[key]; earlier {
	case 0:
		t.seen[key] = t.pages
		return nil
	case t.pages:
		return fault.Permanentf("the service has two rows with the key %s", t.describe(e))
	default:
		return fmt.Errorf("the key %s is on pages %d and %d: the rows changed while they were read, or the service keeps no order", t.describe(e), earlier, t.pages)
	}
}

func (t *readCheck) complete() error {
	switch {
	case t.counted < 0 || t.rows == t.counted:
		return nil
	case t.pages == 1:
		return fault.Permanentf("the service counts %d rows, but sent %d and no link to more", t.counted, t.rows)
	}
	return fmt.Errorf("the service counts %d rows, but sent %d: they changed while they were read, or the service cuts its answers", t.counted, t.rows)
}
