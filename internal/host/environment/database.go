package environment

import (
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/staging"
	"github.com/sapmigrate/sapmigrate/internal/connector/database"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

type databaseConnection struct{ area staging.Area }

func connectDatabase(_ *Environment, s systemSettings) (connection, error) {
	if s.Token+s.TokenFile+s.Proxy != "" {
		return nil, fmt.Errorf("%sURL names a database, and a database connection cannot use a token or a proxy. Remove %[1]sTOKEN, %[1]sTOKEN_FILE and %[1]sPROXY", s.prefix)
	}
	if s.User == "" {
		return nil, fmt.Errorf("%sUSER is not set. Set it to the database user", s.prefix)
	}
	if err := s.checkLogon(); err != nil {
		return nil, err
	}
	route, err := s.route()
	if err != nil {
		return nil, err
	}
	db, err := database.Open(database.Config{
		Name: s.name, Address: s.address, TLS: route.TLS, Connections: s.Sessions,
		Logon: func() (string, string, error) {
			logon, err := s.logon()
			return logon.User, logon.Password, err
		},
	})
	if err != nil {
		return nil, fmt.Errorf("%sURL %w", s.prefix, err)
	}
	query := s.address.Query()
	return databaseConnection{staging.Area{DB: db, Name: s.name, Project: query.Get("project"), SystemID: query.Get("sysid")}}, nil
}

func (c databaseConnection) source() system.Source { return c.area.Source() }

func (c databaseConnection) target(def spec.Definition) (system.Target, error) {
	return c.area.Target(def), nil
}

func (c databaseConnection) close() { _ = c.area.DB.Close() } // nothing is open that could be lost
