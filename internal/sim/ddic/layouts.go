package ddic

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Release is the product that a system runs.
type Release string

// The releases.
const (
	ECC Release = "ecc"
	S4  Release = "s4"
)

// ConditionTable names the table that holds the prices of sales documents.
func (r Release) ConditionTable() string {
	if r == S4 {
		return "PRCD_ELEMENTS"
	}
	return "KONV"
}

// FlagElement is the data element of an X structure's change flags.
const FlagElement = "BAPIUPDATE"

// The layouts are lists of blocks. A block starts with "table NAME", "structure
// NAME", "tabletype NAME" or "elements", and its indented lines list fields:
//
//	NAME[*][@TABLE-FIELD][=ELEMENT][:TYPE][/EXIT][~TABLE-FIELD][>CHECKTABLE]
//
// * marks a key field, @ the table field that a BAPI's field fills, ~ the
// currency or unit. A field without a type takes that of its data element, which
// has the field's own name unless = gives another, or else of the field after @.
// The first field with a type defines its data element. "&NAME" includes a
// structure; "+NAME" adds a change flag for each of its fields not yet listed.
// A line that starts with "ecc:" or "s4:" counts for that release alone.
//
// Two more kinds of block relate tables. "texts TEXTTABLE CHECKTABLE" names a text table, and
// defines it if fields follow. "key TABLE-FIELD CHECKTABLE" is followed by the parts of a
// ForeignKey, unless the field is the only one.
//
// whole.txt has SAP's whole layouts, without keys. A block of the same name in another
// file gets all of their fields, so it lists only those to which it adds something,
// and needs no types for them. A table exists only if such a block gives its key.
//
//go:embed layouts/*.txt
var layouts embed.FS

// areas lists the files of layouts. Later files use the types of earlier ones.
var areas = []string{
	"basis", "customizing", "controlling", "material", "partners", "banking", "finance",
	"sales", "purchasing", "stock", "assets", "maintenance", "content", "relations",
}

var (
	fieldSyntax = regexp.MustCompile(`^((?:/\w+/)?\w+)(\*)?(?:@(\w+)-(\w+))?(?:=((?:/\w+/)?\w+))?(?::(INT\d|[A-Z]+)(\d*)(?:\.(\d+))?)?` +
		`(?:/(\w+))?(?:~(\w+)-(\w+))?(?:>(\w+))?$`)
	blockClasses = map[string]Class{"table": Table, "structure": Flat, "tabletype": TableType, "elements": DataElement}

	// A structure never changes, so the systems of a release share the delivered ones.
	delivered = map[Release]func() (*Dictionary, error){
		ECC: sync.OnceValues(func() (*Dictionary, error) { return load(ECC) }),
		S4:  sync.OnceValues(func() (*Dictionary, error) { return load(S4) }),
	}
)

// Standard returns the dictionary that a release is delivered with.
func Standard(release Release) (*Dictionary, error) {
	shared, err := delivered[release]()
	if err != nil {
		return nil, err
	}
	return &Dictionary{types: maps.Clone(shared.types)}, nil
}

// loader fills a dictionary from the files of layouts.
type loader struct {
	*Dictionary
	whole wholeLayouts
}

func load(release Release) (*Dictionary, error) {
	whole, err := readWhole(release)
	if err != nil {
		return nil, fmt.Errorf("layouts/whole.txt: %w", err)
	}
	l := loader{&Dictionary{types: map[string]*Structure{}}, whole}
	for _, file := range areas {
		text, err := layouts.ReadFile("layouts/" + file + ".txt")
		if err != nil {
			return nil, err
		}
		for _, words := range blocks(string(text), release) {
			if err := l.defineBlock(words); err != nil {
				return nil, fmt.Errorf("layouts/%s.txt: %w", file, err)
			}
		}
	}
	for _, name := range whole.structures {
		if l.Type(name) == nil {
			err = errors.Join(err, l.defineBlock([]string{"structure", name}))
		}
	}
	return l.Dictionary, err
}

// blocks returns the words of each block that the release has.
func blocks(text string, release Release) [][]string {
	var all [][]string
	skipping := false
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		only, limited := strings.CutSuffix(words[0], ":")
		if limited {
			words = words[1:]
		}
		applies := !limited || Release(only) == release
		if line[0] != ' ' {
			skipping = !applies
			if applies {
				all = append(all, words)
			}
		} else if applies && !skipping {
			all[len(all)-1] = append(all[len(all)-1], words...)
		}
	}
	return all
}

func (l loader) defineBlock(words []string) error {
	switch words[0] {
	case "texts":
		return l.defineTexts(words[1:])
	case "key":
		return l.defineForeignKey(words[1:])
	}
	class, known := blockClasses[words[0]]
	if !known {
		return fmt.Errorf("a block cannot start with %s", words[0])
	}
	if class == DataElement {
		_, err := l.parseFields(words[1:], nil)
		return err
	}
	whole := l.wholeFields(words[1])
	fields, err := l.parseFields(words[2:], whole)
	if err != nil {
		return fmt.Errorf("%s: %w", words[1], err)
	}
	s, err := NewStructure(words[1], class, merge(fields, whole)...)
	if err == nil {
		l.Define(s)
	}
	return err
}

func (l loader) parseFields(words []string, whole []Field) ([]Field, error) {
	var fields []Field
	for _, word := range words {
		switch other := l.Type(word[1:]); {
		case word[0] == '&' && other != nil:
			for _, field := range other.Fields {
				if whole == nil || find(whole, field.Name) != nil {
					fields = append(fields, field)
				}
			}
		case word[0] == '+' && other != nil:
			for _, field := range other.Fields {
				if find(fields, field.Name) == nil {
					fields = append(fields, Field{Name: field.Name, Type: "CHAR", Length: 1, DataElement: FlagElement})
				}
			}
		default:
			field, err := l.parseField(word, whole)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", word, err)
			}
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// asWritten returns what a word itself says of a field.
func asWritten(word string) (Field, error) {
	parts := fieldSyntax.FindStringSubmatch(word)
	if parts == nil {
		return Field{}, errors.New("not a field")
	}
	field := Field{
		Name: parts[1], Key: parts[2] != "", StoredIn: parts[3], StoredAs: parts[4], DataElement: parts[5], Type: DataType(parts[6]),
		ConvExit: parts[9], RefTable: parts[10], RefField: parts[11], CheckTable: parts[12],
	}
	// Digits or absent, by the pattern.
	field.Length, _ = strconv.Atoi(parts[7])
	field.Decimals, _ = strconv.Atoi(parts[8])
	return field, nil
}

func (l loader) parseField(word string, whole []Field) (Field, error) {
	written, err := asWritten(word)
	if err != nil {
		return Field{}, err
	}
	field, err := l.typeOf(written, find(whole, written.Name))
	if err != nil {
		return Field{}, err
	}
	field.ConvExit, field.CheckTable = cmp.Or(written.ConvExit, field.ConvExit), cmp.Or(written.CheckTable, field.CheckTable)
	if written.Type != "" && l.Type(field.DataElement) == nil {
		field.Name = field.DataElement
		defined, err := NewStructure(field.Name, DataElement, field)
		if err != nil {
			return Field{}, err
		}
		l.Define(defined)
	}
	field.Name, field.Key, field.StoredIn, field.StoredAs = written.Name, written.Key, written.StoredIn, written.StoredAs
	field.RefTable, field.RefField = written.RefTable, written.RefField
	return field, nil
}

// typeOf returns a field that has the type of a written one. inWhole is that field in SAP's whole layout, or nil.
func (l loader) typeOf(written Field, inWhole *Field) (Field, error) {
	element := cmp.Or(written.DataElement, written.Name)
	known, isKnown := l.element(element)
	switch table := l.Type(written.StoredIn); {
	case written.StoredIn != "" && (table == nil || !table.Has(written.StoredAs)):
		return Field{}, errors.New("no such table field")
	case written.Type != "":
		return Field{Type: written.Type, Length: written.Length, Decimals: written.Decimals, DataElement: element}, nil
	case inWhole != nil && written.DataElement == "":
		field := *inWhole
		field.CheckTable = cmp.Or(field.CheckTable, known.CheckTable)
		return field, nil
	case written.StoredIn != "" && written.DataElement == "":
		return *table.Field(written.StoredAs), nil
	case isKnown:
		return known, nil
	}
	return Field{}, errors.New("its data element has no type yet")
}

// element returns a data element's type. A hand-written one comes first, because it knows its release and its check table.
func (l loader) element(name string) (Field, bool) {
	if known := l.Type(name); known != nil && known.Class == DataElement {
		return known.Fields[0], true
	}
	field, found := l.whole.elements[name]
	return field, found
}
