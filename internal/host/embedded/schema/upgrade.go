package schema

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// upgrade is one of Temporal's steps from one version of the main tables to the next.
type upgrade struct {
	Version string   `json:"CurrVersion"`
	Files   []string `json:"SchemaUpdateCqlFiles"`
}

// upgrades returns at least one step, oldest first.
func (s server) upgrades() ([]upgrade, error) {
	manifests, err := fs.Glob(s.files, mainUpgrades+"/*/manifest.json")
	if err != nil {
		return nil, err
	}
	if len(manifests) == 0 {
		return nil, fmt.Errorf("the module of Temporal server %s has no manifests in %s", s.version, mainUpgrades)
	}
	upgrades := make([]upgrade, len(manifests))
	for i, manifest := range manifests {
		text, err := fs.ReadFile(s.files, manifest)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &upgrades[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", manifest, err)
		}
		for at, name := range upgrades[i].Files {
			upgrades[i].Files[at] = path.Join(path.Dir(manifest), name)
		}
	}
	slices.SortFunc(upgrades, func(a, b upgrade) int { return compareVersions(a.Version, b.Version) })
	return upgrades, nil
}

func (s server) upgrade(ctx context.Context, tx *sql.Tx, from versions, upgrades []upgrade) error {
	for _, step := range upgrades {
		if isNewer(step.Version, from.Tables) {
			if err := s.run(ctx, tx, step.Files...); err != nil {
				return err
			}
		}
	}
	return s.rebuildVisibility(ctx, tx)
}

// visibility is the table from which the server lists workflows. The names of its full-text indexes begin with its name.
const visibility = "executions_visibility"

// rebuildVisibility creates the visibility tables again, and copies the rows. Temporal changes these tables
// without raising their version and has no upgrade steps for them, so this is done for every new server.
// SQLite fills the generated columns, and the table's triggers fill the full-text indexes.
func (s server) rebuildVisibility(ctx context.Context, tx *sql.Tx) error {
	// table_info leaves out the generated columns.
	columns, err := queryTexts(ctx, tx, "SELECT name FROM pragma_table_info(?)", visibility)
	if err != nil {
		return err
	}
	indexes, err := queryTexts(ctx, tx, "SELECT name FROM pragma_table_list WHERE type = 'virtual' AND name GLOB ?", visibility+"*")
	if err != nil {
		return err
	}
	stored := strings.Join(columns, ", ")
	statements := fmt.Sprintf("CREATE TABLE old_visibility AS SELECT %s FROM %s; DROP TABLE %[2]s;", stored, visibility)
	for _, index := range indexes {
		statements += "DROP TABLE " + index + ";"
	}
	if _, err := tx.ExecContext(ctx, statements); err != nil {
		return err
	}
	if err := s.run(ctx, tx, visibilityTables); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM old_visibility; DROP TABLE old_visibility", visibility, stored))
	return err
}
