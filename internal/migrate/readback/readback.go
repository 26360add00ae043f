// Package readback finds objects in the target and compares them with a plan's
// rows. The dry run, settling and reconciliation all see the target through it.
package readback

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Sought is an object to look for: under its legacy reference, and under each of Keys.
type Sought struct {
	Reference system.Row
	Keys      []system.Row
	// Rows is what to compare each copy with. Without them, copies are only located.
	Rows [][]system.Row
	// Dropped holds the RowID of each child row that was once sent, and is not in Rows.
	Dropped []string
	// Replaced holds the values that were loaded, if Rows has others. The target has not derived these.
	Replaced Values
	// KeepReversed also asks for reversed documents under Keys. Those that only have the legacy reference are never returned.
	KeepReversed bool
}

// Copy is a root row of the target that may be a sought object.
type Copy struct {
	Key system.Row
	// Reference holds the values of its legacy reference, if the layout has one.
	Reference system.Row
	// SameReference is false where the layout has no legacy reference.
	SameReference bool
	// Reversed is set only where the sought object has KeepReversed.
	Reversed bool
	// Rows holds, in the layout's shape, the target's rows that belong to the sent ones or are extra.
	Rows [][]system.Row
	// Differences lack the object's source key.
	Differences []spec.Difference
}

// HasOtherReference is false where the layout has no legacy reference.
func (c Copy) HasOtherReference() bool { return len(c.Reference) > 0 && !c.SameReference }

// MayBeOwn is false for another document under the object's number. SAP gives a number out again after a lost commit, and in a refreshed client.
func (c Copy) MayBeOwn(layout *system.Layout) bool {
	return c.SameReference || !layout.AssignsKey() || len(layout.Reference) == 0
}

// Locate returns the copies of each object, without their rows and differences.
func Locate(ctx context.Context, target system.Finder, layout *system.Layout, sought []Sought) ([][]Copy, error) {
	_, copies, err := locate(ctx, target, layout, sought, nil)
	return copies, err
}

// Read returns the copies of each object, compared in every stored field of every part.
func Read(ctx context.Context, target system.Finder, layout *system.Layout, sought []Sought) ([][]Copy, error) {
	fields := layout.Parts[0].StoredNames()
	for _, part := range layout.Parts[1:] {
		if len(part.Path) > 0 {
			fields = append(fields, part.Path[0].ParentFields...)
		}
	}
	roots, copies, err := locate(ctx, target, layout, sought, fields)
	if err != nil {
		return nil, err
	}
	for p, part := range layout.Parts {
		families, err := follow(ctx, target, part, slices.Concat(roots...))
		if err != nil {
			return nil, err
		}
		for i := range copies {
			for c := range copies[i] {
				if sought[i].Rows != nil {
					copies[i][c].compare(part, p > 0, sought[i].Rows[p], sought[i], families[0])
				}
				families = families[1:]
			}
		}
	}
	return copies, nil
}

// record is a row of a target table, by field name.
type record struct {
	fields []string
	values system.Row
}

func (r record) pick(names []string) system.Row {
	picked := make(system.Row, len(names))
	for i, name := range names {
		picked[i] = r.values[slices.Index(r.fields, name)]
	}
	return picked
}

// find reads the rows of a table whose fields `by` equal one of the tuples, grouped by those values.
func find(ctx context.Context, target system.Finder, table string, by, more []string, tuples []system.Row) (map[system.Key][]record, error) {
	fields := slices.Concat(by, more)
	rows, err := target.Find(ctx, system.Query{Schema: system.Schema{Table: table}, Fields: fields}, tuples)
	groups := make(map[system.Key][]record, len(rows))
	for _, row := range rows {
		key := system.KeyOf(row[:len(by)])
		groups[key] = append(groups[key], record{fields, row})
	}
	return groups, err
}

func locate(ctx context.Context, target system.Finder, layout *system.Layout, sought []Sought, more []string) ([][]record, [][]Copy, error) {
	root := layout.Parts[0]
	keyFields, referenceFields := layout.KeyNames(), layout.ReferenceNames()
	var keys, references []system.Row
	for _, object := range sought {
		keys = append(keys, object.Keys...)
		if len(referenceFields) > 0 && len(object.Reference) == len(referenceFields) {
			references = append(references, object.Reference)
		}
	}
	more = slices.Concat(more, reversalFields(layout.Reversed))
	byKey, err := find(ctx, target, root.Table, keyFields, slices.Concat(referenceFields, more), keys)
	if err != nil {
		return nil, nil, err
	}
	byReference, err := find(ctx, target, root.Table, referenceFields, slices.Concat(keyFields, more), references)
	if err != nil {
		return nil, nil, err
	}
	isReversed, err := reversedTest(ctx, target, layout.Reversed, slices.Concat(allOf(byKey), allOf(byReference)))
	if err != nil {
		return nil, nil, err
	}

	roots, copies := make([][]record, len(sought)), make([][]Copy, len(sought))
	for i, object := range sought {
		seen := map[system.Key]bool{}
		add := func(rows []record, keepReversed bool) {
			// A view can hold one key twice, so only what an earlier look-up found is dropped.
			rows = slices.DeleteFunc(slices.Clone(rows), func(row record) bool { return seen[system.KeyOf(keyOf(layout, row))] })
			for _, row := range rows {
				reversed := isReversed(row)
				if reversed && !keepReversed {
					continue
				}
				key := keyOf(layout, row)
				seen[system.KeyOf(key)] = true
				reference := asColumns(root, make(system.Row, len(root.Columns)), row, layout.Reference).Pick(layout.Reference)
				same := len(reference) > 0 && slices.Equal(reference, object.Reference)
				roots[i], copies[i] = append(roots[i], row), append(copies[i], Copy{Key: key, Reference: reference, SameReference: same, Reversed: reversed})
			}
		}
		for _, key := range object.Keys {
			add(byKey[system.KeyOf(key)], object.KeepReversed)
		}
		add(byReference[system.KeyOf(object.Reference)], false)
	}
	return roots, copies, nil
}

func keyOf(layout *system.Layout, row record) system.Row {
	key := row.pick(layout.KeyNames())
	for i, field := range layout.Key {
		key[i] = abap.Canonical(field.Field, key[i])
	}
	return key
}

// follow returns, for each root, the rows of a part's table that belong to it.
func follow(ctx context.Context, target system.Finder, part system.Part, roots []record) ([][]record, error) {
	families := make([][]record, len(roots))
	for i, root := range roots {
		families[i] = []record{root}
	}
	for h, hop := range part.Path {
		wanted := part.StoredNames()
		if h+1 < len(part.Path) {
			wanted = part.Path[h+1].ParentFields
		}
		var tuples []system.Row
		for _, parent := range slices.Concat(families...) {
			tuples = append(tuples, parent.pick(hop.ParentFields))
		}
		children, err := find(ctx, target, hop.Table, hop.Fields, wanted, tuples)
		if err != nil {
			return nil, err
		}
		for i, parents := range families {
			families[i] = nil
			for _, parent := range parents {
				families[i] = append(families[i], children[system.KeyOf(parent.pick(hop.ParentFields))]...)
			}
		}
	}
	return families, nil
}
