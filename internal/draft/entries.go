package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// entry is a line of a field_mapping.
type entry struct {
	source                   *field
	input, stored, transform string
	remark                   string
	// doubt is the question that keeps the entry a proposal.
	doubt string
}

func (w *writer) inputKey() string {
	if w.function == nil {
		return "target_field"
	}
	return "bapi_field"
}

func (w *writer) code(e entry) string {
	code := "- {source_field: " + scalar(e.source.Name)
	for _, setting := range [][2]string{{w.inputKey(), e.input}, {"target_field", e.stored}} {
		if setting[1] != "" {
			code += ", " + setting[0] + ": " + scalar(setting[1])
		}
	}
	if e.transform != "" {
		code += ", transform: " + e.transform
	}
	return code + "}"
}

func (w *writer) entry(e entry) {
	if e.doubt != "" {
		w.doubted = append(w.doubted, e)
		return
	}
	if e.input != "" && !w.isProposing() {
		w.pairs++
	}
	w.storedAlready[e.source] = w.storedAlready[e.source] || e.stored != ""
	w.line(w.code(e), e.remark)
}

// askForDoubted proposes the entries that were held back, with one question for all that have the same doubt.
func (w *writer) askForDoubted() {
	for len(w.doubted) > 0 {
		doubt := w.doubted[0].doubt
		w.askf("%s", doubt)
		isSame := func(e entry) bool { return e.doubt == doubt }
		for _, e := range those(w.doubted, isSame) {
			w.propose(w.code(e), e.remark)
		}
		w.doubted = slices.DeleteFunc(w.doubted, isSame)
	}
}

func (w *writer) entryFor(t *table, p pair) entry {
	e := entry{source: p.source, input: p.inputName(), remark: cmp.Or(p.source.meaning.Description, p.input.meaning.Description)}
	if w.isReadBack(t) && !w.storedAlready[p.source] {
		e.stored = storedField(t.stored, p)
	}
	switch source, input := p.source, p.input; {
	case source.Type == spec.Numc && source.Length >= shortestNumber && !source.Key && source.ConvExit != "ALPHA":
		e.doubt = fmt.Sprintf("Does %s have the same value in the target? It looks like an internal number, which each system assigns by itself.", source)
	case source.ConvExit == "EXCRT" && (input.ConvExit != source.ConvExit || fieldNamed(input.group.inputs, input.Name+"_V") != nil):
		e.doubt = fmt.Sprintf("How does %s take a rate that is quoted indirectly? %s holds such a rate as a negative number.", input.input, source)
	case source.Type == spec.Curr && abap.IsNumber(input.Type):
		e.transform, e.doubt = w.amount(t, p)
	case source.Type != spec.Cell && !isSameKind(source, input):
		e.doubt = fmt.Sprintf("In which form does %s take %s? It is %s, and the source has %s. Dates and numbers as text follow the settings of the SAP user. Add a transform.",
			input.input, source, input.TypeText(), source.TypeText())
	case w.function != nil && source.Type == spec.Unit:
		e.transform = "unit"
	case w.function == nil && !abap.IsNumber(source.Type):
		e.transform, e.doubt = w.externalForm(p)
	}
	e.doubt = strings.TrimSpace(w.decision(t, p) + " " + e.doubt)
	return e
}

// amount says how a stored amount is sent. Without its currency and its sign, it could be wrong without anyone seeing it.
func (w *writer) amount(t *table, p pair) (transform, doubt string) {
	source := p.source
	currency := source.RefField
	// A field of the same name in the other of the two rows would be taken for the currency.
	isJoined := slices.ContainsFunc(w.root.joined, func(joined *part) bool { return joined.table == t })
	inRow := source.RefTable == t.name && (!isJoined || fieldNamed(w.root.table.fields, currency) == nil)
	inRoot := source.RefTable == w.root.table.name && (isJoined || fieldNamed(t.fields, currency) == nil)
	if p.input.Type != spec.Curr {
		transform = fmt.Sprintf("{type: currency_amount, config: {currency_field: %s}}", scalar(cmp.Or(currency, "FIELD")))
	}
	switch sign := slices.IndexFunc(t.fields, func(f *field) bool { return f.DataElement == "SHKZG" }); {
	case transform != "" && currency == "":
		doubt = fmt.Sprintf("In which currency is %s? The dictionary does not say. Name the field as currency_field.", source)
	case transform != "" && !inRow && !inRoot:
		// The row may have a field of the same name for another currency, so the proposal must not run as it is.
		transform = fmt.Sprintf("{type: currency_amount, config: {currency_field: %s}}", scalar(source.RefTable+"_"+currency))
		doubt = fmt.Sprintf("How do these rows lead to the currency of %s? It is in %s-%s. Add that table under sources, and select the field as %[2]s_%[3]s in sql.", source, source.RefTable, currency)
	case w.function == nil && !p.input.RealAmount:
		doubt = fmt.Sprintf("Is %s always an amount? The service names no currency for %s. If it can be a percentage, compute it in sql.", source, p.input.input)
	case sign >= 0:
		doubt = fmt.Sprintf("Does %s take a credit as a negative amount? %s has no sign, and %s tells debit from credit. If so, add the transform sign.", p.input.input, source, t.fields[sign].Name)
	}
	return transform, doubt
}

// externalForm says how a service gets a value as people see it.
func (w *writer) externalForm(p pair) (transform, doubt string) {
	const lookup = "{type: lookup, config: {from: {system: %s, %s}}}"
	switch source := p.source; {
	case source.Type == spec.Unit:
		return fmt.Sprintf(lookup, scalar(w.SourceSystem), `table: T006A, key: MSEHI, value: MSEH3, filters: ["SPRAS = 'E'"]`), ""
	case source.Type == language:
		return fmt.Sprintf(lookup, scalar(w.SourceSystem), "table: T002, key: SPRAS, value: LAISO"), ""
	case source.ConvExit != "" && !abap.HasZeros(source.Field):
		return "", fmt.Sprintf("How does the service spell the values of %s? The field has the conversion exit %s, and a service takes values as people see them. Add a value map.", source, source.ConvExit)
	}
	return "", ""
}

// inherited returns the entries that say below which row of a service a child's row belongs.
func (w *writer) inherited(p *part) (entries []entry) {
	above := w.partOf(p.groups[0].above)
	if above == nil || above == w.root {
		return nil
	}
	upper := w.inherited(above)
	for _, paired := range above.pairs {
		if paired.input.Key && above.table != w.root.table {
			upper = append(upper, w.entryFor(above.table, paired))
		}
	}
	for _, e := range upper {
		e.source = p.table.counterpart(e.source)
		if e.source != nil {
			e.input, e.remark = spec.ParentPrefix+e.input, "Says which row above this one belongs to"
			entries = append(entries, e)
		}
	}
	return entries
}

func (w *writer) entries(p *part) {
	w.storedAlready = map[*field]bool{}
	if p != w.root && p.table == w.root.table {
		for _, f := range p.table.fields {
			w.storedAlready[f] = true
		}
	}
	for _, e := range w.inherited(p) {
		w.entry(e)
	}
	if above := w.partOf(p.groups[0].above); above != nil && above.table != w.root.table && len(w.inherited(p)) == 0 {
		w.askf("Below which row of %s does a row belong? Map a field to that row's key, with ../ before the property's name.", above.groups[0].name)
	}
	for _, paired := range p.pairs {
		w.entry(w.entryFor(p.table, paired))
	}
	for _, joined := range p.joined {
		for _, paired := range joined.pairs {
			if e := w.entryFor(joined.table, paired); !w.isReadBack(joined.table) || paired.input.group.many {
				e.stored = ""
				w.entry(e)
			}
		}
	}
	w.askForDoubted()
	if !w.isProposing() {
		for _, g := range p.groups {
			w.askForInputs(p, g)
		}
	}
}

// offer is a candidate for an input, with the table that has it.
type offer struct {
	pair
	table *table
}

// offers returns the candidates for an input among a part's fields. One that is sent already needs more than words.
func (p *part) offers(input *field) (offers []offer) {
	var sources []*field
	tables := map[*field]*table{}
	for _, from := range append([]*part{p}, p.joined...) {
		for _, source := range from.table.ownFields() {
			if fieldNamed(sources, source.Name) == nil && (!from.sends(source) || evidence(source, input) >= sure) {
				sources, tables[source] = append(sources, source), from.table
			}
		}
	}
	for _, source := range candidates(sources, input) {
		offers = append(offers, offer{pair{source, input}, tables[source]})
	}
	return offers
}

// askForInputs lists the inputs of a group that have no source field, each with its candidates.
func (w *writer) askForInputs(p *part, g *group) {
	open := those(p.openInputs(), func(input *field) bool { return input.group == g })
	note := ""
	if g.mandatory && len(open) == len(g.inputs) {
		note = " The parameter is mandatory."
	}
	if len(open) == 1 {
		w.askf("What is to be sent to %s?%s", open[0], note)
	} else if len(open) > 1 {
		w.askf("What is to be sent to these inputs of %s? Take one line for each that you need.%s", cmp.Or(g.name, w.TargetTable), note)
	}
	var without []*field
	for _, input := range open {
		offers := p.offers(input)
		if len(offers) == 0 {
			without = append(without, input)
		}
		for _, offered := range offers {
			e := w.entryFor(offered.table, offered.pair)
			if offered.table != p.table {
				e.stored = ""
			}
			remark := cmp.Or(offered.source.meaning.Description, offered.source.Name)
			if meaning := input.meaning.Description; meaning != "" && meaning != remark {
				remark += " -> " + meaning
			}
			if e.doubt != "" {
				remark += ". " + e.doubt
			}
			w.propose(w.code(e), remark)
		}
	}
	for _, input := range without {
		w.propose(fmt.Sprintf("- {source_field: FIELD, %s: %s}", w.inputKey(), scalar(input.input)), input.meaning.Description, "("+input.TypeText()+")")
	}
	if len(g.unfilledFlags) > 0 {
		w.askf("Does SAP need these fields of the flag structure of %s? sapmigrate sets the flag of each field that is sent, but these have no field of the same name. "+
			"An update flag takes I for a new object, and any other flag X.", g.name)
	}
	for _, flag := range g.unfilledFlags {
		value := "X"
		if strings.Contains(flag, "UPDATE") {
			value = "I"
		}
		w.propose(fmt.Sprintf("- {value: %s, bapi_field: %s}", value, flag))
	}
}
