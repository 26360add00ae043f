package main

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/soap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

const tableSessions = 16

// startSystems starts a source with a table of 10 columns, and a target in which that table is empty.
func (l *testbed) startSystems(rows int) (source, target string) {
	source = l.simulate("ecc", tableSessions, "--latency", "20ms", "--reader", "current", "--data", l.data("ecc", numbered("ZBENCH", 10, rows)))
	return source, l.simulate("s4", tableSessions, "--latency", "20ms", "--data", l.data("s4", numbered("ZBENCH", 10, 0)))
}

// outcome is what one run through all six steps has taken.
type outcome struct {
	seconds        float64
	phases         string
	peakBytes      int64
	longestHistory int64
}

func (l *testbed) allSixSteps(rows int) (o outcome) {
	l.isolated(func(l *testbed) {
		l.startSystems(rows)
		c := l.cluster(1)
		status := c.migrate(spec.Definition{
			Name: "bench", SourceSystem: "ecc", SourceTable: "ZBENCH", TargetSystem: "s4", TargetTable: "ZBENCH",
			TargetBAPI: "Z_LOAD_ZBENCH", BAPITableParam: "ROWS", Sessions: tableSessions,
		}, rows)
		o.seconds = status.EndedAt.Sub(status.StartedAt).Seconds()
		o.phases = fmt.Sprintf("%.1f s: %.1f to approval, %.1f load, %.1f after", o.seconds, status.Decision.At.Sub(status.StartedAt).Seconds(),
			status.Load.EndedAt.Sub(status.Decision.At).Seconds(), status.EndedAt.Sub(status.Load.EndedAt).Seconds())
		for _, run := range must(c.temporal.ListWorkflow(l.ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})).GetExecutions() {
			described := must(c.temporal.DescribeWorkflowExecution(l.ctx, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId()))
			o.longestHistory = max(o.longestHistory, described.GetWorkflowExecutionInfo().GetHistoryLength())
		}
		o.peakBytes = c.workers[0].stop()
	})
	return o
}

func sixSteps(l *testbed) {
	rows := l.size(200_000)
	ours := l.allSixSteps(rows)
	source, target := l.startSystems(rows)
	script := timed(func() { plainScript(l, connect(source, 1, nil), connect(target, 1, nil), rows) })
	l.atLeast("times as fast as a plain script", script/ours.seconds, 4, fmt.Sprintf("script %.1f s; sapmigrate %s", script, ours.phases))
}

func scale(l *testbed) {
	small, large := l.allSixSteps(l.size(200_000)), l.allSixSteps(l.size(2_000_000))
	l.atMost("times the time for ten times the rows", large.seconds/small.seconds, 11, fmt.Sprintf("%.1f s, and %s", small.seconds, large.phases))
	l.atMost("the worker's peak memory in MB", float64(large.peakBytes)/1e6, 1000, "")
	l.atMost("events in the longest history", float64(large.longestHistory), 10_000, "")
}

// connect reaches a simulator with at most limit sessions, through wrap if that is set.
func connect(address string, limit int, wrap func(sap.Connector) sap.Connector) *sap.System {
	var connector sap.Connector = must(soap.NewConnector(must(url.Parse(address)), sessions.Route{}))
	if wrap != nil {
		connector = wrap(connector)
	}
	return sap.NewSystem(sap.NewPool("sim", connector, func() (sessions.Logon, error) { return sessions.Logon{User: "demo", Password: "demo"}, nil }, limit))
}

// plainScript pages by ROWSKIPS, calls and commits. It sorts the rows, because the pages would overlap otherwise.
func plainScript(l *testbed, source, target *sap.System, rows int) {
	const pageSize = 200
	all := func(sap.Param) bool { return true }
	read, load := must(source.Function(l.ctx, "RFC_READ_TABLE", all)), must(target.Function(l.ctx, "Z_LOAD_ZBENCH", all))
	session := must(target.Lease(l.ctx))
	defer session.Discard()
	for skip := 0; skip < rows; skip += pageSize {
		page := must(source.Call(l.ctx, read, sap.Params{
			Values: sap.Record{"QUERY_TABLE": "ZBENCH", "DELIMITER": "|", "GET_SORTED": "X", "ROWSKIPS": strconv.Itoa(skip), "ROWCOUNT": strconv.Itoa(pageSize)},
			Tables: map[string][]sap.Record{"DATA": nil},
		}))
		var records []sap.Record
		for _, line := range page.Tables["DATA"] {
			record := sap.Record{}
			for i, value := range strings.Split(line["WA"], "|") {
				field := load.Param("ROWS").Fields[i]
				record[field.Name] = abap.Canonical(field, strings.TrimSpace(value))
			}
			records = append(records, record)
		}
		if out := must(session.Call(l.ctx, load, sap.Params{Tables: map[string][]sap.Record{"ROWS": records, "RETURN": nil}})); len(records) == 0 || hasError(out) {
			check(fmt.Errorf("the script has read no rows from row %d on, or the target has refused them", skip))
		}
		must(session.Call(l.ctx, sap.Commit, sap.Params{Values: sap.Record{"WAIT": "X"}}))
	}
}

func hasError(out sap.Params) bool {
	messages := out.Tables["RETURN"]
	return len(messages) > 0 && messages[0]["TYPE"] == "E"
}
