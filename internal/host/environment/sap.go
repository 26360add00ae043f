package environment

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/odata"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/content"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// ErrNotSAP means that a system has tables, but is not called by RFC.
var ErrNotSAP = errors.New("this needs a connection to SAP by RFC, but the URL of the system names another kind of connection")

type sapConnection struct {
	pool     *sap.Pool
	pace     *sessions.Pace
	settings systemSettings
	// gateway is nil if the address of the system's services is not known.
	gateway *odata.Gateway
}

func connectSAP(e *Environment, s systemSettings) (connection, error) {
	connector, err := s.connector()
	if err != nil {
		return nil, err
	}
	pool := sap.NewPool(s.name, connector, s.logon, s.Sessions)
	e.limitAndMeasure(pool.Pool, s)
	c := &sapConnection{pool: pool, pace: sessions.NewPace(s.Sessions, s.SlowRead), settings: s}
	address, err := s.gatewayAddress(connector.Client())
	if err == nil && address != nil {
		c.gateway, err = s.gateway("ODATA_URL", address, pool.Pool)
	}
	return c, err
}

// limitAndMeasure binds a worker's pool to the limit that all workers share, and measures its calls.
func (e *Environment) limitAndMeasure(pool *sessions.Pool, s systemSettings) {
	if e.Metrics != nil {
		pool.Permits = (&permits{environment: e, system: s.prefix, busy: make([]bool, s.Sessions)}).take
		pool.Observe = e.Metrics.WatchSystem(strings.ToLower(s.name), pool.InUse)
	}
}

func (c *sapConnection) reader() *reader.Reader {
	tables := reader.New(sap.NewSystem(c.pool))
	tables.FunctionName = strings.ToUpper(c.settings.ReadFunction)
	return tables
}

func (c *sapConnection) source() system.Source {
	tables := c.reader()
	tables.Pace = c.pace
	return content.New(tables, content.Allowed{Functions: c.settings.Functions, Reports: c.settings.Reports, Prefix: c.settings.prefix})
}

func (c *sapConnection) target(def spec.Definition) (system.Target, error) {
	if def.CockpitForm() {
		return nil, fault.Permanentf("the definition has target_object, but system %s is reached by RFC. "+
			"Set target_system to the Migration Cockpit's staging database or to a folder for its files, or use target_bapi", def.TargetSystem)
	}
	return bapi.NewTarget(c.reader()), nil
}

func (c *sapConnection) service(name string) (odata.Target, error) {
	if c.gateway == nil {
		return odata.Target{}, settingError(c.settings.name, fmt.Errorf("%w. Set %sODATA_URL to that of its Gateway, such as https://host:44300", ErrNoGateway, c.settings.prefix))
	}
	return c.gateway.Target(name, c.reader()), nil
}

func (c *sapConnection) close() {
	c.pool.CloseIdle()
	if c.gateway != nil {
		c.gateway.Close()
	}
}

// SAP returns the table reader of a system that is reached by RFC, or ErrNotSAP.
func (s *Systems) SAP(name string) (*reader.Reader, error) {
	c, err := s.environment.connection(name)
	if err != nil {
		return nil, err
	}
	if own, isSAP := c.(*sapConnection); isSAP {
		return own.reader(), nil
	}
	return nil, settingError(name, ErrNotSAP)
}
