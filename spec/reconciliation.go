package spec

import (
	"fmt"
	"strings"
)

// Agreement is how far the target agrees with what was sent.
type Agreement string

// The results of a reconciliation.
const (
	Match        Agreement = "match"    // all objects are there once and equal, and none is in doubt
	Mismatch     Agreement = "mismatch" // no object matches
	PartialMatch Agreement = "partial"
)

// Reconciliation is the result of step 6. It covers the loaded and skipped
// objects: Compared = Matched + Missing + Different + Duplicated.
type Reconciliation struct {
	Status Agreement `json:"status"`
	Note   string    `json:"note,omitempty"`

	Compared   int  `json:"compared"`
	Matched    int  `json:"matched"`
	Missing    Keys `json:"missing"`
	Different  Keys `json:"different"`
	Duplicated Keys `json:"duplicated"`
	InDoubt    Keys `json:"in_doubt"`
	// Unanswered lists objects with a commit that got no answer and was never
	// found in the target. If the target still saves it, a later reconciliation finds it.
	Unanswered Keys `json:"unanswered,omitzero"`

	Differences []Difference `json:"differences,omitempty"`
	Tables      []TableRows  `json:"tables,omitempty"`
	Totals      []Total      `json:"totals,omitempty"`
}

// Difference is one place in which the target differs from what was sent.
type Difference struct {
	Key       string `json:"key"`
	TargetKey string `json:"target_key"`
	Table     string `json:"table"`
	// Row identifies a child's row, such as "POSNR=000010".
	Row string `json:"row,omitempty"`
	// Field is empty where a whole row is missing, or was found but not sent.
	Field    string `json:"field,omitempty"`
	Expected string `json:"expected"`
	Found    string `json:"found"`
}

// TableRows compares the number of rows in one target table.
type TableRows struct {
	Table    string `json:"table"`
	Expected int    `json:"expected"`
	Found    int    `json:"found"`
}

// Total compares the exact sum of one amount field in one currency.
type Total struct {
	Table string `json:"table"`
	Field string `json:"field"`
	// Currency is empty where the amount's currency is not mapped. The sums are then as stored.
	Currency string `json:"currency"`
	Expected string `json:"expected"`
	Found    string `json:"found"`
}

// Audit is the result of step 6 with the final counts and rejects.
type Audit struct {
	Counts         Counts         `json:"counts"`
	Rejects        []RejectGroup  `json:"rejects,omitempty"`
	Reconciliation Reconciliation `json:"reconciliation"`
}

func (d Difference) String() string {
	place := strings.TrimSpace(d.Table + " " + d.Row)
	if d.Field == "" {
		return fmt.Sprintf("%s: expected %s, found %s", place, d.Expected, d.Found)
	}
	return fmt.Sprintf("%s field %s: sent %q, found %q", place, d.Field, d.Expected, d.Found)
}
