package reader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// pages reads a table and also returns the size of its largest partition.
func (f fixture) pages(table string) (rows []system.Row, largest int) {
	f.t.Helper()
	query := f.query(table, "")
	partitions, err := f.reader.Partitions(f.t.Context(), query, 4)
	require.NoError(f.t, err)
	for _, partition := range partitions {
		var page []system.Row
		err := f.reader.Read(f.t.Context(), query, partition, func(rows []system.Row) error { page = append(page, rows...); return nil })
		require.NoError(f.t, err)
		rows, largest = append(rows, page...), max(largest, len(page))
	}
	return rows, largest
}

func TestAwkwardKeysStillSplitIntoPages(t *testing.T) {
	const rows, pageSize = 60, 8
	long := strings.Repeat("x", 80)
	keys := map[string]func(i int) (string, int){
		"mixed case":            func(i int) (string, int) { return string([]rune("aBcDäZ_9")[i%8]) + fmt.Sprint(i), 0 },
		"one prefix":            func(i int) (string, int) { return "MATERIAL", i },
		"too long":              func(i int) (string, int) { return fmt.Sprint(i, long), 0 },
		"one prefix, too long":  func(i int) (string, int) { return long, i },
		"one prefix, screened":  func(i int) (string, int) { return "{left join}", i },
		"only the ends differ":  func(i int) (string, int) { return fmt.Sprint(long, i), 0 },
		"screened at the start": func(i int) (string, int) { return fmt.Sprintf("{%X}", i), 0 },
	}
	for _, generation := range []string{"classic", "current"} {
		for _, collation := range []string{"binary", "linguistic"} {
			f := startWith(t, sim.Options{Reader: generation, Collation: collation})
			f.reader.PageSize = pageSize
			for name, key := range keys {
				require.NoError(t, f.DefineTable("ZT", sim.Field{Name: "TEXT", Type: "CHAR", Length: 90, Key: true}, idField))
				for i := range rows {
					text, id := key(i)
					require.NoError(t, f.Put("ZT", sim.Row{"TEXT": text, "ID": fmt.Sprint(id)}))
				}
				read, largest := f.pages("ZT")
				assert.ElementsMatch(t, f.stored("ZT", ""), read, "%s, %s, %s", name, generation, collation)
				assert.LessOrEqual(t, largest, pageSize, "%s, %s, %s", name, generation, collation)
			}
		}
	}
}

func TestKeyFieldWhoseNameTripsTheScreenIsNoBound(t *testing.T) {
	f := start(t, "current", 0)
	f.reader.PageSize = 2
	require.NoError(t, f.DefineTable("ZT", sim.Field{Name: "XDELETE", Type: "CHAR", Length: 1, Key: true}, idField))
	for i := range 9 {
		require.NoError(t, f.Put("ZT", sim.Row{"XDELETE": fmt.Sprint(i % 2), "ID": fmt.Sprint(i)}))
	}
	assert.ElementsMatch(t, f.stored("ZT", ""), f.read("ZT", ""))
}

func TestSortingCostsOneCallForEachPage(t *testing.T) {
	f := startWith(t, sim.Options{Reader: "current", Collation: "linguistic", Generate: 100})
	f.reader.PageSize = 10
	partitions, err := f.reader.Partitions(t.Context(), f.query("MARA", "MATNR"), 4)
	require.NoError(t, err)
	assert.Len(t, partitions, 10)
	assert.Equal(t, 10, f.Calls(readTable))
}

func TestBoundThatIsDeletedDuringTheScanLosesNoOtherRow(t *testing.T) {
	f := start(t, "current", 0)
	f.reader.PageSize = 3
	f.define("ZT", sim.Field{Type: "CHAR", Length: 1}, strings.Split("abcdefghij", "")...)
	f.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == readTable && call.Ordinal == 3 {
			_, err := f.Delete("ZT", sim.Row{"ID": "7"})
			assert.NoError(t, err)
		}
		return sim.Fault{}
	})
	rows := f.read("ZT", "")
	assert.Len(t, rows, 9)
	assert.Equal(t, f.stored("ZT", ""), rows)
}

func TestRowMissingFromALaterGroupIsLeftOutOnlyIfItIsGone(t *testing.T) {
	for _, comesBack := range []bool{false, true} {
		f := start(t, "classic", 0)
		row := sim.Row{"OBJECTID": "B"}
		require.NoError(t, f.Put("CDPOS", sim.Row{"OBJECTID": "A"}, row))
		f.Intercept(func(call sim.Call) sim.Fault {
			var err error
			if fields := call.Table("FIELDS"); len(fields) > 0 && fields[len(fields)-1]["FIELDNAME"] == "VALUE_OLD" {
				_, err = f.Delete("CDPOS", row)
			} else if comesBack {
				err = f.Put("CDPOS", row)
			}
			assert.NoError(t, err)
			return sim.Fault{}
		})
		const fields = "OBJECTID VALUE_NEW VALUE_OLD"
		if comesBack {
			require.ErrorContains(t, f.refusal("CDPOS", fields), "field VALUE_OLD did not come back, though the row is still there")
		} else {
			assert.Equal(t, []system.Row{{"A", "", ""}}, f.read("CDPOS", fields))
		}
	}
}
