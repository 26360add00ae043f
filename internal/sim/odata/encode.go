package odata

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// encoder writes entities as JSON. It keeps its first error.
type encoder struct {
	Gateway
	in        tables
	asStrings bool
	text      []byte
	err       error
}

func (w *encoder) raw(text string) { w.text = append(w.text, text...) }

func (w *encoder) quoted(text string) {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		escaped, _ := json.Marshal(text) // a text
		w.text = append(w.text, escaped...)
		return
	}
	w.text = append(append(append(w.text, '"'), text...), '"')
}

// separate writes a comma, unless an object or a list has just begun.
func (w *encoder) separate() {
	if last := w.text[len(w.text)-1]; last != '{' && last != '[' {
		w.raw(",")
	}
}

func (w *encoder) name(name string) {
	w.separate()
	w.text = append(append(append(w.text, '"'), name...), '"', ':')
}

func (w *encoder) member(name, value string) {
	w.name(name)
	w.quoted(value)
}

func (w *encoder) value(p property, e entity) {
	value, err := w.external(p, e.Record, w.asStrings)
	if w.err == nil {
		w.err = err
	}
	switch value := value.(type) {
	case string:
		w.quoted(value)
	case json.Number:
		w.raw(value.String())
	case bool:
		w.raw(strconv.FormatBool(value))
	default:
		w.raw("null")
	}
}

// etagOf is empty if the entity's type has no ETag.
func (g Gateway) etagOf(e entity) string {
	p, err := e.set.property(e.set.etag)
	switch {
	case err != nil:
		return ""
	case g.isV4:
		return `W/"` + e.Get(p.Name) + `"`
	case p.edm == timestamp:
		g.isV4 = true
		moment, _ := g.timestamp(p, e.Record) // empty where there is none
		return `W/"datetimeoffset'` + url.QueryEscape(moment) + `'"`
	}
	return `W/"'` + e.Get(p.Name) + `'"`
}

// members writes an entity without its braces.
func (w *encoder) members(e entity, s *shape) {
	var uri string
	if !w.isV4 {
		uri = w.base() + w.pathOf(e)
		w.raw(`"__metadata":{`)
		w.member("id", uri)
		w.member("uri", uri)
		w.member("type", w.namespace+"."+e.set.name+"Type")
		if e.set.etag != "" {
			w.member("etag", w.etagOf(e))
		}
		w.raw("}")
	} else if e.set.etag != "" {
		w.member("@odata.etag", w.etagOf(e))
	}
	for _, p := range e.set.properties {
		if s.shows(p.name) || (w.isV4 && p.Key) {
			w.name(p.name)
			w.value(p, e)
		}
	}
	for _, child := range e.set.children {
		// V2 leaves out what is expanded but not selected.
		switch inner := s.expanded[child.navigation]; {
		case inner != nil && (w.isV4 || s.shows(child.navigation)):
			w.name(child.navigation)
			w.children(inner.entities(w.in, e.pins(child.inherited)), inner)
		case !w.isV4 && s.shows(child.navigation):
			w.name(child.navigation)
			w.raw(`{"__deferred":{`)
			w.member("uri", uri+"/"+child.navigation)
			w.raw("}}")
		}
	}
}

func (w *encoder) children(entities []entity, s *shape) {
	switch {
	case s.set.isMany && w.isV4:
		w.list(entities, s)
	case s.set.isMany:
		w.raw(`{"results":`)
		w.list(entities, s)
		w.raw("}")
	case len(entities) == 0:
		w.raw("null")
	default:
		w.raw("{")
		w.members(entities[0], s)
		w.raw("}")
	}
}

func (w *encoder) list(entities []entity, s *shape) {
	w.raw("[")
	start := len(w.text)
	for i, e := range entities {
		w.separate()
		w.raw("{")
		w.members(e, s)
		w.raw("}")
		// The first entity tells how much room a page needs.
		if i == 0 {
			w.text = slices.Grow(w.text, (len(w.text)-start)*len(entities))
		}
	}
	w.raw("]")
}

// envelope wraps what content writes as its version does.
func (w *encoder) envelope(status int, context string, content func()) (Answer, error) {
	w.text = make([]byte, 0, 16<<10)
	if w.isV4 {
		w.raw("{")
		w.member("@odata.context", metadataResource+"#"+context)
		content()
		w.raw("}")
	} else {
		w.raw(`{"d":{`)
		content()
		w.raw("}}")
	}
	return answerWith(status, "application/json; charset=utf-8", w.text), w.err
}

func (g Gateway) entityAnswer(status int, in tables, op operation, e entity, s *shape) (Answer, error) {
	w := &encoder{Gateway: g, in: in, asStrings: g.wantsStrings(op.header)}
	answer, err := w.envelope(status, e.set.name+"/$entity", func() { w.members(e, s) })
	if e.set.etag != "" {
		answer.Header.Set("ETag", g.etagOf(e))
	}
	return answer, err
}
