package dictionary

import (
	"context"
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// rowsPerChoice bounds the reading of a check table in which a value repeats, as a storage location does for each plant.
const rowsPerChoice = 20

// mostCheckTables is how many check tables are followed to find a value's text.
const mostCheckTables = 2

// Choices implements system.Customizing. It also lists the values of a foreign key that SAP does not check.
func (d *Dictionary) Choices(ctx context.Context, table, name string, most int) ([]system.Choice, error) {
	field, err := d.field(ctx, table, name)
	if err != nil {
		return nil, err
	}
	var values []string
	if field.CheckTable != "" {
		values, err = d.checkTableValues(ctx, table, field, most)
	} else {
		values, err = d.listedValues(ctx, table, field, most)
	}
	slices.Sort(values)
	values = slices.Compact(values)
	if err != nil || len(values) == 0 || len(values) > most {
		return nil, err
	}
	descriptions, err := d.DescribeValues(ctx, table, name, values)
	choices := make([]system.Choice, len(values))
	for i, value := range values {
		choices[i] = system.Choice{Value: value, Description: descriptions[value]}
	}
	return choices, err
}

func (d *Dictionary) checkTableValues(ctx context.Context, table string, field *sap.Detail, most int) ([]string, error) {
	allowed, err := d.foreignKey(ctx, table, field)
	if err != nil {
		return nil, err
	}
	schema, err := d.tables.Describe(ctx, allowed.Table)
	if err != nil {
		return nil, err
	}
	query := system.Query{Schema: schema, Fields: []string{allowed.Field}}
	for _, with := range allowed.With {
		if with.FromField == "" {
			query.Where = filter.AllOf(query.Where, is(with.Field, with.Constant))
		}
	}
	if len(schema.Key()) > 1 {
		most *= rowsPerChoice
	}
	rows, _, err := d.tables.ReadUpTo(ctx, query, most)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

// listedValues spells out a domain's fixed values. It returns none if a range is too long, or is not one of numbers.
func (d *Dictionary) listedValues(ctx context.Context, table string, field *sap.Detail, most int) ([]string, error) {
	fixed, err := d.fixedValues(ctx, table, field)
	var values []string
	for _, value := range fixed {
		if value.High == "" {
			values = append(values, value.Low)
			continue
		}
		low, lowErr := strconv.Atoi(value.Low)
		high, highErr := strconv.Atoi(value.High)
		if lowErr != nil || highErr != nil || low < 0 || high-low >= most {
			return nil, err
		}
		for number := low; number <= high; number++ {
			values = append(values, abap.PadZeros(strconv.Itoa(number), len(value.Low)))
		}
	}
	return values, err
}

// DescribeValues implements system.Customizing. A value has no description if that depends on another field, as a region's does on its country.
func (d *Dictionary) DescribeValues(ctx context.Context, table, name string, values []string) (map[string]string, error) {
	field, err := d.field(ctx, table, name)
	if err != nil {
		return nil, err
	}
	if field.CheckTable != "" {
		descriptions, _ := d.readTexts(ctx, table, field, values)
		return descriptions, ctx.Err()
	}
	descriptions := map[string]string{}
	fixed, _ := d.fixedValues(ctx, table, field)
	for _, value := range values {
		i := slices.IndexFunc(fixed, func(f sap.FixedValue) bool { return value == f.Low || (f.Low < value && value <= f.High) })
		if i >= 0 && fixed[i].Description != "" {
			descriptions[value] = fixed[i].Description
		}
	}
	return descriptions, ctx.Err()
}

// TextField implements system.Customizing.
func (d *Dictionary) TextField(ctx context.Context, table, name string) (string, error) {
	field, err := d.field(ctx, table, name)
	if err != nil || field.CheckTable == "" {
		return "", err
	}
	query, err := d.textQuery(ctx, table, field, mostCheckTables)
	if err != nil || query.Fields == nil {
		return "", err
	}
	return query.Fields[1], nil
}

func (d *Dictionary) readTexts(ctx context.Context, table string, field *sap.Detail, values []string) (map[string]string, error) {
	query, err := d.textQuery(ctx, table, field, mostCheckTables)
	if err != nil || query.Fields == nil {
		return nil, err
	}
	const value, text, language = 0, 1, 2
	languages := []string{""}
	if len(query.Fields) > language {
		languages = d.languages(ctx, table)
		query.Where = filter.AllOf(query.Where, filter.Compare(query.Fields[language], filter.In, languages...))
	}
	tuples := make([]system.Row, len(values))
	for i := range values {
		tuples[i] = values[i : i+1]
	}
	rows, err := d.tables.Find(ctx, query, tuples)
	descriptions := map[string]string{}
	for _, wanted := range slices.Backward(languages) {
		texts := map[string][]string{}
		for _, row := range rows {
			if row[text] != "" && (wanted == "" || row[language] == wanted) && !slices.Contains(texts[row[value]], row[text]) {
				texts[row[value]] = append(texts[row[value]], row[text])
			}
		}
		for code, found := range texts {
			descriptions[code] = found[0]
			if len(found) > 1 {
				delete(descriptions, code)
			}
		}
	}
	return descriptions, err
}

// textQuery selects value, text and, if there is one, language. It follows up to steps check tables, and has no fields if none has texts.
func (d *Dictionary) textQuery(ctx context.Context, table string, field *sap.Detail, steps int) (system.Query, error) {
	allowed, err := d.foreignKey(ctx, table, field)
	if err != nil {
		return system.Query{}, err
	}
	texts, err := d.textTables.Get(allowed.Table, func() (textTable, error) { return d.findTexts(ctx, allowed.Table) })
	if err != nil {
		return system.Query{}, err
	}
	if texts.text == "" {
		// A company code's G/L account has its name in the chart of accounts, which is the next check table.
		next, err := d.field(ctx, allowed.Table, allowed.Field)
		if err != nil || next.CheckTable == "" || steps == 1 {
			return system.Query{}, err
		}
		return d.textQuery(ctx, allowed.Table, next, steps-1)
	}
	inTexts := func(name string) string {
		if own, err := d.field(ctx, allowed.Table, name); err == nil {
			return counterpart(texts.key, own)
		}
		return ""
	}
	value := inTexts(allowed.Field)
	if value == "" {
		return system.Query{}, nil
	}
	query := system.Query{Schema: system.Schema{Table: texts.name}, Fields: []string{value, texts.text}}
	if texts.language != "" {
		query.Fields = append(query.Fields, texts.language)
	}
	for _, with := range allowed.With {
		if name := inTexts(with.Field); with.FromField == "" && name != "" {
			query.Where = filter.AllOf(query.Where, is(name, with.Constant))
		}
	}
	return query, nil
}

// textTable is where the rows of a check table are described. The zero value means nowhere.
type textTable struct {
	name string
	// key lacks the language.
	key            []sap.Detail
	language, text string
}

func (d *Dictionary) findTexts(ctx context.Context, checkTable string) (textTable, error) {
	candidates, err := d.active(ctx, "DD08L", filter.AllOf(is("CHECKTABLE", checkTable), is("FRKART", "TEXT")), "TABNAME")
	if err != nil {
		return textTable{}, err
	}
	// SAP expects one. Where a copy or a structure claims to be it too, the original tends to have the shortest name.
	slices.SortStableFunc(candidates, func(a, b system.Row) int { return len(a[0]) - len(b[0]) })
	for _, candidate := range candidates {
		if texts, err := d.textsIn(ctx, candidate[0]); err != nil || (texts.language != "" && texts.text != "") {
			return texts, err
		}
	}
	// A table such as that of company codes holds its names itself. Those in application data are people's, and are not shown unasked.
	if isCustomizing, err := d.isCustomizing(ctx, checkTable); err != nil || !isCustomizing {
		return textTable{}, err
	}
	return d.textsIn(ctx, checkTable)
}

func (d *Dictionary) textsIn(ctx context.Context, table string) (textTable, error) {
	// A shorter text is an abbreviation, such as that of a unit.
	const shortestText = 10
	details, err := d.tables.Details(ctx, table)
	texts := textTable{name: table}
	for i := range details {
		switch field := &details[i]; {
		// The texts of languages have two such keys.
		case field.Key && field.Type == "LANG" && texts.language == "":
			texts.language = field.Name
		case field.Key:
			texts.key = append(texts.key, *field)
		case texts.text == "" && field.Type == spec.Char && field.LowerCase && field.Length >= shortestText:
			texts.text = field.Name
		}
	}
	return texts, err
}
