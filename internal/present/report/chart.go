package report

import (
	"fmt"
	"strings"
)

const (
	chartLeft, chartRight = 72, drawingWidth - 36
	chartTop, chartBottom = 26, 226
	maxMarks              = 12
)

// chart draws how many objects were done at each moment of a load. A batch counts at its end.
type chart struct {
	Axis        timeAxis
	Top, Bottom int
	Levels      []tick
	// Loaded and Done are the outlines of two areas; the second includes the first.
	Loaded, Done string
	// Marks are the interventions, by their number in the table of them.
	Marks []tick
}

// chartOf returns nil where no batch has finished.
func chartOf(r *Report) *chart {
	sum := sumOf(r.Batches)
	total := sum.Attempted + sum.Skipped
	if total == 0 {
		return nil
	}
	c := &chart{Axis: timeAxis{From: sum.StartedAt, To: sum.EndedAt, Left: chartLeft, Right: chartRight}, Top: chartTop, Bottom: chartBottom}
	step := roundStep(total)
	ceiling := (total + step - 1) / step * step
	y := func(count int) int { return chartBottom - count*(chartBottom-chartTop)/ceiling }
	for level := 0; level <= ceiling; level += step {
		c.Levels = append(c.Levels, tick{At: y(level), Label: number(level)})
	}
	// With one column for each unit of width, the drawing's size does not grow with the number of batches.
	loaded, done := make([]int, chartRight+1), make([]int, chartRight+1)
	for _, batch := range r.Batches {
		x := c.Axis.x(batch.EndedAt)
		loaded[x] += batch.Succeeded + batch.Skipped
		done[x] += batch.Attempted + batch.Skipped
	}
	c.Loaded, c.Done = steppedOutline(loaded, y), steppedOutline(done, y)
	for i, intervention := range r.Interventions {
		if at := intervention.At; len(c.Marks) < maxMarks && !at.Before(sum.StartedAt) && !at.After(sum.EndedAt) {
			c.Marks = append(c.Marks, tick{At: c.Axis.x(at), Label: number(i + 1)})
		}
	}
	return c
}

// steppedOutline outlines the running sum of counts by x coordinate.
func steppedOutline(counts []int, y func(int) int) string {
	// The last batch ends at the axis' end, where its step would have no width.
	const overhang = 12
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", chartLeft, chartBottom)
	sum := 0
	for x, count := range counts {
		sum += count
		if count > 0 {
			fmt.Fprintf(&path, "H%dV%d", x, y(sum))
		}
	}
	fmt.Fprintf(&path, "H%dV%dZ", chartRight+overhang, chartBottom)
	return path.String()
}
