package spreadsheet_test

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

func cells(text io.Reader, dialect spreadsheet.Dialect) (rows [][]string, err error) {
	for reader := spreadsheet.NewCSVReader(text, dialect); ; {
		row, err := reader.Row(";")
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row.Cells)
	}
}

func TestOnlyAnExportIsTidied(t *testing.T) {
	const text = " a ;\"=\"\"01\"\"\";\"3;b\"\"\"\n"
	rows, err := cells(strings.NewReader(text), spreadsheet.Verbatim)
	require.NoError(t, err)
	assert.Equal(t, [][]string{{" a ", `="01"`, `3;b"`}}, rows)
	rows, err = cells(strings.NewReader(text), spreadsheet.Export)
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"a", "01", `3;b"`}}, rows)
}

func TestOnlyAnExportHasALimitOnItsRows(t *testing.T) {
	long := strings.Repeat("x", 2*spreadsheet.MaxRowBytes)
	_, err := cells(strings.NewReader(long), spreadsheet.Export)
	require.ErrorContains(t, err, "line 1 is longer than the limit of 1 MiB")
	rows, err := cells(strings.NewReader(long), spreadsheet.Verbatim)
	require.NoError(t, err)
	assert.Len(t, rows[0][0], len(long))
}

// FuzzVerbatim compares with package csv, which is given the same text with its line ends made alike.
func FuzzVerbatim(f *testing.F) {
	for _, text := range []string{"a; b \r\n\r\n\"x\ry\";\"\"\"\"\r", "\";\n;\";\"3;a\n\"", `5" pipe`, `"a" ;b`, ` "a";b`, `"open`, `="01"`, "\x00;"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\uFEFF") {
			t.Skip("package csv does not decode")
		}
		oracle := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
		oracle.Comma, oracle.FieldsPerRecord = ';', -1
		want, wantErr := oracle.ReadAll()
		got, err := cells(iotest.OneByteReader(strings.NewReader(text)), spreadsheet.Verbatim)
		require.Equal(t, wantErr == nil, err == nil, "package csv: %v; ours: %v", wantErr, err)
		// Package csv skips blank lines.
		filled := func(rows [][]string) (kept [][]string) {
			for _, row := range rows {
				if len(row) > 1 || row[0] != "" {
					kept = append(kept, row)
				}
			}
			return kept
		}
		require.Equal(t, filled(want), filled(got))
	})
}
