package migrationtest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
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
		if unit.Rollback(ctx); err != nil {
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

func (l *landscape) approveSelfCommitting(def spec.Definition) (*run, *selfCommitting) {
	def.BAPI.CommitsItself = true
	r := l.dryRun(def).approve()
	writer := &selfCommitting{Writer: r.loader.Writer}
	r.loader.Writer = writer
	return r, writer
}

func TestALostAnswerOfASelfCommittingFunctionIsLookedUpByReference(t *testing.T) {
	l := newLandscape(t, 2)
	r, writer := l.approveSelfCommitting(patient(l.customers()))
	writer.nextAnswer = lose
	require.Error(t, r.attempt())
	requireMatch(t, r.complete(), spec.Counts{Loaded: 2})
	assert.Equal(t, 2, l.s4.Calls(createPartner))
}

func TestALostAnswerOfASelfCommittingFunctionIsInDoubtWithNoWayToLook(t *testing.T) {
	l := newLandscape(t, 2)
	r, writer := l.approveSelfCommitting(soon(l.customersWithoutReference()))
	writer.nextAnswer = lose
	require.Error(t, r.attempt())
	require.Equal(t, spec.Counts{Selected: 2, Loaded: 1, InDoubt: 1}, r.complete().Counts)
	assert.Equal(t, 2, l.s4.Count("BUT000"))

	require.ErrorContains(t, r.decide(firstCustomer, true, ""), "--target-key")
	require.NoError(t, r.decide(firstCustomer, true, "1000000"))
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 2})
}

func TestTheKeyThatASelfCommittingFunctionReturnedOutlivesALostCommit(t *testing.T) {
	l := newLandscape(t, 1)
	r, writer := l.approveSelfCommitting(soon(l.customersWithoutReference()))
	writer.ourCommit = assert.AnError
	require.Error(t, r.attempt())
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 1})
}

func TestASelfCommittingFunctionsSlowUpdateIsNotTakenForAStatelessTarget(t *testing.T) {
	l := newLandscape(t, 2)
	r, writer := l.approveSelfCommitting(patient(l.customersWithoutReference()))
	late, land := l.landing("BUT000")
	failCall(l.s4, commit, 1, late)
	writer.nextAnswer = func(answer system.Answer) (system.Answer, error) {
		failCall(l.s4, readTable, 1, sim.Fault{BeforeAnswer: land})
		return answer, nil
	}
	requireMatch(t, r.complete(), spec.Counts{Loaded: 2})
}

func TestRowsThatASelfCommittingFunctionSavedInARefusedCallAreLoaded(t *testing.T) {
	l := newLandscape(t, 4)
	r, _ := l.approveSelfCommitting(l.rates())
	failCall(l.s4, "Z_LOAD_ZRATES", 2, sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "001", Text: "Not this one"}})
	audit := r.complete()
	requireMatch(t, audit, spec.Counts{Loaded: 3, Rejected: 1})
	assert.Equal(t, map[string]string{rateID(2): "ZZ 001"}, causes(audit.Rejects))
	assert.Equal(t, 4, l.s4.Calls("Z_LOAD_ZRATES"), "no row is sent again")
}

func TestAnObjectThatASelfCommittingFunctionHalfSavedIsInDoubt(t *testing.T) {
	l := newLandscape(t, 1)
	r, writer := l.approveSelfCommitting(l.customers())
	writer.nextAnswer = func(system.Answer) (system.Answer, error) {
		l.update(l.s4, "BUT000", nil, sim.Row{"BU_SORT1": ""})
		return system.Answer{Refusals: []spec.Message{{Code: "R1 086", Text: "Locked"}}, Locked: true}, nil
	}
	assert.Equal(t, spec.Counts{Selected: 1, InDoubt: 1}, r.complete().Counts)
	assert.Equal(t, 1, l.s4.Count("BUT000"))
}
