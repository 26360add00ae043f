package faulttest

import (
	"fmt"
	"slices"
	"strings"
)

// tally counts what has happened to one shape. A round adds to it only once it has passed.
type tally struct {
	documents, runs, doubts int
	struck                  map[*kind]int
	// forcedLate and overdue count the copies from commits that were saved after the
	// settle time, on purpose or because a process stalled. unseen counts those that no reconciliation can find.
	forcedLate, overdue, unseen int
}

func (t *tally) addFault(k *kind) {
	if t.struck == nil {
		t.struck = map[*kind]int{}
	}
	t.struck[k]++
}

func (t *tally) addLate(d *document, copies int) {
	if d.fault == forcedLate {
		t.forcedLate, copies = t.forcedLate+1, copies-1
	}
	t.overdue += copies
}

func (t *tally) faults() (count int) {
	for _, times := range t.struck {
		count += times
	}
	return count
}

// neverStruck returns the kinds of fault that are possible with these back ends, and that no tally has counted.
func neverStruck(tallies []tally) (names []string) {
	for _, k := range kinds {
		if k.possible() && !slices.ContainsFunc(tallies, func(t tally) bool { return t.struck[k] > 0 }) {
			names = append(names, k.name)
		}
	}
	return names
}

// report is a Markdown table with a column for each shape.
func report(tallies []tally) string {
	var table strings.Builder
	table.WriteString("| |")
	for _, s := range shapes {
		fmt.Fprintf(&table, " %s |", s.name)
	}
	table.WriteString(" All |\n|---|" + strings.Repeat("--:|", len(shapes)+1) + "\n")
	row := func(name string, count func(*tally) int) {
		fmt.Fprintf(&table, "| %s |", name)
		sum := 0
		for i := range tallies {
			fmt.Fprintf(&table, " %d |", count(&tallies[i]))
			sum += count(&tallies[i])
		}
		fmt.Fprintf(&table, " %d |\n", sum)
	}
	for _, k := range kinds {
		row(k.name, func(t *tally) int { return t.struck[k] })
	}
	row("Faults", (*tally).faults)
	row("Documents", func(t *tally) int { return t.documents })
	row("Runs", func(t *tally) int { return t.runs })
	row("Objects in doubt, decided by looking", func(t *tally) int { return t.doubts })
	row("Copies from commits forced past the settle time", func(t *tally) int { return t.forcedLate })
	row("Copies from commits that a stall took past it", func(t *tally) int { return t.overdue })
	row("Of these, not reported", func(t *tally) int { return t.unseen })
	return table.String()
}
