package odata

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// shape says which properties to read of an entity, and which entities below it.
type shape struct {
	navigation string
	// properties is empty for all of them.
	properties []string
	below      []*shape
}

// addTo puts $select and $expand into a link.
func (s *shape) addTo(l link, v version) link {
	if v == v4 {
		return l.with("$select", strings.Join(s.properties, ",")).with("$expand", s.nestedExpand())
	}
	selected, expanded := s.paths("")
	if list := strings.Join(selected, ","); len(s.properties) > 0 && len(escape(list)) <= maxOptionBytes {
		l = l.with("$select", list)
	}
	return l.with("$expand", strings.Join(expanded, ","))
}

// paths writes the shape for V2.
func (s *shape) paths(prefix string) (selected, expanded []string) {
	for _, property := range s.properties {
		selected = append(selected, prefix+property)
	}
	for _, next := range s.below {
		moreSelected, moreExpanded := next.paths(prefix + next.navigation + "/")
		selected, expanded = append(selected, moreSelected...), slices.Concat(expanded, []string{prefix + next.navigation}, moreExpanded)
	}
	return selected, expanded
}

// nestedExpand writes the shape for V4.
func (s *shape) nestedExpand() string {
	items := make([]string, len(s.below))
	for i, next := range s.below {
		var options []string
		if len(next.properties) > 0 {
			options = append(options, "$select="+strings.Join(next.properties, ","))
		}
		if len(next.below) > 0 {
			options = append(options, "$expand="+next.nestedExpand())
		}
		if items[i] = next.navigation; len(options) > 0 {
			items[i] += "(" + strings.Join(options, ";") + ")"
		}
	}
	return strings.Join(items, ",")
}

// expanded returns the entities behind a navigation of an entity, and reads their further pages.
func (c *Client) expanded(ctx context.Context, v version, e entity, via navigation) ([]entity, error) {
	entities, next, err := e.inline(via)
	if err != nil {
		return nil, fault.Permanentf("system %s: navigation %s: %w", c.name, via.name, err)
	}
	if next == "" {
		return entities, nil
	}
	to, err := c.follow(link{}, next)
	if err != nil {
		return nil, err
	}
	return entities, c.pages(ctx, pagedRequest{first: to, version: v}, func(p page) error {
		entities = append(entities, p.entities...)
		return nil
	})
}

// inline returns what an entity itself holds of a navigation.
func (e entity) inline(via navigation) (entities []entity, next string, err error) {
	raw := bytes.TrimSpace(e[via.name])
	var envelope struct {
		Results  []entity        `json:"results"`
		Next     string          `json:"__next"`
		Deferred json.RawMessage `json:"__deferred"`
	}
	switch {
	case string(raw) == jsonNull:
		return nil, "", nil
	case bytes.HasPrefix(raw, []byte("[")):
		if link := e[via.name+"@odata.nextLink"]; link != nil {
			err = json.Unmarshal(link, &next)
		}
		if err == nil {
			err = json.Unmarshal(raw, &entities)
		}
		return entities, next, err
	case json.Unmarshal(raw, &envelope) != nil || envelope.Deferred != nil || (via.many && envelope.Results == nil):
		return nil, "", fmt.Errorf("the service has not expanded it, but sent %.60q", raw)
	case via.many:
		return envelope.Results, envelope.Next, nil
	}
	entities = make([]entity, 1)
	return entities, "", json.Unmarshal(raw, &entities[0])
}

// parseEntity reads the answer that holds one entity.
func parseEntity(v version, body []byte) (e entity, err error) {
	if v == v4 {
		err = json.Unmarshal(body, &e)
	} else {
		var wrapped struct{ D entity }
		err = json.Unmarshal(body, &wrapped)
		e = wrapped.D
	}
	if err != nil || e == nil {
		return nil, noEntity(v, body)
	}
	return e, nil
}

// etag is empty for an entity that has none.
func (e entity) etag() (etag string) {
	var metadata struct{ ETag string }
	// An entity has at most one of these, and a missing one leaves the text empty.
	_ = json.Unmarshal(e["__metadata"], &metadata)
	_ = json.Unmarshal(e["@odata.etag"], &etag)
	return metadata.ETag + etag
}
