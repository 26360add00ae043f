package compatibility

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// AddCommands adds a command with its flags, and all commands below it.
func (in Interface) AddCommands(command *cobra.Command) {
	in.Add("command " + command.CommandPath())
	for _, alias := range command.Aliases {
		in.Add("command "+command.CommandPath(), "alias "+alias)
	}
	add := func(flag *pflag.Flag) {
		item := "flag " + command.CommandPath() + " --" + flag.Name
		in.Add(item, "type "+flag.Value.Type(), fmt.Sprintf("default %q", flag.DefValue))
		if flag.Shorthand != "" {
			in.Add(item, "shorthand -"+flag.Shorthand)
		}
		if flag.Annotations[cobra.BashCompOneRequiredFlag] == nil {
			in.Add(item, "optional")
		}
	}
	command.InitDefaultVersionFlag()
	command.LocalFlags().VisitAll(add)
	command.InheritedFlags().VisitAll(add)
	for _, below := range command.Commands() {
		in.AddCommands(below)
	}
}
