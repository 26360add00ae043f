package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Undo says how the objects that a definition has loaded are taken back. Its source is
// the target: a source field is one of the definition's TargetTable, as the target has it now.
type Undo struct {
	// Function reverses or deletes one object.
	Function       string         `json:"function,omitempty" yaml:"function"`
	FieldMapping   []FieldMapping `json:"field_mapping,omitempty" yaml:"field_mapping"`
	ImportTemplate Parameters     `json:"import_template,omitempty" yaml:"import_template"`
	Children       []Child        `json:"children,omitempty" yaml:"children"`
	RejectIf       []RejectRule   `json:"reject_if,omitempty" yaml:"reject_if"`

	// These mean what they do in BAPI.
	TestRun       Parameters `json:"test_run,omitempty" yaml:"test_run"`
	CheckFunction string     `json:"check_function,omitempty" yaml:"check_function"`
	CommitsItself bool       `json:"commits_itself,omitempty" yaml:"commits_itself"`
	LockMessages  []string   `json:"lock_messages,omitempty" yaml:"lock_messages"`

	// ByHand says what to do in SAP where there is no function.
	ByHand string `json:"by_hand,omitempty" yaml:"by_hand"`
}

// ReversedItems recognises a reversed document whose header does not show it: it has items, and every one is reversed.
type ReversedItems struct {
	Table string `json:"table" yaml:"table"`
	// Join leads from the document to its items. Empty means the document's key fields, by name.
	Join Join `json:"join,omitempty" yaml:"join"`
	// Filter holds for an item that is deleted, or that is itself a reversal.
	Filter string `json:"filter,omitempty" yaml:"filter"`
	// CancelledBy maps the fields in which another row of Table names the item that it cancels, to that item's fields.
	CancelledBy Join `json:"cancelled_by,omitempty" yaml:"cancelled_by"`
}

// TakeBack turns a run into an undo, and chooses its objects.
type TakeBack struct {
	All bool `json:"all,omitempty" yaml:"all"`
	// Keys holds keys in the source.
	Keys []string `json:"keys,omitempty" yaml:"keys"`
}

// MaxTakeBackKeys keeps the keys of an undo inside MaxDefinitionBytes.
const MaxTakeBackKeys = 10_000

// UndoPrefix begins the name and the id of an undo. No definition's name has a dot, so none can take such a name.
const UndoPrefix = "undo."

// The fields that an undo adds to the rows of the target's table. Together they say which load of which object it takes back.
const (
	UndoSourceKey = "SOURCE_KEY"
	UndoTargetKey = "TARGET_KEY"
	UndoLoadRun   = "LOADED_IN_RUN"
)

// Undone is what the reconciliation of an undo has found, beside its usual counts.
type Undone struct {
	// Released counts the objects that were seen to be gone from the target, and that the next load sends again.
	Released int `json:"released"`
	// StayLoaded counts the objects of the migration that are loaded after the undo.
	StayLoaded int `json:"stay_loaded"`
	// Unplanned lists the objects that the undo was asked for, and that were loaded after its dry run.
	Unplanned Keys `json:"unplanned,omitzero"`
}

// CanUndo reports whether the definition has a function that takes its objects back.
func (d Definition) CanUndo() bool { return d.Undo != nil && d.Undo.Function != "" }

// UndoByHand says what to do in the target where the definition has no undo function.
func (d Definition) UndoByHand() string {
	switch {
	case d.Undo != nil && d.Undo.ByHand != "":
		return strings.TrimSpace(d.Undo.ByHand)
	case d.CockpitForm():
		return "Delete the staged rows or files. If the Migration Cockpit has loaded them already, delete or reverse the objects in SAP."
	}
	return "Delete or reverse the objects in SAP, with the transaction that maintains them. If SAP can do neither, correct them there, or restore the client."
}

// TakingBack returns the definition that starts an undo of the objects with these source keys, or of all if there are none.
func (d Definition) TakingBack(keys ...string) Definition {
	d.TakeBack, d.Corrections, d.NewSource = &TakeBack{All: len(keys) == 0, Keys: keys}, "", false
	return d
}

// Undoes returns the name of the migration whose objects the run takes back. It is empty for a load.
func (d Definition) Undoes() string {
	if d.TakeBack == nil {
		return ""
	}
	return strings.TrimPrefix(d.Name, UndoPrefix)
}

// UndoneID is Undoes as the id of that migration's runs.
func (d Definition) UndoneID() string {
	if d.TakeBack == nil {
		return ""
	}
	return d.Undoes() + "." + d.Cycle
}

// AsRun returns the definition that a run works with. With TakeBack, that is a migration of
// its own, which reads the loaded objects from the target and sends them to the undo function.
func (d Definition) AsRun() Definition {
	if d.TakeBack == nil || d.Undo == nil {
		return d
	}
	u := d.Undo
	run := Definition{
		Kind: d.Kind, Name: UndoPrefix + d.Name, Cycle: d.Cycle, DryRun: d.DryRun, TakeBack: d.TakeBack,
		SourceSystem: d.TargetSystem, SourceTable: d.TargetTable, KeyFields: []string{UndoSourceKey}, RejectIf: u.RejectIf, Children: u.Children,
		TargetSystem: d.TargetSystem, TargetTable: d.TargetTable, ReversedIf: d.ReversedIf, ReversedIfItems: d.ReversedIfItems,
		TargetBAPI: u.Function, BAPIImportTemplate: u.ImportTemplate,
		BAPI: BAPI{TestRun: u.TestRun, CheckFunction: u.CheckFunction, CommitsItself: u.CommitsItself, LockMessages: u.LockMessages},
		Mask: d.maskInTarget(), BatchSize: d.BatchSize, Sessions: d.Sessions, SampleSize: d.SampleSize, ErrorLimit: d.ErrorLimit, Timeouts: d.Timeouts,
	}
	for _, name := range []string{UndoSourceKey, UndoTargetKey, UndoLoadRun} {
		run.FieldMapping = append(run.FieldMapping, FieldMapping{SourceField: name, TargetField: name})
	}
	run.FieldMapping = append(run.FieldMapping, u.FieldMapping...)
	return run
}

// maskInTarget adds to the masked fields those of the target that hold their values.
func (d Definition) maskInTarget() []string {
	masked, entries := slices.Clone(d.Mask), slices.Clone(d.FieldMapping)
	for _, child := range d.Children {
		entries = append(entries, child.FieldMapping...)
	}
	for _, entry := range entries {
		if slices.Contains(d.Mask, entry.SourceField) && entry.TargetField != "" && !slices.Contains(masked, entry.TargetField) {
			masked = append(masked, entry.TargetField)
		}
	}
	return masked
}

func (d *Definition) normalizeUndo() {
	if items := d.ReversedIfItems; items != nil {
		capitalize(&items.Table)
		items.Join, items.CancelledBy = withCapitals(items.Join, capitals), withCapitals(items.CancelledBy, capitals)
	}
	u := d.Undo
	if u == nil {
		return
	}
	capitalize(&u.Function, &u.CheckFunction)
	capitalizeEach(u.LockMessages)
	u.ImportTemplate, u.TestRun = withCapitals(u.ImportTemplate, strings.Clone), withCapitals(u.TestRun, strings.Clone)
	// The copy shares its lists with u.
	(&Definition{FieldMapping: u.FieldMapping, Children: u.Children, RejectIf: u.RejectIf}).normalize()
}

func (c *checker) reversedIfItems(d *Definition) {
	items := d.ReversedIfItems
	if items == nil {
		return
	}
	c.required("reversed_if_items.table", items.Table, sapName)
	c.dates("reversed_if_items.filter", []string{items.Filter})
	c.failIf(items.Filter == "" && len(items.CancelledBy) == 0, "reversed_if_items", "needs a filter or cancelled_by, to say when an item is reversed")
	c.failIf(len(d.BAPI.KeyFrom) == 0, "reversed_if_items",
		"works only where a function assigns the key (bapi.key_from). A deleted object that keeps its key cannot be created again: remove reversed_if_items")
}

func (c *checker) takeBack(d *Definition) {
	t := d.TakeBack
	if t == nil {
		return
	}
	c.failIf(!d.CanUndo(), "take_back", "needs a function under undo. %s", d.UndoByHand())
	c.failIf(t.All == (len(t.Keys) > 0), "take_back", "give either all: true or keys")
	c.failIf(len(t.Keys) > MaxTakeBackKeys, "take_back.keys", "one undo takes up to %d keys: take them back in parts, or take all back", MaxTakeBackKeys)
	c.failIf(d.Corrections != "", "corrections", "cannot be used with take_back, because an undo sends what the target has")
}

func (c *checker) undo(d *Definition) {
	u := d.Undo
	if u == nil {
		return
	}
	if u.Function == "" {
		c.failIf(u.ByHand == "" || !reflect.DeepEqual(*u, Undo{ByHand: u.ByHand}), "undo.function", "is required: name the function that takes an object back, or give only by_hand")
		return
	}
	c.failIf(d.TargetBAPI == "", "undo.function", "works only in a definition with target_bapi: say in undo.by_hand what to do in SAP")
	c.failIf(d.BAPI.Repeatable, "undo.function", "cannot be used with bapi.repeatable, because the load may have changed an object that it has not created: say in undo.by_hand what to do in SAP")
	c.failIf(!sendsAny(u.FieldMapping), "undo.field_mapping", "must send the object's key: give an entry a source_field and a bapi_field")
	c.onlySends("undo.field_mapping", u.FieldMapping)
	for i, child := range u.Children {
		at := fmt.Sprintf("undo.children[%d]", i)
		c.onlySends(at+".field_mapping", child.FieldMapping)
		c.failIf(child.Required, at+".required", "cannot be used in an undo, which takes an object back with the rows that it has")
		c.failIf(child.TargetTable != "", at+".target_table", "cannot be used in an undo: name the target's table in source_table")
		c.failIf(child.SourceTable == d.TargetTable, at+".source_table", "is the table of the objects themselves: map its fields in undo.field_mapping")
	}
	for _, problem := range u.problems() {
		c.failIf(true, "undo."+strings.NewReplacer("bapi_import_template", "import_template", "bapi.", "").Replace(problem.Path), "%s", problem.Message)
	}
}

// problems checks the keys that an undo shares with a load.
func (u *Undo) problems() []Problem {
	var c checker
	as := &Definition{
		TargetBAPI: u.Function, BAPIImportTemplate: u.ImportTemplate, Children: u.Children,
		BAPI: BAPI{TestRun: u.TestRun, CheckFunction: u.CheckFunction, CommitsItself: u.CommitsItself, LockMessages: u.LockMessages},
	}
	c.optional("function", u.Function, sapName)
	c.each("import_template", sortedKeys(u.ImportTemplate), inputName)
	c.bapi(as)
	c.mapping(as, "field_mapping", u.FieldMapping, false)
	c.rejectRules("reject_if", u.RejectIf)
	c.children(as)
	// A child may be there only to reject.
	for i, child := range u.Children {
		path := fmt.Sprintf("children[%d].field_mapping", i)
		c.problems = slices.DeleteFunc(c.problems, func(p Problem) bool { return p.Path == path && len(child.RejectIf) > 0 })
	}
	return c.problems
}

func (c *checker) onlySends(path string, entries []FieldMapping) {
	for i, entry := range entries {
		c.failIf(entry.TargetField != "", fmt.Sprintf("%s[%d]", path, i), "an undo compares no fields: remove target_field")
	}
}
