package bapi

import (
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// input is a structure or a table's row that the caller sent, with its X structure (the change flags) if it has one.
type input struct {
	ddic.Record
	param string
	// row counts from 1 in a table.
	row  int
	xRow *ddic.Record
}

func (in input) at(field string) place { return place{in.param, in.row, field} }

// inputOf treats a table's row as what the caller sent.
func inputOf(row ddic.Record) input { return input{Record: row, param: row.Name} }

// fieldFor names the input's field that fills a table's field.
func (in input) fieldFor(column string) string {
	if at := slices.IndexFunc(in.Fields, func(f ddic.Field) bool { return f.StoredAs == column }); at >= 0 {
		return in.Fields[at].Name
	}
	return column
}

// counts reports whether SAP looks at a field: if the X structure has a flag for it, that flag must be set.
func (in input) counts(field string) bool {
	if in.xRow == nil {
		return true
	}
	flag := in.xRow.Field(field)
	return flag == nil || flag.DataElement != ddic.FlagElement || in.xRow.Get(field) == "X"
}

// given reports whether a field counts and holds a value.
func (in input) given(field string) bool { return in.counts(field) && in.Filled(field) }

// structure returns an import structure. If the function has an X structure for it, its flags decide which fields count.
func (p *posting) structure(param string) input {
	in := input{Record: p.Record(param), param: param}
	if p.Function.Param(param+"X") != nil {
		in.xRow = new(p.Record(param + "X"))
	}
	return in
}

// table returns a table's rows. Each gets the row of the X table that has the same key, or else a row with no flag set.
func (p *posting) table(param string, key ...string) []input {
	identity := func(row ddic.Record) string {
		values := make([]string, len(key))
		for i, name := range key {
			values[i] = row.Get(name)
		}
		return strings.Join(values, "\x00")
	}
	xRows := map[string]ddic.Record{}
	for _, xRow := range slices.Backward(p.Rows(param + "X")) {
		xRows[identity(xRow)] = xRow
	}
	xParam := p.Function.Param(param + "X")
	inputs := make([]input, len(p.Rows(param)))
	for i, row := range p.Rows(param) {
		inputs[i] = input{Record: row, param: param, row: i + 1}
		if xRow, found := xRows[identity(row)]; found {
			inputs[i].xRow = &xRow
		} else if xParam != nil {
			inputs[i].xRow = new(xParam.Layout.New())
		}
	}
	return inputs
}

// move copies the fields that count into a table's row, and checks them. Where two
// fields fill one column, a long field wins over the short one, and a code wins over its ISO code.
func (p *posting) move(in input, row ddic.Record) {
	filled := map[string]bool{}
	for i := range in.Fields {
		source := &in.Fields[i]
		if source.StoredIn != row.Name || !in.counts(source.Name) {
			continue
		}
		column, value := row.Field(source.StoredAs), in.Values[i]
		given := in.Filled(source.Name)
		switch {
		case filled[column.Name] && (!given || isISO(source.Name)):
			continue
		case !given && in.xRow != nil && !in.xRow.Has(source.Name):
			// A field without a change flag of its own, such as an ISO code, cannot clear its column.
			continue
		case given && isISO(source.Name):
			value = p.fromISO(in.at(source.Name), column.CheckTable, value)
		case given:
			p.check(in.at(source.Name), column, value)
		}
		row.Set(column.Name, value)
		filled[column.Name] = given
	}
}

func (p *posting) check(at place, column *ddic.Field, value string) {
	if column.Type == ddic.Date {
		if _, err := time.Parse(dateLayout, value); err != nil {
			p.addMessage(at, invalidDate, value)
		}
	}
	if !column.Meaning().Takes(value) {
		p.addMessage(at, invalidValue, column.Name, value)
	}
	if column.CheckTable == "" || p.DB.Exists(column.CheckTable, value) {
		return
	}
	m, special := checkMessages[column.CheckTable]
	if !special {
		m = noEntry
	}
	p.addMessage(at, m, value, column.CheckTable)
}

// checkForeignKey checks a column whose foreign key has only fields of the same row, such as a region with its country.
func (p *posting) checkForeignKey(at place, row ddic.Record, column string) {
	key := row.ForeignKey(column)
	// A table that DD03L.csv has replaced has no foreign keys.
	if key == nil || !row.Filled(column) {
		return
	}
	values := make([]string, len(key.Parts))
	for i, part := range key.Parts {
		values[i] = row.Get(part)
	}
	if !p.DB.Exists(key.CheckTable, values...) {
		p.addMessage(at, noEntry, strings.Join(values, " "), key.CheckTable)
	}
}

func isISO(field string) bool { return strings.HasSuffix(field, "ISO") }

// isoColumns names the ISO code's column in each check table that has one.
var isoColumns = map[string]string{"T002": "LAISO", "T005": "INTCA", "T006": "ISOCODE", "TCURC": "ISOCD"}

// fromISO returns SAP's code for an ISO code. Several units can share one, and then the primary unit wins.
func (p *posting) fromISO(at place, checkTable, iso string) string {
	for _, row := range p.DB.Rows(checkTable) {
		if row.Get(isoColumns[checkTable]) == iso && (!row.Has("PRIMARY") || row.Filled("PRIMARY")) {
			return row.Values[row.KeyLength-1]
		}
	}
	p.addMessage(at, noEntry, iso, checkTable)
	return iso
}
