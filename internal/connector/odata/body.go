package odata

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// body is JSON that is being written. A load writes one for each object, so nothing in it is encoded twice.
type body []byte

// next writes a comma, unless an object or a list has just begun.
func (b body) next() body {
	if last := b[len(b)-1]; last != '{' && last != '[' {
		return append(b, ',')
	}
	return b
}

// named begins a member of the object that is open.
func (b body) named(name string) body { return append(appendQuoted(b.next(), name), ':') }

func (b body) with(name string, value json.RawMessage) body { return append(b.named(name), value...) }

func appendQuoted(to []byte, text string) []byte {
	quoted, _ := jsontext.AppendQuote(to, text) // values are valid UTF-8
	return quoted
}

func encode(text string) json.RawMessage { return appendQuoted(make([]byte, 0, len(text)+2), text) }

// deepInsert appends the entity to create, with all entities below it.
func (n *node) deepInsert(b body) (body, error) {
	b = append(b, '{')
	for _, m := range n.own {
		if n.Columns[m.at].Input == "" || !m.creatable || n.isLeftToTarget(m) {
			continue
		}
		value, err := m.external(n.rows.version, n.row[m.at])
		if err != nil {
			return nil, err
		} else if string(value) != jsonNull {
			b = b.with(m.property, value)
		}
	}
	for _, child := range n.children {
		rows := n.lowerOf(child)
		if len(rows) == 0 {
			continue
		}
		var err error
		if b, err = appendNavigation(b.named(child.via.name), rows, child.via.many); err != nil {
			return nil, err
		}
	}
	return append(b, '}'), nil
}

func appendNavigation(b body, rows []*node, many bool) (_ body, err error) {
	if !many {
		return rows[0].deepInsert(b)
	}
	b = append(b, '[')
	for _, row := range rows {
		if b, err = row.deepInsert(b.next()); err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

// parseProperties reads an answer that holds one entity, but only until it has some properties.
// The answer to a deep insert repeats all that was sent, and its key comes first.
func parseProperties(v version, answer []byte, names []string) (entity, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(answer), jsontext.AllowInvalidUTF8(true))
	found, isOpen := entity{}, opensObject(decoder)
	if v == v2 {
		name, err := decoder.ReadToken()
		isOpen = isOpen && err == nil && name.String() == "d" && opensObject(decoder)
	}
	for isOpen && len(found) < len(names) && decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, noEntity(v, answer)
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if isOpen = err == nil; isOpen && slices.Contains(names, name) {
			found[name] = json.RawMessage(value.Clone())
		}
	}
	if !isOpen {
		return nil, noEntity(v, answer)
	}
	return found, nil
}

func opensObject(decoder *jsontext.Decoder) bool {
	token, err := decoder.ReadToken()
	return err == nil && token.Kind() == '{'
}

func noEntity(v version, answer []byte) error {
	return fmt.Errorf("the answer holds no entity in the format of OData V%d: it begins with %.40q", v, answer)
}
