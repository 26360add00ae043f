package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/ledger"
	"github.com/sapmigrate/sapmigrate/internal/readback"
	"github.com/sapmigrate/sapmigrate/internal/system"
)

// errProven ends a probing attempt.
var errProven = errors.New("a commit has been seen to save")

// prove reads a unit back after its commit. A commit outside the session of its
// BAPI answers OK and saves nothing, so only a change in the target counts: an
// object that was equal before is loaded, but proves nothing.
func (a *attempt) prove(ctx context.Context, items []item, before [][]readback.Copy) error {
	sought := make([]readback.Sought, len(items))
	for i, it := range items {
		sought[i] = readback.Under(it.Rows, it.entry.Latest().TargetKey)
	}
	after, err := readback.Read(ctx, a.Target, a.Plan.Layout, sought)
	if err != nil {
		return err
	}
	changed := false
	for i, it := range items {
		if a.Plan.Layout.AssignsKey() && len(a.Plan.Layout.Reference) > 0 {
			// The number of a lost commit may have gone to another document.
			after[i] = slices.DeleteFunc(after[i], func(c readback.Copy) bool { return !c.SameReference })
		}
		same := slices.EqualFunc(before[i], after[i], func(x, y readback.Copy) bool { return slices.Equal(x.Differences, y.Differences) })
		switch {
		case len(sought[i].Keys) == 0 && len(a.Plan.Layout.Reference) == 0:
			// There is no way to look; land leaves it in doubt.
		case len(after[i]) == 0:
			return a.notSaved(ctx, items, fmt.Sprintf("object %s is not in %s", it.Key, a.Plan.Layout.Parts[0].Table))
		case !same:
			changed = true
		}
	}
	for i, it := range items {
		if !changed && len(after[i]) > 0 && len(after[i][0].Differences) > 0 {
			return a.notSaved(ctx, items, fmt.Sprintf("object %s is unchanged as %s (%s)", it.Key, system.KeyOf(after[i][0].Key), after[i][0].Differences[0]))
		}
	}
	if err := a.land(ctx, items); err != nil || !changed {
		return err
	}
	return errProven
}

// notSaved stops the load. The commit stays open in the ledger, so every later run looks for it again.
func (a *attempt) notSaved(ctx context.Context, items []item, finding string) error {
	for _, it := range items {
		it.entry.State = ledger.Pending
	}
	if err := a.Book.Save(ctx, entriesOf(items)...); err != nil {
		return err
	}
	return fault.Permanentf("the first commit on system %s answered OK, but %s, so the load has stopped. "+
		"Most likely the connection is stateless, and the commit ran in another session than %s: SAP's SOAP service is so by default. "+
		"If the object does exist in SAP, correct target_table and the key's mapping before you run again",
		a.def.TargetSystem, finding, a.def.TargetBAPI)
}
