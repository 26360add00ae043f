package control

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/ahead"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
)

// mostFilesAhead bounds the memory of rows that have been read from the target.
const mostFilesAhead = 8

// Loaded is a plan with what reconciliation has found out about its objects.
type Loaded struct {
	Plan    *plan.Plan
	Section *ledger.Section
	Systems system.Directory
	Target  system.Target
	// NotArrived holds the plan's objects that are rejected, in doubt or pending.
	NotArrived      map[system.Key]ledger.Outcome
	AcceptedObjects map[system.Key]bool
	Acceptances     ledger.Acceptances
}

type reconciling struct {
	*control
	bridges *bridges
	// sql is nil where the target's side has its own table. inOwnTable then holds its figures.
	sql        *snapshot.Evaluator
	inOwnTable figures
}

// page is a file of shares with what the ledger and the target have of their objects.
type page struct {
	shares  []share
	entries []*ledger.Entry
	loaded  []system.Key
	tables  [][]system.Row
}

// Reconcile holds the source's side of each control, as the plan has frozen it, against the target.
func Reconcile(ctx context.Context, l Loaded) (*Report, error) {
	def := l.Plan.Definition
	left, err := plan.Unseal[[]leftOut](l.Plan, l.Plan.OutOfScope)
	if err != nil {
		return nil, err
	}
	controls, all := make([]*reconciling, len(def.Controls)), make([]*bridges, len(def.Controls))
	for i, described := range def.Controls {
		all[i] = newBridges(described, def.SampleSize)
		left[i].addTo(all[i])
		controls[i] = &reconciling{control: &control{ControlTotal: described}, bridges: all[i]}
		if err := controls[i].open(ctx, l); err != nil {
			return nil, controls[i].explain(fmt.Errorf("target: %w", err))
		}
		if sql := controls[i].sql; sql != nil {
			defer sql.Close()
		}
	}
	err = ahead.Run(ctx, min(def.Sessions, mostFilesAhead), func(q *ahead.Queue[page]) error {
		for _, hash := range l.Plan.Controls {
			if err := q.Add(func(ctx context.Context) (page, error) { return l.read(ctx, controls, hash) }); err != nil {
				return err
			}
		}
		return nil
	}, func(p page) error {
		c := controls[p.shares[0].Control]
		return c.explain(c.add(ctx, l, p))
	})
	if err != nil {
		return nil, err
	}
	return newReport(all, mask.For(def, l.Plan.Layout), l.Acceptances), nil
}

func (c *reconciling) open(ctx context.Context, l Loaded) (err error) {
	if err := c.describeTarget(ctx, Migration{Definition: l.Plan.Definition, Systems: l.Systems, Target: l.Target}, l.Plan.Layout); err != nil {
		return err
	}
	if countsObjects(c.ControlTotal) {
		c.sql, err = c.target.Evaluator(ctx, sourceKey)
		return err
	}
	c.inOwnTable, _, err = c.target.readNow(ctx, l.Plan.Store(), l.Systems)
	c.bridges.add(inTarget, c.inOwnTable)
	return err
}

func (l Loaded) read(ctx context.Context, controls []*reconciling, file store.Hash) (p page, err error) {
	if p.shares, err = plan.Unseal[[]share](l.Plan, file); err != nil {
		return p, err
	}
	keys := make([]system.Key, len(p.shares))
	for i, s := range p.shares {
		keys[i] = s.Key
	}
	c := controls[p.shares[0].Control]
	if p.entries, err = l.Section.Entries(ctx, keys); err != nil || c.sql == nil {
		return p, err
	}
	var sought []readback.Sought
	for _, entry := range p.entries {
		if entry.Saved == nil {
			continue
		}
		next, err := l.sought(ctx, entry)
		if err != nil {
			return p, err
		}
		p.loaded, sought = append(p.loaded, entry.Key), append(sought, next)
	}
	p.tables, err = c.readObjects(ctx, l.Target, l.Plan.Layout, p.loaded, sought)
	return p, c.explain(err)
}

// sought also looks under the other keys that the target has returned for an object, unless it has since given them to another.
func (l Loaded) sought(ctx context.Context, entry *ledger.Entry) (readback.Sought, error) {
	sought := readback.Sent(*entry.Saved, nil)
	others := slices.DeleteFunc(slices.Clone(entry.ReturnedKeys), func(key system.Row) bool { return slices.Equal(key, entry.Saved.TargetKey) })
	if len(others) == 0 {
		return sought, nil
	}
	owners, err := l.Section.Owners(ctx, others)
	for _, key := range others {
		if _, taken := owners.Other(key, entry.Key); !taken {
			sought.Keys = append(sought.Keys, key)
		}
	}
	return sought, err
}

func (c *reconciling) add(ctx context.Context, l Loaded, p page) (err error) {
	var target map[system.Key]figures
	if c.sql != nil {
		if target, err = c.evaluate(ctx, c.sql, p.loaded, p.tables); err != nil {
			return err
		}
	}
	for i, s := range p.shares {
		if c.sql == nil && s.AddedUnknown && p.entries[i].Saved != nil {
			// Its added rows may be in any group.
			c.bridges.distrust(s.Key, c.inOwnTable)
		}
		outcome, open := l.NotArrived[s.Key]
		switch entry := p.entries[i]; {
		case open:
			c.bridges.addOpen(openColumns[outcome], s, target[s.Key])
		case c.sql == nil && (entry.Saved != nil || s.Key == ""):
			// The target's own table does not say which object a row belongs to.
			c.bridges.addSource(s, merged)
		case entry.Saved != nil:
			c.bridges.addArrived(s, target[s.Key], l.AcceptedObjects[s.Key])
		case entry.Unsettled():
			c.bridges.addOpen(inDoubt, s, nil)
		default:
			c.bridges.addAbsent(s)
		}
	}
	return nil
}
