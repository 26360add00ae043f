package spec_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

func tableMigration(name string) string {
	return "{name: " + name + ", cycle: own, source_system: ecc, source_table: T, target_system: s4, target_table: T, target_bapi: F, bapi_table_param: ROWS}"
}

// waveFile writes a wave beside the files a.yaml, b.yaml, c.yaml and broken.yaml.
func waveFile(t *testing.T, migrations string) string {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"a": tableMigration("a"), "b": tableMigration("b"), "c": tableMigration("c"), "broken": "name: broken\nsessions: many",
		"wave": "kind: wave\ncycle: mock1\nmigrations:\n" + migrations,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".yaml"), []byte(text), 0o600))
	}
	return filepath.Join(folder, "wave.yaml")
}

func TestAWaveInlinesItsFilesAndGivesThemItsCycle(t *testing.T) {
	file := waveFile(t, "- {file: a.yaml}\n- {file: b.yaml, depends_on: a.yaml}\n- {definition: "+tableMigration("c")+", depends_on: [a, b]}")
	require.Equal(t, spec.KindWave, spec.KindOfFile(file))
	require.Equal(t, spec.KindMigration, spec.KindOfFile(filepath.Join(filepath.Dir(file), "a.yaml")))

	wave, err := spec.ReadWave(file)

	require.NoError(t, err)
	require.Equal(t, "wave.mock1", wave.WorkflowID())
	for i, dependsOn := range [][]string{nil, {"a"}, {"a", "b"}} {
		require.Equal(t, dependsOn, wave.Migrations[i].DependsOn)
		require.Equal(t, "mock1", wave.Migrations[i].Definition.Cycle)
		require.Equal(t, 200, wave.Migrations[i].Definition.BatchSize)
	}
	again, err := wave.Complete()
	require.NoError(t, err)
	require.Equal(t, wave.Fingerprint(), again.Fingerprint())
}

func TestAWrongWaveIsRefusedWithItsLine(t *testing.T) {
	for migrations, cause := range map[string]string{
		"- {file: a.yaml, depends_on: c}\n- {file: b.yaml, depends_on: a}\n- {file: c.yaml, depends_on: b}": "wave.yaml:4: migrations[0].depends_on: these migrations depend on each other, so none of them can start: a -> c -> b -> a",
		"- {file: a.yaml, depends_on: a}":                   "none of them can start: a -> a",
		"- {file: a.yaml}\n- {file: b.yaml, depends_on: z}": `wave.yaml:5: migrations[1].depends_on: "z" is neither`,
		"- {file: a.yaml}\n- {file: a.yaml}":                "wave.yaml:5: migrations[1]: a is in the wave twice",
		"- {file: absent.yaml}":                             "wave.yaml:4: migrations[0].file: the definition cannot be read: open ",
		"- {file: broken.yaml}":                             "broken.yaml:2: sessions",
		"- {depends_on: a}":                                 "needs a file or a definition",
		"- {definition: {name: a}}":                         "wave.yaml:4: migrations[0].definition.source_system: is required",
		"- {definition: " + tableMigration("wave") + "}":    "also the wave's name",
		"- {file: a.yaml, after: b}":                        `unknown key "after"`,
		"":                                                  "must list 1 to 100 migrations",
	} {
		_, err := spec.ReadWave(waveFile(t, migrations))
		require.ErrorContains(t, err, cause)
	}
}

func TestAWorkerReadsNoFileThatAWaveNames(t *testing.T) {
	file := filepath.Join(filepath.Dir(waveFile(t, "")), "a.yaml")
	_, err := spec.ParseWave("input", []byte(`{"kind": "wave", "migrations": [{"file": "`+filepath.ToSlash(file)+`"}]}`))
	require.ErrorContains(t, err, "a worker reads no files")
}
