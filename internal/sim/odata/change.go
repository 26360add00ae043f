package odata

import (
	"net/http"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/bapi"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const methodMerge = "MERGE"

var changingMethods = []string{http.MethodPost, http.MethodPatch, methodMerge, http.MethodDelete}

// changeSet is one unit of work: a single change, or the changes of a change set.
type changeSet struct {
	Gateway
	edit *bapi.Edit
	// created holds the paths of the new entities, by Content-ID.
	created map[string]string
}

// change runs operations and saves all of them, or none.
func (g Gateway) change(operations []operation, plan Plan) ([]Answer, error) {
	c := &changeSet{Gateway: g, edit: bapi.NewEdit(g.system), created: map[string]string{}}
	defer c.edit.Rollback()
	answers := make([]Answer, len(operations))
	for i, op := range operations {
		var err error
		answers[i], err = c.run(op)
		if err == nil && plan.Message != nil {
			err = refusedBy(*plan.Message)
			g.report(answers[i].Header, []rfc.Message{*plan.Message})
		}
		if err != nil {
			return nil, err
		}
		answers[i].Committed = !plan.Update.Fail
	}
	if c.edit.Commit(plan.Update) != nil {
		return nil, refusedBy(rfc.Message{Type: "E", ID: "S&", Number: "150", Text: "Updating was not possible"})
	}
	return answers, nil
}

func notAllowed(method, set string) error {
	return refuse(http.StatusMethodNotAllowed, "The method %s is not allowed for this resource of '%s'", method, set)
}

func optionsNotAllowed() error {
	return badRequest("The request contains system query options that are not allowed for this request type")
}

func (c *changeSet) run(op operation) (Answer, error) {
	if first, rest, _ := strings.Cut(op.path, "/"); strings.HasPrefix(first, "$") && c.created[first[1:]] != "" {
		op.path = strings.TrimSuffix(c.created[first[1:]]+"/"+rest, "/")
	}
	r, err := c.resolve(c.edit.Draft, op.path)
	if err != nil {
		return Answer{}, err
	}
	for option := range op.options {
		if strings.HasPrefix(option, "$") && (!c.isV4 || (option != "$select" && option != "$expand")) {
			return Answer{}, optionsNotAllowed()
		}
	}
	isUpdate := op.method == http.MethodPatch || (op.method == methodMerge && !c.isV4)
	switch {
	case r.isCount:
	case op.method == http.MethodPost && r.key == nil && (r.set.creation == anywhere || (r.set.creation == attached && r.parent != nil)):
		return c.post(op, r)
	case isUpdate && r.key != nil && !r.set.isFixed:
		return c.patch(op, r)
	case op.method == http.MethodDelete && r.key != nil && r.set.isDeletable:
		return c.delete(op, r)
	}
	return Answer{}, notAllowed(op.method, r.set.name)
}

// body reads an operation's entity, and returns it with the shape of the answer.
func (c *changeSet) body(op operation, set *apiSet) (payload, *shape, error) {
	mediaType := op.header.Get("Content-Type")
	if !strings.HasPrefix(mediaType, "application/json") {
		return payload{}, nil, refuse(http.StatusUnsupportedMediaType, "The media type '%s' is not supported: send application/json", mediaType)
	} else if op.body == nil {
		return payload{}, nil, badRequest("The body is not a JSON object in UTF-8")
	}
	answer, err := c.shapeOf(set, op.options)
	if err != nil {
		return payload{}, nil, err
	}
	sent, err := decoder{c.Gateway, !c.isV4 || strings.Contains(mediaType, "IEEE754Compatible=true")}.decode(op.body, answer)
	return sent, answer, err
}

// open locks the object that an entity belongs to, and returns the entity as it is then.
func (c *changeSet) open(e entity) (entity, error) {
	root, err := e.root(c.edit.Draft)
	if err != nil {
		return e, err
	}
	if !c.edit.Open(root.rows[0]) {
		return e, refusedBy(c.edit.Finish()...)
	}
	return e.again(c.edit.Draft)
}

// finish completes the open object. It returns its warnings, or the error that refuses it.
func (c *changeSet) finish(earlier error) ([]rfc.Message, error) {
	if earlier != nil {
		return nil, earlier
	}
	messages := c.edit.Finish()
	return messages, refusedBy(messages...)
}

// parentFor opens the parent of a new entity. Where the path does not name it, the entity's own keys do.
func (c *changeSet) parentFor(r resource, sent *payload) (*entity, error) {
	if r.set.parent == nil {
		return nil, nil
	}
	if r.parent == nil {
		var inherited []pin
		for _, p := range r.set.inherited {
			value, _ := sent.value(p)
			if value == "" {
				return nil, badRequest("The key property '%s' is missing", p.name)
			}
			inherited = append(inherited, pin{p, value})
		}
		parent, err := r.set.parentOf(c.edit.Draft, inherited)
		if err != nil {
			return nil, err
		}
		r.parent = &parent
		sent.values = slices.DeleteFunc(sent.values, func(v pin) bool { return slices.Contains(r.set.inherited, v.property) })
	}
	parent, err := c.open(*r.parent)
	return &parent, err
}

func (c *changeSet) post(op operation, r resource) (Answer, error) {
	sent, shown, err := c.body(op, r.set)
	if err == nil {
		err = c.acceptsJSON(op)
	}
	if err != nil {
		return Answer{}, err
	}
	parent, err := c.parentFor(r, &sent)
	if err != nil {
		return Answer{}, err
	}
	made, err := c.create(sent, parent)
	warnings, err := c.finish(err)
	if err == nil {
		made, err = made.again(c.edit.Draft)
	}
	if err != nil {
		return Answer{}, err
	}
	answer, err := c.entityAnswer(http.StatusCreated, c.edit.Draft, op, made, shown)
	c.created[op.contentID] = c.pathOf(made)
	answer.Header.Set("Location", c.base()+c.pathOf(made))
	c.report(answer.Header, warnings)
	return answer, err
}

// create adds an entity with its children. If the business logic refuses the entity, the edit holds the reason.
func (c *changeSet) create(sent payload, parent *entity) (entity, error) {
	if at := slices.IndexFunc(sent.values, func(v pin) bool { return v.readOnly }); at >= 0 {
		return entity{}, badRequest("Property '%s' of '%s' is not creatable", sent.values[at].name, sent.set.name)
	}
	var inherited []pin
	if parent != nil {
		// A partner has no customer yet when its customer is created.
		inherited = slices.DeleteFunc(parent.pins(sent.set.inherited), func(p pin) bool { return p.value == "" })
	}
	for _, p := range inherited {
		if value, _ := sent.value(p.property); value != p.value && value != "" && value != p.Initial() {
			return entity{}, badRequest("Property '%s' of '%s' differs from that of its parent", p.name, sent.set.name)
		}
	}
	sent.values = slices.DeleteFunc(sent.values, func(v pin) bool {
		return slices.ContainsFunc(inherited, func(p pin) bool { return p.name == v.name })
	})
	sent.values = append(sent.values, inherited...)
	rows := make([]ddic.Record, len(sent.set.sources))
	if sent.set.isShared {
		var err error
		rows[0], err = c.sharedRow(sent)
		if err != nil {
			return entity{}, err
		}
	}
	made, isMade, err := c.write(sent, rows)
	for _, child := range sent.children {
		if isMade && err == nil {
			_, err = c.create(child, &made)
		}
	}
	return made, err
}

// sharedRow returns the row that another entity has brought, if one has. The two must not disagree.
func (c *changeSet) sharedRow(sent payload) (ddic.Record, error) {
	keys := slices.DeleteFunc(slices.Clone(sent.values), func(v pin) bool { return !v.Key })
	found := sent.set.find(c.edit.Draft, keys...)
	if len(found) == 0 || len(keys) < len(sent.set.keys()) {
		return ddic.Record{}, nil
	}
	for _, v := range sent.values {
		if found[0].Filled(v.Name) && found[0].Get(v.Name) != v.value {
			return ddic.Record{}, badRequest("Property '%s' of '%s' already has another value", v.name, sent.set.name)
		}
	}
	return found[0].rows[0], nil
}

// write puts an entity's values into its own rows, which it adds where they have no values yet.
// It reports whether the business logic has taken them.
func (c *changeSet) write(sent payload, rows []ddic.Record) (entity, bool, error) {
	rows = slices.Clone(rows)
	for i, from := range sent.set.sources {
		if !from.isOwn {
			continue
		}
		before := rows[i]
		if before.Values != nil {
			rows[i] = before.Clone()
		} else {
			rows[i] = c.system.DB.NewRow(from.table)
			for _, wanted := range from.conditions(rows) {
				rows[i].Set(wanted.Field, wanted.Value)
			}
		}
		for _, v := range sent.values {
			if v.source == i && !v.isAmount() {
				rows[i].Set(v.column, v.value)
			}
		}
		if (before.Values == nil && !c.edit.Add(rows[i])) || (before.Values != nil && !c.edit.Change(before, rows[i])) {
			return entity{}, false, nil
		}
	}
	written, err := c.shown(sent, rows[0])
	if err != nil {
		return written, false, err
	}
	// An amount waits for its currency, which the business logic may have filled in.
	for _, v := range sent.values {
		if v.isAmount() {
			written.rows[0] = c.edit.SetAmount(written.rows[0], v.column, ddic.Number(v.value), written.Get(v.unit))
		}
	}
	return written, true, nil
}

// shown returns the entity that a row has become. A value that belongs to another entity's row cannot be set, so it must be there already.
func (c *changeSet) shown(sent payload, row ddic.Record) (entity, error) {
	found := sent.set.entitiesOf(c.edit.Draft, row)
	for _, v := range sent.values {
		if sent.set.sources[v.source].isOwn || v.value == "" {
			continue
		}
		found = slices.DeleteFunc(found, func(e entity) bool { return e.Get(v.Name) != v.value })
		if len(found) == 0 {
			return entity{}, badRequest("The values of '%s' do not fit its property '%s'", sent.set.name, v.name)
		}
	}
	return sent.set.one(found)
}

// existing opens the entity that an operation changes, and checks its precondition.
func (c *changeSet) existing(op operation, r resource) (entity, error) {
	e, err := r.entity(c.edit.Draft)
	if err == nil {
		e, err = c.open(e)
	}
	if err != nil || r.set.etag == "" {
		return e, err
	}
	// The caller cannot know what earlier operations of the change set have made of the ETag.
	known, err := e.again(c.system.DB)
	if err != nil {
		known = e
	}
	switch op.header.Get("If-Match") {
	case "":
		return e, refuse(http.StatusPreconditionRequired, "The Data Service Request is required to be conditional. Try using the \"If-Match\" header")
	case "*", c.etagOf(known):
		return e, nil
	}
	return e, refuse(http.StatusPreconditionFailed, "Precondition failed: the entity has been changed")
}

func (c *changeSet) patch(op operation, r resource) (Answer, error) {
	sent, shown, err := c.body(op, r.set)
	if err != nil {
		return Answer{}, err
	} else if len(sent.children) > 0 {
		return Answer{}, badRequest("An update cannot contain the navigation property '%s'", sent.children[0].set.navigation)
	}
	e, err := c.existing(op, r)
	if err != nil {
		return Answer{}, err
	}
	for _, v := range sent.values {
		if v.readOnly || (v.Key && v.value != e.Get(v.Name)) {
			return Answer{}, badRequest("Property '%s' of '%s' is not updatable", v.name, r.set.name)
		}
	}
	sent.values = append(sent.values, e.pins(r.set.keys())...)
	_, _, err = c.write(sent, e.rows)
	warnings, err := c.finish(err)
	if err == nil {
		e, err = e.again(c.edit.Draft)
	}
	if err != nil {
		return Answer{}, err
	}
	answer, err := c.entityAnswer(http.StatusOK, c.edit.Draft, op, e, shown)
	if !c.isV4 || strings.Contains(op.header.Get("Prefer"), "return=minimal") {
		answer.Status, answer.Body = http.StatusNoContent, nil
		answer.Header.Del("Content-Type")
	}
	c.report(answer.Header, warnings)
	return answer, err
}

func (c *changeSet) delete(op operation, r resource) (Answer, error) {
	e, err := c.existing(op, r)
	if err == nil {
		c.remove(e)
	}
	warnings, err := c.finish(err)
	answer := Answer{Status: http.StatusNoContent, Header: http.Header{}}
	c.report(answer.Header, warnings)
	return answer, err
}

func (c *changeSet) remove(e entity) {
	for _, set := range e.set.children {
		for _, child := range e.children(c.edit.Draft, set) {
			c.remove(child)
		}
	}
	for i, from := range e.set.sources {
		if from.isOwn && e.rows[i].Values != nil {
			c.edit.Draft.Remove(e.rows[i])
		}
	}
}
