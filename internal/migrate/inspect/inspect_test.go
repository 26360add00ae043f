package inspect_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

func TestAnUnreachableSystemIsRetriedAndDoesNotBlock(t *testing.T) {
	l := harness.New(t, 1)
	l.S4.Intercept(func(call sim.Call) sim.Fault { return sim.Fault{DropRequest: call.Value("QUERY_TABLE") == "T006"} })
	_, err := inspect.Run(t.Context(), l.Example("rates"), l.Env.Systems())
	require.Error(t, err)
	assert.False(t, fault.IsPermanent(err))
}

func TestAnAmountWithNoKnownCurrencyCannotGoToABAPI(t *testing.T) {
	l := harness.New(t, 0)
	def := l.Example("accounting-document")
	for i, entry := range def.Children[1].FieldMapping {
		if entry.SourceField == "DMBTR" {
			def.Children[1].FieldMapping[i].Transform = entry.Transform[:1]
		}
	}
	inspection, err := l.Inspect(def)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(inspection.Validation.Checks, func(c spec.Check) bool {
		return c.Name == spec.CheckTransforms && c.Severity == spec.SeverityError && strings.Contains(c.Message, "local_amounts.DMBTR")
	}), "%+v", inspection.Validation)
}

func TestADefinitionThatIsNoLongerValidIsNotRetried(t *testing.T) {
	l := harness.New(t, 1)
	def := l.Rates()
	def.BAPITableParam = "LINES"
	_, err := inspect.Valid(t.Context(), def, l.Env.Systems())
	require.ErrorContains(t, err, "LINES")
	assert.True(t, fault.IsPermanent(err))
}

func TestTheShippedDefinitionsAskForNoAction(t *testing.T) {
	l := harness.New(t, 1)
	for _, name := range slices.Concat(examples.Objects, examples.Alternatives) {
		def := l.Example(name)
		m, err := inspect.Map(t.Context(), def, l.Env.Systems())
		require.NoError(t, err)
		found := m.Inspection()
		require.NotNil(t, found.Mapping, name)
		for p, part := range found.Mapping.Parts {
			for _, field := range part.Fields {
				assert.False(t, field.TypeConflict, "%s: %+v", name, field)
			}
			if p > 0 {
				for joined := range def.Children[p-1].Join {
					assert.NotContains(t, part.UnmappedSource, joined, name)
				}
			}
		}
		assert.False(t, slices.ContainsFunc(found.Suggestions, spec.Suggestion.Open), name)
	}
}
