package odata

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

const codeNotChangeable = "not_changeable"

// unchangeableError says why the target's object cannot be made equal to the plan's.
type unchangeableError struct{ error }

func unchangeablef(format string, args ...any) error {
	return unchangeableError{fmt.Errorf(format, args...)}
}

// changeSet gathers the requests that make an entity equal to a tree of rows. It deletes nothing.
type changeSet struct {
	client *Client
	// loaded holds the rows that were sent last, if they are known.
	loaded   [][]system.Row
	requests []request
	// parts holds, for each request, the parts whose rows it carries.
	parts [][]*part
}

// change reads the object, and sends what differs as one change set. Each request names the version that it has read.
func (u *unit) change(ctx context.Context, root *node, object system.Object) (system.Answer, error) {
	changes := &changeSet{client: u.client, loaded: object.Loaded}
	err := changes.read(ctx, root, object.Existing)
	switch {
	case errors.As(err, new(unchangeableError)):
		return refusal(codeNotChangeable, "%v", err), nil
	case err != nil:
		return system.Answer{}, system.NotSentError{Err: err}
	case len(changes.requests) == 0:
		return system.Answer{}, nil
	}
	batch := batchOf(root.rows.version, changes.requests, true)
	batch.session = u.session
	got, err := u.client.do(ctx, batch)
	if err != nil {
		return system.Answer{}, err
	} else if !got.succeeded() {
		return u.failure(batchLink, got)
	}
	// The batch succeeds even if its change set fails.
	responses, err := unpack(got.header.Get("Content-Type"), bytes.NewReader(got.body))
	if at := slices.IndexFunc(responses, func(r response) bool { return !r.succeeded() }); at >= 0 {
		return u.failure(batchLink, responses[at], changes.parts...)
	}
	if err == nil && len(responses) != len(changes.requests) {
		err = fmt.Errorf("%d requests have got %d answers", len(changes.requests), len(responses))
	}
	if err != nil {
		return system.Answer{}, u.client.about(batchLink, fmt.Errorf("the answer cannot be read: %w", err))
	}
	return system.Answer{}, nil
}

func (p *part) shape() *shape {
	s := &shape{navigation: p.via.name}
	for _, child := range p.children {
		s.below = append(s.below, child.shape())
	}
	return s
}

func (s *changeSet) read(ctx context.Context, root *node, key system.Row) error {
	v := root.rows.version
	address, err := root.address("", key)
	if err != nil {
		return unchangeableError{err}
	}
	to := root.shape().addTo(link{resource: address}, v)
	got, err := s.client.get(ctx, to, jsonHeader(v))
	switch said, isOwn := parseProblem(got.body); {
	case isOwn && got.status == http.StatusNotFound:
		return unchangeablef("the target had it as %s a moment ago, and no longer has it. Run again", system.KeyOf(key))
	// The search has just worked, so this refusal is about one object, and must not stop the others.
	case isOwn && (got.status == http.StatusBadRequest || got.status == http.StatusForbidden):
		return unchangeablef("the target has it as %s, but refuses to show it by that key: %.500q", system.KeyOf(key), said.text)
	case err != nil:
		return err
	}
	existing, err := parseEntity(v, got.body)
	if err != nil {
		return s.client.about(to, err)
	}
	return s.add(ctx, root, existing, "")
}

// add adds the requests for a row and all below it. above is the address of the entity above.
func (s *changeSet) add(ctx context.Context, n *node, existing entity, above string) error {
	key, err := valuesOf(n.key(), existing)
	if err != nil {
		return err
	}
	address, err := n.address(above, key)
	if err != nil {
		return unchangeableError{err}
	}
	if err := s.addPatch(n, existing, address); err != nil {
		return err
	}
	for _, child := range n.children {
		entities, err := s.client.expanded(ctx, n.rows.version, existing, child.via)
		if err != nil {
			return err
		}
		if err := s.addRows(ctx, n.lowerOf(child), entities, address); err != nil {
			return err
		}
	}
	return nil
}

func valuesOf(columns []*column, e entity) (system.Row, error) {
	row := make(system.Row, len(columns))
	for i, c := range columns {
		var err error
		if row[i], err = c.internal(e[c.property]); err != nil {
			return nil, unchangeablef("property %s in the target cannot be read: %w", c.property, err)
		}
	}
	return row, nil
}

// differing returns the properties that are sent, and in which an entity differs from a row.
func (s *changeSet) differing(n *node, existing entity) (differing []mapped) {
	for _, m := range n.own {
		value, err := m.internal(existing[m.property])
		// A value that the target has chosen stays. One that was sent and is now blank does not.
		wasSent := s.loaded != nil && slices.ContainsFunc(s.loaded[n.index], func(row system.Row) bool { return row[m.at] == value })
		if n.Columns[m.at].Input != "" && (err != nil || value != n.row[m.at]) && (!n.isLeftToTarget(m) || wasSent) {
			differing = append(differing, m)
		}
	}
	return differing
}

func (s *changeSet) addPatch(n *node, existing entity, address string) error {
	differing := s.differing(n, existing)
	if len(differing) == 0 {
		return nil
	}
	patch := body("{")
	for _, m := range differing {
		if !n.updatable || !m.updatable || m.field.Key {
			return unchangeablef("it differs from the target in %s of %s, which the service cannot change. Change it in the target, and run again", m.property, n.name)
		}
		value, err := m.external(n.rows.version, n.row[m.at])
		if err != nil {
			return unchangeableError{err}
		}
		patch = patch.with(m.property, value)
	}
	change := withBody(http.MethodPatch, link{resource: address}, n.rows.version, append(patch, '}'))
	if etag := existing.etag(); etag != "" {
		change.header.Set("If-Match", etag)
	}
	s.requests, s.parts = append(s.requests, change), append(s.parts, []*part{n.part})
	return nil
}

// isSameRow pairs a row with an entity as reconciliation does.
func (n *node) isSameRow(e entity) bool {
	return !slices.ContainsFunc(n.own, func(m mapped) bool {
		value, err := m.internal(e[m.property])
		return slices.Contains(n.MatchOn, m.at) && (err != nil || value != n.row[m.at])
	})
}

// addRows pairs the rows of one navigation with its entities. Equal ones are paired first. A row without an entity is created.
func (s *changeSet) addRows(ctx context.Context, rows []*node, entities []entity, above string) error {
	var unequal []*node
	for _, n := range rows {
		at := slices.IndexFunc(entities, func(e entity) bool { return n.isSameRow(e) && len(s.differing(n, e)) == 0 })
		if at < 0 {
			unequal = append(unequal, n)
			continue
		}
		if err := s.add(ctx, n, entities[at], above); err != nil {
			return err
		}
		entities = slices.Delete(entities, at, at+1)
	}
	for _, n := range unequal {
		var err error
		switch same := slices.DeleteFunc(slices.Clone(entities), func(e entity) bool { return !n.isSameRow(e) }); len(same) {
		case 0:
			err = s.addPost(n, above)
		case 1:
			err = s.add(ctx, n, same[0], above)
			entities = slices.DeleteFunc(entities, n.isSameRow)
		default:
			err = unchangeablef("a row of child %s could be any of %d entities of %s. Set match_on, or change it in the target", n.Name, len(same), n.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *changeSet) addPost(n *node, above string) error {
	if !n.creatable {
		return unchangeablef("the target's object has no such %s, and the service cannot add one to an object that exists. Add it in the target, and run again", n.name)
	}
	created, err := n.deepInsert(nil)
	if err != nil {
		return unchangeableError{err}
	}
	s.requests = append(s.requests, withBody(http.MethodPost, link{resource: above + "/" + escape(n.via.name)}, n.rows.version, created))
	s.parts = append(s.parts, n.parts())
	return nil
}
