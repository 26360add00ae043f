package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

func TestOnlyWhatIsSafeToSendStandsPending(t *testing.T) {
	const run, hash = 2, "now"
	saved := func(run ledger.RunNumber, hash string) *ledger.Version { return &ledger.Version{Run: run, Hash: hash} }
	for name, c := range map[string]struct {
		entry            ledger.Entry
		once, repeatable ledger.Outcome
	}{
		"unknown":               {ledger.Entry{State: ledger.Pending}, ledger.OutcomePending, ledger.OutcomePending},
		"sent without a commit": {ledger.Entry{State: ledger.Sending, Run: run}, ledger.OutcomePending, ledger.OutcomePending},
		"committing":            {ledger.Entry{State: ledger.Committing, Run: 1}, ledger.OutcomeInDoubt, ledger.OutcomeInDoubt},
		"in doubt":              {ledger.Entry{State: ledger.InDoubt, Run: 1}, ledger.OutcomeInDoubt, ledger.OutcomeInDoubt},
		"rejected now":          {ledger.Entry{State: ledger.Rejected, Run: run}, ledger.OutcomeRejected, ledger.OutcomeRejected},
		"rejected earlier":      {ledger.Entry{State: ledger.Rejected, Run: 1}, ledger.OutcomePending, ledger.OutcomePending},
		"loaded now":            {ledger.Entry{State: ledger.Loaded, Saved: saved(run, hash)}, ledger.OutcomeLoaded, ledger.OutcomeLoaded},
		"loaded earlier":        {ledger.Entry{State: ledger.Loaded, Saved: saved(1, hash)}, ledger.OutcomeSkipped, ledger.OutcomeSkipped},
		"changed since":         {ledger.Entry{State: ledger.Loaded, Saved: saved(1, "then")}, ledger.OutcomeSkipped, ledger.OutcomePending},
		"loaded by a later run": {ledger.Entry{State: ledger.Loaded, Saved: saved(3, "later")}, ledger.OutcomeSkipped, ledger.OutcomeSkipped},
		"later change refused":  {ledger.Entry{State: ledger.Rejected, Run: 3, Saved: saved(run, hash)}, ledger.OutcomeLoaded, ledger.OutcomeLoaded},
	} {
		assert.Equal(t, c.once, c.entry.Outcome(run, hash, false), name)
		assert.Equal(t, c.repeatable, c.entry.Outcome(run, hash, true), name)
	}
}
