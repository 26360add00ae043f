// Command sapmigrate moves business data from SAP ECC to S/4HANA, behind a human
// approval, and proves what it did.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	_ "gocloud.dev/blob/gcsblob" // stores at gs://
	_ "gocloud.dev/blob/s3blob"  // and s3://

	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/present/printable"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

const (
	exitClean    = 0
	exitNotClean = 1
	exitUsage    = 2
)

// errNotClean ends a command whose output has already said what is wrong.
var errNotClean = errors.New("not clean")

// usageError is wrong usage or unreadable input.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	floor := heapFloor()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	code := execute(ctx, os.Args[1:])
	runtime.KeepAlive(floor)
	os.Exit(code)
}

func (a *app) rootCommand(asJSON bool) *cobra.Command {
	root := &cobra.Command{
		Use:           "sapmigrate",
		Short:         "Move business data from SAP ECC to S/4HANA, behind an approval, and prove what was done",
		Long:          "Move business data from SAP ECC to S/4HANA, behind an approval, and prove what was done.\n\nExit codes: 0 clean; 1 ran, but not clean; 2 wrong usage or unreadable input.",
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.setUp() },
	}
	root.RunE = func(*cobra.Command, []string) error {
		if a.json {
			return usagef("name a command; `sapmigrate --help` lists them")
		}
		return root.Help()
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document, and nothing else, on standard output")
	addGroup(root, "Try it:", a.demoCommand(), a.simCommand(), a.initCommand(), a.schemaCommand())
	addGroup(root, "Serve:", a.devCommand(), a.workerCommand(), a.setupCommand(), a.pruneCommand())
	addGroup(root, "Explore:", a.checkCommand(), a.readCommand(), a.describeCommand(), a.mapCommand(), a.validateCommand())
	addGroup(root, "Migrate:", a.runCommand(), a.startCommand(), a.scheduleCommand(), a.statusCommand(), a.listCommand(), a.approveCommand(), a.rejectCommand(),
		a.pauseCommand(), a.resumeCommand(), a.sessionsCommand(), a.cancelCommand())
	addGroup(root, "Follow up:", a.reconcileCommand(), a.reportCommand(), a.rejectsCommand(), a.keysCommand(), a.doubtsCommand(), a.decideCommand())
	addVersion(root, asJSON)
	addHelp(root)
	return root
}

func execute(ctx context.Context, args []string) int {
	a := &app{}
	defer a.close()
	root := a.rootCommand(slices.Contains(args, "--json"))
	root.SetArgs(args)

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errNotClean):
		return exitNotClean
	case a.env == nil && !errors.As(err, new(usageError)):
		// The arguments could not be parsed, so neither has --json been.
		a.json = slices.Contains(args, "--json")
		err = usagef("%w\nSee `%s --help`", err, command.CommandPath())
	}
	fmt.Fprintln(os.Stderr, "sapmigrate:", printable.Text(err.Error()))
	if a.json && !a.printed {
		_ = printJSON(a, failure{Error: err.Error()}) // standard error has the cause
	}
	if errors.As(err, new(usageError)) || errors.As(err, new(environment.SettingError)) || isCallersMistake(err) {
		return exitUsage
	}
	return exitNotClean
}

// isCallersMistake reports whether starter has refused an id or a value that it was given.
func isCallersMistake(err error) bool {
	mistakes := []error{starter.ErrNotFound, starter.ErrNoSchedule, starter.ErrInvalidSchedule, starter.ErrInvalidRequestID}
	return slices.ContainsFunc(mistakes, func(mistake error) bool { return errors.Is(err, mistake) })
}

// failure is the JSON document of a command that has no other.
type failure struct {
	Error string `json:"error"`
}

// needs checks a command's arguments, and names them if they are not all there.
func needs(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != len(names) {
			return fmt.Errorf("%s takes %s, and was given %s", command.Name(), strings.Join(names, " and "), spec.Plural(len(args), "argument"))
		}
		return nil
	}
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
