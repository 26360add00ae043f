package control

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mostTotals and mostGroups bound what a status has of one control.
const mostTotals, mostGroups = 100, 20

// Report is the result of some controls. Masked values are masked in it.
type Report struct {
	Results []spec.ControlResult
	// Totals holds the sums of amounts.
	Totals   []spec.Total
	bridges  []spec.Bridge
	findings []spec.Finding
}

// Keep adds the bridges of all groups, and the findings, to a reconciliation.
func (r *Report) Keep(ctx context.Context, section *ledger.Section, number ledger.ReconciliationNumber) error {
	if err := section.KeepFindings(ctx, number, r.findings); err != nil {
		return err
	}
	return section.KeepBridges(ctx, number, r.bridges)
}

func newReport(all []*bridges, hide mask.Mask, acceptances ledger.Acceptances) *Report {
	r := &Report{}
	for _, b := range all {
		p := printer{def: b.def, client: b.client, hidden: map[string]bool{}}
		for _, name := range columns(b.def) {
			p.hidden[name] = hide.HidesColumn(b.def, name)
		}
		r.add(b, p, acceptances)
	}
	return r
}

func (r *Report) add(b *bridges, p printer, acceptances ledger.Acceptances) {
	result := spec.ControlResult{Name: b.def.Name, Status: spec.Match, Scope: strings.TrimSpace(b.def.Scope)}
	totals := map[line]*bridge{{}: {}}
	if b.def.Source.Table == "" {
		// Without a source, there is no count to compare with.
		clear(totals)
		maps.DeleteFunc(b.byLine, func(at line, _ *bridge) bool { return at.Measure == 0 })
	}
	for number, at := range slices.SortedFunc(maps.Keys(b.byLine), line.compare) {
		group := b.byLine[at]
		unexplained := group.unexplained()
		differs := !unexplained.IsZero() || group.objects.Count > 0
		if differs {
			finding := p.finding(at, group, number)
			if finding.Accepted = acceptances[finding.Fingerprint]; finding.Accepted {
				addTo(&group.values[accepted], unexplained)
				differs, group.objects = false, spec.Keys{}
				result.Accepted++
			}
			r.findings = append(r.findings, finding)
		}
		shown := p.bridge(at, group, p.group(at.Group, " "))
		r.bridges = append(r.bridges, shown)
		if differs {
			result.Status, result.Unexplained = spec.Mismatch, result.Unexplained+1
			if len(result.Groups) < mostGroups {
				result.Groups = append(result.Groups, shown)
			}
		}
		at.Group = ""
		if totals[at] == nil {
			totals[at] = &bridge{}
		}
		for c := range bridgeColumns {
			addTo(&totals[at].values[c], &group.values[c])
		}
	}
	notes := b.notes
	if unknown := b.unknownMerges(); unknown != "" {
		notes = append(notes, unknown)
	}
	if count := totals[line{}]; count != nil && count.values[inSource].Cmp(&count.values[outOfScope]) == 0 && count.values[inTarget].IsZero() {
		notes = append(notes, "No row of the source is in scope, and the target has none. Check the filters and the scope if you expected some.")
	}
	lines := slices.SortedFunc(maps.Keys(totals), line.compare)
	if len(lines) > mostTotals {
		notes = append(notes, fmt.Sprintf("Only the first %d of %d totals are shown. All groups were compared.", mostTotals, len(lines)))
	}
	for _, at := range lines[:min(len(lines), mostTotals)] {
		total := p.bridge(at, totals[at], "")
		result.Totals = append(result.Totals, total)
		if at.Measure > 0 && b.def.Sums[at.Measure-1].Currency != "" && !p.hidden[total.Measure] {
			r.Totals = append(r.Totals, spec.Total{Table: b.def.Name, Field: total.Measure, Currency: total.Unit, Expected: totals[at].expected(), Found: total.Target, Real: true})
		}
	}
	result.Note = strings.Join(notes, " ")
	r.Results = append(r.Results, result)
}

// format gives all numbers of a bridge the same number of decimals.
func (b *bridge) format(value *apd.Decimal) string {
	var zero apd.Decimal
	for c := range bridgeColumns {
		zero.Exponent = min(zero.Exponent, b.values[c].Exponent)
	}
	addTo(&zero, value)
	return zero.Text('f')
}

// expected is what the target would have if nothing were unexplained.
func (b *bridge) expected() string {
	expected := b.unexplained()
	addTo(expected, &b.values[inTarget])
	return b.format(expected)
}

// printer writes a control's bridges for people.
type printer struct {
	def    spec.ControlTotal
	client string
	// hidden says which columns are masked.
	hidden map[string]bool
}

func (p printer) show(column, value string) string {
	if p.hidden[column] {
		return mask.Hidden
	}
	return value
}

func (p printer) group(group system.Key, separator string) string {
	values := group.Values(len(p.def.GroupBy))
	names := make([]string, len(p.def.GroupBy))
	for i, by := range p.def.GroupBy {
		names[i] = by.Field + "=" + p.show(by.Field, spec.Excerpt(values[i]))
	}
	return strings.Join(names, separator)
}

func (p printer) measure(at line) (name, unit string) {
	if at.Measure == 0 {
		return spec.MeasureCount, ""
	}
	sum := p.def.Sums[at.Measure-1]
	return sum.Field, p.show(unitOf(sum), at.Unit)
}

func (p printer) bridge(at line, b *bridge, group string) spec.Bridge {
	measure, unit := p.measure(at)
	number := func(c column) string { return p.show(measure, b.format(&b.values[c])) }
	shown := spec.Bridge{
		Control: p.def.Name, Group: group, Measure: measure, Unit: unit,
		Source: number(inSource), OutOfScope: number(outOfScope), Rejected: number(rejected), InDoubt: number(inDoubt), Pending: number(pending),
		Corrected: number(corrected), Accepted: number(accepted), Unexplained: p.show(measure, b.format(b.unexplained())), Target: number(inTarget), Objects: b.objects,
	}
	if !b.values[merged].IsZero() {
		shown.Merged = number(merged)
	}
	return shown
}

// finding has a key like "postings:WRBTR:EUR:BUKRS=1000,HKONT=0000400000". A masked key ends with the bridge's number, which keeps it unique.
func (p printer) finding(at line, b *bridge, number int) spec.Finding {
	measure, unit := p.measure(at)
	parts := slices.DeleteFunc([]string{p.def.Name, measure, unit, p.group(at.Group, ",")}, func(part string) bool { return part == "" })
	key := strings.Join(parts, ":")
	if strings.Contains(key, mask.Hidden) {
		key += ":" + strconv.Itoa(number+1)
	}
	return spec.Finding{
		Kind: spec.FindingControl, Key: key,
		Fingerprint: system.ShortHash(string(spec.FindingControl), p.client, p.def.Name, measure, at.Unit, string(at.Group), exact(b.unexplained()), exact(&b.values[inTarget]), b.objectsHash),
		Differences: []spec.Difference{{
			Key: key, Table: p.def.Name, Row: p.group(at.Group, " "), Field: measure,
			Expected: p.show(measure, b.expected()), Found: p.show(measure, b.format(&b.values[inTarget])),
		}},
	}
}
