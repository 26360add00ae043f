package schema

import (
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The databases that testdata/README.md describes.
const (
	olderDatabase    = "testdata/server-1.28.1.db.gz"
	releasedDatabase = "testdata/server-1.32.1.db.gz"
)

type database struct {
	t    *testing.T
	path string
}

func emptyDatabase(t *testing.T) database {
	return database{t, filepath.Join(t.TempDir(), "a name with ? and #.db")}
}

func unpack(t *testing.T, fixture string) database {
	file, err := os.Open(fixture)
	require.NoError(t, err)
	defer file.Close()
	packed, err := gzip.NewReader(file)
	require.NoError(t, err)
	content, err := io.ReadAll(packed)
	require.NoError(t, err)
	d := emptyDatabase(t)
	require.NoError(t, os.WriteFile(d.path, content, 0o600))
	return d
}

func (d database) texts(query string) []string {
	d.t.Helper()
	db, err := open(d.path)
	require.NoError(d.t, err)
	defer db.Close()
	tx, err := db.BeginTx(d.t.Context(), nil)
	require.NoError(d.t, err)
	texts, err := queryTexts(d.t.Context(), tx, query)
	require.NoError(d.t, err)
	require.NoError(d.t, tx.Commit())
	return texts
}

// structure describes the columns, indexes and triggers. It ignores the order of the columns, since an upgrade adds them at the end.
func (d database) structure() []string {
	return d.texts(`
		SELECT concat_ws(' ', 'column', t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk, c.hidden)
			FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' AND t.name != '` + versionsTable + `'
		UNION ALL SELECT concat_ws(' ', 'index', t.name, i.name, i."unique", c.seqno, c.name, c."desc")
			FROM sqlite_schema t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c WHERE t.type = 'table'
		UNION ALL SELECT concat_ws(' ', type, name) FROM sqlite_schema WHERE type != 'table'
		ORDER BY 1`)
}

// workflows describes what the server has stored of its workflows.
func (d database) workflows() []string {
	return d.texts(`
		SELECT concat_ws(' ', 'state', workflow_id, hex(run_id), hex(data)) FROM executions
		UNION ALL SELECT concat_ws(' ', 'history', hex(tree_id), node_id, hex(data)) FROM history_node
		UNION ALL SELECT concat_ws(' ', 'listed', workflow_id, run_id, status, quote(start_time), quote(close_time), hex(memo), quote(search_attributes),
			BuildIds) FROM executions_visibility
		ORDER BY 1`)
}

func (d database) content() []byte {
	content, err := os.ReadFile(d.path)
	require.NoError(d.t, err)
	return content
}

func freshStructure(t *testing.T, s server) []string {
	d := emptyDatabase(t)
	require.NoError(t, s.prepare(t.Context(), d.path))
	return d.structure()
}

// futureServer is the linked server with one more upgrade step, and one more column in the visibility table.
func futureServer(t *testing.T, step string) server {
	files := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(linkedServer().files, "sqlite", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = fs.ReadFile(linkedServer().files, name)
		}
		return err
	}))
	files[mainUpgrades+"/v99.0/manifest.json"] = &fstest.MapFile{Data: []byte(`{"CurrVersion": "99.0", "SchemaUpdateCqlFiles": ["step.sql"]}`)}
	files[mainUpgrades+"/v99.0/step.sql"] = &fstest.MapFile{Data: []byte(step)}
	files[mainTables].Data = append(files[mainTables].Data, step...)
	files[visibilityTables].Data = append(files[visibilityTables].Data, "ALTER TABLE executions_visibility ADD COLUMN future TEXT;"...)
	return server{"99.0.0", files}
}

// This test fails if go.mod names a server whose tables the upgrade does not produce.
func TestAnUpgradedDatabaseHasTheTablesOfANewOneAndKeepsItsWorkflows(t *testing.T) {
	servers := map[string]server{"the linked server": linkedServer(), "a future server": futureServer(t, "CREATE TABLE future (id INT);")}
	for _, fixture := range []string{olderDatabase, releasedDatabase} {
		for name, s := range servers {
			t.Run(filepath.Base(fixture)+" to "+name, func(t *testing.T) {
				d, fresh := unpack(t, fixture), freshStructure(t, s)
				workflows := d.workflows()
				require.NotEmpty(t, workflows)
				if fixture == olderDatabase {
					require.NotEqual(t, fresh, d.structure())
				}

				require.NoError(t, s.prepare(t.Context(), d.path))
				assert.Equal(t, fresh, d.structure())
				assert.Equal(t, workflows, d.workflows())
				assert.NotEmpty(t, d.texts(`SELECT rowid FROM executions_visibility_fts_keyword_list('BuildIds : unversioned')`), "the full-text index")

				upgraded := d.content()
				require.NoError(t, s.prepare(t.Context(), d.path))
				assert.Equal(t, upgraded, d.content(), "a second start changes nothing")
			})
		}
	}
}

func TestAFailedUpgradeChangesNothing(t *testing.T) {
	brokenVisibility := futureServer(t, "CREATE TABLE future (id INT);")
	file := brokenVisibility.files.(fstest.MapFS)[visibilityTables]
	file.Data = []byte(strings.Replace(string(file.Data), "search_attributes ", "needed TEXT NOT NULL, search_attributes ", 1))
	for cause, s := range map[string]server{
		"no such table: missing":       futureServer(t, "DROP TABLE executions; DROP TABLE missing;"),
		"executions_visibility.needed": brokenVisibility,
	} {
		d := unpack(t, olderDatabase)
		before := d.content()
		err := s.prepare(t.Context(), d.path)
		require.ErrorContains(t, err, "cannot be upgraded from Temporal server 1.28.1 (tables 0.9) to 99.0.0 (tables 99.0). Nothing was changed")
		require.ErrorContains(t, err, cause)
		assert.Equal(t, before, d.content())
	}
}

func TestAFailedCreationLeavesNoTables(t *testing.T) {
	d := emptyDatabase(t)
	require.ErrorContains(t, futureServer(t, "DROP TABLE missing;").prepare(t.Context(), d.path), "no such table: missing")
	assert.Empty(t, d.structure())
}

func TestADatabaseOfANewerServerIsRefused(t *testing.T) {
	future, linked := futureServer(t, "CREATE TABLE future (id INT);"), linkedServer()
	for name, newer := range map[string]server{
		"server and tables": future,
		"server only":       {future.version, linked.files},
		"tables only":       {linked.version, future.files},
	} {
		t.Run(name, func(t *testing.T) {
			d := unpack(t, releasedDatabase)
			require.NoError(t, newer.prepare(t.Context(), d.path))
			before := d.content()
			require.ErrorContains(t, Prepare(t.Context(), d.path), "a newer sapmigrate has used this database, with Temporal server "+newer.version)
			assert.Equal(t, before, d.content())
		})
	}
}
