package odata

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// A service is a list of entity sets, parents first. Each has these lines:
//
//	set NAME TABLE [attached|nested] [fixed] [deletable] [shared] [FIELD=CONSTANT]
//	  one|many NAVIGATION PARENT
//	  join|need|own TABLE FIELD=TABLE-FIELD|CONSTANT...
//	  Property=[TABLE-]FIELD[,OPTION]...
//
// service.go explains the words. Keys come first. A property takes its type, length and conversion exit
// from its field, and is upper case. One without a field is computed. The options are key, readonly,
// etag, text (for mixed case), flag, timestamp, ~UnitProperty, and a length or PRECISION.SCALE.
//
//go:embed services/*.txt
var services embed.FS

type notation struct {
	service
	dictionary *ddic.Dictionary
	current    *apiSet
}

func readService(name string, dictionary *ddic.Dictionary) (*service, error) {
	text, err := services.ReadFile("services/" + name + ".txt")
	if err != nil {
		return nil, err
	}
	n := &notation{dictionary: dictionary}
	for line := range strings.Lines(string(text)) {
		if err := n.readLine(strings.Fields(line)); err != nil {
			return nil, fmt.Errorf("services/%s.txt: %w", name, err)
		}
	}
	for _, set := range n.sets {
		if err := set.complete(); err != nil {
			return nil, fmt.Errorf("services/%s.txt: %w", name, err)
		}
	}
	return &n.service, nil
}

func (n *notation) readLine(words []string) error {
	switch {
	case len(words) == 0 || words[0] == "#":
	case words[0] == "set":
		n.startSet(words[1], words[2], words[3:])
	case words[0] == "one" || words[0] == "many":
		n.current.isMany, n.current.navigation, n.current.parent = words[0] == "many", words[1], n.set(words[2])
		n.current.parent.children = append(n.current.parent.children, n.current)
	case words[0] == "join" || words[0] == "need" || words[0] == "own":
		joined := n.current.newSource(words[1], words[2:])
		joined.isNeeded, joined.isOwn = words[0] == "need", words[0] == "own"
		n.current.sources = append(n.current.sources, joined)
	default:
		for _, word := range words {
			if err := n.addProperty(word); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *notation) startSet(name, table string, options []string) {
	has := func(option string) bool { return slices.Contains(options, option) }
	set := &apiSet{entitySet: entitySet{name: name}, isFixed: has("fixed"), isDeletable: has("deletable"), isShared: has("shared")}
	if has("attached") {
		set.creation = attached
	} else if has("nested") {
		set.creation = nested
	}
	main := set.newSource(table, options)
	main.isOwn, set.label = true, n.dictionary.Type(table).Description()
	set.sources, n.current, n.sets = []source{main}, set, append(n.sets, set)
}

func (s *apiSet) sourceOf(table string) int {
	return slices.IndexFunc(s.sources, func(known source) bool { return known.table == table })
}

func (s *apiSet) newSource(table string, conditions []string) source {
	made := source{table: table}
	for _, word := range conditions {
		field, value, isCondition := strings.Cut(word, "=")
		if otherTable, otherField, isLink := strings.Cut(value, "-"); isLink {
			made.links = append(made.links, link{field, s.sourceOf(otherTable), otherField})
		} else if isCondition {
			made.constants = append(made.constants, db.Equal{Field: field, Value: value})
		}
	}
	return made
}

func (n *notation) addProperty(word string) error {
	name, rest, _ := strings.Cut(word, "=")
	options := strings.Split(rest, ",")
	p := property{name: name, column: options[0], Field: &ddic.Field{Type: "CHAR"}}
	if table, column, isJoined := strings.Cut(p.column, "-"); isJoined {
		p.source, p.column = n.current.sourceOf(table), column
	}
	if p.column != "" {
		table := n.dictionary.Type(n.current.sources[p.source].table)
		if table == nil || !table.Has(p.column) {
			return fmt.Errorf("property %s has no field %s", name, p.column)
		}
		*p.Field = *table.Field(p.column)
	}
	p.Name, p.Key, p.isUpper = strings.ToUpper(name), false, p.Type == "CHAR"
	p.codes = codeLists[p.ConvExit]
	if p.codes != nil {
		p.size = p.codes.length
	}
	for _, option := range options[1:] {
		if err := n.applyOption(&p, option); err != nil {
			return fmt.Errorf("property %s: %w", name, err)
		}
	}
	if p.column == "" {
		p.Length = p.size
	}
	n.current.properties = append(n.current.properties, p)
	return nil
}

func (n *notation) applyOption(p *property, option string) (err error) {
	switch {
	case option == "key":
		p.Key = true
	case option == "readonly":
		p.readOnly = true
	case option == "etag":
		n.current.etag = p.name
	case option == "text":
		p.isUpper = false
	case option == "flag":
		p.edm, p.isUpper = boolean, false
	case option == "timestamp":
		p.edm = timestamp
	case strings.HasPrefix(option, "~"):
		p.unit = strings.ToUpper(option[1:])
	case strings.Contains(option, "."):
		_, err = fmt.Sscanf(option, "%d.%d", &p.size, &p.scale)
	default:
		p.size, err = strconv.Atoi(option)
	}
	return err
}

// complete builds the set's view, and finds the keys that its parent has too.
func (s *apiSet) complete() (err error) {
	fields := make([]ddic.Field, len(s.properties))
	for i, p := range s.properties {
		fields[i] = *p.Field
		if p.Key && s.parent != nil && s.parent.table.Has(p.Name) {
			s.inherited = append(s.inherited, p)
		}
	}
	s.table, err = ddic.NewStructure(strings.ToUpper(s.name), ddic.View, fields...)
	return err
}
