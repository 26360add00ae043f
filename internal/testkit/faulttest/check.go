package faulttest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

// numbersInTarget returns the numbers under which SAP's table has each document.
func (r *round) numbersInTarget() map[string][]string {
	numbers := map[string][]string{}
	for _, row := range r.s4.Rows(r.form.table) {
		key := row[r.form.sourceKey]
		numbers[key] = append(numbers[key], row[r.form.number])
	}
	return numbers
}

// requireChildRows requires that each copy has all of its child rows once, and that there is no child row without a document.
func (r *round) requireChildRows(numbers map[string][]string) {
	children := r.form.children(r.s4)
	for _, d := range r.documents {
		for _, number := range numbers[d.key] {
			require.Equal(r.t, r.form.childTexts(d), children[number], "THE CHILD ROWS of %s under %s", d, number)
		}
	}
	for _, copies := range numbers {
		for _, number := range copies {
			delete(children, number)
		}
	}
	require.Empty(r.t, children, "child rows without a document")
}

// staleDocuments returns those that are in the target once, with the text that the source had before a fault changed it.
func (r *round) staleDocuments(numbers map[string][]string) (keys []string) {
	text := r.ecc.Rows(r.form.sourceTables[0])[0][r.form.sourceText]
	for _, row := range r.s4.Rows(r.form.table) {
		if key := row[r.form.sourceKey]; r.named[key] != nil && len(numbers[key]) == 1 && row[r.form.text] != text {
			keys = append(keys, key)
		}
	}
	return keys
}

// requireNoDuplicate allows a further copy only for a commit that SAP has saved after the
// settle time. That is the window that remains, and reconciliation has to report it.
func (r *round) requireNoDuplicate() {
	numbers := r.numbersInTarget()
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	var twice []string
	for _, d := range r.documents {
		if len(numbers[d.key]) > 1+d.allowedCopies() {
			twice = append(twice, d.String())
		}
	}
	require.Empty(r.t, twice, "LOADED TWICE")
}

// allowedCopies is the number of further copies that the guarantee allows for this document.
func (d *document) allowedCopies() int {
	switch {
	case d.fault == forcedLate && d.struck:
		return max(1, d.overdue)
	case d.fault != nil && d.fault.at == recordCommitting:
		// Its worker was stopped before it began the commit, and must not send it past the deadline.
		return 0
	}
	return d.overdue
}

func (d *document) String() string {
	if d.fault == nil {
		return d.key + " (a bystander)"
	}
	return d.key + " (" + d.fault.name + ")"
}

// requireAccounted requires that a run which nobody has interrupted has finished without help.
func (r *round) requireAccounted(status spec.Status) {
	counts := status.Counts
	require.Empty(r.t, status.Error)
	require.Equal(r.t, len(r.documents), counts.Selected, "%+v", status.Validation)
	require.Equal(r.t, counts.Selected, counts.Loaded+counts.Skipped+counts.Rejected+counts.InDoubt, "%s", counts)
	require.Empty(r.t, status.Reconciliation.Missing.Examples, "LOST: counted as loaded, and not in the target")
	if r.searchable() && counts.InDoubt > 0 {
		var doubts json.RawMessage
		r.runCommand(&doubts, "doubts", r.id())
		r.t.Fatalf("with a legacy reference or a kept key, no object may be in doubt: %s", doubts)
	}
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	refused := 0
	for _, d := range r.documents {
		if (d.fault == failedUpdate && d.struck) || d.overdue > 0 {
			refused++
		}
	}
	require.LessOrEqual(r.t, counts.Rejected, refused, "%+v", status.Rejects)
}

// runCommand runs a command until it prints its JSON document. The exit code is ignored, because it only repeats what the document says.
func (r *round) runCommand(document any, args ...string) {
	r.t.Helper()
	var transcript strings.Builder
	// A fault that has not struck yet may strike during this command.
	defer func() {
		if r.t.Failed() {
			r.t.Logf("sapmigrate %s: %s", args, &transcript)
		}
	}()
	r.until("sapmigrate "+args[0], func() bool {
		if !r.repaired() {
			return false
		}
		transcript.Reset()
		var output strings.Builder
		command := r.command(r.variables, append(args, "--json")...)
		command.Stdout, command.Stderr = &output, &transcript
		require.NoError(r.t, command.Start())
		ended := make(chan struct{})
		go func() {
			_ = command.Wait() // the JSON document shows the outcome
			close(ended)
		}()
		defer func() { _ = command.Process.Kill() }() // it has ended, unless the test has failed
		r.until("sapmigrate "+args[0]+" to end", func() bool { return closed(ended) })
		var failure struct{ Error string }
		transcript.WriteString(output.String())
		return json.Unmarshal([]byte(output.String()), document) == nil && (json.Unmarshal([]byte(output.String()), &failure) != nil || failure.Error == "")
	})
}

// decideDoubts acts as the person who looks up each object in doubt in SAP.
func (r *round) decideDoubts() {
	var doubts []struct{ Key string }
	r.runCommand(&doubts, "doubts", r.id())
	numbers := r.numbersInTarget()
	for _, doubt := range doubts {
		decision := []string{"--not-loaded"}
		if found := numbers[doubt.Key]; len(found) > 0 {
			decision = []string{"--loaded", "--target-key", found[0]}
		}
		r.runCommand(new(json.RawMessage), slices.Concat([]string{"decide", r.id(), doubt.Key, "--by", "the suite"}, decision)...)
		r.tally.doubts++
	}
}

// finalCheck ends a round whose last run has counted every document as loaded. It returns the faults that have not struck.
func (r *round) finalCheck() (unstruck []*kind) {
	r.until("SAP to save the late commits", r.lateCommitsSaved)
	reconciliation := r.reconcile().Reconciliation
	r.until("the last repairs", r.repaired)
	r.requireNoDuplicate()

	numbers := r.numbersInTarget()
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	var lost, twice []string
	for _, d := range r.documents {
		switch copies := len(numbers[d.key]); {
		case copies == 0:
			lost = append(lost, d.String())
		case copies > 1:
			// With neither a reference nor a returned number, there is nothing to find a copy by.
			if r.findable() || slices.Contains(reconciliation.Duplicated.Examples, d.key) {
				twice = append(twice, d.key)
			} else {
				r.tally.unseen += copies - 1
			}
			r.tally.addLate(d, copies-1)
		}
		// A reused number counts only if another document has drawn it before this document was sent again.
		if d.struck && (d.fault != reusedNumber || r.named[d.numbers[0]] != d) {
			r.tally.addFault(d.fault)
		} else if d.fault != nil && !d.passedOn {
			unstruck = append(unstruck, d.fault)
		}
	}
	require.Empty(r.t, lost, "LOST")
	require.ElementsMatch(r.t, twice, reconciliation.Duplicated.Examples, "reconciliation reports each late copy, and no other")
	r.requireChildRows(numbers)
	stale := r.staleDocuments(numbers)
	require.False(r.t, r.repeatable && len(stale) > 0, "LOST: the changes of %v", stale)
	require.Equal(r.t, len(stale), reconciliation.Stale.Count, "reconciliation reports each document that has changed since its load")
	require.Subset(r.t, stale, reconciliation.Stale.Examples)
	require.Equal(r.t, len(r.documents)-len(twice)-len(stale), reconciliation.Matched, "%+v", reconciliation)
	r.tally.documents += len(r.documents)
	return unstruck
}

func (r *round) lateCommitsSaved() bool {
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	return !slices.ContainsFunc(r.documents, func(d *document) bool { return d.fault == forcedLate && d.struck && d.copies == 1 })
}
