package ddic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Class says what a name in the dictionary stands for, as DDOBJTYPE spells it.
type Class string

// The classes of types.
const (
	Table Class = "TRANSP"
	View  Class = "VIEW"
	// Entity is a CDS view under its own name.
	Entity      Class = "STOB"
	Flat        Class = "INTTAB"
	TableType   Class = "TTYP"
	DataElement Class = "DTEL"
)

// Structure is a named list of fields. A data element has exactly one.
type Structure struct {
	Name   string
	Class  Class
	Fields []Field
	// KeyLength counts the key fields, which come first.
	KeyLength int

	positions map[string]int
	initial   []string
	isText    []bool
	// foreignKeys holds those that a field's CheckTable cannot express, by field.
	foreignKeys map[string]*ForeignKey
}

// NewStructure checks a layout as the activation of a dictionary object does.
func NewStructure(name string, class Class, fields ...Field) (*Structure, error) {
	if !validName.MatchString(name) {
		return nil, fmt.Errorf("%q is not a name of up to 30 upper-case letters, digits, _ and /", name)
	}
	s := &Structure{Name: name, Class: class, Fields: slices.Clone(fields), positions: map[string]int{}, foreignKeys: map[string]*ForeignKey{}}
	for i := range s.Fields {
		field := &s.Fields[i]
		if err := field.Validate(); err != nil {
			return nil, fmt.Errorf("field %s-%s: %w", name, field.Name, err)
		}
		if s.Has(field.Name) {
			return nil, fmt.Errorf("field %s-%s is defined twice", name, field.Name)
		}
		if field.Key {
			s.KeyLength++
			if s.KeyLength != i+1 {
				return nil, fmt.Errorf("field %s-%s: key fields must come first", name, field.Name)
			}
		}
		field.Length = cmp.Or(field.Length, dataTypes[field.Type].length)
		s.positions[field.Name] = i
		s.initial = append(s.initial, field.Initial())
		s.isText = append(s.isText, field.Type.Letter() == "C")
	}
	if class == Table && s.KeyLength == 0 {
		return nil, fmt.Errorf("table %s has no key field", name)
	}
	return s, nil
}

// Position returns a field's index.
func (s *Structure) Position(name string) (int, bool) {
	i, found := s.positions[name]
	return i, found
}

// Field returns a field by name, or nil.
func (s *Structure) Field(name string) *Field {
	if i, found := s.positions[name]; found {
		return &s.Fields[i]
	}
	return nil
}

// Has reports whether there is such a field.
func (s *Structure) Has(name string) bool { return s.Field(name) != nil }

// ClientDependent reports whether the first key field is the client.
func (s *Structure) ClientDependent() bool { return s.KeyLength > 0 && s.Fields[0].Type == Client }

// Dictionary holds one system's types. It is safe for concurrent use.
type Dictionary struct {
	mu    sync.RWMutex
	types map[string]*Structure
}

// Type returns a type by name, or nil.
func (d *Dictionary) Type(name string) *Structure {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.types[name]
}

// Tables returns the database tables in no particular order.
func (d *Dictionary) Tables() []*Structure { return d.OfClass(Table) }

// OfClass returns the types of one class in no particular order.
func (d *Dictionary) OfClass(class Class) []*Structure {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(d.types)), func(s *Structure) bool { return s.Class != class })
}

// Define adds a type, or replaces the one of that name.
func (d *Dictionary) Define(s *Structure) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.types[s.Name] = s
}
