package macro_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/macro"
)

// It is still the 30th in UTC.
var today = time.Date(2024, time.March, 31, 0, 30, 0, 0, time.FixedZone("", 3600))

func TestMacrosGiveDigits(t *testing.T) {
	for filter, want := range map[string]string{
		"A = '[TODAY]' OR A = [today]":                         "A = '20240331' OR A = 20240331",
		"[CURRENTYEAR]0101":                                    "20240101",
		"[FIRSTDAYOFMONTH] [LASTDAYOFMONTH]":                   "20240301 20240331",
		"[FIRSTDAYOFLASTMONTH] [LASTDAYOFLASTMONTH]":           "20240201 20240229",
		"[ADDDAY([TODAY],1)] [ADDDAY( TODAY , -31 )]":          "20240401 20240229",
		"[ADDMONTH([TODAY],-1)] [ADDMONTH(20240131,+13)]":      "20240229 20250228",
		"[ADDYEAR([LASTDAYOFLASTMONTH],-1)]":                   "20230228",
		"[GETYEAR(ADDMONTH(TODAY,-3))][GETMONTH([TODAY])]":     "202303",
		"[ADDDAY([CURRENTYEAR]0101,-[GETDAY([TODAY])])]":       "20231201",
		"[GETDAY([FIRSTDAYOFMONTH])] AND B = '[other] [x(1)]'": "01 AND B = '[other] [x(1)]'",
	} {
		got, err := macro.Expand(filter, today)
		require.NoError(t, err, filter)
		assert.Equal(t, want, got)
	}
}

func TestAMalformedMacroIsNamed(t *testing.T) {
	for filter, message := range map[string]string{
		"[ADDDAY([TODAY])]":          "ADDDAY takes a date and a whole number",
		"[ADDDAY([CURRENTYEAR],1)]":  `"2024" is not a valid date`,
		"[ADDDAY([TODAY],1]":         "is not a complete date macro",
		"[ADDDAY(ADDWEEK(TODAY),1)]": "The functions are",
		"[GETDAY(TODAY,1)]":          "takes only a date",
		"[ADDYEAR(TODAY,9000)]":      "the year 11024",
	} {
		_, err := macro.Expand(filter, today)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("A > '[ADDDAY([GETYEAR(TODAY)]0101,-1)]'")
	f.Fuzz(func(t *testing.T, filter string) {
		if once, err := macro.Expand(filter, today); err == nil {
			again, err := macro.Expand(once, today.AddDate(1, 1, 1))
			require.NoError(t, err)
			require.Equal(t, once, again)
		}
	})
}
