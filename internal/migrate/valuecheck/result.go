package valuecheck

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// mostCounted bounds the distinct values that are counted for one field.
	mostCounted = 50_000
	// mostReasons bounds the texts that say why fields were not checked.
	mostReasons = 20
)

// tally counts the objects that have unknown values in one field.
type tally struct {
	objects int
	byValue map[system.Key]int
	// full means that byValue lacks some values.
	full bool
}

// Count adds what Check has found in one object to the result.
func (c *Checker) Count(findings Findings) {
	unknown := findings.Unknown
	for i, u := range unknown {
		t, id := &u.rule.tally, system.KeyOf(u.key.values)
		if i == 0 || unknown[i-1].rule != u.rule {
			t.objects++
		}
		if t.byValue == nil {
			t.byValue = map[system.Key]int{}
		}
		if t.byValue[id] > 0 || len(t.byValue) < mostCounted {
			t.byValue[id]++
		} else {
			t.full = true
		}
	}
}

// Result returns what has been counted, with the most frequent values of each field. The definition's mask is applied.
func (c *Checker) Result(valuesPerField int) *spec.ValueCheck {
	result := &spec.ValueCheck{Checked: []string{}}
	var partly []string
	for _, r := range c.rules {
		if !r.met.Load() && !r.passedOver.Load() {
			continue
		}
		if err := r.whyNotChecked(); err != nil {
			result.NotChecked = withReason(result.NotChecked, spec.Excerpt(c.mask.Error(err).Error()), r.name())
		} else {
			result.Checked = withName(result.Checked, r.name())
			if len(r.without) > 0 {
				partly = withName(partly, fmt.Sprintf("%s for any %s", r.name(), strings.Join(r.without, " and ")))
			}
		}
		if r.objects > 0 {
			result.Unknown = append(result.Unknown, c.unknownValues(r, valuesPerField))
		}
	}
	slices.SortStableFunc(result.Unknown, func(a, b spec.UnknownValues) int { return b.Objects - a.Objects })
	result.Note = c.note(len(result.Checked), partly)
	return result
}

func (r *rule) whyNotChecked() error {
	if r.failure == nil && r.table != nil {
		if err := r.table.failure.Load(); err != nil {
			return fmt.Errorf("check table %s cannot be read: %w", r.table.name, *err)
		}
	}
	if r.failure == nil && r.passedOver.Load() {
		return errors.New("some of them are valid only with an object that an earlier migration has yet to load")
	}
	return r.failure
}

func withName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func withReason(groups []spec.NotChecked, reason, field string) []spec.NotChecked {
	hasReason := func(group spec.NotChecked) bool { return group.Reason == reason }
	if len(groups) >= mostReasons && !slices.ContainsFunc(groups, hasReason) {
		reason = "their check tables or their dictionary cannot be read either"
	}
	at := slices.IndexFunc(groups, hasReason)
	if at < 0 {
		at, groups = len(groups), append(groups, spec.NotChecked{Reason: reason})
	}
	groups[at].Fields = withName(groups[at].Fields, field)
	return groups
}

func (c *Checker) unknownValues(r *rule, most int) spec.UnknownValues {
	unknown := spec.UnknownValues{
		Field: r.origin, TargetField: r.name(), CheckTable: r.allowed.Table, Rejects: r.rejects, Objects: r.objects, Distinct: len(r.byValue), AtLeast: r.full,
	}
	shown := func(f *field, value string) string {
		if c.mask.Hides(f.origin) {
			return mask.Hidden
		}
		return spec.Excerpt(value)
	}
	for _, with := range r.with {
		if with.from != nil {
			unknown.With = append(unknown.With, with.name)
		}
	}
	ids := slices.SortedFunc(maps.Keys(r.byValue), func(a, b system.Key) int { return cmp.Or(r.byValue[b]-r.byValue[a], cmp.Compare(a, b)) })
	for _, id := range ids[:min(len(ids), most)] {
		values := id.Values(1 + len(r.with))
		value := spec.UnknownValue{Value: shown(r.field, values[0]), Count: r.byValue[id]}
		for i, with := range r.with {
			if with.from != nil {
				value.With = append(value.With, shown(with.from, values[i+1]))
			}
		}
		unknown.Values = append(unknown.Values, value)
	}
	return unknown
}

// note says what was checked, and what the definition or the kind of target has kept from being checked.
func (c *Checker) note(checked int, partly []string) string {
	if c.def.UnknownValues == spec.UnknownIgnore && checked == 0 {
		return "no value was checked, because the definition has unknown_values: ignore"
	}
	note := "no value was checked"
	if checked > 0 {
		note = fmt.Sprintf("the values of %s were held against check tables and fixed values in system %s",
			spec.Plural(checked, "field"), cmp.Or(c.def.CustomizingSystem, c.def.TargetSystem))
	}
	var exempt []string
	for _, f := range c.fields.all {
		if f.table != "" && cmp.Or(f.entry.UnknownValues, c.def.UnknownValues) == spec.UnknownIgnore {
			exempt = withName(exempt, f.name())
		}
	}
	if !c.direct {
		note += ". This target does not say which values it takes, so only entries with checked_as are checked"
	}
	if len(partly) > 0 {
		note += ". The mapping lacks a part of some keys, so these were sought more widely: " + spec.Excerpt(strings.Join(partly, ", "))
	}
	if len(exempt) > 0 {
		note += ". The definition exempts " + spec.Excerpt(strings.Join(exempt, ", "))
	}
	return note
}
