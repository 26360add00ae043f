package environment

import (
	"fmt"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/internal/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/system"
)

// SettingError says that a system's variables are missing or wrong. It never quotes a URL or a password.
type SettingError struct{ error }

func prefixOf(name string) string {
	return prefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_"
}

// connection is a system as its variables describe it.
type connection struct {
	pool     *sap.Pool
	settings systemSettings
}

func (e *Environment) connection(name string) (*connection, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	own := prefixOf(name)
	if e.connections[own] != nil {
		return e.connections[own], nil
	}
	settings, err := readSystemSettings(own, e.variables)
	var connector sap.Connector
	if err == nil {
		connector, err = settings.connector()
	}
	if err != nil {
		return nil, fault.Permanent(SettingError{fmt.Errorf("system %s: %w", name, err)})
	}
	if settings.isExposed() {
		e.Warn("system " + name + " is reached by plain HTTP, so its password and data cross the network unencrypted: use https")
	}
	pool := sap.NewPool(name, connector, settings.logon, settings.Sessions)
	if e.Metrics != nil {
		pool.Permits = (&permits{environment: e, system: own, busy: make([]bool, settings.Sessions)}).take
		pool.Observe = e.Metrics.WatchSystem(strings.ToLower(name), pool.InUse)
	}
	e.connections[own] = &connection{pool: pool, settings: settings}
	return e.connections[own], nil
}

// Anonymous returns a function that takes a system's host and user out of a text.
func (e *Environment) Anonymous(name string) (func(string) string, error) {
	c, err := e.connection(name)
	if err != nil {
		return nil, err
	}
	return c.settings.anonymous, nil
}

// Systems implements system.Directory. It remembers what it has read of each dictionary.
type Systems struct {
	environment *Environment
	mu          sync.Mutex
	readers     map[string]*reader.Reader
}

// Systems returns a directory for one step.
func (e *Environment) Systems() *Systems {
	return &Systems{environment: e, readers: map[string]*reader.Reader{}}
}

// SAP returns a system as the SAP system that it is.
func (s *Systems) SAP(name string) (*reader.Reader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readers[name] == nil {
		c, err := s.environment.connection(name)
		if err != nil {
			return nil, err
		}
		s.readers[name] = reader.New(sap.NewSystem(c.pool))
		s.readers[name].FunctionName = strings.ToUpper(c.settings.ReadFunction)
	}
	return s.readers[name], nil
}

// Source implements system.Directory.
func (s *Systems) Source(name string) (system.Source, error) { return s.SAP(name) }

// Target implements system.Directory.
func (s *Systems) Target(name string) (system.Target, error) {
	found, err := s.SAP(name)
	return bapi.Target{Reader: found}, err
}

// Knows reports whether a system has a URL here.
func (e *Environment) Knows(name string) bool { return e.variables[prefixOf(name)+"URL"] != "" }
