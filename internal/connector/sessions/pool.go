package sessions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
)

const (
	// callTimeout limits every call, so that a silent system cannot hold a step for ever.
	callTimeout = 10 * time.Minute
	// maxIdle stays well below the time after which SAP ends an idle session.
	maxIdle = 10 * time.Second
	// A session gives its permit back after it has been idle for maxIdlePermit, or open for maxPermitAge.
	maxIdlePermit = 500 * time.Millisecond
	maxPermitAge  = 30 * time.Second
	// PermitInterval is how often a pool asks for a permit while there is none.
	PermitInterval = 50 * time.Millisecond
)

// Pool lends the sessions of one system, up to a limit. Because SAP locks a
// user after a few wrong passwords, only one call at a time uses credentials
// that have not worked yet, and none uses credentials that have been refused.
type Pool struct {
	// Permits, if set before the first call, limits sessions across processes. It
	// returns how to give a permit back, or nil while none is free.
	Permits func(context.Context) (release func(), err error)
	// Observe, if set before the first call, is told how long each call has taken.
	Observe func(function string, took time.Duration)

	name   string
	client string
	logon  func() (Logon, error)
	slots  chan struct{}
	// trial is held by the call that tries unproven credentials.
	trial chan struct{}

	mu       sync.Mutex
	idle     []*Lease
	sweeping bool
	accepted map[Logon]bool
}

// NewPool returns a pool for the system that definitions call name. It asks
// logon for every lease, so a password or token can change while it runs.
func NewPool(name, client string, logon func() (Logon, error), limit int) *Pool {
	return &Pool{
		name: name, client: client, logon: logon,
		slots: make(chan struct{}, limit), trial: make(chan struct{}, 1), accepted: map[Logon]bool{},
	}
}

// Name is what definitions call the system.
func (p *Pool) Name() string { return p.name }

// Took tells Observe of a call that ends now.
func (p *Pool) Took(label string, began time.Time) {
	if p.Observe != nil {
		p.Observe(label, time.Since(began))
	}
}

// Lease waits for a free session and lends it out.
func (p *Pool) Lease(ctx context.Context) (*Lease, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lease, err := p.idleOrNew(ctx)
	if err != nil {
		<-p.slots
		return nil, err
	}
	return lease, nil
}

func (p *Pool) idleOrNew(ctx context.Context) (*Lease, error) {
	logon, err := p.logon()
	if err != nil {
		return nil, fault.Permanentf("system %s: %w", p.name, err)
	}
	for {
		for lease := p.takeIdle(); lease != nil; lease = p.takeIdle() {
			// A busy session would otherwise outlive its token, or keep its permit from other workers.
			if time.Since(lease.returned) < maxIdle && lease.Logon == logon && (p.Permits == nil || time.Since(lease.opened) < maxPermitAge) {
				return lease, nil
			}
			lease.close()
		}
		lease := &Lease{pool: p, Logon: logon, opened: time.Now()}
		if p.Permits == nil {
			return lease, nil
		}
		if lease.release, err = p.Permits(ctx); err != nil || lease.release != nil {
			return lease, err
		}
		if wait.For(ctx, PermitInterval) != nil {
			return nil, ctx.Err()
		}
	}
}

// InUse is how many sessions are lent out or waited for.
func (p *Pool) InUse() int { return len(p.slots) }

// CloseIdle ends the sessions that are not lent out.
func (p *Pool) CloseIdle() {
	for lease := p.takeIdle(); lease != nil; lease = p.takeIdle() {
		lease.close()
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

// keep makes a session idle. One that holds a permit is ended soon, as another worker may be waiting.
func (p *Pool) keep(lease *Lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	lease.returned, p.idle = time.Now(), append(p.idle, lease)
	if p.Permits != nil && !p.sweeping {
		p.sweeping = true
		time.AfterFunc(maxIdlePermit, p.sweep)
	}
}

func (p *Pool) sweep() {
	p.mu.Lock()
	// The sessions are in the order in which they came back.
	count := 0
	for count < len(p.idle) && time.Since(p.idle[count].returned) >= maxIdlePermit {
		count++
	}
	stale := slices.Clone(p.idle[:count])
	p.idle = slices.Delete(p.idle, 0, count)
	p.sweeping = len(p.idle) > 0
	if p.sweeping {
		time.AfterFunc(maxIdlePermit, p.sweep)
	}
	p.mu.Unlock()
	for _, lease := range stale {
		lease.close()
	}
}

func (p *Pool) isAccepted(logon Logon) (accepted, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	accepted, known = p.accepted[logon]
	return accepted, known
}

// guardLogon runs call unless the credentials are known to be wrong, and learns from its result.
func (p *Pool) guardLogon(ctx context.Context, logon Logon, call func() error) error {
	if _, known := p.isAccepted(logon); !known {
		select {
		case p.trial <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if _, known = p.isAccepted(logon); known {
			<-p.trial
		} else {
			defer func() { <-p.trial }()
		}
	}
	err := ErrLogon
	if accepted, known := p.isAccepted(logon); accepted || !known {
		err = call()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(err, ErrLogon) {
		p.accepted[logon] = false
		return fmt.Errorf("%w for %s in client %s. It is not tried again, because SAP would lock the user. "+
			"Correct the password file, or correct the variables and restart the worker", err, logon, p.client)
	}
	if _, known := p.accepted[logon]; !known && sessionSurvives(err) {
		p.accepted[logon] = true
	}
	return err
}
