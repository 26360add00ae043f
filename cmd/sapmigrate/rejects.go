package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"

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
		Short: "Write a run's rejects to an Excel or CSV file, in which you can correct them",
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
		frozen, section, err := a.openPlan(ctx, run)
		if err != nil {
			return err
		}
		count, err := writeRejects(ctx, file, format, frozen, section)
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
