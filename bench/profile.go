package main

import (
	"bufio"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/profile"
)

// profileTable times the whole command, which includes an extraction of its own, against an extraction alone.
// Three of four fields have another value in each row, which is the most work for the counting.
func profileTable(l *testbed) {
	t := numbered("ZBENCH", 30, l.size(1_000_000))
	l.simulate("ecc", extractSessions, "--latency", "20ms", "--reader", "current", "--data", l.data("ecc", t))
	l.simulate("s4", extractSessions, "--latency", "20ms", "--data", l.data("s4", numbered(t.name, t.columns, 0)))
	// One field is converted in each row, and held against a check table.
	const checked = "{source_field: FIELD00, target_field: FIELD00, checked_as: ADRC-COUNTRY, " +
		"transform: {type: lookup, config: {mapping: {UK: GB}, on_missing: default, default: DE}}}"
	definition := l.write("bench.yaml", func(w *bufio.Writer) {
		fmt.Fprintf(w, "{name: bench, source_system: ecc, source_table: %s, target_system: s4, target_table: %[1]s, "+
			"target_bapi: Z_LOAD_%[1]s, bapi_table_param: ROWS, sessions: %d, field_mapping: [%s]}\n", t.name, extractSessions, checked)
	})
	source := must(l.environment().Systems().Source("ecc"))
	// The simulator sorts a table when it is first read.
	l.snapshotOf(source, t.name, extractSessions, t.rows)
	extraction := l.snapshotOf(source, t.name, extractSessions, t.rows)
	for _, form := range []struct {
		name string
		args []string
	}{
		{"a table", []string{"ecc", t.name, "--sessions", fmt.Sprint(extractSessions)}},
		{"a definition", []string{definition}},
	} {
		var report profile.Report
		var peak int64
		seconds := timed(func() {
			p, out := l.launch(append([]string{"profile"}, form.args...)...)
			check(out.Decode(&report))
			check(p.command.Wait())
			peak = p.stop()
		})
		table := report.Table
		if table == nil {
			table = &report.Migrations[0].Tables[0]
			if values := report.Migrations[0].Values; values == nil || len(values.Checked) != 1 {
				check(fmt.Errorf("the profile has not checked one field: %+v", report.Migrations[0].Notes))
			}
		}
		if table.Rows != t.rows || len(table.Fields) != t.columns || table.Fields[1].Distinct != t.rows {
			check(fmt.Errorf("the profile has %d rows and %d fields, but the table has %d and %d", table.Rows, len(table.Fields), t.rows, t.columns))
		}
		l.atMost(form.name+": times the extraction", seconds/extraction, 1.5, fmt.Sprintf("extraction %.1f s; the whole profile %.1f s", extraction, seconds))
		l.atMost(form.name+": peak memory in MB", float64(peak)/1e6, 1000, "")
	}
}
