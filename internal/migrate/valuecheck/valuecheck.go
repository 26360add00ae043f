// Package valuecheck holds mapped values against the check tables and fixed values of the target's dictionary.
// It asks only for the values that occur, so the size of a check table does not matter.
package valuecheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// CodeUnknownValue is the code of a reject for a value that the target lacks.
const CodeUnknownValue = "unknown_value"

// authority is a system that says which values are valid, and has the check tables.
type authority interface {
	system.Catalog
	system.Customizing
	system.Finder
}

// Checker checks the objects of one definition. Only Check is safe for concurrent use.
type Checker struct {
	def    spec.Definition
	fields fields
	mask   mask.Mask
	// authority is nil if no field can be checked.
	authority authority
	// direct means that the layout's tables are those of the authority, and its values are in internal form.
	direct  bool
	rules   []*rule
	tables  map[string]*checkTable
	answers answers
	// expectOwn is nil if the migration creates no row of a check table.
	expectOwn func(system.Object)
	// columnsRead holds the columns that are checked or expected, of this migration's layout and of those of earlier ones.
	columnsRead map[*system.Layout][]system.ColumnRef
}

// New reads from the dictionary what each mapped field is checked against. Its error is worth a retry:
// where the target refuses to tell, the field is reported as not checked.
func New(ctx context.Context, def spec.Definition, layout *system.Layout, target system.Target, systems system.Directory) (*Checker, error) {
	c := &Checker{def: def, mask: mask.For(def, layout), tables: map[string]*checkTable{}, columnsRead: map[*system.Layout][]system.ColumnRef{}}
	c.authority, c.direct = target.(authority)
	c.fields = fieldsOf(def, layout, c.direct)
	for _, field := range c.fields.all {
		if setting := cmp.Or(field.entry.UnknownValues, def.UnknownValues, spec.UnknownWarn); setting != spec.UnknownIgnore && field.table != "" {
			c.rules = append(c.rules, &rule{field: field, rejects: setting == spec.UnknownReject})
		}
	}
	var unavailable error
	if !c.direct && len(c.rules) > 0 {
		c.authority, unavailable = authorityOf(def, systems)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, def.Sessions))
	for _, r := range c.rules {
		group.Go(func() error {
			r.failure = unavailable
			if unavailable == nil {
				r.failure = c.read(groupCtx, r)
			}
			if fault.IsPermanent(r.failure) {
				return nil
			}
			return r.failure
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.rules = slices.DeleteFunc(slices.Clone(c.rules), c.isNeedless)
	for _, r := range c.rules {
		c.shareTable(r)
		c.noteRead(layout, r.field)
		for _, other := range r.with {
			c.noteRead(layout, other.from)
		}
	}
	c.expectOwn = c.expecter(c.fields, "")
	return c, nil
}

func (c *Checker) noteRead(layout *system.Layout, fields ...*field) {
	for _, f := range fields {
		if f != nil {
			c.columnsRead[layout] = append(c.columnsRead[layout], f.ColumnRef)
		}
	}
}

// ColumnsRead returns the only columns of a layout whose values matter to the checker. The layout is its own, or one that ExpectFrom was given.
func (c *Checker) ColumnsRead(layout *system.Layout) []system.ColumnRef { return c.columnsRead[layout] }

func authorityOf(def spec.Definition, systems system.Directory) (authority, error) {
	name := cmp.Or(def.CustomizingSystem, def.TargetSystem)
	source, err := systems.Source(name)
	if found, tells := source.(authority); err != nil || tells {
		return found, err
	}
	return nil, fault.Permanentf("system %s has no dictionary that says which values are valid. Name a system that has one in customizing_system", name)
}

// Subject is an object to check.
type Subject struct {
	system.Object
	// Incomplete means that some values could not be converted, and are blank for that reason.
	Incomplete bool
	// Predicted holds the looked-up values that name objects which are not loaded yet, and whose rows ExpectFrom cannot know.
	Predicted []string
}

func (s Subject) isPredicted(f *field, value string) bool {
	return f.lookedUp && slices.ContainsFunc(s.Predicted, func(predicted string) bool { return abap.WithoutZeros(predicted) == abap.WithoutZeros(value) })
}

// Findings holds what the check has found in one object.
type Findings struct {
	Unknown []Unknown
	// Expected holds the values that the target lacks now, and that an earlier migration will create.
	Expected []Expected
}

// Expected is a value that a migration will create.
type Expected struct{ Migration, Value string }

// Unknown is a value of an object that the target lacks.
type Unknown struct {
	rule *rule
	key  key
}

// Rejects reports whether the definition asks to reject the object.
func (u Unknown) Rejects() bool { return u.rule.rejects }

// Message gives the cause for a reject.
func (u Unknown) Message() spec.Message {
	r := u.rule
	text := fmt.Sprintf("for %s: %q is not among the field's fixed values in the target", r.name(), spec.Excerpt(u.key.value()))
	if r.table != nil {
		text = fmt.Sprintf("for %s: the target's table %s has no %q", r.name(), r.table.name, spec.Excerpt(u.key.value()))
		var with []string
		for i, other := range r.with {
			if other.from != nil && u.key.has(i+1) {
				with = append(with, fmt.Sprintf("%s %q", other.name, spec.Excerpt(u.key.values[i+1])))
			}
		}
		if len(with) > 0 {
			text += " for " + strings.Join(with, " and ")
		}
	}
	return spec.Message{Code: CodeUnknownValue, Field: r.origin, Text: text}
}

// Check returns, for each subject, the values that the target lacks. A blank value is never among them.
func (c *Checker) Check(ctx context.Context, subjects []Subject) ([]Findings, error) {
	// Each rule has a list of its own, so that the order of an object's findings does not depend on timing.
	found := make([][]occurrence, len(c.rules))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, c.def.Sessions))
	for i, r := range c.rules {
		group.Go(func() (err error) {
			found[i], err = c.checkRule(ctx, r, subjects)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	findings := make([]Findings, len(subjects))
	for i, occurrences := range found {
		for _, o := range occurrences {
			r, of := c.rules[i], &findings[o.subject]
			if migration := r.table.creatorOf(o.key); migration != "" {
				of.Expected = append(of.Expected, Expected{migration, o.key.value()})
			} else {
				of.Unknown = append(of.Unknown, Unknown{r, o.key})
			}
		}
	}
	return findings, nil
}

// occurrence is a key that one of the subjects has.
type occurrence struct {
	subject int
	key     key
}

func (c *Checker) checkRule(ctx context.Context, r *rule, subjects []Subject) ([]occurrence, error) {
	open := make([]occurrence, 0, len(subjects))
	for s, subject := range subjects {
		keys := r.keysIn(subject)
		if len(keys) > 0 {
			r.met.Store(true)
		}
		for _, key := range keys {
			if r.failure == nil && !r.isKnownWithoutAsking(key, subject.Object) {
				open = append(open, occurrence{s, key})
			}
		}
	}
	if len(open) == 0 || r.table == nil {
		return open, nil
	}
	return c.lacking(ctx, r.table, open)
}
