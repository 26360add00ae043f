package plan

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
)

// Refer adds objects of another migration whose target keys the plan uses.
func (w *Writer) Refer(references lookup.References) error {
	hash, err := store.Seal(w.store, folderOf(w.runID), references)
	w.Manifest.References = append(w.Manifest.References, hash)
	return err
}

// CheckReferences refuses a plan that has something to send, if the target has lost an object that it refers to.
func (p *Plan) CheckReferences(ctx context.Context, l *ledger.Ledger, systems system.Directory) error {
	if len(p.Batches) == 0 {
		return nil
	}
	return p.EachLostReference(ctx, l, systems, func(_ string, lost []lookup.Lost) error {
		return fault.Permanentf("system %s has changed since the dry run: the plan refers to %s. Nothing was sent. Start a new run", p.Definition.TargetSystem, lost[0].Text)
	})
}

// EachLostReference looks in the target for the objects that the plan refers to, and calls visit with some of those that it has lost.
func (p *Plan) EachLostReference(ctx context.Context, l *ledger.Ledger, systems system.Directory, visit func(migration string, lost []lookup.Lost) error) error {
	if len(p.References) == 0 {
		return nil
	}
	layouts, err := l.Layouts(ctx)
	if err != nil {
		return err
	}
	for _, hash := range p.References {
		references, err := store.Unseal[lookup.References](p.store, p.folder, hash)
		if err != nil {
			return err
		}
		lost, err := references.Lost(ctx, p.Definition, systems, layouts[references.Layout])
		if err == nil && len(lost) > 0 {
			err = visit(references.Migration, lost)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
