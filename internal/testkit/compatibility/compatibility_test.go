package compatibility

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// breaks compares through the text of a release's file.
func breaks(released, today Interface) []string { return today.Breaks(Parse(released.String())) }

func jsonOf[T any]() Interface {
	in := Interface{}
	in.AddJSON("run", reflect.TypeFor[T]())
	return in
}

func TestJSONKeysMayBeAddedButNotChanged(t *testing.T) {
	released := jsonOf[struct {
		Count int      `json:"count"`
		Keys  []string `json:"keys,omitempty"`
	}]()
	assert.Empty(t, breaks(released, jsonOf[struct {
		Renamed int64    `json:"count"`
		Keys    []string `json:"keys"`
		Added   bool     `json:"added"`
	}]()))
	assert.Equal(t, []string{
		"json run $.count had [always], and now has [integer]",
		"json run $.keys[] had [string], and now has [integer]",
	}, breaks(released, jsonOf[struct {
		Count int   `json:"count,omitempty"`
		Keys  []int `json:"keys,omitempty"`
	}]()))
	assert.Equal(t, []string{"json run $.count has been removed or renamed"}, breaks(released, jsonOf[struct {
		Count int      `json:"total"`
		Keys  []string `json:"keys"`
	}]()))
}

func TestTheKeysAreThoseThatEncodingJSONWrites(t *testing.T) {
	type left struct{ Hidden, Tie, Tagged, Inner int }
	type right struct {
		Tie   int
		Other string `json:"Tagged"`
	}
	type document struct {
		left
		right
		Hidden  time.Time
		Skipped int `json:"-"`
		Self    *document
	}
	text, err := json.Marshal(document{})
	require.NoError(t, err)
	var written map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(text, &written))
	assert.Equal(t, slices.Sorted(maps.Keys(written)), slices.Sorted(maps.Keys(keysOf(reflect.TypeFor[document]()))))
	assert.Equal(t, `json run $: object
json run $.Hidden: always; time
json run $.Inner: always; integer
json run $.Self: like json run $; object
json run $.Tagged: always; string
`, jsonOf[document]().String())
}

func TestFlagsMayBeAddedButNotChanged(t *testing.T) {
	commands := func(declare func(*cobra.Command)) Interface {
		in, root, list := Interface{}, &cobra.Command{Use: "tool"}, &cobra.Command{Use: "list"}
		root.AddCommand(list)
		declare(list)
		in.AddCommands(root)
		return in
	}
	released := commands(func(c *cobra.Command) { c.Flags().IntP("limit", "l", 10, "") })
	assert.Empty(t, breaks(released, commands(func(c *cobra.Command) {
		c.Parent().PersistentFlags().IntP("limit", "l", 10, "other words")
		c.Flags().Bool("all", false, "")
	})))
	for lost, declare := range map[string]func(*cobra.Command){
		"had [shorthand -l]": func(c *cobra.Command) { c.Flags().Int("limit", 10, "") },
		`had [default "10"]`: func(c *cobra.Command) { c.Flags().IntP("limit", "l", 20, "") },
		"had [type int]":     func(c *cobra.Command) { c.Flags().Uint8P("limit", "l", 10, "") },
		"has been removed":   func(c *cobra.Command) { c.Flags().IntP("most", "l", 10, "") },
	} {
		assert.Contains(t, strings.Join(breaks(released, commands(declare)), "\n"), "flag tool list --limit "+lost)
	}
}

func TestDefinitionKeysMayBeAddedButNotChanged(t *testing.T) {
	definitions := func(replacements ...string) Interface {
		in := Interface{}
		require.NoError(t, in.AddDefinitions(strings.NewReplacer(replacements...).Replace(`{"definitions": {
			"job": {"additionalProperties": false, "required": [], "properties": {"steps": {"items": {"$ref": "#/definitions/step"}}}},
			"step": {"properties": {"mode": {"enum": ["a", "b"]}, "size": {"default": 4, "$ref": "#/definitions/count"}}},
			"count": {"type": ["integer", "string"]}}}`), "job"))
		return in
	}
	assert.Empty(t, breaks(definitions(), definitions(`"b"`, `"b", "c"`, `"string"`, `"string", "null"`, "count", "number")))
	for expected, change := range map[string][]string{
		`definition job.steps.mode had ["b"]`:        {`"b"`, `"c"`},
		"definition job.steps.size had [default 4]":  {"4", "5"},
		"definition job.steps.size had [string]":     {`, "string"`, ""},
		"definition job.steps.size has been removed": {"size", "length"},
		"definition job.steps had [optional]":        {"[]", `["steps"]`},
	} {
		assert.Contains(t, strings.Join(breaks(definitions(), definitions(change...)), "\n"), expected)
	}
}
