package diagnose

import (
	"context"
	"errors"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/connector/odata"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Service is one of a system's OData services, or the reason why it cannot be reached.
type Service struct {
	Name string
	odata.Target
	Err error
}

// AddServices tries, read-only, what a load needs of each service. A failure has the given
// severity. If needsOne is set, it is an error if no service works.
func (r *Report) AddServices(ctx context.Context, services []Service, severity spec.Severity, needsOne bool) {
	d := &diagnosis{Report: *r}
	worked := make([]bool, len(services))
	for i, service := range services {
		err := d.tryService(ctx, service)
		// No other service can work after one of these.
		if service.Err != nil || errors.Is(err, sessions.ErrLogon) {
			if needsOne {
				severity, needsOne = spec.SeverityError, false
			}
			d.record("service "+service.Name, severity, err)
			break
		}
		worked[i] = d.record("service "+service.Name, severity, err)
	}
	if needsOne && !slices.Contains(worked, true) {
		d.record("Gateway", spec.SeverityError, errors.New("none of these services can be used. Activate them, or name others with --services"))
	}
	*r = d.Report
}

func (d *diagnosis) tryService(ctx context.Context, service Service) error {
	if service.Err != nil {
		return service.Err
	}
	identity, err := service.Identity(ctx)
	if err != nil {
		return err
	}
	d.SystemID, d.Client = identity.SystemID, identity.Client
	if err := service.TryToken(ctx); err != nil {
		return err
	}
	return service.TryBatch(ctx)
}
