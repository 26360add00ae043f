package sap

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/fault"
)

const (
	// callTimeout bounds every call, so that a silent system cannot hold a step for ever.
	callTimeout = 10 * time.Minute
	// maxIdle stays well below the time after which SAP ends an idle session.
	maxIdle = 10 * time.Second
)

// Pool lends the sessions of one system, up to a limit. Because SAP locks a
// user after a few wrong passwords, credentials go to SAP in one call alone
// until they have worked, and never again once they have been refused.
type Pool struct {
	name      string
	connector Connector
	logon     func() (Logon, error)
	slots     chan struct{}
	// trial is held by the call that tries unproven credentials.
	trial chan struct{}

	mu       sync.Mutex
	idle     []*Lease
	accepted map[Logon]bool
}

// NewPool returns a pool for the system that definitions call name. It asks
// logon for every lease, so a password or token can change while it runs.
func NewPool(name string, connector Connector, logon func() (Logon, error), sessions int) *Pool {
	return &Pool{
		name: name, connector: connector, logon: logon,
		slots: make(chan struct{}, sessions), trial: make(chan struct{}, 1), accepted: map[Logon]bool{},
	}
}

// Call makes one call on any session. It is for functions that leave nothing to commit.
func (p *Pool) Call(ctx context.Context, function *Function, in Params) (Params, error) {
	for retried := false; ; retried = true {
		lease, err := p.Lease(ctx)
		if err != nil {
			return Params{}, err
		}
		reused := lease.session != nil
		out, err := lease.Call(ctx, function, in)
		lease.Return()
		// SAP may have ended the session while it was idle.
		if err == nil || !reused || retried || fault.IsPermanent(err) || ctx.Err() != nil {
			return out, err
		}
	}
}

// Lease waits for a free session and lends it out.
func (p *Pool) Lease(ctx context.Context) (*Lease, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	logon, err := p.logon()
	if err != nil {
		<-p.slots
		return nil, fault.Permanentf("system %s: %w", p.name, err)
	}
	for lease := p.takeIdle(); lease != nil; lease = p.takeIdle() {
		// A busy session would otherwise outlive its token.
		if time.Since(lease.returned) < maxIdle && lease.logon == logon {
			return lease, nil
		}
		lease.session.Close()
	}
	return &Lease{pool: p, logon: logon}, nil
}

// CloseIdle ends the sessions that are not lent out.
func (p *Pool) CloseIdle() {
	for lease := p.takeIdle(); lease != nil; lease = p.takeIdle() {
		lease.session.Close()
	}
}

func (p *Pool) takeIdle() *Lease {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	lease := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return lease
}

func (p *Pool) verdictOn(logon Logon) (accepted, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	accepted, known = p.accepted[logon]
	return accepted, known
}

// guarded runs call unless the credentials are known to be wrong, and learns from its result.
func (p *Pool) guarded(ctx context.Context, logon Logon, call func() error) error {
	if _, known := p.verdictOn(logon); !known {
		select {
		case p.trial <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if _, known = p.verdictOn(logon); known {
			<-p.trial
		} else {
			defer func() { <-p.trial }()
		}
	}
	err := ErrLogon
	if accepted, known := p.verdictOn(logon); accepted || !known {
		err = call()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(err, ErrLogon) {
		p.accepted[logon] = false
		return fmt.Errorf("%w for %s in client %s. It is not tried again, since SAP would lock the user: "+
			"correct the password file, or the variables and restart the worker", err, logon, p.connector.Client())
	}
	if _, known := p.accepted[logon]; !known && sessionSurvives(err) {
		p.accepted[logon] = true
	}
	return err
}

func sessionSurvives(err error) bool { return err == nil || errors.As(err, new(*Exception)) }

// Lease is a session on loan. All its calls go to the same session, or fail.
type Lease struct {
	pool     *Pool
	logon    Logon
	session  Session
	broken   bool
	returned time.Time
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
		out, err = l.session.Call(ctx, function, in)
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
	l.returned = time.Now()
	l.pool.mu.Lock()
	l.pool.idle = append(l.pool.idle, l)
	l.pool.mu.Unlock()
	<-l.pool.slots
}

// Discard ends the session in place of returning it.
func (l *Lease) Discard() {
	if l.session != nil {
		l.session.Close()
	}
	if l.broken {
		// Whatever cut this session off has probably cut off the idle ones too.
		l.pool.CloseIdle()
	}
	<-l.pool.slots
}
