package bapi

import (
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// input is a structure or a table's row that the caller sent, with its X twin if it has one.
type input struct {
	ddic.Record
	param string
	// row counts from 1 in a table.
	row  int
	twin *ddic.Record
}

func (in input) at(field string) place { return place{in.param, in.row, field} }

// counts reports whether SAP looks at a field: where the twin has a flag for it, only if that is set.
func (in input) counts(field string) bool {
	if in.twin == nil {
		return true
	}
	flag := in.twin.Field(field)
	return flag == nil || flag.DataElement != ddic.FlagElement || in.twin.Get(field) == "X"
}

// given reports whether a field counts and holds a value.
func (in input) given(field string) bool { return in.counts(field) && in.Filled(field) }

// structure returns an import structure. If the function has a twin for it, that decides what counts.
func (p *posting) structure(param string) input {
	in := input{Record: p.Record(param), param: param}
	if p.Function.Param(param+"X") != nil {
		in.twin = new(p.Record(param + "X"))
	}
	return in
}

// table returns a table's rows. Each has the twin with equal values in the key fields, or else one with no flag set.
func (p *posting) table(param string, key ...string) []input {
	identity := func(row ddic.Record) string {
		values := make([]string, len(key))
		for i, name := range key {
			values[i] = row.Get(name)
		}
		return strings.Join(values, "\x00")
	}
	twins := map[string]ddic.Record{}
	for _, twin := range slices.Backward(p.Rows(param + "X")) {
		twins[identity(twin)] = twin
	}
	twinParam := p.Function.Param(param + "X")
	inputs := make([]input, len(p.Rows(param)))
	for i, row := range p.Rows(param) {
		inputs[i] = input{Record: row, param: param, row: i + 1}
		if twin, found := twins[identity(row)]; found {
			inputs[i].twin = &twin
		} else if twinParam != nil {
			inputs[i].twin = new(twinParam.Layout.New())
		}
	}
	return inputs
}

// move copies the fields that count into a table's row, and checks them. Where two
// fields fill one column, a long field beats the short one, and a code beats its ISO code.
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
			p.say(at, invalidDate, value)
		}
	}
	if column.CheckTable == "" || p.DB.Exists(column.CheckTable, value) {
		return
	}
	m, special := checkMessages[column.CheckTable]
	if !special {
		m = noEntry
	}
	p.say(at, m, value, column.CheckTable)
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
	p.say(at, noEntry, iso, checkTable)
	return iso
}
