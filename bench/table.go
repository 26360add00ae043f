package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// table is an invented custom table. After the client and the key, its columns are in turn text, a date, an amount and digits.
type table struct {
	name    string
	key     []spec.Field
	keyOf   func(row int) []string
	columns int
	rows    int
}

func numbered(name string, columns, rows int) table {
	return table{
		name: name, columns: columns, rows: rows, key: []spec.Field{{Name: "ID", Type: spec.Numc, Length: 10}},
		keyOf: func(row int) []string { return []string{fmt.Sprintf("%010d", row+1)} },
	}
}

func (t table) fields() []spec.Field {
	fields := append([]spec.Field{{Name: "MANDT", Type: spec.Clnt, Length: 3}}, t.key...)
	for i := range fields {
		fields[i].Key = true
	}
	kinds := []spec.Field{{Type: spec.Char, Length: 20}, {Type: spec.Dats, Length: 8}, {Type: spec.Dec, Length: 13, Decimals: 2}, {Type: spec.Numc, Length: 6}}
	for i := 0; len(fields) < t.columns; i++ {
		field := kinds[i%len(kinds)]
		field.Name = fmt.Sprintf("FIELD%02d", i)
		fields = append(fields, field)
	}
	return fields
}

func (t table) row(number int) []string {
	row := append([]string{"100"}, t.keyOf(number)...)
	for i := 0; len(row) < t.columns; i++ {
		n := (number + i) * 7919 % 1_000_003
		switch i % 4 {
		case 0:
			row = append(row, fmt.Sprint("Item & part ", n))
		case 1:
			row = append(row, fmt.Sprint(20240101+n%12*100+n%28))
		case 2:
			row = append(row, fmt.Sprintf("%d.%02d", n-100_000, n%100))
		default:
			row = append(row, fmt.Sprintf("%06d", n%1_000_000))
		}
	}
	return row
}

// data writes a folder for a simulator's --data.
func (l *testbed) data(folder string, tables ...table) string {
	for _, t := range tables {
		l.write(folder+"/"+t.name+".csv", func(w *bufio.Writer) {
			var names []string
			for _, field := range t.fields() {
				names = append(names, field.Name)
			}
			fmt.Fprintln(w, strings.Join(names, ","))
			for row := range t.rows {
				fmt.Fprintln(w, strings.Join(t.row(row), ","))
			}
		})
	}
	return filepath.Dir(l.write(folder+"/DD03L.csv", func(w *bufio.Writer) {
		fmt.Fprintln(w, "TABNAME,FIELDNAME,POSITION,KEYFLAG,DATATYPE,LENG,DECIMALS")
		for _, t := range tables {
			for i, f := range t.fields() {
				fmt.Fprintf(w, "%s,%s,%d,%s,%s,%d,%d\n", t.name, f.Name, i+1, map[bool]string{true: "X"}[f.Key], f.Type, f.Length, f.Decimals)
			}
		}
	}))
}
