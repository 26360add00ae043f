package sap

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// Lease is a session on loan. All its calls go to the same session, or fail.
type Lease struct {
	pool             *Pool
	logon            Logon
	session          Session
	broken           bool
	opened, returned time.Time
	// release gives back the permit, if there is one.
	release func()
}

// Call calls a function. Exceptions and dumps are permanent errors.
func (l *Lease) Call(ctx context.Context, function *Function, in Params) (Params, error) {
	if l.broken {
		return Params{}, fmt.Errorf("system %s: the session was lost before %s", l.pool.name, function.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var out Params
	err := l.pool.guarded(ctx, l.logon, func() (err error) {
		if l.session == nil {
			if l.session, err = l.pool.connector.Connect(ctx, l.logon); err != nil {
				return err
			}
		}
		began := time.Now()
		if out, err = l.session.Call(ctx, function, in); l.pool.Observe != nil {
			l.pool.Observe(function.Name, time.Since(began))
		}
		return err
	})
	if err == nil {
		return out, nil
	}
	l.broken = !sessionSurvives(err)
	if !l.broken || errors.As(err, new(*Dump)) {
		err = fault.Permanent(err)
	}
	return Params{}, fmt.Errorf("system %s: %w", l.pool.name, err)
}

// Return gives back a session that holds no uncommitted work. The lease must not be used again.
func (l *Lease) Return() {
	if l.broken || l.session == nil {
		l.Discard()
		return
	}
	l.pool.keep(l)
	<-l.pool.slots
}

// Discard ends the session in place of returning it.
func (l *Lease) Discard() {
	if l.close(); l.broken {
		// Whatever cut this session off has probably cut off the idle ones too.
		l.pool.CloseIdle()
	}
	<-l.pool.slots
}

func (l *Lease) close() {
	if l.session != nil {
		l.session.Close()
	}
	if l.release != nil {
		l.release()
	}
}
