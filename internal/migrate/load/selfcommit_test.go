package load_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// selfCommitting stands for a function that does a COMMIT WORK after each object
// of any definition, and whose answers a test can replace.
type selfCommitting struct {
	system.Writer
	// nextAnswer replaces the answer to one call, after its work is done.
	nextAnswer func(system.Answer) (system.Answer, error)
	// ourCommit is the error of the commit that follows each call.
	ourCommit error
}

func (w *selfCommitting) Begin(context.Context) (system.Unit, error) { return w, nil }

func (w *selfCommitting) Send(ctx context.Context, objects []system.Object) (system.Answer, error) {
	var all system.Answer
	for i := range objects {
		unit, err := w.Writer.Begin(ctx)
		if err != nil {
			return all, err
		}
		answer, err := unit.Send(ctx, objects[i:i+1])
		if err == nil && !answer.Refused() {
			_, _ = unit.Commit(ctx)
		}
		unit.Rollback(ctx)
		if err != nil {
			return all, err
		}
		all.Assigned, all.Refusals = answer.Assigned, append(all.Refusals, answer.Refusals...)
	}
	if replace := w.nextAnswer; replace != nil {
		w.nextAnswer = nil
		return replace(all)
	}
	return all, nil
}

func (w *selfCommitting) Commit(context.Context) (system.Answer, error) {
	return system.Answer{}, w.ourCommit
}

func (w *selfCommitting) Rollback(context.Context) {}

func lose(system.Answer) (system.Answer, error) { return system.Answer{}, assert.AnError }

func beginSelfCommitting(l *harness.Landscape, def spec.Definition) (*harness.Run, *selfCommitting) {
	def.BAPI.CommitsItself = true
	writer := &selfCommitting{}
	r := l.DryRun(def).BeginLoadThrough(func(inner system.Writer) system.Writer {
		writer.Writer = inner
		return writer
	})
	return r, writer
}

func TestALostAnswerOfASelfCommittingFunctionIsLookedUpByReference(t *testing.T) {
	l := harness.New(t, 2)
	r, writer := beginSelfCommitting(l, harness.LongSettle(l.Customers()))
	writer.nextAnswer = lose
	require.Error(t, r.Attempt())
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 2})
	assert.Equal(t, 2, l.S4.Calls(harness.CreatePartner))
}

func TestALostAnswerOfASelfCommittingFunctionIsInDoubtWithNoWayToLook(t *testing.T) {
	l := harness.New(t, 2)
	r, writer := beginSelfCommitting(l, harness.ShortSettle(l.CustomersWithoutReference()))
	writer.nextAnswer = lose
	require.Error(t, r.Attempt())
	require.Equal(t, spec.Counts{Selected: 2, Loaded: 1, InDoubt: 1}, r.Complete().Counts)
	assert.Equal(t, 2, l.S4.Count("BUT000"))

	decideLoaded := func(targetKey system.Key) error {
		return settle.Decide(t.Context(), r.Ledger(), harness.FirstCustomer, ledger.Ruling{Loaded: true, By: harness.Approver}, targetKey)
	}
	require.ErrorContains(t, decideLoaded(""), "--target-key")
	require.NoError(t, decideLoaded("1000000"))
	harness.RequireMatch(t, r.Reconcile(), spec.Counts{Loaded: 2})
}

func TestTheKeyThatASelfCommittingFunctionReturnedOutlivesALostCommit(t *testing.T) {
	l := harness.New(t, 1)
	r, writer := beginSelfCommitting(l, harness.ShortSettle(l.CustomersWithoutReference()))
	writer.ourCommit = assert.AnError
	require.Error(t, r.Attempt())
	harness.RequireMatch(t, r.Reconcile(), spec.Counts{Loaded: 1})
}

func TestASelfCommittingFunctionsSlowUpdateIsNotTakenForAStatelessTarget(t *testing.T) {
	l := harness.New(t, 2)
	r, writer := beginSelfCommitting(l, harness.LongSettle(l.CustomersWithoutReference()))
	late, save := l.LateCommit("BUT000")
	harness.FailCall(l.S4, harness.Commit, 1, late)
	writer.nextAnswer = func(answer system.Answer) (system.Answer, error) {
		harness.FailCall(l.S4, harness.ReadTable, 1, sim.Fault{BeforeAnswer: save})
		return answer, nil
	}
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 2})
}

func TestRowsThatASelfCommittingFunctionSavedInARefusedCallAreLoaded(t *testing.T) {
	l := harness.New(t, 4)
	r, _ := beginSelfCommitting(l, l.Rates())
	harness.FailCall(l.S4, "Z_LOAD_ZRATES", 2, sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "001", Text: "Not this one"}})
	audit := r.Complete()
	harness.RequireMatch(t, audit, spec.Counts{Loaded: 3, Rejected: 1})
	assert.Equal(t, map[string]string{harness.RateID(2): "ZZ 001"}, harness.Causes(audit.Rejects))
	assert.Equal(t, 4, l.S4.Calls("Z_LOAD_ZRATES"), "no row is sent again")
}

func TestAnObjectThatASelfCommittingFunctionHalfSavedIsInDoubt(t *testing.T) {
	l := harness.New(t, 1)
	r, writer := beginSelfCommitting(l, l.Customers())
	writer.nextAnswer = func(system.Answer) (system.Answer, error) {
		l.Update(l.S4, "BUT000", nil, sim.Row{"BU_SORT1": ""})
		return system.Answer{Refusals: []spec.Message{{Code: "R1 086", Text: "Locked"}}, Locked: true}, nil
	}
	assert.Equal(t, spec.Counts{Selected: 1, InDoubt: 1}, r.Complete().Counts)
	assert.Equal(t, 1, l.S4.Count("BUT000"))
}
