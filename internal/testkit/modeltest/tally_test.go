package modeltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/migrate/resolve"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	sequencesRun        = "sequences"
	runs                = "runs"
	serviceRuns         = "runs through a service"
	changeSets          = "change sets sent to a service"
	greenRuns           = "runs that were green"
	greenWithAcceptance = "accepted differences in green results"
	inDoubt             = "in doubt"
)

// tally counts what has happened in all sequences.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) count(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name]++
}

func (t *tally) get(name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[name]
}

func (t *tally) countRun(status spec.Status) {
	t.count(runs)
	t.count(outcomeName(status.Status))
	if isGreen(status.Status, status.Reconciliation) {
		t.count(greenRuns)
	}
	for _, group := range status.Rejects {
		t.count(rejectName(group.Code))
	}
	if status.Reconciliation != nil {
		for kind := range findingsOf(status.Reconciliation) {
			t.count(findingName(kind))
		}
	}
}

func outcomeName(outcome spec.Outcome) string  { return "runs that ended as " + string(outcome) }
func rejectName(code string) string            { return "runs with the reject " + code }
func findingName(kind spec.FindingKind) string { return "runs with the finding " + string(kind) }

// findingsOf returns the keys that a reconciliation lists, by their kind.
func findingsOf(r *spec.Reconciliation) map[spec.FindingKind][]string {
	found := map[spec.FindingKind][]string{
		spec.FindingMissing: r.Missing.Examples, spec.FindingDifferent: r.Different.Examples, spec.FindingDuplicated: r.Duplicated.Examples,
		spec.FindingStale: r.Stale.Examples, spec.FindingOrphaned: r.Orphaned.Examples, inDoubt: r.InDoubt.Examples,
	}
	for _, control := range r.Controls {
		if control.Status != spec.Match {
			found[spec.FindingControl] = append(found[spec.FindingControl], control.Name)
		}
	}
	maps.DeleteFunc(found, func(_ spec.FindingKind, keys []string) bool { return len(keys) == 0 })
	return found
}

// neverSeen returns what should have happened and has not. A long test must also meet the rare repairs.
func (t *tally) neverSeen(long bool) []string {
	wanted := []string{
		serviceRuns, changeSets, greenRuns, greenWithAcceptance, rejectName(resolve.KindInTarget), lostCommit, lostAnswer, returnedNumber,
		decidedLoaded, changedInTarget, deletedInTarget, released, releasedOther, adopted, confirmedSource, acceptedFinding,
	}
	if long {
		wanted = append(wanted, decidedNotLoaded, acceptedOther, rejectName(notChangeable))
	}
	for _, kind := range []spec.FindingKind{
		spec.FindingMissing, spec.FindingDifferent, spec.FindingDuplicated, spec.FindingStale, spec.FindingOrphaned, spec.FindingControl, inDoubt,
	} {
		wanted = append(wanted, findingName(kind))
	}
	for _, step := range steps {
		wanted = append(wanted, step.name)
	}
	return slices.DeleteFunc(wanted, func(name string) bool { return t.get(name) > 0 })
}

// report is a Markdown table.
func (t *tally) report() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var table strings.Builder
	table.WriteString("| | Count |\n|---|--:|\n")
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&table, "| %s | %d |\n", name, t.counts[name])
	}
	return table.String()
}
