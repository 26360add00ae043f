package ddic

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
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
//go:embed layouts/*.txt
var layouts embed.FS

var (
	fieldSyntax = regexp.MustCompile(`^(\w+)(\*)?(?:@(\w+)-(\w+))?(?:=(\w+))?(?::(INT\d|[A-Z]+)(\d*)(?:\.(\d+))?)?` +
		`(?:/(\w+))?(?:~(\w+)-(\w+))?(?:>(\w+))?$`)
	blockClasses = map[string]Class{"table": Table, "structure": Flat, "tabletype": TableType, "elements": DataElement}
)

// Standard returns the dictionary that a release is delivered with.
func Standard(release Release) (*Dictionary, error) {
	d := &Dictionary{types: map[string]*Structure{}}
	// Later files use the types of earlier ones.
	for _, file := range []string{"basis", "customizing", "master", "partners", "documents", "bapi", "content"} {
		text, err := layouts.ReadFile("layouts/" + file + ".txt")
		if err != nil {
			return nil, err
		}
		for _, words := range blocks(string(text), release) {
			if err := d.defineBlock(words); err != nil {
				return nil, fmt.Errorf("layouts/%s.txt: %w", file, err)
			}
		}
	}
	return d, nil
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

func (d *Dictionary) defineBlock(words []string) error {
	class, known := blockClasses[words[0]]
	if !known {
		return fmt.Errorf("a block cannot start with %s", words[0])
	}
	if class == DataElement {
		_, err := d.parseFields(words[1:])
		return err
	}
	fields, err := d.parseFields(words[2:])
	if err != nil {
		return fmt.Errorf("%s: %w", words[1], err)
	}
	s, err := NewStructure(words[1], class, fields...)
	if err == nil {
		d.Define(s)
	}
	return err
}

func (d *Dictionary) parseFields(words []string) ([]Field, error) {
	var fields []Field
	listed := map[string]bool{}
	for _, word := range words {
		switch other := d.Type(word[1:]); {
		case word[0] == '&' && other != nil:
			fields = append(fields, other.Fields...)
		case word[0] == '+' && other != nil:
			for _, field := range other.Fields {
				if !listed[field.Name] {
					fields = append(fields, Field{Name: field.Name, Type: "CHAR", Length: 1, DataElement: FlagElement})
				}
			}
		default:
			field, err := d.parseField(word)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", word, err)
			}
			fields, listed[field.Name] = append(fields, field), true
		}
	}
	return fields, nil
}

func (d *Dictionary) parseField(word string) (Field, error) {
	parts := fieldSyntax.FindStringSubmatch(word)
	if parts == nil {
		return Field{}, errors.New("not a field")
	}
	name, key, storedIn, storedAs, element := parts[1], parts[2], parts[3], parts[4], parts[5]
	dataType, length, decimals, exit := parts[6], parts[7], parts[8], parts[9]
	refTable, refField, checkTable := parts[10], parts[11], parts[12]

	var field Field
	known := d.Type(cmp.Or(element, name))
	switch table := d.Type(storedIn); {
	case storedIn != "" && (table == nil || !table.Has(storedAs)):
		return Field{}, errors.New("no such table field")
	case dataType != "":
		field = Field{Type: DataType(dataType), DataElement: cmp.Or(element, name)}
		// Digits or absent, by the pattern.
		field.Length, _ = strconv.Atoi(length)
		field.Decimals, _ = strconv.Atoi(decimals)
	case storedIn != "" && element == "":
		field = *table.Field(storedAs)
	case known != nil && known.Class == DataElement:
		field = known.Fields[0]
	default:
		return Field{}, errors.New("its data element has no type yet")
	}
	field.ConvExit, field.CheckTable = cmp.Or(exit, field.ConvExit), cmp.Or(checkTable, field.CheckTable)
	if dataType != "" && known == nil {
		field.Name = field.DataElement
		defined, err := NewStructure(field.Name, DataElement, field)
		if err != nil {
			return Field{}, err
		}
		d.Define(defined)
	}
	field.Name, field.Key, field.StoredIn, field.StoredAs = name, key != "", storedIn, storedAs
	field.RefTable, field.RefField = refTable, refField
	return field, nil
}
