package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// simulated is the JSON result of a simulator that is listening.
type simulated struct {
	Kind     string `json:"kind"`
	URL      string `json:"url"`
	User     string `json:"user"`
	Password string `json:"password"`
}

func (a *app) simCommand() *cobra.Command {
	var options sim.Options
	var listen string
	command := &cobra.Command{
		Use:   "sim --kind ecc|s4",
		Short: "Start a simulated SAP system, which answers SOAP RFC calls and OData requests",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if listen == "" {
				listen = map[string]string{"ecc": "127.0.0.1:8001", "s4": "127.0.0.1:8002"}[options.Kind]
			}
			_, at, err := a.simulate(options, listen)
			if err != nil {
				return err
			}
			return serveUntilStopped(a, command, at, func(out terminal.Printer) {
				out.Linef("Simulated %s listening on %s (user %s, password %s)", at.Kind, at.URL, at.User, at.Password)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Kind, "kind", "", "the `kind` of system: ecc or s4")
	flags.StringVar(&listen, "listen", "", "the `address` to listen on (default 127.0.0.1:8001 for ecc, 127.0.0.1:8002 for s4)")
	flags.IntVar(&options.Generate, "generate", 0, "generate `N` objects of each kind")
	flags.Uint64Var(&options.Seed, "seed", 1, "the same `number` always generates the same data")
	flags.StringVar(&options.DataDir, "data", "", "a `folder` of TABLE.csv files that fill the system's tables")
	flags.DurationVar(&options.Latency, "latency", 0, "a `delay` that is added to each call, such as 40ms")
	flags.IntVar(&options.WorkProcesses, "work-processes", 64, "how many calls the system handles at the same time")
	flags.StringVar(&options.Reader, "reader", "", "the generation of RFC_READ_TABLE: classic, early or current (default classic for ecc, current for s4)")
	flags.StringVar(&options.Collation, "collation", "binary", "how the database sorts text: binary or linguistic")
	flags.StringSliceVar(&options.Denied, "deny", nil, "the `names` of tables and functions that the user is not authorized for")
	flags.BoolVar(&options.Stateless, "stateless", false, "keep no session between calls (ignore session_mode), as an SAP system does by default")
	flags.DurationVar(&options.SessionTimeout, "session-timeout", 30*time.Second, "how long an idle session keeps its work and locks")
	flags.StringVar(&options.SystemID, "system-id", "", "the system's id (default ECC or S4H)")
	flags.BoolVar(&options.Idempotent, "idempotent", false, "accept idempotent OData requests (RequestID), as a Gateway does that is set up for them")
	flags.BoolVar(&options.NoRFC, "no-rfc", false, "serve only OData, as S/4HANA Cloud does")
	return command
}

// simulate serves a simulator until the command ends.
func (a *app) simulate(options sim.Options, address string) (*sim.Server, simulated, error) {
	system, err := sim.New(options)
	if err != nil {
		return nil, simulated{}, usage(err)
	}
	a.onClose(system.Close)
	url, err := a.serveHTTP(address, system)
	return system, simulated{Kind: options.Kind, URL: url + "?client=" + sim.Client, User: sim.User, Password: sim.Password}, err
}
