package sim

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

const dictionaryTable = "DD03L"

// loadDir defines the tables of DD03L.csv, then loads every other CSV file over what is there.
func (s *Server) loadDir(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("the data folder cannot be read: %w", err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		table, isCSV := strings.CutSuffix(strings.ToUpper(entry.Name()), ".CSV")
		if !isCSV || entry.IsDir() || strings.HasPrefix(table, ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if other, repeated := files[table]; repeated {
			return fmt.Errorf("%s and %s hold the same table. Remove one of the two files", other, path)
		}
		files[table] = path
	}
	if path, found := files[dictionaryTable]; found {
		if err := s.loadDictionary(path); err != nil {
			return err
		}
		delete(files, dictionaryTable)
	}
	for _, table := range slices.Sorted(maps.Keys(files)) {
		if err := s.loadTable(table, files[table]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) loadTable(table, path string) error {
	if err := s.checkTable(table); err != nil {
		return fmt.Errorf("%s: %w. Describe its fields in %s.csv", path, err, dictionaryTable)
	}
	layout := s.system.Dictionary.Type(table)
	checkHeader := func(names []string) error {
		if i := slices.IndexFunc(names, func(name string) bool { return !layout.Has(name) }); i >= 0 {
			return fmt.Errorf("table %s has no field %q", table, names[i])
		}
		return nil
	}
	var records []ddic.Record
	lines := map[string]int{}
	err := readCSV(path, checkHeader, func(line int, row Row) error {
		record, err := s.newRecord(table, row)
		if err != nil {
			return err
		}
		key := strings.Join(record.Key(), "\x00")
		if first, repeated := lines[key]; repeated {
			return fmt.Errorf("the key %q is on line %d already. Each row needs its own key", record.Key(), first)
		}
		lines[key], records = line, append(records, record)
		return nil
	})
	if err != nil {
		return err
	}
	return s.system.DB.Apply(db.Changes(db.Modify, records...))
}

// placedField is a row of DD03L.
type placedField struct {
	Field
	position, line int
}

func (s *Server) loadDictionary(path string) error {
	checkHeader := func(names []string) error {
		for _, name := range []string{"TABNAME", "FIELDNAME", "POSITION", "KEYFLAG", "DATATYPE", "LENG", "DECIMALS"} {
			if !slices.Contains(names, name) {
				return fmt.Errorf("the field %s is missing. Add a column for it", name)
			}
		}
		return nil
	}
	tables := map[string][]placedField{}
	err := readCSV(path, checkHeader, func(line int, row Row) error {
		// An export of DD03L has a row for each include, besides the rows for its fields.
		if strings.HasPrefix(row["FIELDNAME"], ".") {
			return nil
		}
		field, err := parseField(row, line)
		tables[row["TABNAME"]] = append(tables[row["TABNAME"]], field)
		return err
	})
	if err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		placed := tables[table]
		slices.SortStableFunc(placed, func(a, b placedField) int { return cmp.Compare(a.position, b.position) })
		fields := make([]Field, len(placed))
		for i := range placed {
			fields[i] = placed[i].Field
		}
		if err := s.DefineTable(table, fields...); err != nil {
			return fmt.Errorf("%s, table from line %d: %w", path, placed[0].line, err)
		}
	}
	return nil
}

func parseField(row Row, line int) (placedField, error) {
	var problems []error
	number := func(name string) int {
		value, err := strconv.Atoi(cmp.Or(strings.TrimSpace(row[name]), "0"))
		if err != nil {
			problems = append(problems, fmt.Errorf("field %s: %q is not a number", name, row[name]))
		}
		return value
	}
	keyFlag := strings.TrimSpace(row["KEYFLAG"])
	if keyFlag != "" && keyFlag != "X" {
		problems = append(problems, fmt.Errorf("field KEYFLAG: %q is not allowed. Use X for a key field, and leave it empty for other fields", keyFlag))
	}
	field := placedField{line: line, position: number("POSITION"), Field: Field{
		Name: row["FIELDNAME"], Type: ddic.DataType(row["DATATYPE"]), Length: number("LENG"), Decimals: number("DECIMALS"),
		Key: keyFlag == "X", DataElement: row["ROLLNAME"], ConvExit: row["CONVEXIT"],
		RefTable: row["REFTABLE"], RefField: row["REFFIELD"],
	}}
	if len(problems) > 0 {
		return field, problems[0]
	}
	if err := field.Validate(); err != nil {
		return field, fmt.Errorf("field %s-%s: %w", row["TABNAME"], field.Name, err)
	}
	return field, nil
}

// readCSV visits a file's rows, and adds the file and line to any error.
func readCSV(path string, checkHeader func(names []string) error, visit func(line int, row Row) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	header, err := reader.Read()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty. Its first line must list the field names", path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for i, name := range header {
		header[i] = strings.ToUpper(strings.TrimSpace(name))
		if slices.Contains(header[:i], header[i]) {
			return fmt.Errorf("%s, line 1: the field %s is named twice. Remove one of the two columns", path, header[i])
		}
	}
	if err := checkHeader(header); err != nil {
		return fmt.Errorf("%s, line 1: %w", path, err)
	}
	for {
		values, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		row := make(Row, len(header))
		for i, name := range header {
			row[name] = values[i]
		}
		line, _ := reader.FieldPos(0)
		if err := visit(line, row); err != nil {
			return fmt.Errorf("%s, line %d: %w", path, line, err)
		}
	}
}
