package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func initIn(t *testing.T, folder, object string) initResult {
	t.Helper()
	done, err := writeExample(folder, object)
	require.NoError(t, err)
	return done
}

func TestADefinitionThatIsWrittenBesideTheCompanyTakesItsVariables(t *testing.T) {
	folder := t.TempDir()
	assert.Equal(t, "company.yaml", initIn(t, folder, "company").variablesIn)
	wave := filepath.Join(folder, "company.yaml")
	text, err := os.ReadFile(wave)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(wave, []byte(strings.Replace(string(text), `["1000", `, `["DE01", `, 1)), 0o600))

	assert.Equal(t, "company.yaml", initIn(t, folder, "sales-order-api").variablesIn)
	def, err := spec.ReadFile(filepath.Join(folder, "sales-order-api.yaml"))
	require.NoError(t, err)
	assert.Contains(t, def.SourceFilters[0], "'DE01'")

	assert.Equal(t, "stock.yaml", initIn(t, t.TempDir(), "stock").variablesIn)
	assert.Empty(t, initIn(t, t.TempDir(), "bank").variablesIn)
}

func TestInitNamesTheDefinitionsThatItKeepsAndThatDiffer(t *testing.T) {
	folder := t.TempDir()
	initIn(t, folder, "bank")
	initIn(t, folder, "sales-order") // with variables of its own
	older := filepath.Join(folder, "material.yaml")
	require.NoError(t, os.WriteFile(older, []byte("name: material\n"), 0o600))

	assert.Equal(t, []string{"material.yaml", "sales-order.yaml"}, initIn(t, folder, "company").Kept)
	text, err := os.ReadFile(older)
	require.NoError(t, err)
	assert.Equal(t, "name: material\n", string(text))
}

func TestInitDraftsADefinitionAndOverwritesNoFile(t *testing.T) {
	s := newSandbox(t, 3, sim.Options{})
	made := document[draftResult](s.succeed("init", "--bapi", "bapi_bank_create", "--table", " bnka", "--json"))
	assert.Equal(t, []string{"bnka.yaml"}, made.Files)
	assert.Len(t, made.Questions, strings.Count(s.read("bnka.yaml"), "# QUESTION "))
	assert.Contains(t, s.succeed("validate", "bnka.yaml").stdout.String(), "still a draft with "+spec.Plural(len(made.Questions), "open question"))
	s.write("bnka.yaml", strings.ReplaceAll(s.read("bnka.yaml"), "QUESTION", "Answered"))
	assert.NotContains(t, s.succeed("validate", "bnka.yaml").stdout.String(), "draft")

	s.write("banks.yaml", "hours of work")
	assert.Contains(t, s.exits(exitUsage, "init", "banks", "--bapi", "BAPI_BANK_CREATE", "--table", "BNKA").stderr.String(), "banks.yaml exists already")
	assert.Equal(t, "hours of work", s.read("banks.yaml"))

	for message, args := range map[string][]string{
		"needs --table":              {"--bapi", "BAPI_BANK_CREATE"},
		"either --bapi or --service": {"--table", "BNKA"},
		"has no function BAPI_NONE":  {"--bapi", "BAPI_NONE", "--table", "BNKA"},
		"is not valid":               {"../elsewhere", "--bapi", "BAPI_BANK_CREATE", "--table", "BNKA"},
	} {
		assert.Contains(t, s.exits(exitUsage, append([]string{"init"}, args...)...).stderr.String(), message)
	}
}
