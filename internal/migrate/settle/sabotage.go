//go:build sabotage

package settle

import (
	"testing"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// sabotage takes every unanswered commit for lost, without a look. It shows that the fault suite can fail.
func sabotage(entries []*ledger.Entry) {
	if !testing.Testing() {
		panic("the build tag sabotage loads objects twice, and is for tests alone")
	}
	for _, entry := range entries {
		if entry.State == ledger.Committing {
			entry.AbandonCommit()
		}
	}
}
