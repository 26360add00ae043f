package load

import (
	"context"
	"errors"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

// errProven ends a probing attempt.
var errProven = errors.New("a commit has been seen to save")

// Probe loads a batch up to the first commit that is seen to change the target,
// and reports whether there was one. If there was none, the batch is done.
func (l *Loader) Probe(ctx context.Context, batch int) (result spec.BatchResult, proven bool, err error) {
	if result, err = l.attempt(ctx, batch, true); errors.Is(err, errProven) {
		return result, true, nil
	}
	return result, false, err
}

// prove reads a unit back after its commit, and stops the load if the commit has saved nothing.
func (a *attempt) prove(ctx context.Context, items []item, before [][]readback.Copy) error {
	proof, err := a.settler.Prove(ctx, a.Plan.Layout, entriesOf(items), before)
	switch {
	case err != nil:
		return err
	case proof.Failure != "" && proof.Doubt != "":
		return fault.Permanentf("system %s answered OK to the first commit, but object %s is in doubt, so the load has stopped: %s. "+
			"Check that the definition sends the legacy reference to the field from which it is read back", a.def.TargetSystem, items[0].Key, proof.Doubt)
	case proof.Failure != "":
		return fault.Permanentf("system %s answered OK to the first commit, but %s, so the load has stopped. %s", a.def.TargetSystem, proof.Failure, a.advice().FirstCommit)
	case proof.Changed:
		a.Proven.Store(true)
		if a.probing {
			return errProven
		}
	}
	return nil
}
