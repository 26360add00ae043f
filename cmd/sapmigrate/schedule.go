package main

import (
	"context"
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // time zones on a machine that has none

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/starter"
)

func (a *app) scheduleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schedule",
		Short: "Start runs at a later time, or regularly",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("schedule needs a subcommand: create, list, pause, resume, trigger or delete. See `sapmigrate schedule --help`")
		},
	}
	command.AddCommand(
		a.createScheduleCommand(), a.listSchedulesCommand(), a.triggerScheduleCommand(), a.deleteScheduleCommand(),
		a.switchScheduleCommand("pause ID", "Pause a schedule, so that it starts no runs", embedToRead, (*starter.Client).PauseSchedule),
		a.switchScheduleCommand("resume ID", "Let a paused schedule start runs again", requireServer, (*starter.Client).ResumeSchedule),
	)
	return command
}

// timetableFlags say when a schedule starts runs.
type timetableFlags struct{ cron, at, zone string }

func (f timetableFlags) timetable() (starter.Timetable, error) {
	when := starter.Timetable{Cron: f.cron, TimeZone: f.zone}
	if (f.cron == "") == (f.at == "") {
		return when, usagef("give either --cron or --at: --cron for regular starts, or --at for one start")
	}
	zone, err := when.Location()
	if err == nil && f.at != "" {
		when.At, err = starter.ParseTime(f.at, zone)
	}
	if err != nil {
		return when, err
	}
	return when, when.Check(time.Now())
}

func (a *app) createScheduleCommand() *cobra.Command {
	var flags runFlags
	var times timetableFlags
	var id string
	command := &cobra.Command{
		Use:   "create FILE",
		Short: "Create a schedule for a migration, a wave or a replication",
		Args:  needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			when, err := times.timetable()
			if err != nil {
				return err
			}
			launch, err := a.launch(command.Context(), args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(command.Context(), requireServer)
			if err != nil {
				return err
			}
			schedule, err := c.CreateSchedule(command.Context(), id, launch, when)
			if errors.Is(err, starter.ErrScheduleExists) {
				return fmt.Errorf("%w. Delete it first, or give the new schedule another --id", err)
			} else if err != nil {
				return err
			}
			return result(a, schedule, true, func(out terminal.Printer) { out.Schedules(schedule) })
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&times.cron, "cron", "", "regular start `times`, as minute, hour, day of month, month and day of week, such as \"0 22 * * FRI\"")
	command.Flags().StringVar(&times.at, "at", "", "one start `time`, such as \"2031-01-10 22:00\"")
	command.Flags().StringVar(&times.zone, "time-zone", "UTC", "the time `zone` of --cron or --at, such as Europe/Berlin")
	command.Flags().StringVar(&id, "id", "", "the schedule's `id` (default: NAME.CYCLE)")
	return command
}

func (a *app) listSchedulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List schedules, with their next start and their recent runs",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.connect(command.Context(), embedToRead)
			if err != nil {
				return err
			}
			schedules, err := c.Schedules(command.Context())
			if err != nil {
				return err
			}
			return result(a, schedules, true, func(out terminal.Printer) {
				out.Schedules(schedules...)
				if c.ownsServer && len(schedules) > 0 {
					out.Linef("No server is running, so nothing will start. Start one with `sapmigrate dev`")
				}
			})
		},
	}
}

// onSchedule makes a command whose argument is a schedule's id.
func (a *app) onSchedule(use, short string, fallback serverFallback, work func(context.Context, *starter.Client, string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: needs("ID"),
		RunE: func(command *cobra.Command, args []string) error {
			c, err := a.connect(command.Context(), fallback)
			if err != nil {
				return err
			}
			return work(command.Context(), c.Client, args[0])
		},
	}
}

// scheduleSwitch is PauseSchedule or ResumeSchedule.
type scheduleSwitch func(c *starter.Client, ctx context.Context, id, note string) (starter.Schedule, error)

func (a *app) switchScheduleCommand(use, short string, fallback serverFallback, turn scheduleSwitch) *cobra.Command {
	var note string
	command := a.onSchedule(use, short, fallback, func(ctx context.Context, c *starter.Client, id string) error {
		schedule, err := turn(c, ctx, id, note)
		if err != nil {
			return err
		}
		return result(a, schedule, true, func(out terminal.Printer) { out.Schedules(schedule) })
	})
	command.Flags().StringVar(&note, "note", "", "a `text` that gives the reason, and is saved with the schedule")
	return command
}

func (a *app) triggerScheduleCommand() *cobra.Command {
	return a.onSchedule("trigger ID", "Start a schedule's run now and print its id", requireServer, func(ctx context.Context, c *starter.Client, id string) error {
		return a.started(c.TriggerSchedule(ctx, id))
	})
}

func (a *app) deleteScheduleCommand() *cobra.Command {
	return a.onSchedule("delete ID", "Delete a schedule", embedToRead, func(ctx context.Context, c *starter.Client, id string) error {
		schedule, err := c.DeleteSchedule(ctx, id)
		if err != nil {
			return err
		}
		return result(a, schedule, true, func(out terminal.Printer) { out.Linef("Deleted the schedule %s", id) })
	})
}
