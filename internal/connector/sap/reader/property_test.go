package reader_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// tablesPerReader is drawn anew for each generation, function and collation.
const tablesPerReader = 20

var (
	plainTypes = []sim.Field{
		{Type: "CHAR", Length: 2}, {Type: "CHAR", Length: 20}, {Type: "CHAR", Length: 90}, {Type: "NUMC", Length: 3},
		{Type: "DATS", Length: 8}, {Type: "INT1", Length: 3}, {Type: "INT2", Length: 5}, {Type: "DEC", Length: 5, Decimals: 1},
	}
	valueTypes = []sim.Field{
		{Type: "CHAR", Length: 200}, {Type: "CURR", Length: 13, Decimals: 2}, {Type: "QUAN", Length: 4, Decimals: 3},
		{Type: "DEC", Length: 31, Decimals: 14}, {Type: "DEC", Length: 1}, {Type: "DEC", Length: 2, Decimals: 2},
		{Type: "INT4", Length: 10}, {Type: "INT8", Length: 19}, {Type: "TIMS", Length: 6},
	}
	hardKeyTypes   = []sim.Field{{Type: "RAW", Length: 16}, {Type: "RAW", Length: 40}, {Type: "SSTR", Length: 100}}
	hardValueTypes = []sim.Field{{Type: "FLTP"}, {Type: "STRG"}, {Type: "RSTR"}, {Type: "CHAR", Length: 700}, {Type: "RAW", Length: 128}}

	pieces = []string{
		"a", "A", "b", "Z", "ä", "9", " ", "'", `"`, "*", "%", "_", "|", "{", "`", "^", "left ", "钢", "𠮷", "\t", "\x00", "&#1;",
		strings.Repeat("x", 75), strings.Repeat("wide", 170),
	}
)

type randomTable struct {
	fields   []sim.Field
	rows     []sim.Row
	asked    []string
	pageSize int
}

var randomTables = rapid.Custom(func(t *rapid.T) randomTable {
	keyTypes, otherTypes := plainTypes, slices.Concat(plainTypes, valueTypes)
	if rapid.SampledFrom([]bool{false, true, false}).Draw(t, "hard") {
		keyTypes, otherTypes = slices.Concat(hardKeyTypes, keyTypes), slices.Concat(hardValueTypes, hardKeyTypes, valueTypes)
	}
	key := rapid.SliceOfN(rapid.SampledFrom(keyTypes), 1, 3).Draw(t, "key")
	table := randomTable{
		fields:   append(key, rapid.SliceOfN(rapid.SampledFrom(otherTypes), 0, 7).Draw(t, "fields")...),
		pageSize: rapid.IntRange(2, 12).Draw(t, "page size"),
	}
	for i := range table.fields {
		table.fields[i].Name, table.fields[i].Key = fmt.Sprint("F", i), i < len(key)
		table.asked = append(table.asked, table.fields[i].Name)
	}
	table.asked = rapid.Permutation(table.asked).Draw(t, "order")[rapid.IntRange(0, len(table.asked)/2).Draw(t, "left out"):]
	for range 24 - rapid.IntRange(0, 24).Draw(t, "fewer rows") {
		row := sim.Row{}
		for _, field := range table.fields {
			row[field.Name] = drawValue(t, field)
		}
		table.rows = append(table.rows, row)
	}
	return table
})

func drawValue(t *rapid.T, field sim.Field) string {
	matching := func(format string, args ...any) string {
		return rapid.StringMatching(fmt.Sprintf(format, args...)).Draw(t, field.Name)
	}
	switch field.Type {
	case "NUMC", "DATS", "TIMS":
		return matching(`[0-9]{%d}`, field.Length)
	case "DEC", "CURR", "QUAN":
		return matching(`-?0([0-9]{0,%d}|[1-9]{%[1]d})\.[0-9]{%d}`, field.Length-field.Decimals, field.Decimals)
	case "INT1":
		return fmt.Sprint(rapid.Uint8().Draw(t, field.Name))
	case "INT2":
		return fmt.Sprint(rapid.Int16().Draw(t, field.Name))
	case "INT4":
		return fmt.Sprint(rapid.Int32().Draw(t, field.Name))
	case "INT8":
		return fmt.Sprint(rapid.Int64().Draw(t, field.Name))
	case "FLTP":
		if rapid.Bool().Draw(t, "short") {
			return matching(`-?[1-9]\.[0-9]{3}e-?[0-9]{1,2}`)
		}
		return fmt.Sprint(rapid.Float64().Filter(func(number float64) bool { return number != 0 }).Draw(t, field.Name))
	case "RAW":
		return strings.Repeat("A0", field.Length-1) + matching(`[0-9A-F]{2}`)
	case "RSTR":
		return strings.Repeat(matching(`[0-9A-F]{2}`), rapid.IntRange(0, 300).Draw(t, "bytes"))
	}
	var text string
	for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, field.Name) {
		if field.Length == 0 || len(utf16.Encode([]rune(text+piece))) <= field.Length {
			text += piece
		}
	}
	return text
}

var namedField = regexp.MustCompile(`(?s)(?:row (.*): )?[Ff]ield (F\d)`)

// justifies reports whether SAP's known limits explain a refusal that names this field and, perhaps, this row.
func (table randomTable) justifies(field sim.Field, row string, stored []sim.Row, hasETData bool, rowWidth int) bool {
	asked := slices.Contains(table.asked, field.Name)
	keyWidth, rawKey := 0, false
	for _, field := range table.fields {
		if field.Key {
			keyWidth += field.Length + len("|.-")
			rawKey = rawKey || field.Type == "RAW"
		}
	}
	switch {
	case field.Type == "RAW" && field.Length >= 128:
		return asked
	case hasETData:
		return false
	case field.Type.IsDeep():
		return true
	case field.Type == "RAW":
		return asked || field.Key
	case field.Type == "CHAR":
		return asked && keyWidth+field.Length > rowWidth
	}
	return row != "" && slices.ContainsFunc(stored, func(values sim.Row) bool {
		if field.Type != "FLTP" {
			// Asking for the rest of a number takes the whole key.
			return (field.Key || rawKey) && len(values[field.Name]) > field.Length
		}
		const slotWidth = 16
		number, _ := strconv.ParseFloat(values[field.Name], 64)
		return asked && len(strconv.FormatFloat(number, 'E', -1, 64)) > slotWidth
	})
}

func TestRandomTablesComeBackExactlyOrAreRefusedWithReason(t *testing.T) {
	seed := 0
	for _, generation := range []string{"classic", "early", "current"} {
		for _, function := range []string{readTable, bods, sapds} {
			for _, collation := range []string{"binary", "linguistic"} {
				t.Run(generation+" "+function+" "+collation, func(t *testing.T) {
					hasETData, rowWidth := function == readTable && generation != "classic", 30000
					if function == readTable {
						rowWidth = 512
					}
					f := startWith(t, sim.Options{Reader: generation, Collation: collation})
					f.reader.FunctionName = function
					exact := 0
					for range tablesPerReader {
						seed++
						if f.readsExactly(seed, hasETData, rowWidth) {
							exact++
						}
					}
					t.Logf("%d of %d tables were read", exact, tablesPerReader)
					assert.Greater(t, exact, tablesPerReader/4, "refusals alone prove little")
				})
			}
		}
	}
}

// readsExactly fails the test unless a random table is read exactly or refused with reason, and tells which.
func (f fixture) readsExactly(seed int, hasETData bool, rowWidth int) bool {
	table, name := randomTables.Example(seed), fmt.Sprint("ZSEED", seed)
	require.NoError(f.t, f.DefineTable(name, table.fields...))
	require.NoError(f.t, f.Put(name, table.rows...))
	f.reader.PageSize = table.pageSize
	fields := strings.Join(table.asked, " ")
	rows, err := f.try(f.query(name, fields))
	if err == nil {
		require.ElementsMatch(f.t, f.stored(name, fields), rows, name)
		return true
	}
	require.True(f.t, fault.IsPermanent(err), err)
	named := namedField.FindStringSubmatch(err.Error())
	require.NotNil(f.t, named, err)
	field := table.fields[slices.IndexFunc(table.fields, func(field sim.Field) bool { return field.Name == named[2] })]
	require.True(f.t, table.justifies(field, named[1], f.Rows(name), hasETData, rowWidth), err)
	return false
}
