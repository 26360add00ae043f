package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// updatePause is the time between looks for an update that nobody has waited for.
const updatePause = 250 * time.Millisecond

// errProven ends a probing attempt.
var errProven = errors.New("a commit has been seen to save")

// effect is what a commit is seen to have done.
type effect struct {
	changed bool
	// failure is set where it has not saved.
	failure string
}

// prove reads a unit back after its commit. A commit outside the session of its
// BAPI answers OK and saves nothing, so only a change in the target counts: an
// object that was equal before is loaded, but proves nothing.
func (a *attempt) prove(ctx context.Context, items []item, before [][]readback.Copy) error {
	seen, err := a.observe(ctx, items, before)
	// A function that commits by itself need not wait for its update.
	due := a.settler().Due(*items[0].entry.Latest())
	for err == nil && seen.failure != "" && a.def.BAPI.CommitsItself && time.Now().Before(due) {
		if err = wait.For(ctx, updatePause); err == nil {
			seen, err = a.observe(ctx, items, before)
		}
	}
	if err != nil {
		return err
	}
	if seen.failure != "" {
		return a.notSaved(ctx, items, seen.failure)
	}
	if err := a.land(ctx, items); err != nil || !seen.changed {
		return err
	}
	return errProven
}

func (a *attempt) observe(ctx context.Context, items []item, before [][]readback.Copy) (effect, error) {
	layout := a.Plan.Layout
	after, err := readback.Read(ctx, a.Target, layout, underLatestKeys(items))
	if err != nil {
		return effect{}, err
	}
	var seen effect
	for i, it := range items {
		after[i] = slices.DeleteFunc(after[i], func(c readback.Copy) bool { return !c.MayBeOwn(layout) })
		switch {
		case !it.entry.Latest().Findable(layout):
			// land leaves it in doubt.
		case len(after[i]) == 0:
			return effect{failure: fmt.Sprintf("object %s is not in %s", it.Key, layout.Parts[0].Table)}, nil
		case !slices.EqualFunc(before[i], after[i], sameDifferences):
			seen.changed = true
		case len(after[i][0].Differences) > 0:
			seen.failure = fmt.Sprintf("object %s is unchanged as %s (%s)", it.Key, system.KeyOf(after[i][0].Key), after[i][0].Differences[0])
		}
	}
	if seen.changed {
		return effect{changed: true}, nil
	}
	return seen, nil
}

func underLatestKeys(items []item) []readback.Sought {
	sought := make([]readback.Sought, len(items))
	for i, it := range items {
		sought[i] = readback.Under(it.Rows, it.entry.Latest().TargetKey)
	}
	return sought
}

func sameDifferences(a, b readback.Copy) bool { return slices.Equal(a.Differences, b.Differences) }

// notSaved stops the load. The commit stays open in the ledger, so every later run looks for it again.
func (a *attempt) notSaved(ctx context.Context, items []item, finding string) error {
	for _, it := range items {
		it.entry.State, it.entry.Latest().Deadline = ledger.Pending, time.Time{}
	}
	if err := a.record(ctx, items); err != nil {
		return err
	}
	if a.def.CockpitForm() {
		return fault.Permanentf("the first batch was written to system %s, but %s, so the load has stopped. "+
			"Something else changes or removes what is written there, or the target stores the key otherwise than it was sent", a.def.TargetSystem, finding)
	}
	if a.def.BAPI.CommitsItself {
		return fault.Permanentf("the first call of %s on system %s reported no error, but %s, so the load has stopped. "+
			"Either its update has failed, which SM13 shows, or it stores the object otherwise than the definition says: "+
			"then correct target_table and the target_field entries before you run again",
			a.def.TargetBAPI, a.def.TargetSystem, finding)
	}
	return fault.Permanentf("the first commit on system %s answered OK, but %s, so the load has stopped. "+
		"Most likely the connection is stateless, and the commit ran in another session than %s: SAP's SOAP service is so by default. "+
		"If the connection does keep its session, the function stores the object otherwise than the definition says: "+
		"correct target_table and the target_field entries before you run again",
		a.def.TargetSystem, finding, a.def.TargetBAPI)
}
