package odata

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var segmentSyntax = regexp.MustCompile(`^(\w+)(?:\((.*)\))?$`)

// resource is what a path names: a set, or what a parent's navigation leads to, or one entity of either.
type resource struct {
	set    *apiSet
	parent *entity
	// key is set if the path gives one.
	key     []pin
	isCount bool
}

func (r resource) isSingle() bool { return r.key != nil || (r.parent != nil && !r.set.isMany) }

// pins demands what the path says of the resource's entities.
func (r resource) pins() []pin {
	if r.parent == nil {
		return r.key
	}
	return append(r.parent.pins(r.set.inherited), r.key...)
}

func (r resource) entity(in tables) (entity, error) { return r.set.one(r.set.find(in, r.pins()...)) }

// resolve follows a path, which is still escaped.
func (g Gateway) resolve(in tables, path string) (resource, error) {
	var r resource
	for escaped := range strings.SplitSeq(path, "/") {
		segment, err := url.PathUnescape(escaped)
		if segment == "$count" && r.set != nil && !r.isSingle() && !r.isCount {
			r.isCount = true
			continue
		}
		parts := segmentSyntax.FindStringSubmatch(segment)
		if err != nil || parts == nil || r.isCount || (r.set != nil && !r.isSingle()) {
			return r, badRequest("Invalid URI segment '%s'", escaped)
		}
		r, err = g.step(in, r, parts[1])
		if err != nil {
			return r, err
		}
		if parts[2] != "" {
			if r.key, err = g.parseKey(r.set, parts[2]); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

func (g Gateway) step(in tables, from resource, name string) (resource, error) {
	next := resource{set: g.service.set(name)}
	if from.set != nil {
		parent, err := from.entity(in)
		if err != nil {
			return next, err
		}
		next = resource{set: from.set.child(name), parent: &parent}
	}
	if next.set == nil {
		return next, notFound(name)
	}
	return next, g.authorize(next.set)
}

func (g Gateway) authorize(set *apiSet) error {
	if g.system.Denies(set.name) || g.system.Denies(set.sources[0].table) {
		return refuse(http.StatusForbidden, "No authorization for '%s'", set.name)
	}
	return nil
}

// setAt returns the name of the set that a path ends in, without reading anything.
func (g Gateway) setAt(path string) string {
	var set *apiSet
	for segment := range strings.SplitSeq(path, "/") {
		name, _, _ := strings.Cut(strings.ReplaceAll(segment, "%28", "("), "(")
		switch {
		case set == nil && g.service != nil && g.service.set(name) != nil:
			set = g.service.set(name)
		case set == nil:
			return name
		case set.child(name) != nil:
			set = set.child(name)
		}
	}
	return set.name
}

// splitOutside splits a text at a separator that is in neither quotes nor parentheses.
func splitOutside(text string, separator byte) []string {
	var parts []string
	depth, quoted, start := 0, false, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func (g Gateway) parseKey(set *apiSet, predicate string) ([]pin, error) {
	keys, parts := set.keys(), splitOutside(predicate, ',')
	if len(keys) == 1 && strings.HasPrefix(predicate, "'") {
		parts[0] = keys[0].name + "=" + parts[0]
	}
	pins := make([]pin, len(keys))
	for i, key := range keys {
		at := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, key.name+"=") })
		if at < 0 || len(parts) != len(keys) {
			return nil, badRequest("Invalid key predicate '%s' for %s", predicate, set.name)
		}
		value, err := g.internal(key, parts[at][len(key.name)+1:])
		if err != nil {
			return nil, err
		}
		pins[i] = pin{key, value}
	}
	return pins, nil
}

// pathOf returns an entity's own path. Every key of these services is a text.
func (g Gateway) pathOf(e entity) string {
	keys := e.set.keys()
	parts := make([]string, len(keys))
	for i, key := range keys {
		shown, _ := g.external(key, e.Record, true) // only dates can fail
		parts[i] = "'" + url.PathEscape(strings.ReplaceAll(fmt.Sprint(shown), "'", "''")) + "'"
		if len(keys) > 1 {
			parts[i] = key.name + "=" + parts[i]
		}
	}
	return e.set.name + "(" + strings.Join(parts, ",") + ")"
}
