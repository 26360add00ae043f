package harness

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
)

// The functions that tests count or disturb most often.
const (
	Commit        = "BAPI_TRANSACTION_COMMIT"
	CreatePartner = "BAPI_BUPA_CREATE_FROM_DATA"
	SaveMaterial  = "BAPI_MATERIAL_SAVEDATA"
	CreateBank    = "BAPI_BANK_CREATE"
	ReadTable     = "RFC_READ_TABLE"
	PostPartner   = "POST A_BusinessPartner"
	GetPartners   = "GET A_BusinessPartner"
	ChangeSet     = "POST $batch"
)

// The keys of the first generated objects.
const (
	FirstCustomer  = "0000100001"
	SecondCustomer = "0000100002"
	FirstMaterial  = "000000000000100001"
	SecondMaterial = "000000000000100002"
)

// RateID is the key of the generated rate with this number.
func RateID(number int) string { return fmt.Sprintf("%010d", number) }

// Field describes a field without decimals.
func Field(name string, kind ddic.DataType, length int) sim.Field {
	return sim.Field{Name: name, Type: kind, Length: length}
}

// Decimal describes a number with decimals.
func Decimal(name string, kind ddic.DataType, length, decimals int) sim.Field {
	return sim.Field{Name: name, Type: kind, Length: length, Decimals: decimals}
}

// Amount describes an amount whose currency is in the field WAERS of ZITEMS.
func Amount(name string, length, decimals int) sim.Field {
	return sim.Field{Name: name, Type: "CURR", Length: length, Decimals: decimals, RefTable: "ZITEMS", RefField: "WAERS"}
}

// DefineItems makes ZITEMS, with the key ID and these further fields.
func (l *Landscape) DefineItems(on *simtest.System, fields ...sim.Field) {
	l.T.Helper()
	key := []sim.Field{{Name: "MANDT", Type: "CLNT", Key: true}, {Name: "ID", Type: "CHAR", Length: 10, Key: true}}
	require.NoError(l.T, on.DefineTable("ZITEMS", append(key, fields...)...))
}

// DefineItemsInBoth makes ZITEMS on both systems.
func (l *Landscape) DefineItemsInBoth(fields ...sim.Field) {
	l.T.Helper()
	l.DefineItems(l.ECC, fields...)
	l.DefineItems(l.S4, fields...)
}

// Put inserts or replaces rows.
func (l *Landscape) Put(on *simtest.System, table string, rows ...sim.Row) {
	l.T.Helper()
	require.NoError(l.T, on.Put(table, rows...))
}

// Update changes the rows that have all the values of match. There must be one.
func (l *Landscape) Update(on *simtest.System, table string, match, changes sim.Row) {
	l.T.Helper()
	count, err := on.Update(table, match, changes)
	require.NoError(l.T, err)
	require.NotZero(l.T, count, "%s has no row %v", table, match)
}

// Remove deletes the rows that have all the values of match. There must be one.
func (l *Landscape) Remove(on *simtest.System, table string, match sim.Row) {
	l.T.Helper()
	count, err := on.Delete(table, match)
	require.NoError(l.T, err)
	require.NotZero(l.T, count, "%s has no row %v", table, match)
}

// Where returns the rows that have all the values of match.
func Where(rows []sim.Row, match sim.Row) []sim.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row sim.Row) bool {
		for name, value := range match {
			if row[name] != value {
				return true
			}
		}
		return false
	})
}

// Values returns these fields of each row, joined by "|".
func Values(rows []sim.Row, fields ...string) []string {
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

// OnCall lets a hook decide the fault of a function's nth call from now on, counting from 1.
func OnCall(on *simtest.System, function string, n int64, hook func() sim.Fault) {
	var calls atomic.Int64
	on.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == function && calls.Add(1) == n {
			return hook()
		}
		return sim.Fault{}
	})
}

// FailCall gives a fault to a function's nth call from now on.
func FailCall(on *simtest.System, function string, n int64, fault sim.Fault) {
	OnCall(on, function, n, func() sim.Fault { return fault })
}

// LateCommit returns the fault of a commit that gets no answer, and a function
// that lets S/4HANA save the commit and waits until the table has a new row.
func (l *Landscape) LateCommit(table string) (fault sim.Fault, save func()) {
	gate := make(chan struct{})
	return sim.Fault{LandWhen: gate}, func() {
		before := l.S4.Count(table)
		close(gate)
		assert.Eventually(l.T, func() bool { return l.S4.Count(table) > before }, time.Minute, time.Millisecond)
	}
}

// Only returns the one row that has all the values of match.
func (l *Landscape) Only(rows []sim.Row, match sim.Row) sim.Row {
	l.T.Helper()
	found := Where(rows, match)
	require.Len(l.T, found, 1, match)
	return found[0]
}

// With returns a copy of a row with these changes.
func With(row, changes sim.Row) sim.Row {
	changed := maps.Clone(row)
	maps.Copy(changed, changes)
	return changed
}

// Sum adds up a field without the product's code for decimals.
func Sum(rows []sim.Row, field string) *big.Rat {
	total := new(big.Rat)
	for _, row := range rows {
		value, _ := new(big.Rat).SetString(row[field])
		total.Add(total, value)
	}
	return total
}
