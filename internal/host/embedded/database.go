package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/primitives/timestamp"
	"go.temporal.io/server/common/resolver"
	schema "go.temporal.io/server/schema/sqlite"

	"github.com/sapmigrate/sapmigrate/spec"
)

// retentionDays outlasts a migration project, whose rehearsals are its evidence.
const retentionDays = 365

// prepareDatabase gives the file at path its tables and namespace, where it lacks them.
func prepareDatabase(path string) (*config.SQL, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite would make the file readable by all. Its side files copy this mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, privateFile); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	database := &config.SQL{
		PluginName: sqlite.PluginName,
		// The plugin puts the name into a URI as it stands.
		DatabaseName: (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(),
		ConnectAttributes: map[string]string{
			"mode":         "rw",
			"busy_timeout": "10000",
			// A killed process loses nothing. A power cut can undo the last steps,
			// which then run again, and the ledger makes that safe.
			"journal_mode": "wal",
			"synchronous":  "normal",
		},
	}
	if err := createTables(database); err != nil {
		return nil, err
	}
	attributes := map[string]enums.IndexedValueType{}
	for _, name := range spec.Attributes() {
		attributes[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
	}
	namespace, err := schema.NewNamespaceConfig(clusterName, client.DefaultNamespace, false, attributes)
	if err != nil {
		return nil, err
	}
	namespace.Detail.Config.Retention = timestamp.DurationFromDays(retentionDays)
	return database, schema.CreateNamespaces(database, namespace)
}

// createTables uses one transaction, so that a crash leaves all tables or none.
// The plugin has a single connection, which is why BEGIN covers what follows.
func createTables(database *config.SQL) error {
	db, err := sql.NewSQLAdminDB(sqlplugin.DbKindUnknown, database, resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler)
	if err != nil {
		return err
	}
	defer db.Close()
	if tables, err := db.ListTables(database.DatabaseName); err != nil || len(tables) > 0 {
		return err
	}
	if err := db.Exec("BEGIN"); err != nil {
		return err
	}
	if err := schema.SetupSchemaOnDB(db); err != nil {
		return errors.Join(fmt.Errorf("create tables: %w", err), db.Exec("ROLLBACK"))
	}
	return db.Exec("COMMIT")
}
