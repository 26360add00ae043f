package plan

import (
	"context"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
)

// Version describes an object as a commit of this plan would carry it. Its batch counts from zero.
func (p *Plan) Version(run ledger.RunNumber, batch int, object system.Object) ledger.Version {
	return ledger.Version{
		Run: run, Batch: batch + 1, Layout: p.Layout.ID, Hash: p.Layout.Hash(object.Rows), Source: object.Source, Rules: p.Rules,
		Imprint: p.Layout.Imprint(object.Rows), TargetKey: p.Layout.TargetKey(object.Root(), nil),
	}
}

// Settler returns what settles the commits of the migration, whichever of its plans has sent them.
func (m *Manifest) Settler(s *store.Store, section *ledger.Section, target system.Finder) settle.Settler {
	sent := &sentRows{store: s, section: section, plans: map[ledger.RunNumber]*Plan{}}
	return settle.Settler{Section: section, Target: target, Protocol: m.Protocol, Layout: m.Layout, SettleTime: m.Definition.Timeouts.Settle.Std(), Sent: sent.rows}
}

// Settler is Manifest.Settler for the plan's own store.
func (p *Plan) Settler(section *ledger.Section, target system.Finder) settle.Settler {
	return p.Manifest.Settler(p.store, section, target)
}

// sentRows follows the ledger's pointers into plans.
type sentRows struct {
	store   *store.Store
	section *ledger.Section

	mu    sync.Mutex
	plans map[ledger.RunNumber]*Plan
	// batches holds the last few that were read: the versions that are asked for together come from few batches.
	batches map[store.Hash]map[system.Key][][]system.Row
}

const batchesKept = 8

func (s *sentRows) rows(ctx context.Context, key system.Key, version ledger.Version) ([][]system.Row, error) {
	if version.Rows != nil || version.Batch == 0 {
		return version.Rows, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	batch, err := s.batch(ctx, version)
	if fault.IsPermanent(err) {
		// The plan has been pruned, or the store was lost.
		return nil, nil
	}
	return batch[key], err
}

func (s *sentRows) batch(ctx context.Context, version ledger.Version) (map[system.Key][][]system.Row, error) {
	if s.plans[version.Run] == nil {
		id, err := s.section.PlanOf(ctx, version.Run)
		if err != nil {
			return nil, err
		}
		if s.plans[version.Run], err = Open(s.store, id); err != nil {
			return nil, err
		}
	}
	sender := s.plans[version.Run]
	file := sender.Batches[version.Batch-1].Objects
	if s.batches[file] != nil {
		return s.batches[file], nil
	}
	objects, err := sender.Objects(version.Batch - 1)
	if err != nil {
		return nil, err
	}
	if s.batches == nil || len(s.batches) >= batchesKept {
		s.batches = map[store.Hash]map[system.Key][][]system.Row{}
	}
	s.batches[file] = make(map[system.Key][][]system.Row, len(objects))
	for _, object := range objects {
		s.batches[file][object.Key] = object.Rows
	}
	return s.batches[file], nil
}
