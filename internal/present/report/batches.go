package report

import (
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// maxBatchLines is about twelve printed pages. With more batches, each line sums up a range of them.
	maxBatchLines = 500
	maxRanges     = 100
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
	// PerLine is more than one where Lines holds ranges. WithProblems then lists the first batches whose problems a range would hide.
	PerLine          int
	WithProblems     []batchLine
	MoreWithProblems int
}

func batchTableOf(batches []ledger.Batch) batchTable {
	table := batchTable{Sum: sumOf(batches), PerLine: 1}
	if len(batches) > maxBatchLines {
		table.PerLine = (len(batches) + maxRanges - 1) / maxRanges
		for i, batch := range batches {
			switch {
			case batch.Finished && batch.Failed == 0 && batch.InDoubt == 0:
			case len(table.WithProblems) < maxLines:
				table.WithProblems = append(table.WithProblems, sumOf(batches[i:i+1]))
			default:
				table.MoreWithProblems++
			}
		}
	}
	for chunk := range slices.Chunk(batches, table.PerLine) {
		table.Lines = append(table.Lines, sumOf(chunk))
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
