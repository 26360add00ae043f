package migrationtest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	commit        = "BAPI_TRANSACTION_COMMIT"
	createPartner = "BAPI_BUPA_CREATE_FROM_DATA"
	saveMaterial  = "BAPI_MATERIAL_SAVEDATA"
	createBank    = "BAPI_BANK_CREATE"
	readTable     = "RFC_READ_TABLE"
)

// The keys of the first generated objects.
const (
	firstCustomer  = "0000100001"
	secondCustomer = "0000100002"
	firstMaterial  = "000000000000100001"
	secondMaterial = "000000000000100002"
)

// ratesYAML has the table form.
const ratesYAML = `
name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS`

// itemsYAML has the table form, for the table that defineItems makes.
const itemsYAML = `
name: items
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZITEMS
bapi_table_param: ROWS`

func (l *landscape) testdata(name string) spec.Definition {
	l.t.Helper()
	def, err := spec.ReadFile("testdata/" + name + ".yaml")
	require.NoError(l.t, err)
	return def
}

func (l *landscape) rates() spec.Definition     { return l.define(ratesYAML) }
func (l *landscape) banks() spec.Definition     { return l.testdata("bank") }
func (l *landscape) customers() spec.Definition { return l.testdata("customer") }
func (l *landscape) materials() spec.Definition { return l.example("material") }

func (l *landscape) customersWithoutReference() spec.Definition {
	def := l.customers()
	def.BAPI.LegacyReference = nil
	def.FieldMapping = slices.DeleteFunc(def.FieldMapping, func(m spec.FieldMapping) bool { return m.TargetField == "BPEXT" })
	return def
}

func rateID(number int) string { return fmt.Sprintf("%010d", number) }

func field(name string, kind ddic.DataType, length int) sim.Field {
	return sim.Field{Name: name, Type: kind, Length: length}
}

func decimal(name string, kind ddic.DataType, length, decimals int) sim.Field {
	return sim.Field{Name: name, Type: kind, Length: length, Decimals: decimals}
}

// amount has its currency in the field WAERS of ZITEMS.
func amount(name string, length, decimals int) sim.Field {
	return sim.Field{Name: name, Type: "CURR", Length: length, Decimals: decimals, RefTable: "ZITEMS", RefField: "WAERS"}
}

// defineItems makes ZITEMS, with the key ID and these further fields.
func (l *landscape) defineItems(on *simtest.System, fields ...sim.Field) {
	l.t.Helper()
	key := []sim.Field{{Name: "MANDT", Type: "CLNT", Key: true}, {Name: "ID", Type: "CHAR", Length: 10, Key: true}}
	require.NoError(l.t, on.DefineTable("ZITEMS", append(key, fields...)...))
}

// items makes ZITEMS on both systems.
func (l *landscape) items(fields ...sim.Field) {
	l.t.Helper()
	l.defineItems(l.ecc, fields...)
	l.defineItems(l.s4, fields...)
}

func (l *landscape) put(on *simtest.System, table string, rows ...sim.Row) {
	l.t.Helper()
	require.NoError(l.t, on.Put(table, rows...))
}

func (l *landscape) update(on *simtest.System, table string, match, changes sim.Row) {
	l.t.Helper()
	count, err := on.Update(table, match, changes)
	require.NoError(l.t, err)
	require.NotZero(l.t, count, "%s has no row %v", table, match)
}

func (l *landscape) remove(on *simtest.System, table string, match sim.Row) {
	l.t.Helper()
	count, err := on.Delete(table, match)
	require.NoError(l.t, err)
	require.NotZero(l.t, count, "%s has no row %v", table, match)
}

// where returns the rows that have all the values of match.
func where(rows []sim.Row, match sim.Row) []sim.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row sim.Row) bool {
		for name, value := range match {
			if row[name] != value {
				return true
			}
		}
		return false
	})
}

// values returns these fields of each row, joined by "|".
func values(rows []sim.Row, fields ...string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(fields))
		for j, name := range fields {
			cells[j] = row[name]
		}
		lines[i] = strings.Join(cells, "|")
	}
	return lines
}

// onCall lets a hook decide the fault of a function's nth call from now on, counting from 1.
func onCall(on *simtest.System, function string, n int64, hook func() sim.Fault) {
	var calls atomic.Int64
	on.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == function && calls.Add(1) == n {
			return hook()
		}
		return sim.Fault{}
	})
}

func failCall(on *simtest.System, function string, n int64, fault sim.Fault) {
	onCall(on, function, n, func() sim.Fault { return fault })
}
