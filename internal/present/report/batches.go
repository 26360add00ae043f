package report

import (
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// mostBatchLines is about twelve printed pages. Beyond it, a line stands for a range.
	mostBatchLines = 500
	mostRanges     = 100
)

// batchLine is one batch, or the sum of a range. Batches count from one, as in Temporal's UI.
type batchLine struct {
	First, Last        int
	StartedAt, EndedAt time.Time
	spec.Tally
	Batches, Committed, Unfinished int
	// Example is the first error.
	Example *spec.Example
}

// batchTable covers every batch that has begun.
type batchTable struct {
	Lines []batchLine
	Sum   batchLine
	// PerLine is more than one where Lines holds ranges. Troubled then has the first batches that a range would hide.
	PerLine      int
	Troubled     []batchLine
	MoreTroubled int
}

func batchTableOf(batches []ledger.Batch) batchTable {
	table := batchTable{Sum: sumOf(batches), PerLine: 1}
	if len(batches) > mostBatchLines {
		table.PerLine = (len(batches) + mostRanges - 1) / mostRanges
		for i, batch := range batches {
			switch {
			case batch.Finished && batch.Failed == 0 && batch.InDoubt == 0:
			case len(table.Troubled) < mostLines:
				table.Troubled = append(table.Troubled, sumOf(batches[i:i+1]))
			default:
				table.MoreTroubled++
			}
		}
	}
	for some := range slices.Chunk(batches, table.PerLine) {
		table.Lines = append(table.Lines, sumOf(some))
	}
	return table
}

func sumOf(batches []ledger.Batch) batchLine {
	line := batchLine{Batches: len(batches)}
	for i, batch := range batches {
		if i == 0 {
			line.First, line.StartedAt = batch.Batch+1, batch.StartedAt
		}
		line.Last = batch.Batch + 1
		line.StartedAt, line.EndedAt = earlier(line.StartedAt, batch.StartedAt), later(line.EndedAt, batch.EndedAt)
		line.Add(batch.Tally)
		if batch.Committed {
			line.Committed++
		}
		if !batch.Finished {
			line.Unfinished++
		}
		if line.Example == nil && len(batch.Errors) > 0 {
			line.Example = &batch.Errors[0]
		}
	}
	return line
}
