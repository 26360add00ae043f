package basis

import (
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// updateLag is how long the update task takes to start when nobody waits for it.
const updateLag = 200 * time.Millisecond

func commitFunction() *rfc.Function {
	return &rfc.Function{
		Name:   "BAPI_TRANSACTION_COMMIT",
		Params: []rfc.Param{rfc.Import("WAIT", "BAPITA-WAIT"), rfc.Export("RETURN", "BAPIRET2")},
		Run: func(call *rfc.Call) error {
			plan := call.Update
			if call.Value("WAIT") == "" {
				plan.Delay = max(plan.Delay, updateLag)
			}
			if call.Unit.Commit(plan) != nil {
				call.Report("RETURN", rfc.Message{Type: "E", ID: "S&", Number: "150", Text: "Updating was not possible"})
			}
			return nil
		},
	}
}

func rollbackFunction() *rfc.Function {
	return &rfc.Function{
		Name:   "BAPI_TRANSACTION_ROLLBACK",
		Params: []rfc.Param{rfc.Export("RETURN", "BAPIRET2")},
		Run: func(call *rfc.Call) error {
			call.Unit.Rollback()
			return nil
		},
	}
}
