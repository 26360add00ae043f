package bapi

import (
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// updateLag is how long the update task takes to start when nobody waits for it.
const updateLag = 200 * time.Millisecond

// selfCommittingFunction stands for a customer's wrapper that ends in COMMIT WORK without
// AND WAIT. Its caller cannot roll it back, cannot wait for its update, and is not told if the update fails.
func selfCommittingFunction() *rfc.Function {
	function := createPartnerFunction()
	function.Name, function.Run = "Z_BUPA_CREATE_AND_COMMIT", withReturn(func(p *posting) {
		p.createPartner()
		if !p.failed() {
			plan := p.Update
			plan.Delay = max(plan.Delay, updateLag)
			_ = p.Unit.Commit(plan) // a late update reports nothing
		}
	})
	return function
}
