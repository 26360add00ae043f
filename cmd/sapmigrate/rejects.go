package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// writtenFile is the JSON result of a command that has written a file.
type writtenFile struct {
	File    string `json:"file"`
	Objects int    `json:"objects"`
}

func (a *app) rejectsCommand() *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:   "rejects ID [--out FILE]",
		Short: "Write the rejects of a run or a wave to an Excel or CSV file, in which you can correct them",
	}
	command.Flags().StringVarP(&file, "out", "o", "", "the `file` to write, .xlsx or .csv (default: ID.rejects.xlsx); - writes CSV to standard output")
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		format := rejects.CSV
		if file == "" {
			file = filepath.Base(run.ID) + ".rejects.xlsx"
		}
		var err error
		if file != standardOutput {
			format, err = rejects.FormatOf(file)
		} else if a.json {
			err = errors.New("--out - and --json both write to standard output. Remove one of them")
		}
		if err != nil {
			return usage(err)
		}
		one, wave, err := a.openRunOrWave(ctx, run)
		if err != nil {
			return err
		} else if wave != nil {
			return a.writeWaveRejects(ctx, file, format, wave)
		}
		count, err := writeRejects(ctx, file, format, one.plan, one.section)
		if err != nil || file == standardOutput {
			return err
		}
		return result(a, writtenFile{File: file, Objects: count}, true, func(out terminal.Printer) {
			out.Linef("Wrote %s to %s", spec.Plural(count, "reject"), file)
		})
	})
}

func writeRejects(ctx context.Context, file string, format rejects.Format, frozen *plan.Plan, section *ledger.Section) (count int, err error) {
	err = writeWhole(file, func(out io.Writer) error {
		count, err = rejects.Write(ctx, out, format, frozen, section)
		return err
	})
	return count, err
}

func (a *app) writeWaveRejects(ctx context.Context, file string, format rejects.Format, wave *waveList) error {
	if format != rejects.XLSX {
		return usagef("%s is a wave, and its migrations have different columns. Give --out a name that ends in .xlsx, or name one migration", wave.ID)
	}
	migrations := make([]rejects.Migration, len(wave.Migrations))
	for i, m := range wave.Migrations {
		m.Note = strings.TrimSpace(m.Note + " " + m.limitOfRejects())
		migrations[i] = rejects.Migration{Name: m.Name, Plan: m.plan, Section: m.section, Note: m.Note}
	}
	var sheets []rejects.Sheet
	if err := writeWhole(file, func(out io.Writer) (err error) {
		sheets, err = rejects.WriteWave(ctx, out, wave.ID, migrations)
		return err
	}); err != nil {
		return err
	}
	wave.File = file
	for i, sheet := range sheets {
		m := wave.Migrations[i]
		m.Sheet, m.Objects, m.Causes = sheet.Name, sheet.Objects, sheet.Causes
		wave.Objects += sheet.Objects
	}
	return result(a, wave, wave.Complete, func(out terminal.Printer) {
		wave.showCounts(out, "REJECTS")
		out.Linef("Wrote %s to %s", spec.Plural(wave.Objects, "reject"), file)
		wave.showNotRun(out)
	})
}

// limitOfRejects says why the target may have other objections than those that are listed.
func (m *listedMigration) limitOfRejects() string {
	switch pending := spec.Plural(m.counts.Pending, "object"); {
	case !m.Ran:
		return ""
	case m.hasLaterRun:
		return "It has run again since. For its latest rejects: sapmigrate rejects " + m.ID
	case m.State != spec.StateDone:
		return "It has not ended, so its load may reject more."
	case m.counts.Pending > 0 && m.Status == spec.Previewed:
		return "This was a dry run. The load of " + pending + " may reject more."
	case m.counts.Pending > 0:
		return "It has ended as " + string(m.Status) + " with " + pending + " not sent, so a load may reject more."
	case m.counts.InDoubt > 0:
		return "It has left " + spec.Plural(m.counts.InDoubt, "object") + " in doubt: sapmigrate doubts " + m.ID
	}
	return ""
}
