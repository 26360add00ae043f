package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// side turns the rows of one side of a control into figures.
type side struct {
	*snapshot.Side
	groups int
	// convert holds a function for each of the control's dimensions.
	convert    []func(string) string
	sums       []sum
	currencies abap.Currencies
	// origins holds the field that a group is made from, for the groups that name a value map.
	origins map[string]spec.Field
}

// sum says how to read one of a control's sums.
type sum struct {
	name string
	// unit is the dimension that has the currency or the unit, or -1.
	unit int
	read transform.Converter
	// stored means that the column has amounts as SAP's tables do, in a field with so many decimals.
	stored   bool
	decimals int
	// padded means that the column has real amounts, with as many decimals as any currency may need.
	padded bool
}

// dimensions returns the columns to group by, followed by those that have the sums' currencies and units.
func dimensions(def spec.ControlTotal) []string {
	var names []string
	for _, group := range def.GroupBy {
		names = append(names, group.Field)
	}
	for _, sum := range def.Sums {
		if unit := unitOf(sum); unit != "" && !slices.Contains(names, unit) {
			names = append(names, unit)
		}
	}
	return names
}

func unitOf(sum spec.ControlSum) string { return cmp.Or(sum.Currency, sum.Unit) }

func columns(def spec.ControlTotal) []string {
	names := dimensions(def)
	for _, sum := range def.Sums {
		names = append(names, sum.Field)
	}
	return names
}

func newSide(ctx context.Context, def spec.ControlTotal, described *snapshot.Side, key []string, m Migration, systemName string) (*side, error) {
	if err := described.Select(key, columns(def)); err != nil {
		return nil, err
	}
	s := &side{Side: described, groups: len(def.GroupBy), origins: map[string]spec.Field{}}
	for _, group := range def.GroupBy {
		if mapping.UsesNamedMap(group.Transform) {
			_, origin, err := s.OriginOf(ctx, 0, group.Field)
			if err != nil {
				return nil, err
			}
			s.origins[group.Field] = origin
		}
	}
	for _, name := range dimensions(def) {
		field, _ := s.Schema().Field(name)
		s.convert = append(s.convert, func(value string) string { return abap.Canonical(field, value) })
	}
	for _, wanted := range def.Sums {
		described, err := s.describeSum(wanted, m.Definition.Spreadsheet)
		if err != nil {
			return nil, err
		}
		described.unit = slices.Index(dimensions(def), unitOf(wanted))
		s.sums = append(s.sums, described)
	}
	var err error
	if slices.ContainsFunc(s.sums, func(sum sum) bool { return sum.stored }) {
		s.currencies, err = m.Systems.Currencies(ctx, systemName)
	}
	return s, err
}

func (s *side) describeSum(wanted spec.ControlSum, sheet spec.Spreadsheet) (described sum, err error) {
	const usualDecimals = 2
	field, _ := s.Schema().Field(wanted.Field)
	described = sum{name: field.Name, padded: field.RealAmount}
	if described.read, err = transform.Compile(nil, transform.Env{Source: field, Target: spec.Field{Type: spec.Dec, Length: 31, Decimals: 14}, Spreadsheet: sheet}); err != nil {
		return described, fault.Permanent(err)
	}
	switch {
	case !abap.IsNumber(field.Type) && field.Type != spec.Cell:
		return described, fault.Permanentf("%s is of type %s, and cannot be added up. Cast it to a DECIMAL in sql", field.Name, field.TypeText())
	case wanted.Currency == "" && (field.Type == spec.Curr || field.RealAmount):
		return described, fault.Permanentf("%s is an amount, and amounts in different currencies cannot be added up. Name the column that has its currency in the key currency", field.Name)
	case wanted.Currency == "" || field.RealAmount:
	case field.Type == spec.Cell && sheet.Amounts == "":
		return described, fault.Permanentf("%s is read from cells. Set spreadsheet.amounts to say whether they have real amounts (external) or stored ones (internal)", field.Name)
	case field.Type == spec.Cell:
		described.stored, described.decimals = sheet.Amounts == spec.AmountsInternal, usualDecimals
	default:
		described.stored, described.decimals, err = s.amountForm(field)
		described.padded = !described.stored && described.decimals > usualDecimals
	}
	return described, err
}

// amountForm goes by the dictionary's field of the column's name. A column with a new name has the form of the amounts that the SQL reads.
func (s *side) amountForm(column spec.Field) (stored bool, decimals int, err error) {
	var read []spec.Field
	for _, table := range s.Tables {
		if slices.Contains(table.Query.Schema.Fields, column) {
			return column.Type == spec.Curr, column.Decimals, nil
		}
		for _, field := range table.Query.Schema.Fields {
			if (field.Type == spec.Curr || field.RealAmount) && s.Mentions(field.Name) {
				read = append(read, field)
			}
		}
	}
	if len(read) == 0 {
		return false, 0, nil
	}
	for _, other := range read {
		if other.Decimals != read[0].Decimals || other.RealAmount != read[0].RealAmount {
			return false, 0, fault.Permanentf("the sql reads %s and %s, which store amounts in different forms, so the form of %s is not known. Give the column the name of the field that it is made from",
				read[0].Name, other.Name, column.Name)
		}
	}
	return !read[0].RealAmount, read[0].Decimals, nil
}

func (s *side) reads(name string) bool {
	for _, table := range s.Tables {
		if strings.EqualFold(table.Table, name) {
			return true
		}
	}
	return false
}

// probe shows that each of the side's tables can be read.
func (s *side) probe(ctx context.Context, systems system.Directory) error {
	for _, table := range s.Tables {
		source, err := systems.Source(table.System)
		if err != nil {
			return err
		}
		if _, err := source.HasRows(ctx, table.Query); err != nil {
			return err
		}
	}
	return nil
}

// add counts a row, and adds its sums as real amounts. If one is no number, it adds the others and returns an error.
func (s *side) add(to figures, row system.Row) (problem error) {
	converted := make(system.Row, len(s.convert))
	for i, convert := range s.convert {
		converted[i] = convert(row[i])
	}
	group := system.KeyOf(converted[:s.groups])
	to.add(line{Group: group}, apd.New(1, 0))
	for i, sum := range s.sums {
		value, err := s.value(sum, row[len(s.convert)+i], row)
		if err != nil {
			problem = fault.Permanent(fmt.Errorf("column %s: %w", sum.name, err))
			continue
		}
		at := line{Group: group, Measure: i + 1}
		if sum.unit >= 0 {
			at.Unit = converted[sum.unit]
		}
		to.add(at, value)
	}
	return problem
}

func (s *side) value(sum sum, text string, row system.Row) (*apd.Decimal, error) {
	read, err := sum.read(transform.Value{Text: text})
	if err != nil {
		return nil, err
	}
	text = cmp.Or(read.Text, "0")
	if sum.padded && strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if !sum.stored {
		return abap.ParseDecimal(text)
	}
	currency := row[sum.unit]
	if text, err = s.currencies.Real(text, currency, sum.decimals); err != nil {
		return nil, err
	}
	amount, err := abap.ParseDecimal(text)
	if err != nil {
		return nil, err
	}
	// An amount has its currency's decimals, and more only where they are not zero.
	amount.Reduce(amount)
	addTo(amount, apd.New(0, -int32(s.currencies.Decimals(currency))))
	return amount, nil
}

// readNow sums up a side that has its own tables.
func (s *side) readNow(ctx context.Context, files *store.Store, systems system.Directory) (inScope, outOfScope figures, err error) {
	inScope, outOfScope = figures{}, figures{}
	return inScope, outOfScope, s.eachRowNow(ctx, files, systems, func(row snapshot.SideRow) error {
		if row.OutOfScope {
			return s.add(outOfScope, row.Values)
		}
		return s.add(inScope, row.Values)
	})
}

// eachRowNow reads a side through a snapshot that it deletes afterwards.
func (s *side) eachRowNow(ctx context.Context, files *store.Store, systems system.Directory, visit func(snapshot.SideRow) error) (err error) {
	temporary := snapshot.Snapshot{Store: files, RunID: "control-" + rand.Text()}
	defer func() { err = errors.Join(err, temporary.Discard()) }()
	if err := temporary.Extract(ctx, s.Model, systems); err != nil {
		return err
	}
	rows, err := temporary.Rows(ctx, s.Side, nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	return rows.Rest(ctx, visit)
}
