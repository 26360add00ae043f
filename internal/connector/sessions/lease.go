package sessions

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Session is an open session, of which the pool only needs to know how to end it.
type Session interface{ Close() }

// survivable is an error after which the session is still open, and which proves that the logon has worked.
type survivable interface {
	error
	SessionSurvives()
}

func sessionSurvives(err error) bool { return err == nil || errors.As(err, new(survivable)) }

// Lease is one of a pool's places, lent to one caller.
type Lease struct {
	Logon Logon
	// Session is nil until the borrower opens one. The pool lends it out again once the lease is returned.
	Session Session

	pool             *Pool
	broken           bool
	opened, returned time.Time
	// release gives back the permit, if there is one.
	release func()
}

// Do runs one call with a time limit, unless the logon is known to be wrong. The call returns
// ErrLogon if SAP refuses it. Any error breaks the lease, unless it has a method SessionSurvives.
func (l *Lease) Do(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := l.pool.guardLogon(ctx, l.Logon, func() error { return call(ctx) })
	if err == nil {
		return nil
	}
	l.broken = !sessionSurvives(err)
	return fmt.Errorf("system %s: %w", l.pool.name, err)
}

// Broken reports whether a call has lost the session.
func (l *Lease) Broken() bool { return l.broken }

// Return gives back a session that holds no uncommitted work. The lease must not be used again.
func (l *Lease) Return() {
	if l.broken {
		l.Discard()
		return
	}
	l.pool.keep(l)
	<-l.pool.slots
}

// Discard ends the session instead of returning it.
func (l *Lease) Discard() {
	l.close()
	if l.broken {
		// Whatever cut this session off has probably cut off the idle ones as well.
		l.pool.CloseIdle()
	}
	<-l.pool.slots
}

func (l *Lease) close() {
	if l.Session != nil {
		l.Session.Close()
	}
	if l.release != nil {
		l.release()
	}
}
