package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestEveryCommandExplainsItself(t *testing.T) {
	var paths []string
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		_, path, _ := strings.Cut(command.CommandPath(), " ")
		paths = append(paths, path)
		assert.NotEmpty(t, helpTexts[path].details, command.CommandPath())
		assert.Contains(t, command.Long, helpTexts[path].details)
		for _, subcommand := range command.Commands() {
			check(subcommand)
		}
	}
	check((&app{}).rootCommand(false))

	assert.ElementsMatch(t, paths, slices.Collect(maps.Keys(helpTexts)))
}
