package odata

import (
	"context"
	"net/http"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

const (
	codeNotCreatable = "not_creatable"
	usualBodyBytes   = 8 << 10
)

// create sends one deep insert, and returns the key that the service has chosen.
func (u *unit) create(ctx context.Context, root *node, id system.Request) (system.Answer, error) {
	if !root.creatable {
		return refusal(codeNotCreatable, "the target does not have it, and %s can only be changed. Load it with the migration that creates it", root.name), nil
	}
	content, err := root.deepInsert(make(body, 0, usualBodyBytes))
	if err != nil {
		return refusal(codeNotCreatable, "%v", err), nil
	}
	post := withBody(http.MethodPost, link{resource: escape(root.name)}, root.rows.version, content)
	post.session = u.session
	identified := id.ID != "" && !u.client.refusesRequestIDs.Load()
	if identified {
		// SAP answers a repeat with the first answer, and creates nothing.
		post.header.Set("RequestID", strings.ToUpper(id.ID))
		post.header.Set("RepeatabilityCreation", id.At.UTC().Format(http.TimeFormat))
	}
	got, err := u.client.do(ctx, post)
	if err != nil {
		return system.Answer{}, err
	}
	result := strings.ToLower(got.header.Get("RepeatabilityResult"))
	switch {
	case got.status == http.StatusCreated || got.status == http.StatusOK || got.status == http.StatusNoContent:
		return u.created(root, post.to, got)
	case identified && (result == "unsupported" || (result == "rejected" && !id.Repeats)):
		u.client.refusesRequestIDs.Store(true)
		return system.Answer{}, system.NotSentError{Err: u.client.statusError(post.to, got)}
	case identified && result == "rejected":
		// The first request with this id may still be running.
		return system.Answer{}, u.client.statusError(post.to, got)
	}
	return u.failure(post.to, got, u.parts)
}

// created reads the assigned key. If the answer has none, the object is looked up by its legacy reference.
func (u *unit) created(root *node, to link, got response) (system.Answer, error) {
	if got.status == http.StatusNoContent {
		return system.Answer{}, nil
	}
	assigned := map[string]*column{}
	var properties []string
	for _, key := range u.layout.Key {
		if c, _, err := root.property(key.Field.Name); err == nil && key.Column == system.Assigned {
			assigned[key.Field.Name], properties = c, append(properties, c.property)
		}
	}
	e, err := parseProperties(root.rows.version, got.body, properties)
	if err != nil {
		// A proxy's page may say 200, whatever has happened behind it.
		return system.Answer{}, u.client.about(to, err)
	}
	answer := system.Answer{Assigned: map[string]string{}}
	for name, c := range assigned {
		if value, err := c.internal(e[c.property]); err == nil && !abap.IsInitial(c.field, value) {
			answer.Assigned[name] = value
		}
	}
	return answer, nil
}
