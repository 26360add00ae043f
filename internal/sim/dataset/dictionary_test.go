package dataset_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim/dataset"
	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// A value that the dictionary forbids would be rejected by a dry run.
func TestDataKeepsToTheDictionary(t *testing.T) {
	t.Parallel()
	for _, release := range []ddic.Release{ddic.ECC, ddic.S4} {
		dictionary, err := ddic.Standard(release)
		require.NoError(t, err)
		database := db.New(dictionary.Tables(), db.Binary)
		require.NoError(t, dataset.Customize(database, release))
		for _, table := range dictionary.Tables() {
			assertAllCodesAreNamed(t, database, table)
		}
		require.NoError(t, dataset.Generate(database, release, 24, 1))
		rows := map[string][]ddic.Record{}
		for _, table := range dictionary.Tables() {
			rows[table.Name] = database.Rows(table.Name)
		}
		for _, table := range dictionary.Tables() {
			for _, field := range table.Fields {
				key := table.ForeignKey(field.Name)
				for _, row := range rows[table.Name] {
					value := row.Get(field.Name)
					if row.Filled(field.Name) && (!field.Meaning().Takes(value) || (key != nil && !hasEntry(rows[key.CheckTable], row, key))) {
						t.Errorf("%s: %s-%s cannot be %q", release, table.Name, field.Name, value)
						break
					}
				}
			}
		}
	}
}

func assertAllCodesAreNamed(t *testing.T, database *db.Database, texts *ddic.Structure) {
	t.Helper()
	if key := texts.ForeignKey(texts.Fields[texts.KeyLength-1].Name); key != nil && key.ForTexts {
		english := slices.DeleteFunc(database.Rows(texts.Name), func(row ddic.Record) bool { return row.Get("SPRAS") != ddic.English })
		assert.Len(t, english, len(database.Rows(key.CheckTable)), texts.Name)
	}
}

// hasEntry compares the parts of a foreign key that are filled fields of the row, or constants.
func hasEntry(entries []ddic.Record, row ddic.Record, key *ddic.ForeignKey) bool {
	return slices.ContainsFunc(entries, func(entry ddic.Record) bool {
		for i, value := range entry.Key()[entry.KeyLength-len(key.Parts):] {
			part := key.Parts[i]
			if (row.Has(part) && row.Filled(part) && row.Get(part) != value) || (part[0] == '\'' && strings.Trim(part, "'") != value) {
				return false
			}
		}
		return true
	})
}
