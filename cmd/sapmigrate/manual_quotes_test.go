package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Readers search the manual for the words that they see, so a quote must follow its message.
func TestTheManualsQuotedMessagesAreInTheProgram(t *testing.T) {
	literals := stringLiterals(t, "activities", "cmd", "internal", "spec", "starter", "worker", "workflows")
	for name, header := range map[string]string{
		"docs/how-to/failures.md": "| The message contains |",
		"docs/how-to/reruns.md":   "| The preview says |",
	} {
		text, err := fs.ReadFile(os.DirFS(repository), name)
		require.NoError(t, err)
		quotes := quotesBelow(header, string(text))
		require.NotEmpty(t, quotes, "%s has no quotes below %q", name, header)
		for _, quote := range quotes {
			// An ellipsis stands for the part of a message that varies.
			pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(quote), "…", ".+"))
			assert.True(t, slices.ContainsFunc(literals, pattern.MatchString), "%s quotes %q, but no message has these words", name, quote)
		}
	}
}

var quoteInFirstColumn = regexp.MustCompile("(?m)^\\| `([^`]+)`")

// quotesBelow returns the code spans in the first column of the table that begins with header.
func quotesBelow(header, text string) (quotes []string) {
	_, rest, _ := strings.Cut(text, header)
	table, _, _ := strings.Cut(rest, "\n\n")
	for _, match := range quoteInFirstColumn.FindAllStringSubmatch(table, -1) {
		quotes = append(quotes, match[1])
	}
	return quotes
}

// stringLiterals returns the strings in the Go files below the folders. It leaves out tests, their tools and the simulator.
func stringLiterals(t *testing.T, folders ...string) (literals []string) {
	collect := func(node ast.Node) bool {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, err := strconv.Unquote(literal.Value)
			require.NoError(t, err)
			literals = append(literals, text)
		}
		return true
	}
	for _, folder := range folders {
		require.NoError(t, fs.WalkDir(os.DirFS(repository), folder, func(name string, _ fs.DirEntry, err error) error {
			switch {
			case name == "internal/testkit" || name == "internal/sim":
				return fs.SkipDir
			case err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path.Join(repository, name), nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, collect)
			}
			return err
		}))
	}
	return literals
}
