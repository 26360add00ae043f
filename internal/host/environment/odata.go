package environment

import (
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/connector/odata"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

type odataConnection struct{ client *odata.Client }

func connectOData(e *Environment, s systemSettings) (connection, error) {
	if err := s.checkLogon(); err != nil {
		return nil, err
	}
	route, err := s.route()
	if err != nil {
		return nil, err
	}
	client, err := odata.NewClient(odata.Settings{Name: s.name, Address: s.address, Route: route, Logon: s.logon, Sessions: s.Sessions})
	if err != nil {
		return nil, fmt.Errorf("%sURL %w", s.prefix, err)
	}
	e.limitAndMeasure(client.Pool, s)
	return odataConnection{client}, nil
}

func (c odataConnection) source() system.Source { return c.client.Source() }

func (c odataConnection) target(def spec.Definition) (system.Target, error) {
	return nil, fault.Permanentf("system %s is an OData service, which can only be a source. Choose another target_system", def.TargetSystem)
}

func (c odataConnection) close() { c.client.Close() }
