package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (a *app) pruneCommand() *cobra.Command {
	var age time.Duration
	var plans, dryRun bool
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove old snapshots from the store",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if age <= 0 {
				return usagef("--older-than must be more than zero. Give an age such as 168h, which is 7 days")
			}
			parents := []string{snapshot.Folder}
			if plans {
				parents = append(parents, plan.Folder)
			}
			old, err := olderThan(a.env.Store, parents, age)
			if err != nil {
				return err
			}
			var kept []store.Folder
			if plans {
				if old, kept, err = a.keepPlansInUse(command.Context(), old); err != nil {
					return err
				}
			}
			verb := "Would remove"
			if !dryRun {
				verb = "Removed"
				for _, folder := range old {
					if err := a.env.Store.RemoveAll(folder.Name); err != nil {
						return err
					}
				}
			}
			return result(a, old, true, func(out terminal.Printer) {
				for _, folder := range old {
					out.Linef("%s  %s  %d bytes", folder.Name, folder.Modified.Local().Format(time.DateTime), folder.Bytes)
				}
				for _, folder := range kept {
					out.Linef("Kept %s: its run may still load, or has a commit that is open or in doubt", folder.Name)
				}
				out.Linef("%s %s from %s", verb, spec.Plural(len(old), "folder"), a.env.Store.Path(""))
			})
		},
	}
	command.Flags().DurationVar(&age, "older-than", 30*24*time.Hour, "remove only what is older than this `age`, such as 168h for 7 days")
	command.Flags().BoolVar(&plans, "plans", false, "also remove plans, except those with open or doubtful commits; their runs can then no longer load, be reconciled or write their rejects, but report still works")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list what would be removed, and remove nothing")
	return command
}

// keepPlansInUse takes out the plans that the ledger points into.
func (a *app) keepPlansInUse(ctx context.Context, old []store.Folder) (unused, kept []store.Folder, err error) {
	l, err := a.env.Ledger(ctx)
	if err != nil {
		return nil, nil, err
	}
	inUse, err := l.PlansInUse(ctx)
	unused = slices.DeleteFunc(old, func(folder store.Folder) bool {
		needed := slices.ContainsFunc(inUse, func(id string) bool { return plan.FolderOf(id) == folder.Name })
		if needed {
			kept = append(kept, folder)
		}
		return needed
	})
	return unused, kept, err
}

func olderThan(s *store.Store, parents []string, age time.Duration) ([]store.Folder, error) {
	old := []store.Folder{}
	for _, parent := range parents {
		folders, err := s.Folders(parent)
		if err != nil {
			return nil, err
		}
		for _, folder := range folders {
			if time.Since(folder.Modified) > age {
				old = append(old, folder)
			}
		}
	}
	return old, nil
}
