package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

func TestOnlyWhatIsSafeToSendStandsPending(t *testing.T) {
	const run, hash = 2, "now"
	landed := func(run ledger.RunNumber, hash string) *ledger.Version { return &ledger.Version{Run: run, Hash: hash} }
	for name, c := range map[string]struct {
		entry            ledger.Entry
		once, repeatable ledger.Standing
	}{
		"unknown":               {ledger.Entry{State: ledger.Pending}, ledger.StandsPending, ledger.StandsPending},
		"sent without a commit": {ledger.Entry{State: ledger.Sending, Run: run}, ledger.StandsPending, ledger.StandsPending},
		"committing":            {ledger.Entry{State: ledger.Committing, Run: 1}, ledger.StandsInDoubt, ledger.StandsInDoubt},
		"in doubt":              {ledger.Entry{State: ledger.InDoubt, Run: 1}, ledger.StandsInDoubt, ledger.StandsInDoubt},
		"rejected now":          {ledger.Entry{State: ledger.Rejected, Run: run}, ledger.StandsRejected, ledger.StandsRejected},
		"rejected earlier":      {ledger.Entry{State: ledger.Rejected, Run: 1}, ledger.StandsPending, ledger.StandsPending},
		"loaded now":            {ledger.Entry{State: ledger.Loaded, Landed: landed(run, hash)}, ledger.StandsLoaded, ledger.StandsLoaded},
		"loaded earlier":        {ledger.Entry{State: ledger.Loaded, Landed: landed(1, hash)}, ledger.StandsSkipped, ledger.StandsSkipped},
		"changed since":         {ledger.Entry{State: ledger.Loaded, Landed: landed(1, "then")}, ledger.StandsSkipped, ledger.StandsPending},
		"loaded by a later run": {ledger.Entry{State: ledger.Loaded, Landed: landed(3, "later")}, ledger.StandsSkipped, ledger.StandsSkipped},
		"later change refused":  {ledger.Entry{State: ledger.Rejected, Run: 3, Landed: landed(run, hash)}, ledger.StandsLoaded, ledger.StandsLoaded},
	} {
		assert.Equal(t, c.once, c.entry.Standing(run, hash, false), name)
		assert.Equal(t, c.repeatable, c.entry.Standing(run, hash, true), name)
	}
}
