package main

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// requirePartnersOnce judges by the simulator's tables. SAP numbers partners itself, so a duplicate would be there to see.
func (s *sandbox) requirePartnersOnce(count int) {
	s.Helper()
	references := map[string]bool{}
	for _, partner := range s.s4.Rows("BUT000") {
		references[partner["BPEXT"]] = true
	}
	require.Len(s, references, count)
	require.Equal(s, count, s.s4.Count("BUT000"))
}

// defineBarePartners writes the definition that commits each partner through a BAPI. It would reject
// a customer that is also a supplier, so the source loses those links.
func (s *sandbox) defineBarePartners(more ...string) {
	s.change(s.ecc, "KNA1", nil, sim.Row{"LIFNR": ""})
	s.change(s.ecc, "LFA1", nil, sim.Row{"KUNNR": ""})
	s.define("business-partner-central", more...)
}

func TestARunKilledInMidLoadResumesAndMatches(t *testing.T) {
	for name, faultAt := range map[string]func(*gate) sim.Fault{
		"after a commit has landed": func(g *gate) sim.Fault { return sim.Fault{BeforeAnswer: g.hold} },
		"as a commit is lost":       func(g *gate) sim.Fault { g.hold(); return sim.Fault{DropRequest: true} },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, 40, sim.Options{})
			s.defineBarePartners(shortTimeouts)
			committing := newGate(t)
			s.s4.Intercept(func(call sim.Call) sim.Fault {
				if call.Function == commit && call.Ordinal == 25 {
					return faultAt(committing)
				}
				return sim.Fault{}
			})
			killed := s.start("run", "business-partner-central.yaml")
			killed.approveFromAnotherTerminal("business-partner-central.default")
			s.awaitGate(committing)
			killed.signal(os.Kill)
			committing.open()
			require.Less(t, s.s4.Count("BUT000"), 80)

			resumed := s.succeed("run", "business-partner-central.yaml", "--json")

			require.Contains(t, resumed.stderr.String(), "Attached")
			s.requireClean(document[spec.Status](resumed), spec.Counts{Selected: 80, Loaded: 80})
			s.requirePartnersOnce(80)
		})
	}
}

func TestARunTakesOverFromTheCommandWhoseServerItUsed(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates", shortTimeouts)
	s.define("material")
	host := s.start("run", "material.yaml")
	host.awaitText("To decline")
	committing := newGate(t)
	s.onCommit(1, sim.Fault{BeforeAnswer: committing.hold})
	guest := s.start("run", "rates.yaml")
	guest.approveFromAnotherTerminal("rates.default")
	s.awaitGate(committing)

	s.succeed("reject", "material.default", "--by", "the test")

	require.Equal(t, exitNotClean, host.wait())
	require.Equal(t, exitClean, guest.wait())
	require.Contains(t, guest.stdout.String(), "this one takes over")
	require.Equal(t, s.ecc.Rows("ZRATES"), s.s4.Rows("ZRATES"))
}

func TestAnotherWorkerTakesOverFromAKilledOne(t *testing.T) {
	s := newSandbox(t, 200, sim.Options{})
	s.define("rates", "batch_size: 10", shortTimeouts)
	d := s.dev("--no-worker")
	committing := newGate(t)
	s.onCommit(7, sim.Fault{BeforeAnswer: committing.hold})
	first := s.start("worker")
	proposed := d.propose("rates.yaml")
	s.approve(proposed)
	s.awaitGate(committing)

	first.signal(os.Kill)
	s.start("worker")

	s.requireClean(d.finished(proposed.ID), spec.Counts{Selected: 200, Loaded: 200})
	require.Equal(t, s.ecc.Rows("ZRATES"), s.s4.Rows("ZRATES"))
}

func TestACancelledLoadIsReconciledAndARerunDoesTheRest(t *testing.T) {
	s := newSandbox(t, 30, sim.Options{})
	s.defineBarePartners("sessions: 1")
	d := s.dev()
	sending := newGate(t)
	s.s4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == "BAPI_BUPA_CREATE_FROM_DATA" && call.Ordinal == 11 {
			sending.hold()
		}
		return sim.Fault{}
	})
	proposed := d.propose("business-partner-central.yaml")
	s.approve(proposed)
	s.awaitGate(sending)

	s.succeed("cancel", proposed.ID)

	status := d.finished(proposed.ID)
	sending.open()
	require.Equal(t, spec.Cancelled, status.Status)
	require.Equal(t, spec.Counts{Selected: 60, Loaded: 10, Pending: 50}, status.Counts)
	require.Equal(t, 10, status.Reconciliation.Matched)
	s.requireClean(d.migrate("business-partner-central.yaml"), spec.Counts{Selected: 60, Skipped: 10, Loaded: 50})
	s.requirePartnersOnce(60)
}

func TestAnUnreachableSystemIsRetriedVisiblyAndNotForEver(t *testing.T) {
	s := newSandbox(t, 5, sim.Options{})
	s.define("rates")
	s.write("brief.yaml", s.read("rates.yaml")+"timeouts: {retry: 1s}\n")
	d := s.dev()
	var down atomic.Bool
	down.Store(true)
	s.s4.Intercept(func(sim.Call) sim.Fault { return sim.Fault{DropRequest: down.Load()} })

	gaveUp := document[spec.Status](s.exits(exitNotClean, "run", "brief.yaml", "--json"))
	require.Equal(t, spec.Failed, gaveUp.Status)
	require.Contains(t, gaveUp.Error, "gave up after 1s of retries (timeouts.retry): system s4: no answer")

	id := document[starter.Run](s.succeed("start", "rates.yaml", "--json")).ID
	d.await(id, func(status spec.Status) bool { return status.Waiting != "" })
	require.Contains(t, s.succeed("status", id).stdout.String(), "Waiting: system s4: no answer")
	down.Store(false)
	require.Empty(t, d.await(id, inState(spec.StateAwaitingApproval)).Waiting)
}

func TestAWrongPasswordIsTriedOnceAndLogsHoldNoSecretsOrRows(t *testing.T) {
	s := newSandbox(t, 5, sim.Options{})
	s.define("rates")
	s.write("password", "wrong-secret\n")
	s.set("SAPMIGRATE_LOG_LEVEL=debug", "SAPMIGRATE_S4_PASSWORD=", "SAPMIGRATE_S4_PASSWORD_FILE=password")
	d := s.dev()

	for range 2 {
		blocked := s.exits(exitNotClean, "run", "rates.yaml")
		require.Contains(t, blocked.stdout.String(), "system s4: the logon was refused for user demo in client 100")
		require.NotContains(t, blocked.stdout.String()+blocked.stderr.String(), "wrong-secret")
	}
	require.Equal(t, 1, s.s4.FailedLogons())

	s.write("password", "demo\n")
	s.s4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == commit {
			return sim.Fault{Return: &sim.Message{Type: "E", ID: "ZR", Number: "002", Text: "Freight; insured is wrong"}, FailUpdate: true}
		}
		return sim.Fault{}
	})
	require.Equal(t, 5, d.migrate("rates.yaml").Counts.Rejected)
	log := d.stderr.String()
	require.Contains(t, log, "LoadBatch")
	require.False(t, strings.Contains(log, "wrong-secret") || strings.Contains(log, "Freight"), "the log quotes a password or a row")
}

func TestAnObjectInDoubtWaitsForAPerson(t *testing.T) {
	s := newSandbox(t, 3, sim.Options{})
	s.defineBarePartners("sessions: 1", "timeouts: {commit: 2s, settle: 1ms}")
	d := s.dev()
	// The commit lands, its answer is lost, and someone edits the partner before it is looked up.
	s.onCommit(2, sim.Fault{DropAnswer: true, BeforeAnswer: func() {
		_, _ = s.s4.Update("BUT000", sim.Row{"BPEXT": "C0000100002"}, sim.Row{"NAME_ORG2": "edited"}) // the counts show if this fails
	}})

	status := d.migrate("business-partner-central.yaml")
	require.Equal(t, spec.Counts{Selected: 6, Loaded: 5, InDoubt: 1}, status.Counts)
	require.Equal(t, spec.PartialMatch, status.Reconciliation.Status)
	doubts := document[[]doubt](s.exits(exitNotClean, "doubts", status.ID, "--json"))
	require.Len(t, doubts, 1)
	require.Contains(t, doubts[0].Reason, "NAME_ORG2")
	require.Equal(t, spec.Counts{Selected: 6, Skipped: 5, InDoubt: 1}, d.migrate("business-partner-central.yaml").Counts)

	s.exits(exitUsage, "decide", status.ID, "C0000100002", "--by", "the test")
	require.Contains(t, s.exits(exitNotClean, "decide", status.ID, "C0000100001", "--loaded", "--by", "the test").stderr.String(), "not in doubt")
	s.succeed("decide", status.ID, "C0000100002", "--loaded", "--by", "the test")
	s.succeed("doubts", status.ID)
	require.Equal(t, 1, document[reconcileResult](s.exits(exitNotClean, "reconcile", status.ID, "--json")).Reconciliation.Different.Count)

	s.change(s.s4, "BUT000", sim.Row{"BPEXT": "C0000100002"}, sim.Row{"NAME_ORG2": ""})
	s.requireClean(d.migrate("business-partner-central.yaml"), spec.Counts{Selected: 6, Skipped: 6})
	s.requirePartnersOnce(6)
}
