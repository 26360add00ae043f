package bapi

import (
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// updateLag is how long the update task takes to start when nobody waits for it.
const updateLag = 200 * time.Millisecond

// selfCommittingFunction stands for a customer's wrapper that ends in COMMIT WORK without
// AND WAIT. Its caller can neither roll it back, nor wait for its update, nor hear that it failed.
func selfCommittingFunction() *rfc.Function {
	function := createPartnerFunction()
	function.Name, function.Run = "Z_BUPA_CREATE_AND_COMMIT", reporting(func(p *posting) {
		if p.createPartner(); !p.failed() {
			plan := p.Update
			plan.Delay = max(plan.Delay, updateLag)
			_ = p.Unit.Commit(plan) // a late update reports nothing
		}
	})
	return function
}
