package tablename_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
)

func TestNamesAreInCapitalsAndValuesAsTyped(t *testing.T) {
	const typed = `Function:z_read.rows( b[2]-low = 'it''s, (ok)', a=-1.5 )`
	assert.Equal(t, `function:Z_READ.ROWS(A='-1.5', B[2]-LOW='it''s, (ok)')`, tablename.Canonical(typed))
	assert.Equal(t, "ROWS", tablename.Short(typed))
	for text, message := range map[string]string{
		"view:A": "view is not a known kind", "report:A.B": "only a function has a result", "report:A(varaint='X')": "report has no option VARAINT",
		"function:A(B='1' C='2')": "on cannot be read", "function:A(B=1, b=2)": "B is given twice", "function:": "it cannot be read",
	} {
		_, err := tablename.Parse(text)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`function+commit:/A/B.C(D[1]-E='''', F=1)`)
	f.Fuzz(func(t *testing.T, text string) {
		if name, err := tablename.Parse(text); err == nil {
			again, err := tablename.Parse(name.String())
			require.NoError(t, err)
			require.Equal(t, name, again)
		}
	})
}
