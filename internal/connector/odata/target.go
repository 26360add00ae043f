package odata

import (
	"context"
	"fmt"
	"net/http"
	"path"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Target implements system.Target for one service. Its tables are entity sets, and paths of navigations from them.
type Target struct {
	source  *Source
	service string
	// rfc is the same system as RFC reaches it, or nil.
	rfc system.Catalog
}

// Target returns a service, by its name or its path. It reads $metadata once. rfc is nil for a system that has no RFC.
func (g *Gateway) Target(service string, rfc system.Catalog) Target {
	return Target{source: &Source{client: g.service(service)}, service: service, rfc: rfc}
}

func (t Target) explain(err error) error {
	if err == nil {
		return nil
	}
	return fault.Permanentf("system %s, service %s: %w", t.source.client.name, t.service, err)
}

// Identity implements system.Catalog. It is that of the whole system, so that its services and functions share one ledger.
func (t Target) Identity(ctx context.Context) (spec.Identity, error) {
	c := t.source.client
	if got, err := c.get(ctx, link{}, http.Header{"Accept": {jsonV2}}); got.status == http.StatusNotFound {
		return spec.Identity{}, fmt.Errorf("%w. Check that service %s is spelt correctly, and that it is active", err, t.service)
	} else if err != nil {
		return spec.Identity{}, err
	}
	identity, reported := c.identity()
	if t.rfc == nil {
		return identity, nil
	}
	byRFC, err := t.rfc.Identity(ctx)
	// Otherwise objects would be loaded into one system and found there, under the name of another.
	if err == nil && reported && !byRFC.Same(identity) {
		err = t.explain(fmt.Errorf("RFC reaches %s client %s, but the service is in %s client %s. Correct the system's _ODATA_URL and its sap-client",
			byRFC.SystemID, byRFC.Client, identity.SystemID, identity.Client))
	}
	return byRFC, err
}

func (t Target) place(ctx context.Context, name string) (*place, error) {
	m, err := t.source.model(ctx)
	if err != nil {
		return nil, err
	}
	p, err := m.place(name)
	return p, t.explain(err)
}

// Describe implements system.Catalog.
func (t Target) Describe(ctx context.Context, name string) (system.Schema, error) {
	p, err := t.place(ctx, name)
	if err != nil {
		return system.Schema{}, err
	}
	return p.schema(), nil
}

// DescribeInput implements system.Target for a property with its navigations before it.
func (t Target) DescribeInput(ctx context.Context, def spec.Definition, name string) (spec.Field, error) {
	p, err := t.place(ctx, path.Dir(def.TargetTable+"/"+name))
	if err != nil {
		return spec.Field{}, err
	}
	c, _, err := p.property(path.Base(name))
	if err != nil {
		return spec.Field{}, t.explain(err)
	}
	if !c.creatable && (!def.Service.Repeatable || !c.updatable) {
		return spec.Field{}, t.explain(fmt.Errorf("property %s of %s cannot be sent, because the service sets it by itself. "+
			"Remove its entry, or add derived: true to only compare it", c.property, p.name))
	}
	return c.described(), nil
}

// Traits implements system.Target.
func (t Target) Traits(def spec.Definition) system.Traits {
	return system.Traits{
		Protocol:          system.Protocol{CommitsItself: true, SearchesFirst: true, Repeatable: def.Service.Repeatable},
		SendsTargetFields: true,
		AssignedKey:       def.Service.AssignedKey,
		LegacyReference:   def.Service.LegacyReference,
		Advice: system.Advice{
			NoTestRun:     "the target has not checked any object: a service has no test run, so its messages will show only in the load",
			NotRepeatable: "service.repeatable is not set",
			NotSaved:      t.service + " reported no error, but does not have the object. Look for a failed update in transaction SM13, and in the error log /IWFND/ERROR_LOG",
			FirstCommit: "Look for a failed update in transaction SM13. If there is none, the user may be allowed to create such objects but not to read them, " +
				"or the service shows the key or the legacy reference in another form than the definition sends",
			DescribeFlags:          " --service " + t.service,
			AssignedKeySetting:     "service.assigned_key",
			LegacyReferenceSetting: "service.legacy_reference",
		},
	}
}

// Prepare implements system.Target.
func (t Target) Prepare(ctx context.Context, def spec.Definition, layout *system.Layout) (system.Writer, error) {
	w := &writer{client: t.source.client, layout: layout, lockMessages: def.Service.LockMessages}
	for p := range layout.Parts {
		name := def.TargetTable
		if p > 0 {
			name += "/" + def.Children[p-1].Navigation
		}
		found, err := t.place(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := w.addPart(found, layout.Parts[p]); err != nil {
			return nil, t.explain(err)
		}
	}
	if root := w.parts[0]; !root.creatable && !def.Service.Repeatable {
		return nil, t.explain(fmt.Errorf("%s cannot be created. Create its entities as children of another entity set, or set service.repeatable to change them", root.name))
	}
	// A user who may read but gets no token should learn that before the approval.
	_, err := w.client.session(ctx)
	return w, err
}
