package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Awaits says which earlier migrations a plan of a wave's dry run counts on. It is empty for any other plan.
func Awaits(p *spec.Preview) string {
	if len(p.Awaits) == 0 {
		return ""
	}
	needs := make([]string, len(p.Awaits))
	for i, awaited := range p.Awaits {
		needs[i] = fmt.Sprintf("%s (for %s)", awaited.Migration, spec.Plural(awaited.Objects, "object"))
	}
	return "This plan is a forecast. It counts on what these migrations will load first: " + strings.Join(needs, ", ") +
		". A value such as $17 stands for a number that the target will assign"
}

// WaveForecast says, of a wave's dry run that has ended, where its load may differ from its counts.
func WaveForecast(wave spec.Status) (sentences []string) {
	if wave.Status != spec.Previewed {
		return nil
	}
	ready, tested, awaiting := 0, 0, 0
	for _, m := range wave.Migrations {
		if m.Preview == nil {
			continue
		}
		ready, tested, awaiting = ready+m.Counts.Pending, tested+m.Preview.TestRun.Tested, awaiting+m.Preview.TestRun.Awaiting
		held := slices.ContainsFunc(wave.Migrations, func(other spec.Status) bool { return slices.Contains(other.DependsOn, m.Name) })
		if reason := willHoldBack(m); reason != "" && held {
			sentences = append(sentences, fmt.Sprintf("In a load, the migrations that depend on %s would be held, because %s.", m.Name, reason))
		}
	}
	sentences = append(sentences, fmt.Sprintf("Ready to load: %s. Checked by the target in a test run: %d.", spec.Plural(ready, "object"), tested))
	if awaiting > 0 {
		sentences = append(sentences, fmt.Sprintf("The target cannot check %s before earlier migrations are loaded, so the load may still reject them.", spec.Plural(awaiting, "object")))
	}
	return sentences
}

// willHoldBack says why a migration's load would not let the wave go on.
func willHoldBack(m spec.Status) string {
	untied := Untied(m.Preview.Controls)
	switch c := m.Counts; {
	case c.Selected > 0 && c.Pending+c.Skipped == 0:
		return "none of its objects can be loaded"
	case len(untied) > 0:
		return "its control " + untied[0].Name + " will not tie"
	}
	return ""
}
