package report

import "time"

// drawingWidth is the width of every drawing's view box. On paper, one unit is about one pixel.
const drawingWidth = 860

// tick is a label at a position along an axis.
type tick struct {
	At    int
	Label string
}

// timeAxis maps a span of time to the range between two x coordinates.
type timeAxis struct {
	From, To    time.Time
	Left, Right int
}

func (a timeAxis) x(t time.Time) int {
	span := max(a.To.Sub(a.From).Milliseconds(), 1)
	passed := min(max(t.Sub(a.From).Milliseconds(), 0), span)
	return a.Left + int(passed*int64(a.Right-a.Left)/span)
}

// Ticks returns a few round times of day.
func (a timeAxis) Ticks() []tick {
	const maxTicks, day = 7, 24 * time.Hour
	span := a.To.Sub(a.From)
	step := (span/(maxTicks*day) + 1) * day
	for _, round := range []time.Duration{
		10 * time.Millisecond, 50 * time.Millisecond, 200 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
		time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	} {
		if span <= maxTicks*round {
			step = round
			break
		}
	}
	layout := "Jan 2 15:04"
	switch {
	case step < time.Second:
		layout = "15:04:05.00"
	case step < time.Minute:
		layout = time.TimeOnly
	case step < 3*time.Hour:
		layout = "15:04"
	}
	var ticks []tick
	for t := a.From.Add(step - 1).Truncate(step); !t.After(a.To); t = t.Add(step) {
		ticks = append(ticks, tick{At: a.x(t), Label: t.UTC().Format(layout)})
	}
	return ticks
}

// roundStep returns the smallest step of 1, 2, 5, 10, 20 and so on that reaches count in five steps.
func roundStep(count int) int {
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			if 5*step >= count {
				return step
			}
		}
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
