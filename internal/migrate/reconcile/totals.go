package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	mostTotals = 500
)

// side is what was sent, or what was found.
type side int

const (
	expected side = iota
	found
)

type totalID struct {
	table, field, currency string
	decimals               int
}

// totals counts the rows and sums the amounts of the compared objects.
type totals struct {
	currencies abap.Currencies
	tables     []spec.TableRows
	sums       map[totalID]*[2]apd.Decimal
}

func newTotals(frozen *plan.Plan) *totals {
	return &totals{currencies: frozen.Currencies, sums: map[totalID]*[2]apd.Decimal{}}
}

// add leaves out an object whose rows are not known.
func (t *totals) add(layout *system.Layout, rows [][]system.Row, copies []readback.Copy) error {
	if rows == nil {
		return nil
	}
	for _, object := range copies {
		if err := t.sum(found, layout, object.Rows); err != nil {
			return err
		}
	}
	return t.sum(expected, layout, rows)
}

// sum adds an object's rows to the row counts and its amounts to the totals.
func (t *totals) sum(s side, layout *system.Layout, rows [][]system.Row) error {
	for p, part := range layout.Parts {
		columns := part.StoredColumns()
		if len(columns) == 0 {
			continue
		}
		t.countRows(s, part.Table, len(rows[p]))
		for _, c := range columns {
			column := part.Columns[c]
			if column.Type.Type != spec.Curr {
				continue
			}
			for _, row := range rows[p] {
				id := totalID{table: part.Table, field: column.Stored, decimals: column.Type.Decimals}
				if at := column.Currency; at != nil && at.Part == p {
					id.currency = row[at.Column]
				} else if at != nil {
					id.currency = rows[at.Part][0][at.Column]
				}
				if err := t.addAmount(s, id, row[c]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *totals) countRows(s side, table string, rows int) {
	at := slices.IndexFunc(t.tables, func(rows spec.TableRows) bool { return rows.Table == table })
	if at < 0 {
		at, t.tables = len(t.tables), append(t.tables, spec.TableRows{Table: table})
	}
	if s == expected {
		t.tables[at].Expected += rows
	} else {
		t.tables[at].Found += rows
	}
}

func (t *totals) addAmount(s side, id totalID, text string) error {
	amount, err := abap.ParseDecimal(text)
	if err != nil {
		return fmt.Errorf("table %s, field %s: %w", id.table, id.field, err)
	}
	if t.sums[id] == nil {
		t.sums[id] = new([2]apd.Decimal)
	}
	// The base context has no precision, so it never rounds.
	_, err = apd.BaseContext.Add(&t.sums[id][s], &t.sums[id][s], amount)
	return err
}

func (t *totals) finish() (tables []spec.TableRows, sums []spec.Total, err error) {
	ids := slices.SortedFunc(maps.Keys(t.sums), func(a, b totalID) int {
		return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.field, b.field), cmp.Compare(a.currency, b.currency))
	})
	for _, id := range ids[:min(len(ids), mostTotals)] {
		var shown [2]string
		for s := range shown {
			shown[s] = t.sums[id][s].Text('f')
			if id.currency == "" {
				continue
			}
			if shown[s], err = t.currencies.Real(shown[s], id.currency, id.decimals); err != nil {
				return nil, nil, err
			}
		}
		sums = append(sums, spec.Total{Table: id.table, Field: id.field, Currency: id.currency, Expected: shown[expected], Found: shown[found]})
	}
	return t.tables, sums, nil
}
