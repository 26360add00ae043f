package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/migrate/profiler"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/internal/present/profilebook"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mostFrequentValues bounds --top, and so the memory of a profile.
const mostFrequentValues = 1000

// profileFlags holds the flags of profile.
type profileFlags struct {
	profiler.Options
	where    []string
	out      string
	sessions int
}

// profileResult is the JSON result of profile.
type profileResult struct {
	profile.Report
	// File is the workbook, if one was written.
	File string `json:"file,omitempty"`
}

func (a *app) profileCommand() *cobra.Command {
	var flags profileFlags
	command := &cobra.Command{
		Use:   "profile FILE | SYSTEM TABLE",
		Short: "Count what a table has, or find the problems in the data of a definition or a wave",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && len(args) != 2 {
				return fmt.Errorf("profile needs FILE, or SYSTEM and TABLE, but was given %s", spec.Plural(len(args), "argument"))
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 && (command.Flags().Changed("where") || command.Flags().Changed("sessions")) {
				return usagef("--where and --sessions are for a table. A definition has its own source_filters and sessions")
			}
			if err := flags.check(); err != nil {
				return err
			}
			return a.profile(command.Context(), args, flags)
		},
	}
	command.Flags().StringArrayVar(&flags.where, "where", nil, "for a table: a `filter` such as \"LAND1 = 'DE'\"; if you repeat the flag, a row must pass all filters")
	command.Flags().StringSliceVar(&flags.By, "by", nil, "the `names` of fields to group the rows by, separated by commas")
	command.Flags().StringSliceVar(&flags.Mask, "mask", nil, "the `names` of fields whose values are not shown, separated by commas")
	command.Flags().IntVar(&flags.Top, "top", 10, "how many of a field's most frequent values the workbook and --json list (`N`)")
	command.Flags().IntVar(&flags.sessions, "sessions", 4, "for a table: how many sessions read it at once (`N`)")
	command.Flags().StringVarP(&flags.out, "out", "o", "", "also write the profile to this .xlsx `file`")
	return command
}

// check refuses wrong flags before any row is read, which may take long.
func (f *profileFlags) check() error {
	for _, names := range []*[]string{&f.By, &f.Mask} {
		var distinct []string
		for _, name := range *names {
			if name = sapName(name); name != "" && !slices.Contains(distinct, name) {
				distinct = append(distinct, name)
			}
		}
		*names = distinct
	}
	switch {
	case f.Top < 1 || f.Top > mostFrequentValues:
		return usagef("--top must be from 1 to %d", mostFrequentValues)
	case f.sessions < 1:
		return usagef("--sessions must be at least 1")
	case f.out == "":
		return nil
	}
	return checkNewWorkbook(f.out)
}

func (a *app) profile(ctx context.Context, args []string, flags profileFlags) (err error) {
	var report profile.Report
	if len(args) == 1 {
		report, err = a.profileFile(ctx, args[0], flags.Options)
	} else {
		report, err = a.profileTable(ctx, spec.Source{System: args[0], Table: tablename.Canonical(args[1]), Filters: flags.where}, flags)
	}
	if errors.As(err, new(profiler.NameError)) {
		return usage(err)
	} else if err != nil {
		return err
	}
	if flags.out != "" {
		if err := writeWhole(flags.out, func(out io.Writer) error { return profilebook.Write(out, report) }); err != nil {
			return err
		}
	}
	return result(a, profileResult{report, flags.out}, report.Complete(), func(out terminal.Printer) {
		out.Profile(report)
		if flags.out != "" {
			out.Linef("\nWrote %s", flags.out)
		}
	})
}

func (a *app) profileTable(ctx context.Context, table spec.Source, flags profileFlags) (profile.Report, error) {
	source, err := a.env.Systems().Source(table.System)
	if err != nil {
		return profile.Report{}, err
	}
	query, err := system.NewQuery(ctx, source, table, nil)
	if err != nil {
		return profile.Report{}, asUsageError(err)
	}
	return profiler.Table(ctx, source, table, query, flags.sessions, flags.Options)
}

func (a *app) profileFile(ctx context.Context, file string, options profiler.Options) (profile.Report, error) {
	wave, err := a.migrationsToProfile(file)
	if err == nil {
		err = a.env.FreezeMaps(ctx, wave.Definitions()...)
	}
	if err != nil {
		return profile.Report{}, usage(err)
	}
	return profiler.Migrations(ctx, wave.OnDay(time.Now()), a.env.Systems(), options, func(name string) {
		if isTerminal(os.Stderr) {
			fmt.Fprintf(os.Stderr, "Reading %s…\n", name)
		}
	})
}

func (a *app) migrationsToProfile(file string) (spec.Wave, error) {
	if _, err := os.Stat(file); err != nil && a.env.Knows(file) {
		return spec.Wave{}, fmt.Errorf("%s is a system. Add the table, as in `sapmigrate profile %[1]s MARA`", file)
	}
	if spec.KindOfFile(file) == spec.KindReplication {
		return spec.Wave{}, fmt.Errorf("%s is a replication, which copies fields unchanged. Profile its tables with `sapmigrate profile SYSTEM TABLE`", file)
	}
	return readAsWave(file)
}
