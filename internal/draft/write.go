package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// writer writes an outline as a definition.
type writer struct {
	*outline
	page
	// storedAlready holds the fields that have their target_field in the current part.
	storedAlready map[*field]bool
	childNames    []string
	// doubted holds the current part's entries that wait for their question.
	doubted []entry
	// references holds the inputs that the draft has proposed for the old key.
	references []*field
}

func (o *outline) write() Draft {
	w := &writer{outline: o}
	w.proposeUndecidedChildren()
	w.source()
	w.gap()
	w.target()
	w.gap()
	w.line("field_mapping:")
	w.nested(w.rootEntries)
	if len(w.parts()) > 1 || len(w.unfilled()) > 0 {
		w.gap()
		w.allChildren()
	}
	w.gap()
	w.control()

	head := &page{}
	head.commentf("A draft from the dictionaries of %s and %s. It pairs %s, and leaves %s open.",
		o.SourceSystem, o.TargetSystem, spec.Plural(w.pairs, "field"), spec.Plural(len(w.questions), "question"))
	head.commentf("Keep dry_run: true until every question is answered. A draft can be valid and still load wrong or incomplete objects.")
	head.commentf("")
	head.commentf("Search for QUESTION. To take a proposed line, remove the # before it. Delete each question that you have answered. " +
		"In place of source_field, an entry can have a fixed value. Values are sent as they are: add a value map or an xref where the target has other codes or numbers.")
	head.line("name: " + scalar(o.Name))
	head.line("dry_run: true", "A draft loads nothing. Remove this line when no question is left.")
	head.line("unknown_values: "+spec.UnknownReject, "The dry run rejects an object with a code that the target does not have.")
	head.gap()

	made := Draft{Text: []byte(head.text.String() + w.text.String()), Pairs: w.pairs, Questions: w.questions}
	for _, p := range o.parts() {
		if !p.isProposal && !slices.Contains(made.Tables, p.table.name) {
			made.Tables = append(made.Tables, p.table.name)
		}
	}
	return made
}

func (w *writer) source() {
	root := w.root.table
	w.line("source_system: " + scalar(w.SourceSystem))
	w.line("source_table: "+scalar(root.name), root.description)
	if condition := notDeleted(root); condition != "" {
		w.askf("Which rows of %s are to be loaded? This filter leaves out only those that are flagged for deletion.", root.name)
		w.line("source_filters: [" + strconv.Quote(condition) + "]")
	} else {
		w.askf("Which rows of %s are to be loaded? Without source_filters, all of them are.", root.name)
	}
	if root.borrowsKey {
		w.line("key_fields: ["+strings.Join(namesOf(root.key()), ", ")+"]", "The key of the target's table")
	} else if len(root.key()) == 0 {
		w.askf("Which fields identify an object? %s has no key.", root.name)
		w.propose("key_fields: [FIELD]")
	}
	if len(w.root.joined) > 0 {
		w.joinedTables()
	}
}

// deletionFlag returns the field that marks a table's rows as deleted. Where it has several, they are for parts of the object, and the first is for all of it.
func deletionFlag(t *table) *field {
	if at := slices.IndexFunc(t.fields, func(f *field) bool { return f.meaning.MarksDeletion }); at >= 0 {
		return t.fields[at]
	}
	return nil
}

// notDeleted returns a filter, which is empty for a table without a deletion flag.
func notDeleted(t *table) string {
	switch flag := deletionFlag(t); {
	case flag == nil:
		return ""
	case flag.meaning.DeletedValue != "":
		return fmt.Sprintf("%s <> '%s'", flag.Name, flag.meaning.DeletedValue)
	default:
		return flag.Name + " = ''"
	}
}

// usualValue proposes the row of a joined table that stands for the whole object: the English text, the current period, or the item 0.
func usualValue(key *field) (value string, known bool) {
	switch {
	case key.Type == language:
		return "E", true
	case key.Type == spec.Dats:
		return "99991231", true
	case key.Type == spec.Numc && strings.HasPrefix(key.stem, "POS"):
		return strings.Repeat("0", key.Length), true
	}
	return "", false
}

var notInLabel = regexp.MustCompile(`[^a-z0-9_]+`)

// label makes a name for a child or a source.
func label(name string) string {
	return strings.Trim(notInLabel.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

func sqlName(name string) string {
	if strings.Contains(name, "/") {
		return `"` + name + `"`
	}
	return name
}

func (w *writer) joinedTables() {
	root := w.alias(w.root.table)
	var joins []string
	w.line("sources:")
	for _, p := range w.root.joined {
		t, alias := p.table, w.alias(p.table)
		var filters, conditions []string
		for _, key := range t.ownKey {
			if value, known := usualValue(key); known {
				filters = append(filters, strconv.Quote(fmt.Sprintf("%s = '%s'", key.Name, value)))
			}
		}
		w.nested(func() {
			if len(t.ownKey) > 0 {
				w.askf("Which row of %s belongs to an object? It can have one for each %s, and the filters must leave one. "+
					"An object without such a row is sent with blanks.", t, list(t.ownKey))
			}
			w.line(fmt.Sprintf("%s: {table: %s, filters: [%s]}", alias, scalar(t.name), strings.Join(filters, ", ")), t.description)
		})
		for _, name := range t.join {
			conditions = append(conditions, fmt.Sprintf("%s.%s = %s.%[2]s", alias, sqlName(name), root))
		}
		joins = append(joins, "LEFT JOIN "+alias+" ON "+strings.Join(conditions, " AND "))
	}
	w.line("sql: |", "To map another field of these tables, select it here.")
	w.nested(func() {
		const columnsPerLine = 8
		var lines []string
		for chunk := range slices.Chunk(w.rootColumns(), columnsPerLine) {
			lines = append(lines, strings.Join(chunk, ", "))
		}
		w.line("SELECT " + strings.Join(lines, ",\n"+w.indent+"       "))
		w.line("FROM " + root)
		for _, join := range joins {
			w.line(join)
		}
	})
}

// rootColumns selects the root's fields that the draft uses or proposes. A * would read all, and some types cannot be read.
func (w *writer) rootColumns() (columns []string) {
	pairs, used := w.root.allPairs(), map[string]bool{}
	for _, input := range w.root.openInputs() {
		for _, offered := range w.root.offers(input) {
			pairs = append(pairs, offered.pair)
		}
	}
	for _, child := range slices.Concat(w.children, w.root.joined) {
		for _, name := range child.table.join {
			used[name] = true
		}
		for _, paired := range child.pairs {
			used[paired.source.RefField] = used[paired.source.RefField] || paired.source.RefTable == w.root.table.name
		}
		if child.table == w.root.table {
			pairs = append(pairs, child.pairs...)
		}
	}
	for _, paired := range pairs {
		used[paired.source.Name], used[paired.source.RefField] = true, true
	}
	for _, p := range append([]*part{w.root}, w.root.joined...) {
		for _, f := range p.table.fields {
			if used[f.Name] || (f.Key && p == w.root) {
				columns, used[f.Name] = append(columns, w.alias(p.table)+"."+sqlName(f.Name)), false
			}
		}
	}
	return columns
}

// alias is a table's name in the root's SQL.
func (w *writer) alias(t *table) string {
	if t == w.root.table {
		return sqlName(strings.ToLower(t.name))
	}
	return label(t.name)
}

func (w *writer) rootEntries() {
	if w.function == nil {
		w.askf("Is each pair right, here and in the children? A service has no data elements, so fields are paired by their descriptions, names and types.")
	}
	w.entries(w.root)
	if w.pairs == 0 {
		w.askf("No field of %s could be paired with an input. Is it the right table? This entry only keeps the draft valid: replace it.", w.root.table.name)
		w.line(fmt.Sprintf(`- {value: "", %s: %s}`, w.inputKey(), scalar(w.inputs()[0].input)))
	}
	if w.function == nil || w.function.textLanguage == nil {
		return
	}
	input := w.function.textLanguage
	code := fmt.Sprintf("- {value: E, bapi_field: %s}", input.input)
	if slices.ContainsFunc(w.root.joined, func(p *part) bool { return p.table.holdsTexts() }) {
		w.line(code, "The language of the texts, as in the filter under sources")
		return
	}
	w.askf("In which language are the texts? Without %s, SAP takes that of the logon.", input.input)
	w.propose(code)
}

func (w *writer) control() {
	root := w.root.table
	w.askf("Which counts and sums must tie between source and target? Without controls, completeness is not checked.")
	w.proposed(func() {
		w.line("controls:")
		w.line("  - name: " + cmp.Or(label(root.name), "objects"))
		w.line("    source: {table: " + scalar(root.name) + "}")
		if condition := notDeleted(root); condition != "" {
			w.line("    scope: " + condition)
		}
	})
}
