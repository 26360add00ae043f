package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	causesInOverview = 5
	keysInOverview   = 5
)

// exception is a line of the overview of all that did not simply arrive.
type exception struct {
	Migration string
	explain.Exception
	// Acceptance is set if a person has accepted it.
	Acceptance *Event
}

// untiedGroups names the first bridges of a control that do not tie, so that the page's first table shows the account.
func untiedGroups(control spec.ControlResult) spec.Keys {
	const named = 5
	groups := spec.Keys{Count: control.Unexplained}
	for _, bridge := range control.Groups[:min(len(control.Groups), named)] {
		groups.Examples = append(groups.Examples, strings.TrimSpace(fmt.Sprintf("%s %s %s", bridge.Group, bridge.Measure, bridge.Unit)))
	}
	return groups
}

// exceptionsOf returns the exceptions of a run, or of a wave and all its migrations.
func exceptionsOf(r *Report) []exception {
	var all []exception
	for _, part := range r.parts() {
		var found []explain.Exception
		if !part.IsWave() {
			found = part.objectExceptions()
		}
		for _, control := range explain.Untied(part.Controls()) {
			found = append(found, explain.Exception{
				Label: "Control " + control.Name, Keys: untiedGroups(control), Detail: explain.Control(control), Advice: explain.ControlAdvice(part.argument()),
			})
		}
		for _, e := range found {
			all = append(all, exception{Migration: part.migrationName(), Exception: e})
		}
		all = append(all, part.acceptances()...)
	}
	return all
}

func (r *Report) objectExceptions() (all []explain.Exception) {
	add := func(e explain.Exception) { all = append(all, e) }
	if r.Reconciliation == nil {
		add(explain.Exception{Label: "Not reconciled", Detail: strings.TrimSpace("The run ended " + string(r.Status.Status) + ". " + r.Error), Advice: "Run it again"})
	}
	for _, e := range r.rejectExceptions() {
		add(e)
	}
	if r.Counts.Pending > 0 && r.Undoes != "" {
		add(explain.Exception{Label: "Pending", Keys: spec.Keys{Count: r.Counts.Pending}, Detail: "selected, but not taken back", Advice: "Repeat the undo"})
	} else if r.Counts.Pending > 0 {
		add(explain.Exception{Label: "Pending", Keys: spec.Keys{Count: r.Counts.Pending}, Detail: "selected, but not loaded", Advice: "The next run sends them"})
	}
	if r.Reconciliation == nil {
		if r.Counts.InDoubt > 0 {
			add(explain.Exceptions(r.argument(), spec.Reconciliation{InDoubt: spec.Keys{Count: r.Counts.InDoubt}})[0])
		}
		return all
	}
	for _, e := range explain.Exceptions(r.argument(), *r.Reconciliation) {
		// acceptances has the accepted ones with their names, if the ledger has the findings.
		if e.Advice != "" || len(r.Findings) == 0 {
			add(e)
		}
	}
	return all
}

// migrationName is empty for a wave.
func (r *Report) migrationName() string {
	if r.IsWave() {
		return ""
	}
	return r.Name
}

// argument names the report's run in a command.
func (r *Report) argument() string {
	if r.hasLaterRun {
		return r.ID + " --run " + r.RunID
	}
	return r.ID
}

func (r *Report) rejectExceptions() []explain.Exception {
	if r.Counts.Rejected == 0 {
		return nil
	}
	e := explain.Exception{Label: "Rejected", Keys: spec.Keys{Count: r.Counts.Rejected}, Advice: "To correct them: sapmigrate rejects " + r.argument() + " --out rejects.xlsx"}
	if r.Undoes != "" {
		e.Advice = explain.UndoRejectAdvice
	}
	var causes []string
	for _, group := range r.Rejects[:min(len(r.Rejects), causesInOverview)] {
		causes = append(causes, cause.Line(group)+" ("+number(group.Count)+")")
		if len(group.Examples) > 0 && !slices.Contains(e.Examples, group.Examples[0].Key) {
			e.Examples = append(e.Examples, group.Examples[0].Key)
		}
	}
	if more := len(r.Rejects) - len(causes); more > 0 {
		causes = append(causes, counted(more, "more cause"))
	}
	e.Detail = strings.Join(causes, "; ")
	return []explain.Exception{e}
}

// acceptances returns the accepted findings of the latest reconciliation, by their acceptance and kind.
func (r *Report) acceptances() []exception {
	inForce := map[string]bool{}
	for _, finding := range r.Findings {
		if finding.Accepted {
			inForce[finding.Fingerprint] = true
		}
	}
	var all []exception
	for _, event := range r.History {
		byKind := map[spec.FindingKind]*explain.Exception{}
		for _, object := range event.Objects {
			f := object.Accepted
			if f == nil || !inForce[f.Fingerprint] {
				continue
			}
			delete(inForce, f.Fingerprint)
			if byKind[f.Kind] == nil {
				byKind[f.Kind] = &explain.Exception{Label: "Accepted: " + string(f.Kind)}
				if len(f.Differences) > 0 {
					byKind[f.Kind].Detail = "such as " + f.Differences[0].String()
				}
			}
			byKind[f.Kind].Add(f.Key, keysInOverview)
		}
		for _, kind := range slices.Sorted(maps.Keys(byKind)) {
			all = append(all, exception{Migration: r.migrationName(), Exception: *byKind[kind], Acceptance: &event})
		}
	}
	return all
}

// approvalsOf returns the approvals of the cycle that were not replaced.
func approvalsOf(r *Report) []Event {
	return slices.DeleteFunc(slices.Clone(r.History), func(e Event) bool { return e.Kind != EventApproval })
}

// approversOf names each person who has approved a plan in the cycle.
func approversOf(r *Report) (names []string) {
	for _, approval := range approvalsOf(r) {
		if !slices.Contains(names, approval.By) {
			names = append(names, approval.By)
		}
	}
	return names
}

// decisionsOf sums up what people have done in the cycle, apart from the acceptances, which are exceptions.
func decisionsOf(r *Report) string {
	counts := map[EventKind]int{}
	for _, e := range r.History {
		counts[e.Kind] += max(1, len(e.Corrections)+len(e.Objects))
	}
	var parts []string
	add := func(kind EventKind, noun string) {
		if counts[kind] > 0 {
			parts = append(parts, counted(counts[kind], noun))
		}
	}
	add(EventApproval, "approval")
	add(EventCorrection, "correction")
	add(EventKind(spec.ActionRelease), "released object")
	add(EventKind(spec.ActionUndo), "undone object")
	add(EventKind(spec.ActionAdopt), "adopted object")
	add(EventDoubt, "decided doubt")
	add(EventCancellation, "cancellation")
	add(EventUnrecordedRun, "unrecorded run")
	return strings.Join(parts, ", ")
}

// keysOf names the first objects of an event.
func keysOf(e Event) spec.Keys {
	var keys spec.Keys
	for _, object := range e.Objects {
		keys.Add(object.Key, keysInOverview)
	}
	return keys
}
