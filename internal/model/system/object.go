package system

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Key identifies an object in the source or the target. A single value is its
// own key; several are joined by "/", with "/" and "%" inside them escaped.
type Key string

var (
	keyEscaper   = strings.NewReplacer("%", "%25", "/", "%2F")
	keyUnescaper = strings.NewReplacer("%25", "%", "%2F", "/")
)

// KeyOf returns the key with these values.
func KeyOf(values Row) Key {
	if len(values) == 1 {
		return Key(values[0])
	}
	escaped := make([]string, len(values))
	for i, value := range values {
		escaped[i] = keyEscaper.Replace(value)
	}
	return Key(strings.Join(escaped, "/"))
}

// Values is the inverse of KeyOf, for a key of so many fields. A malformed key gives another number of values.
func (k Key) Values(fields int) Row {
	if fields == 1 {
		return Row{string(k)}
	}
	values := strings.Split(string(k), "/")
	for i, value := range values {
		values[i] = keyUnescaper.Replace(value)
	}
	return values
}

// Shortest gives a key of so many fields the same spelling whether or not a spreadsheet has dropped its leading zeros,
// and whether or not a / within a value is escaped.
func (k Key) Shortest(fields int) Key {
	values := k.Values(fields)
	if fields > 1 {
		values = strings.Split(strings.Join(values, "/"), "/")
	}
	for i, value := range values {
		values[i] = cell.Key(strings.TrimSpace(value))
	}
	return KeyOf(values)
}

// Object is a root row with its child rows, converted and ready to send.
type Object struct {
	Key Key `json:"key"`
	// Rows holds the rows of each part of the layout. The root has exactly one.
	Rows [][]Row `json:"rows"`
	// Source is the hash of the SourceObject that it was converted from.
	Source string `json:"source,omitempty"`

	// A load sets the rest just before it sends, where the protocol has SearchesFirst.
	// Existing is the key under which the target has the object, if it is to be changed and not created.
	Existing Row `json:"-"`
	// Loaded holds the rows that a change replaces, if the layout has derived columns and the rows are known.
	Loaded  [][]Row `json:"-"`
	Request Request `json:"-"`
}

// Request identifies the attempts to create an object, so that a target can tell that one repeats another.
type Request struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Repeats means that the target may have got a request with this id before.
	Repeats bool `json:"-"`
}

// Root returns the root's row.
func (o Object) Root() Row { return o.Rows[0][0] }

// Layout says what the values in an object's rows are, where they are sent and
// where the target keeps them.
type Layout struct {
	// ID is given when a plan is frozen, and is stored from then on. The ledger's entries name their layout by it.
	ID string `json:"id,omitempty"`
	// Parts holds the root, then the definition's children.
	Parts []Part `json:"parts"`
	// Key is the key of the root's target table, without the client.
	Key []KeyField `json:"key"`
	// Reference lists the root's columns that hold the legacy reference.
	Reference []int `json:"reference,omitempty"`
	// Reversed recognises the root rows that no longer count as objects.
	Reversed *ReversedRule `json:"reversed,omitempty"`
	// OtherKeys lists the further source keys by which other migrations refer to an object.
	OtherKeys []OtherKey `json:"other_keys,omitempty"`
}

// OtherKey says which of the root's columns holds a further source key, and what that key stands for in the target.
type OtherKey struct {
	Column int `json:"column"`
	// Field is a field of the root's table. Without a name, it is the target key.
	Field spec.Field `json:"field,omitzero"`
}

// KeyField is a field of the target's key.
type KeyField struct {
	Field spec.Field `json:"field"`
	// Column is the root's column that holds it, or Assigned.
	Column int `json:"column"`
}

// Assigned marks a key field whose value the target chooses.
const Assigned = -1

// Part is the root or one child.
type Part struct {
	Name    string   `json:"name,omitempty"`
	Table   string   `json:"table,omitempty"`
	Columns []Column `json:"columns"`
	// Path leads from the root's table to the rows. Its last hop is Table, or the way by which a target reaches that.
	Path []Hop `json:"path,omitempty"`
	// MatchOn lists the columns that pair a sent row with a stored one.
	MatchOn   []int `json:"match_on,omitempty"`
	Exclusive bool  `json:"exclusive,omitempty"`
}

// Hop finds the rows of Table whose Fields equal ParentFields of the rows before.
type Hop struct {
	Table        string   `json:"table"`
	Fields       []string `json:"fields"`
	ParentFields []string `json:"parent_fields"`
}

// Column is one value of a row. A mapped field whose sent and stored forms
// differ, as amounts do, has two columns.
type Column struct {
	// Input is where the value is sent, if it is.
	Input string `json:"input,omitempty"`
	// Stored is the field of the part's table that must then hold it, if any.
	Stored string     `json:"stored,omitempty"`
	Type   spec.Field `json:"type"`
	// Origin names the source field, for messages.
	Origin string `json:"origin,omitempty"`
	// Currency locates an amount's currency: in the same row, or in the root.
	Currency *ColumnRef `json:"currency,omitempty"`
	// Derived means that the target may store any value where a blank one is sent.
	Derived bool `json:"derived,omitempty"`
}

// ColumnRef locates a column in a layout.
type ColumnRef struct {
	Part   int `json:"part"`
	Column int `json:"column"`
}

// AssignsKey reports whether the target chooses some of the key.
func (l *Layout) AssignsKey() bool {
	for _, key := range l.Key {
		if key.Column == Assigned {
			return true
		}
	}
	return false
}

// HasDerived reports whether the target fills any field in by itself.
func (l *Layout) HasDerived() bool {
	for _, part := range l.Parts {
		for _, column := range part.Columns {
			if column.Derived {
				return true
			}
		}
	}
	return false
}

// TargetKey returns an object's key in the target, or nil while some of it is still to be assigned.
func (l *Layout) TargetKey(root Row, assigned map[string]string) Row {
	values := make(Row, len(l.Key))
	for i, key := range l.Key {
		if key.Column != Assigned {
			values[i] = root[key.Column]
		} else if values[i] = assigned[key.Field.Name]; values[i] == "" {
			return nil
		}
	}
	return values
}

// Hash is equal for objects that send the same values to the same places and expect the same back.
func (l *Layout) Hash(rows [][]Row) string {
	text := make([]byte, 0, 1024)
	for p, part := range l.Parts {
		for _, row := range rows[p] {
			for c, column := range part.Columns {
				for _, word := range [...]string{column.Input, column.Stored, url.QueryEscape(row[c])} {
					text = append(append(text, word...), ' ')
				}
			}
			text = append(text, '\n')
		}
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// KeyNames returns the names of the key's fields.
func (l *Layout) KeyNames() []string {
	names := make([]string, len(l.Key))
	for i, key := range l.Key {
		names[i] = key.Field.Name
	}
	return names
}

// ReferenceNames returns the names of the fields that hold the legacy reference.
func (l *Layout) ReferenceNames() []string {
	names := make([]string, len(l.Reference))
	for i, column := range l.Reference {
		names[i] = l.Parts[0].Columns[column].Stored
	}
	return names
}

// Location is the name under which the target describes and finds the part's rows.
func (p Part) Location() string {
	if len(p.Path) == 0 {
		return p.Table
	}
	return p.Path[len(p.Path)-1].Table
}

// StoredColumns lists the columns that can be read back.
func (p Part) StoredColumns() []int {
	var columns []int
	for c, column := range p.Columns {
		if column.Stored != "" {
			columns = append(columns, c)
		}
	}
	return columns
}

// StoredNames returns the fields of the part's table that are read back.
func (p Part) StoredNames() []string {
	var names []string
	for _, c := range p.StoredColumns() {
		names = append(names, p.Columns[c].Stored)
	}
	return names
}
