package template_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/template"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// requireRoundTrip puts a value into every field that takes it, if the file is a template at all.
func requireRoundTrip(t *testing.T, name string, content []byte, value string) {
	empty, err := template.Parse(name, content)
	if err != nil {
		return
	}
	var tables []system.TableRows
	for _, s := range empty.Structures {
		rows := system.TableRows{Table: s.Table}
		var row system.Row
		for _, field := range s.Fields {
			if fitted := abap.Canonical(field, value); empty.Check(field, fitted) == nil && !abap.IsInitial(field, fitted) {
				rows.Fields, row = append(rows.Fields, field.Name), append(row, fitted)
			}
		}
		if row != nil {
			rows.Rows = []system.Row{row, row}
			tables = append(tables, rows)
		}
	}
	if tables == nil {
		return
	}
	filled := parse(t, name, fill(t, empty, tables...))
	for _, rows := range tables {
		require.Equal(t, rows, filled.Structure(rows.Table).Data)
	}
}

var awkward = []string{"1", "000120", "20240229", "-0.5", "=A1", " a\tb\n", "\r", "]]></Table></Workbook><Worksheet >", `";,|`, "\uFEFF𠮷"}

func FuzzSpreadsheet(f *testing.F) {
	for _, value := range awkward {
		f.Add(german(f), value)
	}
	f.Fuzz(func(t *testing.T, content, value string) { requireRoundTrip(t, "a.xml", []byte(content), value) })
}

func FuzzCSV(f *testing.F) {
	for _, value := range awkward {
		f.Add("\uFEFFORDER(k/*);NOTE\r\n1;a\r\n", `"ORDER(k)","ITEM(k)",TEXT(*)`, value)
	}
	f.Fuzz(func(t *testing.T, head, item, value string) {
		requireRoundTrip(t, "a.zip", zipOf(t, "S_HEAD#a.csv", head, "S_ITEM#a.csv", item), value)
	})
}

func BenchmarkSpreadsheet(b *testing.B) {
	empty, items := parse(b, "a.xml", []byte(german(b))), table("S_ITEM", "ORDER ITEM TEXT")
	for i := range 50_000 {
		items.Rows = append(items.Rows, system.Row{strconv.Itoa(i), "000010", "Nut & washer set"})
	}
	filled := fill(b, empty, items)
	b.Run("fill", func(b *testing.B) {
		b.SetBytes(int64(len(filled)))
		for b.Loop() {
			fill(b, empty, items)
		}
	})
	b.Run("parse", func(b *testing.B) {
		b.SetBytes(int64(len(filled)))
		for b.Loop() {
			parse(b, "a.xml", filled)
		}
	})
}
