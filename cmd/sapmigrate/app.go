package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/caarlos0/env/v11"
	"github.com/joho/godotenv"
	"go.uber.org/zap"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/host/logs"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
)

// app is what all commands share.
type app struct {
	json bool
	// printed is true once the command has written its one JSON document to standard output.
	printed   bool
	variables environment.Variables
	env       *environment.Environment
	// closers run in reverse order when the command ends.
	closers []func()
}

func (a *app) setUp() error {
	if err := loadDotEnv(); err != nil {
		return usage(err)
	}
	return a.use(env.ToMap(os.Environ()))
}

// use makes these variables the ones that the command works with.
func (a *app) use(variables environment.Variables) error {
	own, err := environment.New(variables)
	if err != nil {
		return usage(err)
	}
	a.variables, a.env = variables, own
	a.onClose(func() { _ = own.Close() }) // all writes are already saved
	return nil
}

// loadDotEnv adds the variables of ./.env that are not set already.
func loadDotEnv() error {
	file, err := os.Open(".env")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	variables, err := godotenv.Parse(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		// The parser's own message is not shown, because it quotes the file with its passwords.
		return errors.New(".env cannot be read: each line must be NAME=value or a # comment, and each quote must be closed")
	}
	for name, value := range variables {
		if _, set := os.LookupEnv(name); !set {
			if err := os.Setenv(name, value); err != nil {
				return errors.New(".env cannot be read: one of its lines has no name before the =. Write each line as NAME=value")
			}
		}
	}
	return nil
}

func (a *app) onClose(closer func()) { a.closers = append(a.closers, closer) }

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

// logger logs to standard error, at the level of SAPMIGRATE_LOG_LEVEL or else at the given one.
func (a *app) logger(level string) (*zap.Logger, error) {
	logger, err := logs.New(cmp.Or(a.env.Settings.LogLevel, level), os.Stderr)
	if err != nil {
		return nil, usagef("SAPMIGRATE_LOG_LEVEL: %w", err)
	}
	return logger, nil
}

// textOutput is where text for people goes. With --json that is standard error.
func (a *app) textOutput() *os.File {
	if a.json {
		return os.Stderr
	}
	return os.Stdout
}

func (a *app) printer() terminal.Printer { return terminal.Printer{Out: a.textOutput()} }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func printJSON[T any](a *app, document T) error {
	a.printed = true
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// result prints a command's result: as JSON with --json, or else as text through show.
// A result that is not clean makes the command exit with 1.
func result[T any](a *app, document T, clean bool, show func(terminal.Printer)) error {
	if !a.json {
		show(a.printer())
	} else if err := printJSON(a, document); err != nil {
		return err
	}
	if !clean {
		return errNotClean
	}
	return nil
}
