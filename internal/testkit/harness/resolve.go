package harness

import (
	"github.com/sapmigrate/sapmigrate/internal/migrate/resolve"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Resolved is what an action has done, and the reconciliation that follows it.
type Resolved struct {
	*resolve.Result
	spec.Audit
}

// Resolve does what the commands accept, release and adopt do to a run that has ended. It fills in a name and a reason.
func (l *Landscape) Resolve(run spec.Status, request resolve.Request) (Resolved, error) {
	l.T.Helper()
	request.By, request.Reason = Approver, "a test"
	if len(run.Migrations) > 0 {
		return l.acceptInWave(run, request)
	}
	result, err := l.Env.Resolve(l.T.Context(), run.PlanID, request)
	if err != nil {
		return Resolved{}, err
	}
	audit, err := l.ReconcileAgain(run)
	return Resolved{Result: result, Audit: audit}, err
}

func (l *Landscape) acceptInWave(wave spec.Status, request resolve.Request) (Resolved, error) {
	kept, err := l.Env.Ledger(l.T.Context())
	if err != nil {
		return Resolved{}, err
	}
	record, err := kept.Record(l.T.Context(), wave.RunID)
	if err != nil {
		return Resolved{}, err
	}
	result, audit, err := l.Env.AcceptInWave(l.T.Context(), record, request)
	return Resolved{Result: result, Audit: audit}, err
}
