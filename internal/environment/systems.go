package environment

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/caarlos0/env/v11"

	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/internal/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/sap/soap"
	"github.com/sapmigrate/sapmigrate/internal/system"
)

// systemSettings are the variables SAPMIGRATE_<SYSTEM>_….
type systemSettings struct {
	URL          string `env:"URL"`
	User         string `env:"USER"`
	Password     string `env:"PASSWORD"`
	PasswordFile string `env:"PASSWORD_FILE"`
	Sessions     int    `env:"SESSIONS" envDefault:"16"`
}

// SettingError says that a system's variables are missing or wrong. It never quotes a URL or a password.
type SettingError struct{ error }

func prefixOf(name string) string {
	return prefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_"
}

func (e *Environment) pool(name string) (*sap.Pool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	own := prefixOf(name)
	if e.pools[own] == nil {
		pool, err := newPool(name, own, e.variables)
		if err != nil {
			return nil, fault.Permanent(SettingError{fmt.Errorf("system %s: %w", name, err)})
		}
		e.pools[own] = pool
	}
	return e.pools[own], nil
}

func newPool(name, own string, variables Variables) (*sap.Pool, error) {
	settings, err := env.ParseAsWithOptions[systemSettings](env.Options{Environment: variables, Prefix: own})
	switch {
	case err != nil || settings.Sessions < 1:
		return nil, fmt.Errorf("%sSESSIONS must be a number of at least 1", own)
	case settings.URL == "":
		return nil, fmt.Errorf("%sURL is not set: set it, with %[1]sUSER and %[1]sPASSWORD, in the worker's environment or in its .env", own)
	case settings.User == "":
		return nil, fmt.Errorf("%sUSER is not set", own)
	case (settings.Password == "") == (settings.PasswordFile == ""):
		return nil, fmt.Errorf("set either %sPASSWORD or %[1]sPASSWORD_FILE", own)
	}
	connector, err := connectorFor(settings.URL)
	if err != nil {
		return nil, fmt.Errorf("%sURL %w", own, err)
	}
	return sap.NewPool(name, connector, settings.logon, settings.Sessions), nil
}

func connectorFor(text string) (sap.Connector, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, errors.New("must be like https://host:44300?client=100")
	case address.User != nil:
		return nil, errors.New("holds a user or password: those have variables of their own")
	}
	return soap.NewConnector(address)
}

func (s systemSettings) logon() (sap.Logon, error) {
	if s.PasswordFile == "" {
		return sap.Logon{User: s.User, Password: s.Password}, nil
	}
	content, err := os.ReadFile(s.PasswordFile)
	if err != nil {
		return sap.Logon{}, fmt.Errorf("the password file cannot be read: %w", err)
	}
	return sap.Logon{User: s.User, Password: strings.TrimRight(string(content), "\r\n")}, nil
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
		pool, err := s.environment.pool(name)
		if err != nil {
			return nil, err
		}
		s.readers[name] = reader.New(sap.NewSystem(pool))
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
