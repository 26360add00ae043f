// Package environment turns an operator's variables into the systems, ledger and
// store that steps work on. Nothing is opened or written before it is needed.
package environment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/caarlos0/env/v11"

	"github.com/sapmigrate/sapmigrate/internal/ledger"
	"github.com/sapmigrate/sapmigrate/internal/store"
)

const prefix = "SAPMIGRATE_"

// Variables holds environment variables by name.
type Variables = map[string]string

// Settings are the variables that belong to no system.
type Settings struct {
	Home     string `env:"HOME" envDefault:".sapmigrate"`
	Ledger   string `env:"LEDGER"`
	Store    string `env:"STORE"`
	LogLevel string `env:"LOG_LEVEL"`
}

// Environment is what one worker or command can reach.
type Environment struct {
	Settings Settings
	Store    *store.Store
	// Warn is told, once, of each setting that works but is unwise.
	Warn      func(string)
	variables Variables

	mu          sync.Mutex
	connections map[string]*connection
	ledger      *ledger.Ledger
}

// New reads the settings. A system's variables are read when a definition names it.
func New(variables Variables) (*Environment, error) {
	settings, err := env.ParseAsWithOptions[Settings](env.Options{Environment: variables, Prefix: prefix})
	if err != nil {
		return nil, err
	}
	if strings.Contains(settings.Ledger, "://") {
		return nil, fmt.Errorf("%sLEDGER is a URL, and must be the path of a SQLite file", prefix)
	}
	if strings.Contains(settings.Store, "://") {
		return nil, fmt.Errorf("%sSTORE is a URL, and must be the path of a folder", prefix)
	}
	settings.Ledger = cmp.Or(settings.Ledger, filepath.Join(settings.Home, "ledger.db"))
	settings.Store = cmp.Or(settings.Store, filepath.Join(settings.Home, "store"))
	files, err := store.New(settings.Store)
	return &Environment{Settings: settings, Store: files, variables: variables, connections: map[string]*connection{}, Warn: warn}, err
}

func warn(text string) { fmt.Fprintln(os.Stderr, "sapmigrate: warning:", text) }

// Ledger opens the ledger, once.
func (e *Environment) Ledger(ctx context.Context) (*ledger.Ledger, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var err error
	if e.ledger == nil {
		e.ledger, err = ledger.Open(ctx, e.Settings.Ledger)
	}
	return e.ledger, err
}

// Close ends idle sessions and closes the ledger.
func (e *Environment) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, c := range e.connections {
		c.pool.CloseIdle()
	}
	if e.ledger == nil {
		return nil
	}
	return e.ledger.Close()
}
