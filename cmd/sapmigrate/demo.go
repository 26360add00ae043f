package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/host/embedded"
	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

const (
	demoObjects = 60
	// demoLatency makes the load long enough to watch.
	demoLatency = 8 * time.Millisecond
	// One material, which an order needs, has a group that S/4HANA does not know.
	demoUnknownGroup, demoKnownGroup = "OBSOLETE", "L001"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch a whole migration from a simulated ECC to a simulated S/4HANA",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			d := &demo{app: a}
			if err := d.setUp(ctx); err != nil {
				return err
			}
			status, err := d.migrate(ctx)
			if err == nil && status.Status == spec.Partial {
				var corrections string
				if corrections, err = d.correct(ctx, status.Migrations[0]); err == nil {
					status, err = d.migrate(ctx, corrections)
				}
			}
			if ctx.Err() != nil {
				return errors.New("the demo was interrupted. Its temporary files are removed")
			} else if err != nil {
				return err
			}
			return a.finish(status)
		},
	}
}

// demo works in a temporary folder, and ignores every system and server that the environment names.
type demo struct {
	*app
	folder     string
	connection *connection
}

func (d *demo) setUp(ctx context.Context) (err error) {
	if d.folder, err = os.MkdirTemp("", "sapmigrate-demo-"); err != nil {
		return err
	}
	d.onClose(func() { _ = os.RemoveAll(d.folder) }) // the operating system removes what is left
	if _, err := writeExample(d.folder, spec.KindWave); err != nil {
		return err
	}
	variables := environment.Variables{"SAPMIGRATE_HOME": d.folder, "SAPMIGRATE_LOG_LEVEL": d.env.Settings.LogLevel}
	for _, options := range []sim.Options{{Kind: "ecc", Generate: demoObjects, Seed: 1}, {Kind: "s4", Latency: demoLatency}} {
		system, at, err := d.simulate(options, "127.0.0.1:0")
		if err != nil {
			return err
		}
		if options.Generate > 0 {
			material := sim.Row{"MATNR": system.Rows("EKPO")[0]["MATNR"]}
			if _, err := system.Update("MARA", material, sim.Row{"MATKL": demoUnknownGroup}); err != nil {
				return err
			}
		}
		prefix := "SAPMIGRATE_" + strings.ToUpper(options.Kind)
		variables[prefix+"_URL"], variables[prefix+"_USER"], variables[prefix+"_PASSWORD"] = at.URL, at.User, at.Password
		d.printer().Linef("Simulated %s: %s", options.Kind, at.URL)
	}
	if err := d.use(variables); err != nil {
		return err
	}
	logger, err := d.logger("error")
	if err != nil {
		return err
	}
	if d.connection, _, err = d.embed(ctx, embedded.Options{Logger: logger}); err != nil {
		return err
	}
	d.printer().Linef("Temporal UI: %s", d.connection.uiURL)
	return d.startOwnWorker(d.connection)
}

func (d *demo) migrate(ctx context.Context, corrections ...string) (spec.Status, error) {
	launch, err := d.launch(filepath.Join(d.folder, "wave.yaml"), runFlags{corrections: corrections})
	if err != nil {
		return spec.Status{}, err
	}
	command := "sapmigrate run wave.yaml"
	for _, file := range corrections {
		command += " --corrections " + filepath.Base(file)
	}
	d.printer().Linef("\n$ %s", command)
	run, err := d.connection.Launch(ctx, launch)
	if err != nil {
		return spec.Status{}, err
	}
	return d.follow(ctx, d.connection, run, func() decider {
		if isTerminal(os.Stdin) {
			return d.askPerson(false)
		}
		return d.approveWithoutAsking
	})
}

func (d *demo) approveWithoutAsking(ctx context.Context, c *connection, status spec.Status) error {
	d.printer().Linef("There is no terminal in which to ask you, so the demo approves its own simulated run.")
	_, err := c.Approve(ctx, starter.Run{ID: status.ID, RunID: status.RunID}, spec.Decision{Plan: status.Plan, By: "demo"})
	return err
}

// correct writes the rejects file and edits it, as a person would in a spreadsheet.
func (d *demo) correct(ctx context.Context, status spec.Status) (string, error) {
	frozen, section, err := d.env.Plan(ctx, status.PlanID)
	if err != nil {
		return "", err
	}
	var file bytes.Buffer
	count, err := rejects.Write(ctx, &file, rejects.CSV, frozen, section)
	if err != nil {
		return "", err
	}
	d.printer().Linef("\n$ sapmigrate rejects %s --out fixed.csv\nWrote %s to fixed.csv", status.ID, spec.Plural(count, "reject"))
	d.printer().Linef("The demo now edits that file: in the column MATKL, %s becomes %s.", demoUnknownGroup, demoKnownGroup)
	cell := func(value string) []byte { return fmt.Appendf(nil, ",%s,", value) }
	name := filepath.Join(d.folder, "fixed.csv")
	return name, os.WriteFile(name, bytes.ReplaceAll(file.Bytes(), cell(demoUnknownGroup), cell(demoKnownGroup)), 0o600)
}
