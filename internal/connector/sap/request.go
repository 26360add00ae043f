package sap

import (
	"context"
	"fmt"
	"time"
)

// Request runs a request that needs no session, under the same limits as a call.
// send returns ErrLogon if the logon is refused.
func (p *Pool) Request(ctx context.Context, label string, send func(context.Context, Logon) error) error {
	lease, err := p.Lease(ctx)
	if err != nil {
		return err
	}
	defer lease.Discard()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err = p.guarded(ctx, lease.logon, func() error {
		began := time.Now()
		err := send(ctx, lease.logon)
		if p.Observe != nil {
			p.Observe(label, time.Since(began))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("system %s: %w", p.name, err)
	}
	return nil
}
