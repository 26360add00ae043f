//go:build !sabotage

package settle

import "github.com/sapmigrate/sapmigrate/internal/storage/ledger"

// sabotage switches settling off in the build of `make test-sabotage`, and does nothing in any other.
func sabotage([]*ledger.Entry) {}
