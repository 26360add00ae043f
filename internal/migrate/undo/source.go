package undo

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// objectsPerRead fills the conditions of a few calls.
const objectsPerRead = 1000

// source is the target system, in which the table of the objects has one row for each object that the undo selects.
// The row of an object that the target does not have is blank apart from its loading.
type source struct {
	keyedSource
	systems Systems
}

// keyedSource lets a child read only the rows of the selected objects.
type keyedSource interface {
	system.Source
	system.KeyReader
	system.Sizer
}

func (s source) isRoot(table string) bool { return table == s.systems.Definition.SourceTable }

func (s source) Describe(ctx context.Context, table string) (system.Schema, error) {
	stored, err := s.keyedSource.Describe(ctx, table)
	if err != nil || !s.isRoot(table) {
		return stored, err
	}
	schema := loadingSchema(table, 1)
	for _, field := range stored.Fields {
		field.Key = false
		schema.Fields = append(schema.Fields, field)
	}
	return schema, nil
}

func (s source) HasRows(ctx context.Context, query system.Query) (bool, error) {
	if !s.isRoot(query.Schema.Table) {
		return s.keyedSource.HasRows(ctx, query)
	}
	l, err := s.systems.openLoad(ctx)
	if err != nil {
		return false, err
	}
	// An undo that succeeds with the wrong ledger or client would say that nothing is loaded.
	if empty, err := l.section.IsEmpty(ctx); err != nil {
		return false, err
	} else if empty {
		return false, fault.Permanentf("the ledger %s has no object that %s has sent to %s, so there is nothing to take back. Check the id, SAPMIGRATE_LEDGER and the variables of the target system",
			l.section.Location(), s.systems.Definition.UndoneID(), l.identity)
	}
	return true, nil
}

func (s source) Partitions(ctx context.Context, query system.Query, parallel int) ([]system.Partition, error) {
	if !s.isRoot(query.Schema.Table) {
		return s.keyedSource.Partitions(ctx, query, parallel)
	}
	l, err := s.systems.openLoad(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := l.selected(ctx, *s.systems.Definition.TakeBack)
	if err != nil {
		return nil, err
	}
	var partitions []system.Partition
	// A table has at least one partition.
	for start := 0; start == 0 || start < len(keys); start += objectsPerRead {
		partition, err := json.Marshal(keys[start:min(start+objectsPerRead, len(keys))])
		if err != nil {
			return nil, err
		}
		partitions = append(partitions, partition)
	}
	return partitions, nil
}

// selected returns the keys that were asked for, or else those of all objects that are loaded or may be.
func (l *load) selected(ctx context.Context, choice spec.TakeBack) ([]system.Key, error) {
	known, err := l.section.Spellings(ctx)
	if err != nil {
		return nil, err
	}
	keys := make([]system.Key, len(choice.Keys))
	for i, written := range choice.Keys {
		if keys[i], err = known.Stored(system.Key(written)); err != nil {
			return nil, fault.Permanent(err)
		}
	}
	if choice.All {
		if keys, err = l.section.MayBeLoaded(ctx); err != nil {
			return nil, err
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

func (s source) Read(ctx context.Context, query system.Query, partition system.Partition, visit func([]system.Row) error) error {
	if !s.isRoot(query.Schema.Table) {
		return s.keyedSource.Read(ctx, query, partition, visit)
	}
	var keys []system.Key
	if err := json.Unmarshal(partition, &keys); err != nil || len(keys) == 0 {
		return err
	}
	l, err := s.systems.openLoad(ctx)
	if err != nil {
		return err
	}
	entries, err := l.section.Entries(ctx, keys)
	if err != nil {
		return err
	}
	fields := slices.DeleteFunc(slices.Clone(query.Fields), func(name string) bool { return slices.Contains(loadingFields, name) })
	stored, err := s.storedRows(ctx, l, entries, fields)
	if err != nil {
		return err
	}
	rows := make([]system.Row, len(entries))
	for i, entry := range entries {
		own := loadingOf(entry)
		for _, name := range query.Fields {
			field, _ := query.Schema.Field(name)
			value := abap.Canonical(field, "")
			if at := slices.Index(loadingFields, name); at >= 0 {
				value = own.row()[at]
			} else if found := stored[own.targetKey]; found != nil {
				value = found[slices.Index(fields, name)]
			}
			rows[i] = append(rows[i], value)
		}
	}
	return visit(rows)
}

// storedRows reads some fields of the objects' rows in the target, by target key.
func (s source) storedRows(ctx context.Context, l *load, entries []*ledger.Entry, fields []string) (map[system.Key]system.Row, error) {
	schema, err := s.keyedSource.Describe(ctx, l.table)
	if err != nil {
		return nil, err
	}
	keyFields := system.Names(schema.Key())
	var keys []system.Row
	for _, entry := range entries {
		if entry.Saved == nil {
			continue
		}
		if table := l.layouts[entry.Saved.Layout].Parts[0].Table; table != l.table {
			return nil, fault.Permanentf("object %s was loaded into %s, and the definition's target_table is %s. Use the definition that has loaded it", entry.Key, table, l.table)
		}
		keys = append(keys, entry.Saved.TargetKey)
	}
	rows, err := l.settler.Target.Find(ctx, system.Query{Schema: system.Schema{Table: l.table}, Fields: slices.Concat(keyFields, fields)}, keys)
	byKey := make(map[system.Key]system.Row, len(rows))
	for _, row := range rows {
		byKey[system.KeyOf(row[:len(keyFields)])] = row[len(keyFields):]
	}
	return byKey, err
}
