package ledger

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// format2Tables keeps reconciliations and what people have decided about their findings. Long lists are kept in pages of JSON.
const format2Tables = `
CREATE TABLE reconciliations (number {serial}, book BIGINT NOT NULL REFERENCES books, reconciliation TEXT);
CREATE INDEX reconciliations_by_book ON reconciliations (book, number);
CREATE TABLE reconciliation_pages (number {serial}, reconciliation BIGINT NOT NULL, kind TEXT NOT NULL, page TEXT NOT NULL);
CREATE INDEX reconciliation_pages_by_kind ON reconciliation_pages (reconciliation, kind, number);
ALTER TABLE runs ADD COLUMN origin TEXT;
CREATE TABLE resolutions (number {serial}, book BIGINT NOT NULL REFERENCES books, resolution TEXT NOT NULL);
CREATE INDEX resolutions_by_book ON resolutions (book, number)
`

// completeFormat1Entries gives each entry what format 2 knows of it. Its rows stay,
// because the plans of format 1 do not have the objects that they skip.
func completeFormat1Entries(ctx context.Context, tx *sql.Tx) error {
	layouts, err := readLayouts(ctx, tx)
	if err != nil {
		return err
	}
	definitions, err := recordedDefinitions(ctx, tx)
	if err != nil {
		return err
	}
	sections, err := collect(ctx, tx, scanValue[int64], `SELECT id FROM books`)
	for _, section := range sections {
		for after, comparison := "", ">="; err == nil; comparison = ">" {
			var entries []*Entry
			entries, err = readEntries(ctx, tx, selectEntries+`objects WHERE book = $1 AND key `+comparison+` $2 ORDER BY key LIMIT 1000`, section, after)
			if len(entries) == 0 {
				break
			}
			for i := 0; i < len(entries) && err == nil; i++ {
				entries[i].completeFormat1(layouts, definitions)
				after = stored(entries[i].Key)
				_, err = tx.ExecContext(ctx, `UPDATE objects SET entry = $3 WHERE book = $1 AND key = $2`, section, after, asJSON(entries[i]))
			}
		}
	}
	return err
}

// recordedDefinitions returns the definition of each run that has ended.
func recordedDefinitions(ctx context.Context, tx *sql.Tx) (map[RunNumber]spec.Definition, error) {
	definitions := map[RunNumber]spec.Definition{}
	_, err := collect(ctx, tx, func(rows *sql.Rows) (RunNumber, error) {
		var run RunNumber
		var encoded []byte
		if err := rows.Scan(&run, &encoded); err != nil {
			return run, err
		}
		var record Record
		err := json.Unmarshal(encoded, &record)
		if record.Definition != nil {
			definitions[run] = *record.Definition
		}
		return run, err
	}, `SELECT runs.number, records.record FROM runs JOIN records ON records.plan = runs.plan`)
	return definitions, err
}

func (e *Entry) completeFormat1(layouts Layouts, definitions map[RunNumber]spec.Definition) {
	complete := func(v *Version) {
		v.Imprint, v.Settle = layouts[v.Layout].Imprint(v.Rows), definitions[v.Run].Timeouts.Settle
		if def, known := definitions[v.Run]; known {
			e.AddSlice(system.SliceOf(def.SourceFilters))
		}
	}
	if e.Saved != nil {
		complete(e.Saved)
	}
	for i := range e.Open {
		complete(&e.Open[i])
		e.Open[i].Decided = len(e.Rulings) > 0 && e.Rulings[len(e.Rulings)-1].At.After(e.Open[i].Deadline)
	}
}

func scanValue[T any](rows *sql.Rows) (T, error) {
	var value T
	err := rows.Scan(&value)
	return value, err
}
