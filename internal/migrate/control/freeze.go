package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// sharesPerFile is also how many objects reconciliation reads from the target at once.
const sharesPerFile = 1000

// Planned is an object that the plan selects, or that the ledger knows from another run of the cycle.
type Planned struct {
	Key     system.Key
	Outcome ledger.Outcome
	// Rows is the converted object, if the plan has it.
	Rows [][]system.Row
	// BeforeAdding is Rows without those that corrections have added, or nil if they have added none.
	BeforeAdding [][]system.Row
	// AddedTo lists the parts to which they have added rows.
	AddedTo []int
	// Corrections holds those that replace a value.
	Corrections []spec.Correction
	// Unselected means that only the ledger knows it.
	Unselected bool
	// OtherSlice means that only other filters select it. If it is out of scope too, it counts on neither side.
	OtherSlice bool
	// Merged is nil unless the object stands for duplicates, or a merge may have made some of its rows the same.
	Merged *Merged
}

// Freezer freezes the source's side of the controls in a plan, and holds it against the plan's objects.
type Freezer struct {
	set      *Set
	section  *ledger.Section
	store    *store.Store
	writer   *plan.Writer
	controls []*freezing
	// last is the key of the latest object. Objects that share a key follow each other, and count once.
	last *system.Key
}

type freezing struct {
	*control
	index   int
	rows    *snapshot.SideRows
	bridges *bridges
	// planned and sql are nil where the target's SQL cannot run on the plan's rows.
	planned    *snapshot.Side
	sql        *snapshot.Evaluator
	outOfScope figures
	unreadable int
	// addedUnknown counts the objects with added rows whose share in the control cannot be worked out.
	addedUnknown int
	// replacedUnknown counts the unselected objects for which no plan says what their replaced values change.
	replacedUnknown int
	countsRoots     bool
	// earlierShares holds what earlier plans have worked out for the merges of other slices.
	earlierShares map[system.Key]share
	// earlierCorrected holds the same for their corrected objects.
	earlierCorrected map[system.Key]share
}

// Freezer begins with an extracted snapshot. The groups pass through the maps of env, as the objects do.
func (s *Set) Freezer(ctx context.Context, from snapshot.Snapshot, section *ledger.Section, writer *plan.Writer, env transform.Env) (*Freezer, error) {
	f := &Freezer{set: s, section: section, store: from.Store, writer: writer}
	for i, c := range s.controls {
		next := &freezing{control: c, index: i, bridges: newBridges(c.ControlTotal, s.Definition.SampleSize), outOfScope: figures{}}
		next.countsRoots = countsRoots(c.ControlTotal, s.Definition)
		f.controls = append(f.controls, next)
		err := c.compileGroups(s.Migration, env)
		if err == nil {
			err = next.open(ctx, partOf(from, i), s.Mapping.Layout)
		}
		if err != nil {
			return nil, errors.Join(c.explain(err), f.Close())
		}
	}
	return f, nil
}

func (c *freezing) open(ctx context.Context, from snapshot.Snapshot, layout *system.Layout) (err error) {
	if c.rows, err = from.Rows(ctx, c.source.Side, c.key); err != nil {
		return fmt.Errorf("source: %w", err)
	}
	if countsObjects(c.ControlTotal) {
		c.planned, err = c.describePlanned(ctx, layout)
	}
	if err == nil && c.planned != nil {
		c.sql, err = c.planned.Evaluator(ctx, sourceKey)
	}
	return err
}

// Close deletes what the freezer has kept outside the plan.
func (f *Freezer) Close() (err error) {
	for _, c := range f.controls {
		if c.rows != nil {
			err = errors.Join(err, c.rows.Close())
		}
		if c.sql != nil {
			err = errors.Join(err, c.sql.Close())
		}
	}
	return err
}

// Add accounts for a page of objects.
func (f *Freezer) Add(ctx context.Context, page []Planned) error {
	var objects []Planned
	for _, object := range page {
		if f.last == nil || *f.last != object.Key {
			objects, f.last = append(objects, object), &object.Key
		}
	}
	for _, c := range f.controls {
		shares, err := c.add(ctx, f.set.Mapping.Layout, objects)
		if err != nil {
			return c.explain(err)
		}
		if err := f.seal(shares); err != nil {
			return err
		}
	}
	return nil
}

// seal writes one file of the plan. All its shares are of one control.
func (f *Freezer) seal(shares []share) error {
	if len(shares) == 0 {
		return nil
	}
	hash, err := plan.Seal(f.writer, shares)
	f.writer.Manifest.Controls = append(f.writer.Manifest.Controls, hash)
	return err
}

func keysOf(objects []Planned) []system.Key {
	keys := make([]system.Key, len(objects))
	for i, object := range objects {
		keys[i] = object.Key
	}
	return keys
}

func (c *freezing) add(ctx context.Context, layout *system.Layout, objects []Planned) ([]share, error) {
	if len(c.key) == 0 {
		return c.sharesOfUnknownRows(layout, objects), nil
	}
	source := make(map[system.Key]figures, len(objects))
	keys := keysOf(withDuplicates(objects))
	for _, key := range keys {
		source[key] = figures{}
	}
	partlyOutside := map[system.Key]bool{}
	err := c.rows.Take(ctx, keys, func(row snapshot.SideRow) error {
		partlyOutside[row.Key] = partlyOutside[row.Key] || row.OutOfScope
		return c.read(source[row.Key], row)
	})
	objects = slices.DeleteFunc(slices.Clone(objects), func(object Planned) bool {
		hasRowsInScope := func(one Planned) bool { return len(source[one.Key]) > 0 }
		return object.OtherSlice && partlyOutside[object.Key] && !slices.ContainsFunc(withDuplicates([]Planned{object}), hasRowsInScope)
	})
	var planned map[system.Key]figures
	if err == nil && c.sql != nil {
		converted := slices.DeleteFunc(slices.Clone(objects), func(object Planned) bool { return object.Rows == nil })
		planned, err = c.evaluate(ctx, c.sql, keysOf(converted), c.plannedRows(c.planned, layout, converted))
	}
	if err != nil {
		return nil, err
	}
	apart, err := c.plannedApart(ctx, layout, objects)
	if err != nil {
		return nil, err
	}
	added, err := c.addedRows(ctx, layout, objects, planned, apart)
	if err != nil {
		return nil, err
	}
	shares := make([]share, len(objects))
	for i, object := range objects {
		s := share{Control: c.index, Key: object.Key, Source: source[object.Key], Added: added[object.Key], Correction: c.correctionOf(layout, object.Corrections)}
		if object.Merged != nil {
			c.addDuplicates(&s, object.Merged.Duplicates, source, apart, planned[s.Key])
			for _, duplicate := range object.Merged.Duplicates {
				s.Correction = max(s.Correction, c.correctionOf(layout, duplicate.Corrections))
			}
		}
		if s.Planned = planned[s.Key] != nil; s.Planned {
			s.Gap = s.withAdded().minus(planned[s.Key])
		}
		if known := s.Planned || (object.Unselected && c.recallCorrected(&s)); !known {
			c.noteUnknownRows(&s, layout, object)
		}
		// The preview shows the target as it will be when the pending objects are loaded.
		if to, open := openColumns[object.Outcome]; open && to != pending {
			c.bridges.addOpen(to, s, nil)
		} else {
			c.bridges.addArrived(s, s.withAdded().minus(s.Gap), false)
		}
		shares[i] = s
	}
	return shares, nil
}

var openColumns = map[ledger.Outcome]column{ledger.OutcomeRejected: rejected, ledger.OutcomeInDoubt: inDoubt, ledger.OutcomePending: pending}

// read adds a row of the source. A value that is no number rejects its object, so it need not stop the run where rows have keys.
func (c *freezing) read(to figures, row snapshot.SideRow) error {
	if row.OutOfScope {
		to = c.outOfScope
	}
	err := c.source.add(to, row.Values)
	if err != nil && len(c.key) > 0 {
		c.unreadable++
		return nil
	}
	return err
}

// correctionOf follows each corrected field to the target fields that it is mapped to.
func (c *freezing) correctionOf(layout *system.Layout, edits []spec.Correction) correction {
	effect := changesNothing
	for _, edit := range edits {
		names := []string{edit.Field}
		for _, part := range layout.Parts {
			for _, column := range part.Columns {
				if column.Origin == system.Qualified(edit.Part, edit.Field) && column.Stored != "" {
					names = append(names, strings.ToUpper(column.Stored))
				}
			}
		}
		isGroup := func(name string) bool {
			return slices.Contains(dimensions(c.ControlTotal), name) && !slices.ContainsFunc(c.Sums, func(sum spec.ControlSum) bool { return sum.Currency == name })
		}
		isRead := func(name string) bool {
			return slices.Contains(columns(c.ControlTotal), name) || c.target.Mentions(name)
		}
		if slices.ContainsFunc(names, isGroup) {
			effect = max(effect, changesGroups)
		} else if slices.ContainsFunc(names, isRead) {
			effect = changesSums
		}
	}
	return effect
}

// Finish adds the source's rows whose objects were not added, and returns the controls as they will be after the load.
func (f *Freezer) Finish(ctx context.Context) ([]spec.ControlResult, error) {
	var all []*bridges
	var rest []leftOut
	for _, c := range f.controls {
		if err := f.addRest(ctx, c); err != nil {
			return nil, c.explain(err)
		}
		left := leftOut{OutOfScope: c.outOfScope, Unreadable: c.unreadable}
		left.addTo(c.bridges)
		if limit := c.previewLimit(); limit != "" {
			c.bridges.notes = append(c.bridges.notes, limit)
		}
		all, rest = append(all, c.bridges), append(rest, left)
	}
	acceptances, err := f.section.Acceptances(ctx)
	if err != nil {
		return nil, err
	}
	f.writer.Manifest.OutOfScope, err = plan.Seal(f.writer, rest)
	return newReport(all, mask.For(f.set.Definition, f.set.Mapping.Layout), acceptances).Results, err
}

// leftOut is what belongs to no object's share in a control.
type leftOut struct {
	OutOfScope figures `json:"out_of_scope"`
	// Unreadable counts the rows with a value that is no number.
	Unreadable int `json:"unreadable,omitempty"`
}

func (l leftOut) addTo(b *bridges) {
	b.addOutOfScope(l.OutOfScope)
	if l.Unreadable > 0 {
		b.notes = append(b.notes, fmt.Sprintf("In %s of the source, a value to add up is not a number. The rows are counted, and these values are not in the sums.", spec.Plural(l.Unreadable, "row")))
	}
}

func (f *Freezer) addRest(ctx context.Context, c *freezing) error {
	var shares []share
	flush := func() error {
		for _, s := range shares {
			if len(c.key) == 0 {
				c.bridges.addArrived(s, s.Source, false)
			} else {
				c.bridges.addAbsent(s)
			}
		}
		defer func() { shares = nil }()
		return f.seal(shares)
	}
	err := c.rows.Rest(ctx, func(row snapshot.SideRow) error {
		if row.OutOfScope {
			return c.read(nil, row)
		}
		if len(shares) == 0 || shares[len(shares)-1].Key != row.Key {
			if len(shares) == sharesPerFile {
				if err := flush(); err != nil {
					return err
				}
			}
			shares = append(shares, share{Control: c.index, Key: row.Key, Source: figures{}})
		}
		return c.read(shares[len(shares)-1].Source, row)
	})
	if err != nil {
		return err
	}
	return flush()
}

// previewLimit says what cannot be checked before the load.
func (c *freezing) previewLimit() string {
	const onlyObjects = "Before the load, it is only checked that each object in scope is in the plan, because "
	switch {
	case len(c.key) == 0:
		return "Nothing can be checked before the load, because the source's rows do not have the definition's key fields."
	case !countsObjects(c.ControlTotal):
		return onlyObjects + "the target's side has its own table."
	case c.sql == nil:
		return onlyObjects + "the target's side reads fields that are not mapped."
	}
	return ""
}

// Warnings tells an approver what will not tie, and what could not be checked. It takes the result of Finish.
func (f *Freezer) Warnings(results []spec.ControlResult) []string {
	var warnings []string
	for i, result := range results {
		if result.Unexplained > 0 {
			warnings = append(warnings, willNotTie(result))
		}
		warnings = append(warnings, mergedSums(result)...)
		if limit := f.controls[i].previewLimit(); limit != "" {
			warnings = append(warnings, "control "+result.Name+" is not fully checked yet. "+strings.TrimSuffix(limit, "."))
		}
		if unknown := f.controls[i].bridges.unknownMerges(); unknown != "" {
			warnings = append(warnings, "control "+result.Name+" may not tie. "+strings.TrimSuffix(unknown, "."))
		}
		if count := f.controls[i].addedUnknown; count > 0 {
			warnings = append(warnings, fmt.Sprintf("corrections add rows to %s, and control %s cannot tell them from other rows. They could hide missing ones, so it will not tie until a person has checked and accepted it",
				spec.Plural(count, "object"), result.Name))
		}
		if count := f.controls[i].replacedUnknown; count > 0 {
			warnings = append(warnings, fmt.Sprintf("control %s may not tie: no earlier plan says what corrections change in it for %s that this run does not select. A run that selects them works that out",
				result.Name, spec.Plural(count, "object")))
		}
	}
	return warnings
}

func willNotTie(result spec.ControlResult) string {
	const mostNamed = 5
	var totals, objects []string
	for _, total := range result.Totals {
		switch {
		case strings.Trim(total.Unexplained, "0.") == "" || len(totals) == mostNamed:
		case total.Measure == spec.MeasureCount:
			totals = append(totals, "row count "+total.Unexplained)
		default:
			totals = append(totals, strings.TrimSpace(total.Measure+" "+total.Unexplained+" "+total.Unit))
		}
	}
	for _, group := range result.Groups {
		for _, key := range system.ShowKeys(group.Objects) {
			if len(objects) < mostNamed && !slices.Contains(objects, key) {
				objects = append(objects, key)
			}
		}
	}
	warning := fmt.Sprintf("control %s will not tie: the source and this plan have %s", result.Name, spec.Plural(result.Unexplained, "unexplained difference"))
	if len(totals) > 0 {
		warning += ". Source less plan: " + strings.Join(totals, ", ")
	}
	if len(objects) > 0 {
		warning += ". Look first at " + strings.Join(objects, ", ")
	}
	return warning + ". Correct the source, the definition or the control's scope. Otherwise reconciliation will not match until a person accepts the differences"
}
