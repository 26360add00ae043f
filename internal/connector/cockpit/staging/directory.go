// Package staging fills the Migration Cockpit's staging tables. The cockpit
// creates them, under names that differ between projects and systems.
package staging

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/connector/database"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

const directoryTable = "/1LT/DS_MAPPING"

// Area is a schema that may hold staging tables.
type Area struct {
	DB *database.DB
	// Name is the system's. Project and SystemID may be empty where the schema has only one.
	Name, Project, SystemID string
}

// entry is a row of the directory.
type entry struct{ systemID, project, object, structure, table string }

// directory is what one step has read of an area.
type directory struct {
	Area
	source *database.Source

	mu      sync.Mutex
	entries []entry
}

func (a Area) open() *directory { return &directory{Area: a, source: a.DB.Source()} }

// Source returns the schema's tables. A staging table can also be named by its structure.
func (a Area) Source() *database.Source {
	source := a.DB.Source()
	source.Alias = a.open().tableOf
	return source
}

func (d *directory) tableOf(ctx context.Context, structure string) (string, error) {
	entries, err := d.project(ctx)
	if errors.Is(err, database.ErrNoTable) {
		return "", nil
	}
	entries = matching(entries, func(e entry) bool { return strings.EqualFold(e.structure, structure) })
	switch {
	case err != nil || len(entries) == 0:
		return "", err
	case len(entries) > 1:
		return "", fault.Permanentf("system %s has %s in several objects. Name one of its tables instead: %s",
			d.Name, structure, listed(entries, func(e entry) string { return e.table + " of " + e.object }))
	}
	return entries[0].table, nil
}

// project returns the entries of the one project that the URL selects.
func (d *directory) project(ctx context.Context) ([]entry, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.entries != nil {
		return d.entries, nil
	}
	query := system.Query{Schema: system.Schema{Table: directoryTable}, Fields: []string{"SYS_ID", "MT_ID", "COBJ_IDENT", "STRUCT_IDENT", "STAGING_TAB"}}
	rows, err := system.Collect(ctx, d.source, query)
	if errors.Is(err, database.ErrNoTable) {
		return nil, fmt.Errorf("%w, so it is not the cockpit's staging schema", err)
	} else if err != nil {
		return nil, err
	}
	all := make([]entry, len(rows))
	for i, row := range rows {
		all[i] = entry{row[0], row[1], row[2], row[3], row[4]}
	}
	selects := func(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }
	chosen := matching(all, func(e entry) bool { return selects(d.Project, e.project) && selects(d.SystemID, e.systemID) })
	setting := func(e entry) string { return "&project=" + e.project + "&sysid=" + e.systemID }
	switch {
	case len(all) == 0:
		return nil, fault.Permanentf("system %s: %s is empty. Create the project and its objects in the cockpit first", d.Name, directoryTable)
	case len(chosen) == 0:
		return nil, fault.Permanentf("system %s does not have the project that its URL names. It has %s", d.Name, listed(all, setting))
	case len(distinct(chosen, setting)) > 1:
		return nil, fault.Permanentf("system %s has several projects. Add one of these to its URL: %s", d.Name, listed(chosen, setting))
	}
	d.entries = chosen
	return chosen, nil
}

// table finds a structure of an object, whose name may lack the project's suffix.
func (d *directory) table(ctx context.Context, object, structure string) (*database.Table, error) {
	all, err := d.project(ctx)
	if err != nil {
		return nil, err
	}
	project := all[0].project
	own := matching(all, func(e entry) bool { return strings.EqualFold(e.object, object) })
	if len(own) == 0 {
		own = matching(all, func(e entry) bool { return strings.EqualFold(e.object, object+"_"+project) })
	}
	found := matching(own, func(e entry) bool { return strings.EqualFold(e.structure, structure) })
	tableName := func(e entry) string { return e.table }
	switch {
	case len(own) == 0:
		return nil, fault.Permanentf("system %s, project %s has no object %s. It has %s", d.Name, project, object,
			listed(all, func(e entry) string { return strings.TrimSuffix(e.object, "_"+project) }))
	case len(found) == 0:
		return nil, fault.Permanentf("system %s, object %s has no structure %s. It has %s", d.Name, object, structure,
			listed(own, func(e entry) string { return e.structure }))
	case len(distinct(found, tableName)) > 1:
		return nil, fault.Permanentf("system %s: %s lists several tables for structure %s of object %s: %s", d.Name, directoryTable, structure, object, listed(found, tableName))
	}
	return d.source.Table(ctx, found[0].table)
}

func matching(entries []entry, keep func(entry) bool) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !keep(e) })
}

func distinct(entries []entry, text func(entry) string) []string {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = text(e)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func listed(entries []entry, text func(entry) string) string {
	return strings.Join(distinct(entries, text), ", ")
}
