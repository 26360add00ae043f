package workflows

import (
	"encoding/json"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/spec"
)

// input is a definition or a wave as the workflow has parsed it.
type input[T any] struct {
	Definition  T      `json:"definition"`
	Fingerprint string `json:"fingerprint"`
	// Invalid is set in their place.
	Invalid *spec.Validation `json:"invalid,omitempty"`
}

type definitionKind[T any] interface {
	Fingerprint() string
	OnDay(time.Time) T
}

// parseInput parses in a side effect, so that a later release with other defaults or checks
// replays the run unchanged. It also fixes the run's day, by the worker's time zone.
func parseInput[T definitionKind[T]](ctx workflow.Context, text json.RawMessage, parse func(string, []byte) (T, error)) (input[T], error) {
	var parsed input[T]
	now := workflow.Now(ctx)
	err := workflow.SideEffect(ctx, func(workflow.Context) any {
		def, err := parse("input", text)
		if err != nil {
			invalid := &spec.Validation{}
			invalid.Add(spec.Check{Name: spec.CheckDefinition, Severity: spec.SeverityError, Message: firstLines(err.Error())})
			return input[T]{Invalid: invalid}
		}
		return input[T]{Definition: def.OnDay(now.Local()), Fingerprint: def.Fingerprint()}
	}).Get(&parsed)
	return parsed, err
}

func firstLines(text string) string {
	const most = 20
	lines := strings.SplitN(text, "\n", most+1)
	for i := range lines {
		lines[i] = spec.Excerpt(lines[i])
	}
	return strings.Join(lines[:min(len(lines), most)], "\n")
}
