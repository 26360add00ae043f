// Package signoff writes a mapping as a workbook for the business to read and sign.
package signoff

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Mapping is the content of a workbook: one definition, or those of a wave.
type Mapping struct {
	Name       string
	Written    time.Time
	Migrations []Migration
	// Controls are the wave's own.
	Controls  []spec.ControlTotal
	ValueMaps []spec.MapContents
}

// Migration is a definition with what the systems say about it. Its inspection has a mapping.
type Migration struct {
	Definition     spec.Definition
	Source, Target spec.Identity
	Inspection     spec.Inspection
	Glossary       system.Glossary
	// LeftBehind holds the fields of each source table that give no value.
	LeftBehind []system.Schema
}

// Errors counts the failed checks that would block a run. A mapping with any cannot be signed,
// because an entry that does not fit the dictionaries is missing from it.
func (m Mapping) Errors() (count int) {
	for _, migration := range m.Migrations {
		count += migration.Inspection.Validation.BlockingFailures
	}
	return count
}

// Checksum changes with any rule, filter, control or entry of a value map. It is the same in every cycle and on every day.
func (m Mapping) Checksum() string {
	type signed struct {
		Definition spec.Definition
		Mapping    *spec.MappingReport
	}
	content := struct {
		Migrations []signed
		Controls   []spec.ControlTotal
		ValueMaps  []string
	}{Controls: m.Controls}
	for _, migration := range m.Migrations {
		def := migration.Definition
		def.Cycle, def.DryRun, def.NewSource = "", false, false
		def.BatchSize, def.Sessions, def.SampleSize, def.Timeouts = 0, 0, 0, spec.Timeouts{}
		content.Migrations = append(content.Migrations, signed{def, migration.Inspection.Mapping})
	}
	for _, contents := range m.ValueMaps {
		content.ValueMaps = append(content.ValueMaps, contents.Checksum)
	}
	encoded, _ := json.Marshal(content) // strings, numbers and booleans always encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}

// Write writes the workbook.
func (m Mapping) Write(out io.Writer) error {
	m.ValueMaps = m.shownMaps()
	book := spreadsheet.NewBook()
	cover := newCover(book)
	sheets := make([]string, len(m.Migrations))
	for i, migration := range m.Migrations {
		sheets[i] = migration.addFields(book)
	}
	m.addSelection(book)
	m.addUnmapped(book)
	m.fillCover(cover, sheets, m.addValueMaps(book))
	return book.Write(out)
}

// part is the root or a child, with what the definition says of it.
type part struct {
	spec.PartMapping
	defined spec.Child
	columns map[string]system.SourceColumn
}

func (m Migration) parts() []part {
	def := m.Definition
	root := spec.Child{SourceTable: def.SourceTable, SourceFilters: def.SourceFilters, SQL: def.SQL, RejectIf: def.RejectIf}
	var parts []part
	for p, defined := range append([]spec.Child{root}, def.Children...) {
		parts = append(parts, part{m.Inspection.Mapping.Parts[p], defined, m.Glossary.Columns[p]})
	}
	return parts
}

func (p part) label() string { return cmp.Or(p.Name, "main record") }

// described puts a description, if there is one, behind a name.
func described(name, description string) string {
	return strings.TrimSuffix(name+": "+description, ": ")
}
