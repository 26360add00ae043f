package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/starter"
)

// doubt is an object in doubt, with what a person needs to look for it.
type doubt struct {
	Key       system.Key `json:"key"`
	TargetKey system.Key `json:"target_key,omitempty"`
	// SentBefore is the deadline of the commit that got no answer.
	SentBefore time.Time `json:"sent_before"`
	Reason     string    `json:"reason"`
}

func (a *app) doubtsCommand() *cobra.Command {
	command := &cobra.Command{Use: "doubts ID", Short: "List the objects in doubt of a run's migration and cycle; exit 1 if there are any"}
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		_, section, err := a.openPlan(ctx, run)
		if err != nil {
			return err
		}
		entries, err := settle.InDoubt(ctx, section)
		if err != nil {
			return err
		}
		doubts, rows := make([]doubt, len(entries)), make([][]string, len(entries))
		for i, entry := range entries {
			d := doubt{Key: entry.Key, TargetKey: system.KeyOf(entry.Latest().TargetKey), SentBefore: entry.Latest().Deadline, Reason: entry.Messages[0].Text}
			doubts[i], rows[i] = d, []string{string(d.Key), string(d.TargetKey), d.SentBefore.Local().Format(time.DateTime), d.Reason}
		}
		return result(a, doubts, len(doubts) == 0, func(out terminal.Printer) {
			if len(doubts) == 0 {
				out.Linef("No object is in doubt")
				return
			}
			out.Table([]string{"KEY", "TARGET KEY", "SENT BEFORE", "WHY"}, rows)
			out.Linef("Look for each in the target, then: sapmigrate decide %s KEY --loaded|--not-loaded --by NAME", run.ID)
		})
	})
}

// ruled is the document of decide.
type ruled struct {
	Key system.Key `json:"key"`
	ledger.Ruling
}

func (a *app) decideCommand() *cobra.Command {
	var ruling ledger.Ruling
	var notLoaded bool
	var targetKey string
	command := &cobra.Command{
		Use:   "decide ID KEY --loaded|--not-loaded --by NAME",
		Short: "Record a person's decision on an object in doubt",
		Args:  needs("ID", "KEY"),
	}
	flags := command.Flags()
	flags.BoolVar(&ruling.Loaded, "loaded", false, "the target has the object: reconcile it from now on")
	flags.BoolVar(&notLoaded, "not-loaded", false, "the target does not have it: the next run sends it")
	flags.StringVar(&targetKey, "target-key", "", "with --loaded: its `key` in the target, fields joined by /")
	flags.StringVar(&ruling.By, "by", "", "the `name` of who decides")
	flags.StringVar(&ruling.Reason, "reason", "", "a remark to keep with the decision")
	return onRun(command, func(ctx context.Context, run starter.Run, more []string) error {
		if ruling.Loaded == notLoaded || strings.TrimSpace(ruling.By) == "" || (notLoaded && targetKey != "") {
			return usagef("give --by, and either --loaded (with --target-key, if need be) or --not-loaded")
		}
		_, section, err := a.openPlan(ctx, run)
		if err != nil {
			return err
		}
		key := system.Key(more[0])
		ruling.At = time.Now()
		if err := settle.Decide(ctx, section, key, ruling, system.Key(targetKey)); err != nil {
			return err
		}
		return result(a, ruled{key, ruling}, true, func(out terminal.Printer) {
			if ruling.Loaded {
				out.Linef("Recorded %s as loaded; `sapmigrate reconcile %s` compares it", key, run.ID)
			} else {
				out.Linef("Recorded %s as not loaded; the next run sends it", key)
			}
		})
	})
}
