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
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	differencesPerObject = 5
	mostDifferences      = 200
	mostTotals           = 500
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

// report gathers a reconciliation, object by object.
type report struct {
	spec.Reconciliation
	examples   int
	currencies abap.Currencies
	sums       map[totalID]*[2]apd.Decimal
}

func newReport(frozen *plan.Plan) *report {
	return &report{examples: frozen.Definition.SampleSize, currencies: frozen.Currencies, sums: map[totalID]*[2]apd.Decimal{}}
}

func (r *report) addOpen(item plan.Item) {
	if item.Outcome == ledger.OutcomeInDoubt {
		r.InDoubt.Add(string(item.Entry.Key), r.examples)
	} else if len(item.Entry.Open) > 0 {
		r.Unanswered.Add(string(item.Entry.Key), r.examples)
	}
}

// add judges one object. sharedKey says that the ledger has another object under its target key.
func (r *report) add(entry *ledger.Entry, layout *system.Layout, copies []readback.Copy, sharedKey bool) error {
	key := string(entry.Key)
	r.Compared++
	whole := spec.Difference{TargetKey: string(system.KeyOf(entry.Saved.TargetKey)), Table: layout.Parts[0].Table, Expected: "one object"}
	var differences []spec.Difference
	switch {
	case len(copies) > 1:
		r.Duplicated.Add(key, r.examples)
		keys := make([]system.Key, len(copies))
		for i, found := range copies {
			keys[i] = system.KeyOf(found.Key)
		}
		whole.Found = spec.Excerpt(fmt.Sprintf("%d, with the keys %v", len(copies), keys))
		differences = append(differences, whole)
	case len(copies) == 0:
		r.Missing.Add(key, r.examples)
	case !slices.Equal(copies[0].Key, entry.Saved.TargetKey):
		r.Different.Add(key, r.examples)
		whole.Found = fmt.Sprintf("it under the key %s", system.KeyOf(copies[0].Key))
		differences = append(differences, whole)
	case sharedKey:
		r.Different.Add(key, r.examples)
		whole.Found = "one that the ledger also counts for another source object"
		differences = append(differences, whole)
	case len(copies[0].Differences) > 0:
		r.Different.Add(key, r.examples)
		differences = copies[0].Differences
	default:
		r.Matched++
	}
	if r.Different.Count+r.Duplicated.Count <= r.examples {
		for _, difference := range differences[:min(len(differences), differencesPerObject, mostDifferences-len(r.Differences))] {
			difference.Key = key
			r.Differences = append(r.Differences, difference)
		}
	}

	if err := r.sum(expected, layout, entry.Saved.Rows); err != nil {
		return err
	}
	for _, object := range copies {
		if err := r.sum(found, layout, object.Rows); err != nil {
			return err
		}
	}
	return nil
}

// sum adds an object's rows to the row counts and its amounts to the totals.
func (r *report) sum(s side, layout *system.Layout, rows [][]system.Row) error {
	for p, part := range layout.Parts {
		columns := part.StoredColumns()
		if len(columns) == 0 {
			continue
		}
		r.countRows(s, part.Table, len(rows[p]))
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
				if err := r.addAmount(s, id, row[c]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *report) countRows(s side, table string, rows int) {
	at := slices.IndexFunc(r.Tables, func(t spec.TableRows) bool { return t.Table == table })
	if at < 0 {
		at, r.Tables = len(r.Tables), append(r.Tables, spec.TableRows{Table: table})
	}
	if s == expected {
		r.Tables[at].Expected += rows
	} else {
		r.Tables[at].Found += rows
	}
}

func (r *report) addAmount(s side, id totalID, text string) error {
	amount, err := abap.ParseDecimal(text)
	if err != nil {
		return fmt.Errorf("table %s, field %s: %w", id.table, id.field, err)
	}
	if r.sums[id] == nil {
		r.sums[id] = new([2]apd.Decimal)
	}
	// The base context has no precision, so it never rounds.
	_, err = apd.BaseContext.Add(&r.sums[id][s], &r.sums[id][s], amount)
	return err
}

func (r *report) finish(counts spec.Counts) (spec.Reconciliation, error) {
	ids := slices.SortedFunc(maps.Keys(r.sums), func(a, b totalID) int {
		return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.field, b.field), cmp.Compare(a.currency, b.currency))
	})
	for _, id := range ids[:min(len(ids), mostTotals)] {
		var shown [2]string
		for s := range shown {
			shown[s] = r.sums[id][s].Text('f')
			if id.currency == "" {
				continue
			}
			var err error
			if shown[s], err = r.currencies.Real(shown[s], id.currency, id.decimals); err != nil {
				return spec.Reconciliation{}, err
			}
		}
		r.Totals = append(r.Totals, spec.Total{Table: id.table, Field: id.field, Currency: id.currency, Expected: shown[expected], Found: shown[found]})
	}

	switch {
	case counts.Selected == 0:
		r.Status, r.Note = spec.Match, "nothing was selected, so there is nothing to compare"
	case r.Compared == 0:
		r.Status, r.Note = spec.Mismatch, "nothing is loaded, so there is nothing to compare"
	case r.Matched == r.Compared && r.InDoubt.Count == 0:
		r.Status = spec.Match
	case r.Matched == 0:
		r.Status = spec.Mismatch
	default:
		r.Status = spec.PartialMatch
	}
	return r.Reconciliation, nil
}
