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
		Short: "Have Temporal start a definition later, or regularly",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("schedule needs one of create, list, pause, resume, trigger and delete; see `sapmigrate schedule --help`")
		},
	}
	command.AddCommand(
		a.createScheduleCommand(), a.listSchedulesCommand(), a.triggerScheduleCommand(), a.deleteScheduleCommand(),
		a.switchScheduleCommand("pause ID", "Stop a schedule's starts; an open run goes on", look, (*starter.Client).PauseSchedule),
		a.switchScheduleCommand("resume ID", "Let a paused schedule start runs again", refuse, (*starter.Client).ResumeSchedule),
	)
	return command
}

// timetableFlags say when a schedule starts runs.
type timetableFlags struct{ cron, at, zone string }

func (f timetableFlags) timetable() (starter.Timetable, error) {
	when := starter.Timetable{Cron: f.cron, TimeZone: f.zone}
	if (f.cron == "") == (f.at == "") {
		return when, usagef("give either --cron or --at")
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
		Short: "Schedule a definition; each run of a migration still waits for its approval",
		Args:  needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			when, err := times.timetable()
			if err != nil {
				return err
			}
			launch, err := a.launch(args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(command.Context(), refuse)
			if err != nil {
				return err
			}
			schedule, err := c.CreateSchedule(command.Context(), id, launch, when)
			if errors.Is(err, starter.ErrScheduleExists) {
				return fmt.Errorf("%w: delete it first, or give this one another --id", err)
			} else if err != nil {
				return err
			}
			return result(a, schedule, true, func(out terminal.Printer) { out.Schedules(schedule) })
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&times.cron, "cron", "", `minute, hour, day of month, month and day of week, such as "0 22 * * FRI"`)
	command.Flags().StringVar(&times.at, "at", "", "a single `time`, such as \"2031-01-10 22:00\"")
	command.Flags().StringVar(&times.zone, "time-zone", "UTC", "the `zone` of --cron or --at, such as Europe/Berlin")
	command.Flags().StringVar(&id, "id", "", "the schedule's id (default: NAME.CYCLE)")
	return command
}

func (a *app) listSchedulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List schedules, with their next start and their recent runs",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.connect(command.Context(), look)
			if err != nil {
				return err
			}
			schedules, err := c.Schedules(command.Context())
			if err != nil {
				return err
			}
			return result(a, schedules, true, func(out terminal.Printer) {
				if out.Schedules(schedules...); c.own && len(schedules) > 0 {
					out.Linef("No server is running, so nothing will start: `sapmigrate dev` serves one")
				}
			})
		},
	}
}

// onSchedule makes a command whose argument is a schedule's id.
func (a *app) onSchedule(use, short string, otherwise withoutServer, work func(context.Context, *starter.Client, string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: needs("ID"),
		RunE: func(command *cobra.Command, args []string) error {
			c, err := a.connect(command.Context(), otherwise)
			if err != nil {
				return err
			}
			return work(command.Context(), c.Client, args[0])
		},
	}
}

// scheduleSwitch is PauseSchedule or ResumeSchedule.
type scheduleSwitch func(c *starter.Client, ctx context.Context, id, note string) (starter.Schedule, error)

func (a *app) switchScheduleCommand(use, short string, otherwise withoutServer, turn scheduleSwitch) *cobra.Command {
	var note string
	command := a.onSchedule(use, short, otherwise, func(ctx context.Context, c *starter.Client, id string) error {
		schedule, err := turn(c, ctx, id, note)
		if err != nil {
			return err
		}
		return result(a, schedule, true, func(out terminal.Printer) { out.Schedules(schedule) })
	})
	command.Flags().StringVar(&note, "note", "", "why, for those who list the schedules")
	return command
}

func (a *app) triggerScheduleCommand() *cobra.Command {
	return a.onSchedule("trigger ID", "Start a schedule's run now and print its id", refuse, func(ctx context.Context, c *starter.Client, id string) error {
		return a.started(c.TriggerSchedule(ctx, id))
	})
}

func (a *app) deleteScheduleCommand() *cobra.Command {
	return a.onSchedule("delete ID", "Remove a schedule; an open run goes on", look, func(ctx context.Context, c *starter.Client, id string) error {
		schedule, err := c.DeleteSchedule(ctx, id)
		if err != nil {
			return err
		}
		return result(a, schedule, true, func(out terminal.Printer) { out.Linef("Deleted the schedule %s", id) })
	})
}
