package runpage_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/present/runpage"
	"github.com/sapmigrate/sapmigrate/spec"
)

func awaiting(rejects ...spec.RejectGroup) spec.Status {
	return spec.Status{State: spec.StateAwaitingApproval, Plan: "0123456789ab", Preview: &spec.Preview{Rejects: rejects}}
}

func TestTextFromSAPStaysText(t *testing.T) {
	page := runpage.Migration(awaiting(spec.RejectGroup{Code: "E", Count: 1, Examples: []spec.Example{{Key: "A|B", Text: "`<b>`\n# x"}}}), time.Time{})

	assert.Contains(t, page, "| `` A¦B: `<b>` # x `` |")
	assert.Contains(t, page, `{"plan": "0123456789ab", "by": "YOUR NAME"}`)
}

func TestAFaultInAPageIsShownOnIt(t *testing.T) {
	assert.Contains(t, runpage.Migration(awaiting(spec.RejectGroup{Code: "without_example"}), time.Time{}), "The run is not affected")
}
