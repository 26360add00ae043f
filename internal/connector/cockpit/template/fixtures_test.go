package template_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/template"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// german has what downloaded and resaved templates have: translated names, help that is not
// well-formed, padded indexes, gaps between rows and columns, and a second mandatory sheet.
func german(t testing.TB) string {
	content, err := os.ReadFile("testdata/order.xml")
	require.NoError(t, err)
	return string(content)
}

// zipOf takes names and contents in turn.
func zipOf(t testing.TB, members ...string) []byte {
	var out bytes.Buffer
	files := zip.NewWriter(&out)
	for i := 0; i < len(members); i += 2 {
		file, err := files.Create(members[i])
		require.NoError(t, err)
		_, err = io.WriteString(file, members[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
	return out.Bytes()
}

func csvTemplates(t testing.TB) []byte {
	return zipOf(t,
		"Source data for Order/S_/NS/ITEM#FreeText.csv", "ORDER(k/*);ITEM(k);TEXT",
		"Source data for Order/S_HEAD#FreeText_Mandatory.csv", "\uFEFFORDER(k/*);NOTE;KIND(*)\r\n",
		"Source data for Order/S_UNUSED#FreeText.csv", "ORDER(k/*)",
		"__MACOSX/._S_HEAD#FreeText_Mandatory.csv", "\x00\x05",
	)
}

func parse(t testing.TB, name string, content []byte) *template.Template {
	t.Helper()
	parsed, err := template.Parse(name, content)
	require.NoError(t, err)
	return parsed
}

func table(name, fields string, rows ...system.Row) system.TableRows {
	return system.TableRows{Table: name, Fields: strings.Fields(fields), Rows: rows}
}

func fill(t testing.TB, empty *template.Template, tables ...system.TableRows) []byte {
	t.Helper()
	file, err := empty.Fill(tables)
	require.NoError(t, err)
	return file.Content
}
