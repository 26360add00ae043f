package template_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/template"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestCSVTemplatesAreDescribedByTheirNamesAndHeaders(t *testing.T) {
	parsed := parse(t, "order.zip", csvTemplates(t))
	head, item := parsed.Structure("S_HEAD"), parsed.Structure("S_/NS/ITEM")
	require.Same(t, head, parsed.Structures[0])
	require.Equal(t, []spec.Field{{Name: "ORDER", Type: spec.Char, Key: true}, {Name: "NOTE", Type: spec.Char}, {Name: "KIND", Type: spec.Char}}, head.Fields)
	require.Equal(t, []string{"ORDER", "KIND"}, head.MandatoryFields)
	require.True(t, head.Mandatory)
	require.False(t, item.Mandatory)
	require.Equal(t, []string{"ORDER", "ITEM"}, system.Names(item.Key()))
	require.Equal(t, []string{"ORDER"}, system.Names(parsed.Owner(item)))
	require.ErrorContains(t, parsed.Check(head.Fields[1], "one\r\ntwo"), "carriage return")
}

func TestCSVFilesKeepTheirHeaderAndSeparator(t *testing.T) {
	filled := fill(t, parse(t, "order.zip", csvTemplates(t)),
		table("S_HEAD", "KIND ORDER NOTE", system.Row{"=A1", "0042", "a;b \"c\"\nd"}, system.Row{"Ü,", "43", ""}),
		table("S_/NS/ITEM", "ORDER TEXT", system.Row{"0042", " x"}), table("S_UNUSED", "ORDER"))
	files, err := zip.NewReader(bytes.NewReader(filled), int64(len(filled)))
	require.NoError(t, err)
	written := map[string]string{}
	for _, file := range files.File {
		content, err := fs.ReadFile(files, file.Name)
		require.NoError(t, err)
		written[file.Name] = string(content)
	}
	require.Equal(t, map[string]string{
		"Source data for Order/S_HEAD#FreeText_Mandatory.csv": "\uFEFFORDER(k/*);NOTE;KIND(*)\r\n0042;\"a;b \"\"c\"\"\nd\";=A1\r\n43;;Ü,\r\n",
		"Source data for Order/S_/NS/ITEM#FreeText.csv":       "ORDER(k/*);ITEM(k);TEXT\r\n0042;;\" x\"\r\n",
	}, written)
}

func TestAZipCountsAsUnpacked(t *testing.T) {
	file, err := parse(t, "order.zip", csvTemplates(t)).Fill([]system.TableRows{table("S_HEAD", "ORDER", system.Row{strings.Repeat("x", 100_000)})})
	require.NoError(t, err)
	require.Less(t, len(file.Content), 1000)
	require.Greater(t, file.Size, int64(100_000))
}

func TestABrokenZipIsRefusedWithThePlace(t *testing.T) {
	var huge bytes.Buffer
	files := zip.NewWriter(&huge)
	_, err := files.CreateRaw(&zip.FileHeader{Name: "S_HEAD#a.csv", UncompressedSize64: template.MaxBytes + 1})
	require.NoError(t, err)
	require.NoError(t, files.Close())

	for message, content := range map[string][]byte{
		"not a complete zip":                           csvTemplates(t)[:200],
		"unpacks to more than 512 MiB":                 huge.Bytes(),
		"no CSV file":                                  zipOf(t, "order.xml", german(t)),
		"orders.csv: the file's name is not like":      zipOf(t, "orders.csv", "ORDER(k)"),
		"S_HEAD#a.csv: the first line is not a header": zipOf(t, "S_HEAD#a.csv", ""),
		"S_HEAD#a.csv: the file is not UTF-8":          zipOf(t, "S_HEAD#a.csv", "\xff\xfeO\x00"),
		`column 2 has the heading "Order type"`:        zipOf(t, "S_HEAD#a.csv", "ORDER(k),Order type"),
		"S_HEAD: it has 0 key fields":                  zipOf(t, "S_HEAD#a.csv", "ORDER,NOTE"),
		"S_HEAD: the template has it twice":            zipOf(t, "S_HEAD#a.csv", "ORDER(k)", "S_HEAD#b.csv", "ORDER(k)"),
		"line 2: wrong number of fields":               zipOf(t, "S_HEAD#a.csv", "ORDER(k),NOTE\r\n1,a,b"),
	} {
		_, err := template.Parse("order.zip", content)
		require.ErrorContains(t, err, message)
	}
}
