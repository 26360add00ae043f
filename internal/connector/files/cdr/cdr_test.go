package cdr

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/cdr/cdrtest"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	table = cdrtest.Table{Name: "/ABC/ITEM", Fields: []spec.Field{
		{Name: "ID", Type: spec.Numc, Length: 4, Key: true},
		{Name: "/ABC/TEXT", Type: spec.Char, Length: 20},
		{Name: "DAY", Type: spec.Dats, Length: 8},
		{Name: "AT", Type: spec.Tims, Length: 6},
		{Name: "AMOUNT", Type: spec.Curr, Length: 23, Decimals: 2},
		{Name: "GUID", Type: spec.Raw, Length: 4},
		{Name: "NOTE", Type: spec.Strg},
	}}
	rows = [][]string{
		{"0001", " a <b> & 商品", "20240229", "240000", "-123456789012345678901.50", "00FF0000", "two\nlines "},
		{"0002", "", "00000000", "000000", "0.00", "00000000", ""},
		{"0003", "]]>", "20240231", "135033", "45.00", "01020304", "\r"},
	}
)

func readAll(content io.Reader) (all [][]string, err error) {
	file, err := Open("T_00001.xml", content)
	if err != nil {
		return nil, err
	}
	return all, file.Read(context.Background(), system.Names(file.Fields()), func(page []system.Row) error {
		for _, row := range page {
			all = append(all, row)
		}
		return nil
	})
}

func TestValuesComeInInternalForm(t *testing.T) {
	clean := string(table.Bytes(t, rows...))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(clean, "utf-8", "utf-16", 1))
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean":            clean,
		"byte order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"indented":         strings.ReplaceAll(clean, "</DAY><AT>", "</DAY>\r\n  <!-- a note --><AT>") + "\r\n",
		"initial left out": strings.NewReplacer("<NOTE/>", "", "<DAY>0000-00-00</DAY>", "", "<AMOUNT>0.0</AMOUNT>", "").Replace(clean),
		"CDATA":            strings.Replace(clean, " a &lt;b&gt; &amp; ", "<![CDATA[ a <b> & ]]>", 1),
	} {
		got, err := readAll(iotest.OneByteReader(strings.NewReader(content)))
		require.NoError(t, err, name)
		assert.Equal(t, rows, got, name)
	}
	file, err := Open("T", strings.NewReader(clean))
	require.NoError(t, err)
	assert.Equal(t, table.Fields, file.Fields())
}

func TestAFileThatIsCutOffAnywhereIsRefused(t *testing.T) {
	whole := table.Bytes(t, rows...)
	for length := range whole {
		_, err := readAll(bytes.NewReader(whole[:length]))
		require.ErrorContains(t, err, "T_00001.xml", "after %d bytes", length)
		require.True(t, fault.IsPermanent(err))
	}
}

func TestWhatWouldLoseAValueIsRefused(t *testing.T) {
	for message, edit := range map[string][2]string{
		"row 2: it has a field X, which NAMETAB does not list": {"<ID>0002", "<X/><ID>0002"},
		"row 2, field ID: the row has this field twice":        {"<ID>0002", "<ID/><ID>0002"},
		"row 3, field AMOUNT":                                  {">45.0<", ">45.001<"},
		"is not Base64":                                        {"AQIDBA==", "A"},
		"may hold rows that would be lost":                     {"</DATA>", "</DATA><DATA/>"},
		"a second document":                                    {"</asx:abap>", "</asx:abap><a/>"},
		"DOCTYPE":                                              {"<asx:abap ", "<!DOCTYPE a><asx:abap "},
		"the encoding is ISO-8859-1":                           {"utf-8", "ISO-8859-1"},
		"not UTF-8":                                            {"商品", "\xe4"},
	} {
		_, err := readAll(strings.NewReader(strings.Replace(string(table.Bytes(t, rows...)), edit[0], edit[1], 1)))
		assert.ErrorContains(t, err, message)
	}
}

func TestAFailedReadStaysRetryable(t *testing.T) {
	_, err := readAll(io.MultiReader(bytes.NewReader(table.Bytes(t, rows...)[:1900]), iotest.ErrReader(io.ErrClosedPipe)))
	require.ErrorIs(t, err, io.ErrClosedPipe)
	assert.False(t, fault.IsPermanent(err))
}

func FuzzFile(f *testing.F) {
	f.Add(table.Bytes(f, rows...))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := readAll(bytes.NewReader(content)); err != nil {
			require.True(t, fault.IsPermanent(err), "a damaged file is not tried again: %v", err)
		}
	})
}
