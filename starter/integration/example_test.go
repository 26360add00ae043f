package integration_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// Start a migration, approve its plan, and wait for the result. temporalClient comes from client.Dial.
func Example() {
	ctx, runs := context.Background(), starter.New(temporalClient)
	def, err := spec.ReadFile("../../examples/material.yaml")
	if err != nil {
		log.Fatal(err)
	}
	def.Cycle = "mock1"
	run, err := runs.Start(ctx, def)
	if err != nil {
		log.Fatal(err)
	}
	status, err := runs.Watch(ctx, run, func(status spec.Status) error {
		if status.State != spec.StateAwaitingApproval || status.Decision != nil {
			return nil
		}
		// Here a program shows status.Preview to a person, and passes on the answer.
		_, err := runs.Approve(ctx, run, spec.Decision{Plan: status.Plan, By: "data owner"})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.ID, "loaded", status.Counts.Loaded, "and reconciled as", status.Reconciliation.Status)
	// Output: material.mock1 loaded 20 and reconciled as match
}

// A definition that is built in Go gets the checks and defaults of one from a file.
func Example_definitionInGo() {
	_, err := starter.LaunchOf(spec.Definition{
		Name: "rates", SourceSystem: "ecc", SourceTable: "ZRATES", TargetSystem: "s4", TargetTable: "ZRATES",
		TargetBAPI: "Z_LOAD_ZRATES", BAPITableParam: "ROWS", Sessions: 1000,
	})
	if invalid, found := errors.AsType[*spec.DefinitionError](err); found {
		fmt.Println(invalid.Problems[0].Path+":", invalid.Problems[0].Message)
	}
	// Output: sessions: 1000 is out of range: use 1 to 256
}

// A caller that may repeat itself, such as a queue's consumer, names its request.
func Example_requestID() {
	ctx, runs := context.Background(), starter.New(temporalClient)
	def, err := spec.ReadFile("../../examples/rates.yaml")
	if err != nil {
		log.Fatal(err)
	}
	def.DryRun = true
	launch, err := starter.LaunchOf(def)
	if err != nil {
		log.Fatal(err)
	}
	first, err := runs.LaunchOnce(ctx, launch, "CHG-4711")
	if err != nil {
		log.Fatal(err)
	}
	again, err := runs.LaunchOnce(ctx, launch, "CHG-4711")
	fmt.Println(again == first, err)
	// Output: true <nil>
}

// Preview a wave, whose status holds those of its migrations.
func Example_wave() {
	ctx, runs := context.Background(), starter.New(temporalClient)
	def, err := spec.ReadFile("../../examples/rates.yaml")
	if err != nil {
		log.Fatal(err)
	}
	run, err := runs.StartWave(ctx, spec.Wave{
		Name: "finance", Cycle: "mock2", DryRun: true, Migrations: []spec.WaveMigration{{Definition: &def}},
	})
	if err != nil {
		log.Fatal(err)
	}
	status, err := runs.Watch(ctx, run, func(spec.Status) error { return nil })
	if err != nil {
		log.Fatal(err)
	}
	for _, migration := range status.Migrations {
		fmt.Println(run.ID, migration.ID, migration.Status)
	}
	// Output: finance.mock2 rates.mock2 previewed
}

// Have a plan ready for approval every Friday night.
func Example_schedule() {
	ctx, runs := context.Background(), starter.New(temporalClient)
	def, err := spec.ReadFile("../../examples/rates.yaml")
	if err != nil {
		log.Fatal(err)
	}
	launch, err := starter.LaunchOf(def)
	if err != nil {
		log.Fatal(err)
	}
	schedule, err := runs.CreateSchedule(ctx, "weekly", launch, starter.Timetable{Cron: "0 22 * * FRI", TimeZone: "Europe/Berlin"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schedule.Next.Weekday(), schedule.Next.Format(time.Kitchen))
	// Output: Friday 10:00PM
}
