package valuecheck

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// rule is the check of one field.
type rule struct {
	*field
	rejects bool
	// allowed is nil if any value will do.
	allowed *system.Allowed
	// table is nil for fixed values.
	table *checkTable
	// fixedKind is the field that has the fixed values.
	fixedKind spec.Field
	// with lists the check table's other key fields, and without those for which the mapping has no value.
	with    []companion
	without []string
	// failure says why the dictionary could not be read.
	failure error
	// met means that an object had a value in the field.
	met atomic.Bool
	// passedOver means that a value could not be sought, because another part of its key is predicted.
	passedOver atomic.Bool
	tally
}

// companion is a key field of a check table, with the column or the constant that it must equal.
type companion struct {
	name     string
	from     *field
	constant string
}

var errNotLimited = fault.Permanentf("the dictionary has no check table and no fixed values for them. " +
	"In checked_as, name a field that stores such values, and not the check table's own key")

// isNeedless reports whether a rule has nothing to check, and nobody expects it to. An entry may have checked_as only to
// complete the key of another field, or to tell later migrations which rows its objects create.
func (c *Checker) isNeedless(r *rule) bool {
	if !errors.Is(r.failure, errNotLimited) {
		return r.failure == nil && r.allowed == nil
	}
	return r.entry.CheckedAs == "" || c.fields.isKey(r.field) || slices.ContainsFunc(c.rules, func(other *rule) bool {
		return slices.ContainsFunc(other.with, func(with companion) bool { return with.from == r.field })
	})
}

// read asks the dictionary for a rule's valid values.
func (c *Checker) read(ctx context.Context, r *rule) (err error) {
	if r.allowed, err = c.authority.Allowed(ctx, r.field.table, r.dictionaryName); err != nil {
		return err
	}
	if r.allowed == nil {
		return errNotLimited
	}
	if r.allowed.Table == "" {
		own, err := c.authority.Describe(ctx, r.field.table)
		r.fixedKind, _ = own.Field(r.dictionaryName)
		return err
	}
	names := []string{r.allowed.Field}
	for _, with := range r.allowed.With {
		from, assigned := c.fields.find(r.Part, with.FromTable, with.FromField)
		switch {
		case with.FromField == "":
			r.with, names = append(r.with, companion{name: with.Field, constant: with.Constant}), append(names, with.Field)
		case from != nil:
			r.with, names = append(r.with, companion{name: with.Field, from: from}), append(names, with.Field)
		case assigned || c.fields.fills(r.allowed.Table):
			// The value names a row of the same new object, as a schedule line names its item. The target cannot have that yet.
			r.allowed = nil
			return nil
		default:
			r.without = append(r.without, with.Field)
		}
	}
	r.table, err = c.describe(ctx, r.allowed.Table, names)
	return err
}

func (c *Checker) describe(ctx context.Context, name string, fields []string) (*checkTable, error) {
	schema, err := c.authority.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	table := &checkTable{name: name}
	for _, fieldName := range fields {
		field, found := schema.Field(fieldName)
		if !found {
			return nil, fault.Permanentf("check table %s has no field %s", name, fieldName)
		}
		if !c.direct && field.ConvExit != "" && !abap.HasZeros(field) {
			return nil, fault.Permanentf("%s-%s has the conversion exit %s, so the table holds its values in another form than they are sent", name, fieldName, field.ConvExit)
		}
		table.fields = append(table.fields, field)
	}
	return table, nil
}

// key is what is sought: a value, and then one for each companion.
type key struct {
	values system.Row
	// open has a bit for each position at which any value will do.
	open uint32
}

func (k key) value() string         { return k.values[0] }
func (k key) has(position int) bool { return k.open&(1<<position) == 0 }

// keysIn returns the distinct keys in an object's rows.
func (r *rule) keysIn(subject Subject) (keys []key) {
	for _, row := range subject.Rows[r.Part] {
		if k, isSought := r.keyIn(subject, row); isSought {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, func(a, b key) int { return slices.Compare(a.values, b.values) })
	return slices.CompactFunc(keys, func(a, b key) bool { return slices.Equal(a.values, b.values) })
}

func (r *rule) keyIn(subject Subject, row system.Row) (k key, isSought bool) {
	value := row[r.Column]
	if value == "" || abap.IsInitial(r.kind, value) || subject.isPredicted(r.field, value) {
		return k, false
	}
	if r.table == nil {
		return key{values: system.Row{abap.Canonical(r.fixedKind, value)}}, true
	}
	k.values = system.Row{r.inFormOf(r.table.fields[0], value)}
	for i, with := range r.with {
		other := with.constant
		if from := with.from; from != nil {
			other = from.valueIn(subject.Object, row)
			blank := other == "" || abap.IsInitial(from.kind, other)
			if subject.isPredicted(from, other) {
				r.passedOver.Store(true)
				return k, false
			}
			if subject.Incomplete && blank {
				return k, false
			}
			if blank && from.derived {
				k.open |= 1 << (i + 1)
			}
			other = from.inFormOf(r.table.fields[i+1], other)
		}
		k.values = append(k.values, other)
	}
	return k, true
}

// inFormOf returns a value as a field of a check table would hold it. Only a value that is placed by checked_as may lack its zeros.
func (f *field) inFormOf(held spec.Field, value string) string {
	if f.entry.CheckedAs != "" && abap.HasZeros(held) && abap.IsDigits(value) {
		length := held.Length
		if held.ConvExit == "MATN1" {
			length = min(length, abap.NumericMaterialLength)
		}
		value = abap.PadZeros(strings.TrimLeft(value, "0"), length)
	}
	return abap.Canonical(held, value)
}

// isKnownWithoutAsking reports whether a key is a fixed value, or is one that this migration creates.
func (r *rule) isKnownWithoutAsking(k key, object system.Object) bool {
	if r.table != nil {
		return r.table.getsFromOwn(k, object)
	}
	return slices.ContainsFunc(r.allowed.Fixed, func(fixed system.FixedValue) bool {
		return k.value() == fixed.Low || (fixed.Low < k.value() && k.value() <= fixed.High)
	})
}
