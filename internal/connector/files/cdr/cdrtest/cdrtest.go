// Package cdrtest writes Customer Data Return files for tests and benchmarks. It shares no code with their reader.
package cdrtest

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Table is what the header of each file says. Rows are in internal form, in the order of Fields.
type Table struct {
	Name   string
	Fields []spec.Field
}

// FileName is the name of the table's nth file, counting from 1.
func (t Table) FileName(number int) string {
	return fmt.Sprintf("%s_%05d.xml", strings.ReplaceAll(t.Name, "/", "#"), number)
}

// WriteFiles puts the rows into dir, so many to a file. No rows make one file.
func (t Table) WriteFiles(tb testing.TB, dir string, rowsPerFile int, rows [][]string) {
	tb.Helper()
	for first := 0; first == 0 || first < len(rows); first += rowsPerFile {
		content := t.Bytes(tb, rows[first:min(first+rowsPerFile, len(rows))]...)
		require.NoError(tb, os.WriteFile(filepath.Join(dir, t.FileName(first/rowsPerFile+1)), content, 0o600))
	}
}

// Bytes returns one file.
func (t Table) Bytes(tb testing.TB, rows ...[]string) []byte {
	tb.Helper()
	var content bytes.Buffer
	require.NoError(tb, t.Write(&content, slices.Values(rows)))
	return content.Bytes()
}

// Write streams one file.
func (t Table) Write(to io.Writer, rows iter.Seq[[]string]) error {
	w := bufio.NewWriterSize(to, 64<<10)
	// The writer keeps its first error for Flush.
	put := func(texts ...string) {
		for _, text := range texts {
			_, _ = w.WriteString(text)
		}
	}
	put(`<?xml version="1.0" encoding="utf-8"?>`, "\n", `<asx:abap xmlns:asx="http://www.sap.com/abapxml" version="1.0"><asx:values>`,
		"<STRUCTNAME>", t.Name, "</STRUCTNAME><NAMETAB>")
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = elementName(field.Name)
		key := ""
		if field.Key {
			key = "X"
		}
		put(fmt.Sprintf("<DDFIELD><FIELDNAME>%s</FIELDNAME><POSITION>%04d</POSITION><KEYFLAG>%s</KEYFLAG><DATATYPE>%s</DATATYPE>"+
			"<LENG>%06d</LENG><DECIMALS>%06d</DECIMALS><NULLABLE/><SRS_ID>0</SRS_ID></DDFIELD>", field.Name, i+1, key, field.Type, field.Length, field.Decimals))
	}
	put("</NAMETAB><DATA>")
	table := elementName(t.Name)
	for row := range rows {
		put("<", table, ">")
		for i, field := range t.Fields {
			value, err := external(field, row[i])
			if err != nil {
				return fmt.Errorf("field %s: %w", field.Name, err)
			}
			if value == "" {
				put("<", names[i], "/>")
				continue
			}
			put("<", names[i], ">")
			_ = xml.EscapeText(w, []byte(value))
			put("</", names[i], ">")
		}
		put("</", table, ">")
	}
	put("</DATA></asx:values></asx:abap>")
	return w.Flush()
}

func elementName(name string) string { return strings.ReplaceAll(name, "/", "_-") }

// external follows ABAP's XML mapping, which writes no more decimals than it needs.
func external(field spec.Field, value string) (string, error) {
	switch kind := field.Type; {
	case kind == spec.Dats && len(value) == 8:
		return value[:4] + "-" + value[4:6] + "-" + value[6:], nil
	case kind == spec.Tims && len(value) == 6:
		return value[:2] + ":" + value[2:4] + ":" + value[4:], nil
	case (kind == spec.Dec || kind == spec.Curr || kind == spec.Quan) && strings.Contains(value, "."):
		value = strings.TrimRight(value, "0")
		if strings.HasSuffix(value, ".") {
			value += "0"
		}
	case kind == spec.Raw || kind == spec.Lraw || kind == spec.Rstr:
		raw, err := hex.DecodeString(value)
		if kind == spec.Raw {
			raw = bytes.TrimRight(raw, "\x00")
		}
		return base64.StdEncoding.EncodeToString(raw), err
	}
	return value, nil
}
