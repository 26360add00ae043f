package snapshot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
)

func TestARecipeChangesOnlyWithTheExpressionBehindAColumn(t *testing.T) {
	t.Parallel()
	recipe := func(sql string) snapshot.Recipe {
		made, err := snapshot.RecipeOf(t.Context(), sql, []string{"ID"})
		require.NoError(t, err)
		return made
	}
	first := recipe("SELECT 'C' || KUNNR AS ID FROM KNA1")
	for sql, same := range map[string]bool{
		"select NAME1, ('C'||k.kunnr) id from KNA1 k join KNB1 b using (KUNNR) where LOEVM = ''": true,
		"SELECT * FROM (SELECT 'C' || N AS ID FROM (SELECT KUNNR AS N FROM KNA1))":               true,
		"WITH c(ID) AS (SELECT 'C' || KUNNR FROM KNA1) SELECT c.* FROM T JOIN c ON true":         true,
		"SELECT 'V' || LIFNR AS ID FROM LFA1 UNION ALL SELECT 'C' || KUNNR FROM KNA1":            true,
		"SELECT * REPLACE ('C' || KUNNR AS ID) FROM KNA1":                                        true,
		"SELECT 'C' || KUNNR AS N, N AS ID FROM KNA1":                                            true,
		"":                                    false,
		"SELECT KUNNR AS ID FROM KNA1":        false,
		"SELECT 'c' || KUNNR AS ID FROM KNA1": false,
		"SELECT 'C' || KUNNR AS ID FROM (SELECT ltrim(KUNNR, '0') AS KUNNR FROM KNA1)":                false,
		"WITH KNA1 AS (SELECT SORTL AS KUNNR FROM KNA1) SELECT 'C' || KUNNR AS ID FROM KNA1":          false,
		"SELECT 'V' || LIFNR AS ID, 1 FROM LFA1 UNION ALL SELECT KUNNR, 'C' || KUNNR AS ID FROM KNA1": false,
	} {
		assert.Equal(t, same, first.Agrees(recipe(sql)), sql)
	}
	assert.True(t, recipe("").Agrees(recipe("SELECT t.ID FROM T t")))
}
