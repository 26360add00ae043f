package main

import (
	"context"
	"fmt"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/migrate/profiler"
	"github.com/sapmigrate/sapmigrate/internal/present/signoff"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// signOffResult is the JSON result of map with --out.
type signOffResult struct {
	File     string `json:"file"`
	Checksum string `json:"checksum"`
	// Errors counts the failed checks that keep the mapping from being signed.
	Errors int `json:"errors"`
}

// writeSignOff writes the mapping of a definition or a wave as a workbook.
func (a *app) writeSignOff(ctx context.Context, file, workbook string) error {
	if err := checkNewWorkbook(workbook); err != nil {
		return err
	}
	wave, err := readAsWave(file)
	if err != nil {
		return usage(err)
	}
	mapping := signoff.Mapping{Name: wave.Name, Written: time.Now(), Controls: wave.Controls}
	if mapping.ValueMaps, err = a.env.ValueMaps(ctx, wave.Definitions()...); err != nil {
		return usage(err)
	}
	for _, entry := range wave.Migrations {
		def := *entry.Definition
		migration, err := a.migrationToSign(ctx, def)
		if err != nil {
			return fmt.Errorf("%s: %w", def.Name, err)
		}
		mapping.Migrations = append(mapping.Migrations, migration)
	}
	if err := writeWhole(workbook, mapping.Write); err != nil {
		return err
	}
	written := signOffResult{File: workbook, Checksum: mapping.Checksum(), Errors: mapping.Errors()}
	return result(a, written, written.Errors == 0, func(out terminal.Printer) {
		out.Linef("Wrote the mapping of %s to %s. Its checksum is %s", spec.Plural(len(mapping.Migrations), "migration"), workbook, written.Checksum)
		if written.Errors > 0 {
			out.Linef("It is not ready to sign: validation finds %s, which its first sheet lists", spec.Plural(written.Errors, "error"))
		}
	})
}

func (a *app) migrationToSign(ctx context.Context, def spec.Definition) (signoff.Migration, error) {
	m, err := inspect.Run(ctx, def, a.env.Systems())
	if err != nil {
		return signoff.Migration{}, err
	}
	if m.Mapping == nil {
		message, _ := m.Validation.FirstError()
		return signoff.Migration{}, fmt.Errorf("no workbook was written: %s", message)
	}
	migration := signoff.Migration{Definition: def, Source: m.SourceID, Target: m.TargetID, Inspection: m.Inspection()}
	if migration.Glossary, err = m.Glossary(ctx); err != nil {
		return migration, err
	}
	migration.LeftBehind, err = profiler.LeftBehind(ctx, m, migration.Glossary)
	return migration, err
}
