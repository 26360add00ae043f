package main

import (
	"fmt"
	"time"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

func example(name string) spec.Definition {
	return must(spec.Parse(name, must(examples.Files.ReadFile(name+".yaml"))))
}

// loadOrders loads the shipped sales orders, after the materials and partners that they refer to. Several workers share a ledger on PostgreSQL.
func loadOrders(l *testbed, workers int, target float64) {
	const sessions, latency = 32, 40 * time.Millisecond
	orders := l.size(20_000)
	if workers > 1 {
		server := must(backendtest.StartPostgres())
		l.cleanups = append(l.cleanups, server.Remove)
		l.variables["SAPMIGRATE_LEDGER"] = must(server.CreateDatabase(l.ctx))
	}
	l.simulate("ecc", sessions, "--generate", fmt.Sprint(orders))
	l.simulate("s4", sessions, "--latency", latency.String())
	c := l.cluster(workers)
	var status spec.Status
	for _, step := range []struct {
		name    string
		objects int
	}{{"material", orders}, {"business-partner", 2 * orders}, {"sales-order", orders}} {
		def := example(step.name)
		def.Sessions = sessions
		if len(def.BAPI.TestRun) > 0 {
			def.BAPI.TestSample = 100
		}
		status = c.migrate(def, step.objects)
	}
	took := status.Load.EndedAt.Sub(status.Decision.At).Seconds()
	rate, limit := float64(orders)/took, sessions/(2*latency.Seconds())
	l.atLeast("share of the sessions' limit", rate/limit, target, fmt.Sprintf("%.0f of %.0f orders a second, %.1f s", rate, limit, took))
}
