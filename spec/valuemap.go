package spec

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// KindValueMaps is the kind of a file that only declares value maps.
const KindValueMaps = "value_maps"

// ValueMaps declares value maps by name. Parsing puts each in the place of its uses and leaves none,
// so a definition holds only the maps that it uses.
type ValueMaps map[string]ValueMap

// ValueMap is a value map with a name. It has its entries in a file, or else in Mapping and From.
type ValueMap struct {
	Name string `json:"name" yaml:"name"`

	// File is a workbook or a CSV file, relative to the file that declares the map.
	File string `json:"file,omitempty" yaml:"file"`
	// Sheet is the map's name when empty. The columns are by default those that `sapmigrate maps` writes.
	Sheet        string `json:"sheet,omitempty" yaml:"sheet"`
	SourceColumn string `json:"source_column,omitempty" yaml:"source_column"`
	TargetColumn string `json:"target_column,omitempty" yaml:"target_column"`
	// Contents is the hash under which the command line has put File's entries in the store. A run reads only these.
	Contents string `json:"contents,omitempty" yaml:"contents"`

	Mapping map[string]string `json:"mapping,omitempty" yaml:"mapping"`
	From    *ValueTable       `json:"from,omitempty" yaml:"from"`

	OnMissing string  `json:"on_missing,omitempty" yaml:"on_missing"`
	Default   *string `json:"default,omitempty" yaml:"default"`
}

// MapEntry is an entry of a value map.
type MapEntry struct {
	Source string `json:"source"`
	Target string `json:"target"`
	// Open means that the source value is listed, and not yet mapped.
	Open bool `json:"open,omitempty"`
	// Number means that a spreadsheet has kept the source value as a number, and may have removed its leading zeros.
	Number bool `json:"number,omitempty"`
	// TargetNumber says the same of the target value.
	TargetNumber bool `json:"target_number,omitempty"`
	// Row is where a file has the entry.
	Row               int    `json:"row,omitempty"`
	SourceDescription string `json:"source_description,omitempty"`
	TargetDescription string `json:"target_description,omitempty"`
}

// MapContents is a value map with its entries, as people are shown it.
type MapContents struct {
	// Name is empty for a map that stands in a transform.
	Name string `json:"name,omitempty"`
	// UsedFor lists the places of the map's uses.
	UsedFor []string `json:"used_for"`
	// Origin says in words where the entries come from.
	Origin string `json:"origin"`
	// Checksum is equal for maps that translate alike, however their entries are ordered and described.
	Checksum string `json:"checksum"`
	// Mapped counts the entries that have a target value. Masked means that Entries is empty, because they are values of a masked field.
	Mapped  int        `json:"mapped"`
	Masked  bool       `json:"masked,omitempty"`
	Entries []MapEntry `json:"entries,omitempty"`
}

// MapUse is a place where values are translated by a map, with or without a name.
type MapUse struct {
	// Place is like "MATKL", "plants.EKGRP" or "control balances: ACCOUNT".
	Place string
	// Masked means that the values are those of a masked field.
	Masked bool
	// Config shares its Map with the definition.
	Config TransformConfig
	// path leads to the key, for a Problem.
	path string
}

// MapUses lists the uses of value maps in a definition's merge, mapping, controls and undo.
func (d Definition) MapUses() []MapUse {
	var uses []MapUse
	add := func(path, place string, masked bool, transforms []Transform) {
		for i, t := range transforms {
			if c := t.Config; c.Map != nil || c.From != nil || len(c.Mapping)+len(c.Table) > 0 {
				uses = append(uses, MapUse{Place: place, Masked: masked, Config: c, path: fmt.Sprintf("%s.transform[%d].config.map", path, i)})
			}
		}
	}
	inMapping := func(path, part string, entries []FieldMapping) {
		for i, entry := range entries {
			name := cmp.Or(entry.SourceField, entry.TargetField, entry.BAPIField)
			add(fmt.Sprintf("%sfield_mapping[%d]", path, i), part+name, slices.Contains(d.Mask, name), entry.Transform)
		}
	}
	if d.Merge != nil {
		uses = append(uses, MapUse{Place: "merge", Config: d.Merge.ValueMap(), path: "merge.map"})
	}
	inMapping("", "", d.FieldMapping)
	for i, child := range d.Children {
		inMapping(fmt.Sprintf("children[%d].", i), child.Name+".", child.FieldMapping)
	}
	masked := d.maskInTarget()
	for i, control := range d.Controls {
		sql := strings.ToUpper(control.Source.SQL)
		for g, group := range control.GroupBy {
			// SQL may give a masked field any name.
			hidden := slices.ContainsFunc(masked, func(name string) bool { return strings.EqualFold(name, group.Field) || strings.Contains(sql, name) })
			add(fmt.Sprintf("controls[%d].group_by[%d]", i, g), "control "+control.Name+": "+group.Field, hidden, group.Transform)
		}
	}
	if u := d.Undo; u != nil {
		for _, use := range (Definition{FieldMapping: u.FieldMapping, Children: u.Children, Mask: masked}).MapUses() {
			use.Place, use.path = "undo: "+use.Place, "undo."+use.path
			uses = append(uses, use)
		}
	}
	return uses
}

// isDeclared tells a map from a use that has only its name so far.
func (m ValueMap) isDeclared() bool { return m.File != "" || m.From != nil || len(m.Mapping) > 0 }

// A map's name is also that of its sheet, for which Excel has 31 characters.
var mapName = nameRule{regexp.MustCompile(`^[A-Za-z][\w-]{0,30}$`), "a letter, then up to 30 letters, digits, - and _"}

func (c *checker) valueMap(path string, m ValueMap) {
	c.required(path, m.Name, mapName)
	c.failIf(!m.isDeclared(), path, "has no entries: name a workbook under file, list the values under mapping, or read them from a table with from")
	c.failIf(m.File != "" && (m.From != nil || len(m.Mapping) > 0), path, "a map with a file has all its entries there: remove mapping and from")
	c.failIf(m.File == "" && m.Sheet+m.SourceColumn+m.TargetColumn+m.Contents != "", path, "sheet, source_column and target_column need a file: add one, or remove them")
	c.optional(path+".contents", m.Contents, nameRule{storedName.pattern, "the id that the command line sets"})
	c.oneOf(path+".on_missing", m.OnMissing, "reject", "keep", "default")
	c.failIf((m.OnMissing == "default") != (m.Default != nil), path, "default and on_missing: default belong together: give both, or remove the one that is there")
}

// declareMaps adds the maps that a file in a folder declares to those that are known.
func (c *checker) declareMaps(path string, known, declared ValueMaps, folder string) {
	for _, name := range sortedKeys(declared) {
		m, at := declared[name], path+"."+name
		c.failIf(m.Name != "" && m.Name != name, at+".name", "differs from the map's key: remove it")
		m.Name = name
		if m.From != nil {
			capitalize(&m.From.Table, &m.From.Key, &m.From.Value)
		}
		if m.File != "" && m.Contents == "" && folder != "" && !filepath.IsAbs(m.File) {
			m.File = filepath.Join(folder, m.File)
		}
		c.valueMap(at, m)
		c.addMap(at, known, m)
	}
}

func (c *checker) addMap(path string, known ValueMaps, m ValueMap) {
	for name, other := range known {
		// Excel takes upper and lower case for the same sheet.
		c.failIf(strings.EqualFold(name, m.Name) && !reflect.DeepEqual(other, m), path, "the value map %s is declared twice, and differently: declare it in one file only", name)
	}
	known[m.Name] = m
}

// knownMaps returns the maps that a file may use: those of its wave, of the file that it names, and its own.
func (c *checker) knownMaps(around surroundings, from string, own ValueMaps) ValueMaps {
	known := ValueMaps{}
	maps.Copy(known, around.maps)
	if from != "" {
		declared, err := mapsOfFile(around, from)
		c.failIf(err != nil, "value_maps_from", "%v", err)
		for _, name := range sortedKeys(declared) {
			c.addMap("value_maps_from", known, declared[name])
		}
	}
	c.declareMaps("value_maps", known, own, around.folder)
	return known
}

// mapsOfFile reads only a file's value maps, since it may be the wave that names the file which asks.
func mapsOfFile(around surroundings, file string) (ValueMaps, error) {
	path, err := around.pathOf(file)
	if err != nil {
		return nil, fmt.Errorf("%w: put the maps under the key value_maps, or start the run from the command line", err)
	}
	var head struct {
		Variables yaml.Node
		ValueMaps yaml.Node `yaml:"value_maps"`
	}
	if err := readHead(path, &head); err != nil {
		return nil, err
	}
	if len(head.ValueMaps.Content) == 0 {
		return nil, fmt.Errorf("%s has no value_maps", path)
	}
	shape := newShapeChecker()
	if len(head.Variables.Content) > 0 {
		shape.variables = shape.variablesIn(&head.Variables, "variables")
	}
	var declared ValueMaps
	shaped := shape.value(&head.ValueMaps, reflect.TypeFor[ValueMaps](), "value_maps")
	c, known := checker{problems: shape.problems}, ValueMaps{}
	if len(c.problems) == 0 {
		if err := shaped.Decode(&declared); err != nil {
			return nil, err
		}
		c.declareMaps("value_maps", known, declared, filepath.Dir(path))
		shape.locate(c.problems)
	}
	if len(c.problems) > 0 {
		return nil, &DefinitionError{File: path, Problems: c.problems}
	}
	return known, nil
}

// putMapsInPlace gives each use of a name the map itself.
func (c *checker) putMapsInPlace(uses []MapUse, known ValueMaps) {
	if len(c.problems) > 0 {
		return
	}
	names, inUse := strings.Join(sortedKeys(known), ", "), maps.Clone(known)
	for _, use := range uses {
		m := use.Config.Map
		if m == nil {
			continue
		}
		declared, found := known[m.Name]
		switch {
		case !reflect.DeepEqual(*m, ValueMap{Name: m.Name}):
			c.valueMap(use.path, *m)
			c.addMap(use.path, inUse, *m)
		case found:
			*m = declared
		case len(known) == 0:
			c.failIf(true, use.path, "the value map %q is not declared: declare it under value_maps, or name the file that does in value_maps_from", m.Name)
		default:
			c.failIf(true, use.path, "the value map %q is not declared. The value maps are %s", m.Name, names)
		}
	}
}

func (d *Definition) resolveMaps(around surroundings) []Problem {
	var c checker
	c.putMapsInPlace(d.MapUses(), c.knownMaps(around, d.ValueMapsFrom, d.ValueMaps))
	d.ValueMaps, d.ValueMapsFrom = nil, ""
	return c.problems
}

// checkMapsAgree makes sure that one name means one map in the whole wave.
func (w *Wave) checkMapsAgree(c *checker) {
	known := ValueMaps{}
	for _, def := range w.Definitions() {
		for _, use := range def.MapUses() {
			if m := use.Config.Map; m != nil && len(c.problems) == 0 {
				c.addMap("migrations", known, *m)
			}
		}
	}
}
