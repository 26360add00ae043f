package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

func TestScheduleCommandsLeadToAnApprovedLoad(t *testing.T) {
	s := newSandbox(t, 5, sim.Options{})
	s.define("rates")
	d := s.dev()
	create := []string{"schedule", "create", "rates.yaml", "--cycle", "mock1", "--json"}
	assert.Contains(t, document[failure](s.exits(exitUsage, append(create, "--cron", "61 * * * *")...)).Error, "61 * * * *")

	create = append(create, "--at", "2099-01-09 22:00", "--time-zone", "Europe/Berlin")
	id := document[starter.Schedule](s.succeed(create...)).ID
	require.Equal(t, "rates.mock1", id)
	s.exits(exitNotClean, create...)
	assert.Contains(t, s.succeed("schedule", "pause", id, "--note", "freeze").stdout.String(), "paused: freeze")
	assert.False(t, document[starter.Schedule](s.succeed("schedule", "resume", id, "--json")).Paused)

	run := document[starter.Run](s.succeed("schedule", "trigger", id, "--json"))
	s.exits(exitNotClean, "schedule", "trigger", id)
	assert.Regexp(t, `Fri 2099-01-09 22:00:00 \+01:00 +1 +0 +`+run.ID, s.succeed("schedule", "list").stdout.String())
	s.approve(d.await(run.ID, inState(spec.StateAwaitingApproval)))
	assert.Equal(t, spec.Completed, d.finished(run.ID).Status)

	// The schedule outlives its server, and needs none to be removed.
	d.signal(os.Interrupt)
	s.succeed("schedule", "delete", id)
	assert.JSONEq(t, "[]", s.succeed("schedule", "list", "--json").stdout.String())
	s.exits(exitUsage, "schedule", "pause", id)
}

func TestWrongTimesAreUsageErrors(t *testing.T) {
	s := newSandbox(t, 1, sim.Options{})
	s.define("rates")
	for want, flags := range map[string][]string{
		"either --cron or --at": {},
		"is in the past":        {"--at", "2020-01-01 00:00"},
		"is not a time:":        {"--at", "tonight"},
		"is not a time zone":    {"--cron", "@daily", "--time-zone", "Berlin"},
	} {
		refused := s.exits(exitUsage, append([]string{"schedule", "create", "rates.yaml", "--json"}, flags...)...)
		assert.Contains(t, document[failure](refused).Error, want)
	}
	s.exits(exitUsage, "schedule", "creat")
}

func TestStartWithARequestIDPrintsTheSameRunAgain(t *testing.T) {
	s := newSandbox(t, 1, sim.Options{})
	s.define("rates")
	s.dev("--no-worker")
	start := []string{"start", "rates.yaml", "--json", "--request-id"}
	first := document[starter.Run](s.succeed(append(start, "4711")...))
	assert.Equal(t, first, document[starter.Run](s.succeed(append(start, "4711")...)))
	s.exits(exitNotClean, append(start, "4711", "--dry-run")...)
	s.exits(exitUsage, append(start, "")...)
}

func TestSchemaCommandPrintsThePublishedFile(t *testing.T) {
	s := newSandbox(t, 1, sim.Options{})
	assert.JSONEq(t, spec.Schema, s.succeed("schema").stdout.String())
}
