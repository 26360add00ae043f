package integration_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

var farFuture = starter.Timetable{At: time.Date(2099, time.January, 9, 21, 0, 30, 0, time.UTC), TimeZone: "Asia/Kolkata"}

func schedule(t *testing.T, launch starter.Launch, when starter.Timetable) starter.Schedule {
	t.Helper()
	created, err := runs.CreateSchedule(t.Context(), "", launch, when)
	require.NoError(t, err)
	return created
}

func awaitSchedule(t *testing.T, id string, reached func(starter.Schedule) bool) (now starter.Schedule) {
	t.Helper()
	until(t, "schedule "+id, func() bool {
		var err error
		now, err = runs.Schedule(t.Context(), id)
		require.NoError(t, err)
		return reached(now)
	})
	return now
}

func TestScheduledRunWaitsForApprovalAndNoOtherStartsMeanwhile(t *testing.T) {
	t.Parallel()
	id := schedule(t, launchOf(t, ratesIn(t)), starter.Timetable{Cron: "@every 2s"}).ID
	busy := awaitSchedule(t, id, func(s starter.Schedule) bool { return s.Skipped > 0 })
	require.Len(t, busy.Runs, 1)
	run := busy.Runs[0]
	status := awaitingApproval(t, run)
	assert.Zero(t, status.Counts.Loaded)

	deleted, err := runs.DeleteSchedule(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, []starter.Run{run}, deleted.Runs)
	_, err = runs.Schedule(t.Context(), id)
	require.ErrorIs(t, err, starter.ErrNoSchedule)

	_, err = runs.Reject(t.Context(), run, spec.Decision{By: "the test"})
	require.NoError(t, err, "the run outlives its schedule")
	assert.Equal(t, spec.Declined, ended(t, run).Status)
}

func TestSingleTimeStartsOneRun(t *testing.T) {
	t.Parallel()
	def := ratesIn(t)
	def.DryRun = true
	// A new server takes a while to serve its first schedule, which must not use up the lead.
	schedule(t, launchOf(t, ratesIn(t)), farFuture)
	at := time.Now().Add(20 * time.Second).Truncate(time.Second)
	id := schedule(t, launchOf(t, def), starter.Timetable{At: at}).ID
	over := awaitSchedule(t, id, func(s starter.Schedule) bool { return len(s.Runs) > 0 })
	assert.Zero(t, over.Next)
	assert.Equal(t, id+"-"+at.UTC().Format(time.RFC3339), over.Runs[0].ID)
	assert.Equal(t, spec.Previewed, ended(t, over.Runs[0]).Status)
}

func TestScheduleHasItsNextStartInItsZoneAndDoesNotCatchUpDaysLater(t *testing.T) {
	t.Parallel()
	created := schedule(t, launchOf(t, ratesIn(t)), farFuture)
	assert.Equal(t, "2099-01-10T02:30:30+05:30", created.Next.Format(time.RFC3339))

	described, err := temporalClient.ScheduleClient().GetHandle(t.Context(), created.ID).Describe(t.Context())
	require.NoError(t, err)
	assert.Equal(t, client.SchedulePolicies{Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: 15 * time.Minute}, *described.Schedule.Policy)
}

func TestTriggerStartsARunUnlessTheLastIsOpen(t *testing.T) {
	t.Parallel()
	id := schedule(t, launchOf(t, ratesIn(t)), farFuture).ID
	paused, err := runs.PauseSchedule(t.Context(), id, "freeze")
	require.NoError(t, err)
	assert.Equal(t, "freeze", paused.Note)
	assert.Zero(t, paused.Next)

	first, err := runs.TriggerSchedule(t.Context(), id)
	require.NoError(t, err)
	open, err := runs.TriggerSchedule(t.Context(), id)
	require.ErrorIs(t, err, starter.ErrAlreadyOpen)
	assert.Equal(t, first, open)

	cancelled(t, first)
	second, err := runs.TriggerSchedule(t.Context(), id)
	require.NoError(t, err)

	resumed, err := runs.ResumeSchedule(t.Context(), id, "")
	require.NoError(t, err)
	assert.Equal(t, []starter.Run{second, first}, resumed.Runs)
	assert.True(t, farFuture.At.Equal(resumed.Next), "a trigger does not use up the single start")
}

func TestScheduledWaveWaitsForTheApprovalOfItsMigrations(t *testing.T) {
	t.Parallel()
	def := ratesIn(t)
	launch, err := starter.LaunchOfWave(spec.Wave{Cycle: def.Cycle, Migrations: []spec.WaveMigration{{Definition: &def}}})
	require.NoError(t, err)
	created := schedule(t, launch, farFuture)
	assert.Equal(t, spec.WorkflowWave, created.Workflow)

	wave, err := runs.TriggerSchedule(t.Context(), created.ID)
	require.NoError(t, err)
	until(t, "the wave's migration to await approval", func() bool {
		status, err := runs.Status(t.Context(), wave)
		require.NoError(t, err)
		return len(status.Migrations) == 1 && status.Migrations[0].State == spec.StateAwaitingApproval
	})
	assert.Equal(t, wave.ID, awaitingApproval(t, starter.Run{ID: def.WorkflowID()}).Wave)
}

func TestRefusedScheduleLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	def := ratesIn(t)
	for _, cron := range []string{"tonight", "61 * * * *", "0 22 * *", " ", "0 0 30 2 *", "0 0 1 1 * 2020"} {
		_, err := runs.CreateSchedule(t.Context(), "", launchOf(t, def), starter.Timetable{Cron: cron})
		require.ErrorIs(t, err, starter.ErrInvalidSchedule, cron)
		_, err = runs.Schedule(t.Context(), def.WorkflowID())
		require.ErrorIs(t, err, starter.ErrNoSchedule, cron)
	}
	schedule(t, launchOf(t, def), farFuture)
	_, err := runs.CreateSchedule(t.Context(), "", launchOf(t, def), farFuture)
	require.ErrorIs(t, err, starter.ErrScheduleExists)
}

func TestSchedulesOfOtherProgramsAreLeftAlone(t *testing.T) {
	t.Parallel()
	theirs, err := temporalClient.ScheduleClient().Create(t.Context(), client.ScheduleOptions{
		ID: rand.Text(), Action: &client.ScheduleWorkflowAction{Workflow: "Billing", TaskQueue: "billing"},
	})
	require.NoError(t, err)
	_, err = runs.DeleteSchedule(t.Context(), theirs.GetID())
	require.ErrorIs(t, err, starter.ErrNoSchedule)

	ours := schedule(t, launchOf(t, ratesIn(t)), farFuture)
	all, err := runs.Schedules(t.Context())
	require.NoError(t, err)
	var ids []string
	for _, listed := range all {
		ids = append(ids, listed.ID)
	}
	assert.Contains(t, ids, ours.ID)
	assert.NotContains(t, ids, theirs.GetID())
}
