package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	barWidth = 30
	// lineInterval is how often progress is written where it cannot be redrawn.
	lineInterval = 5 * time.Second
	clearLine    = "\r\x1b[K"
)

func (f *Follower) showProgress(line string) {
	if f.Animate {
		fmt.Fprint(f.Out, clearLine+line)
		f.drawn = true
	} else if time.Since(f.lastProgress) >= lineInterval {
		fmt.Fprintln(f.Out, line)
		f.lastProgress = time.Now()
	}
}

// endProgress clears the bar, and leaves its last state on a line of its own once the load is over.
func (f *Follower) endProgress(s spec.Status) {
	f.Close()
	if f.once("progress", s.Load != nil && !s.Load.EndedAt.IsZero()) {
		fmt.Fprintln(f.Out, progressLine(s, s.Load.EndedAt))
	}
}

// Close takes an unfinished progress bar off the screen.
func (f *Follower) Close() {
	if f.drawn {
		fmt.Fprint(f.Out, clearLine)
		f.drawn = false
	}
}

// progressLine measures the rate from the start of the load, so it is also right for a command that began to follow later.
func progressLine(s spec.Status, now time.Time) string {
	total := s.Preview.Counts.Pending
	done, filled := total-s.Counts.Pending, barWidth
	if total > 0 {
		filled = min(max(barWidth*done/total, 0), barWidth)
	}
	line := fmt.Sprintf("%s[%s%s] %d/%d", indent, strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled), done, total)
	if rate, left := s.Load.Pace(now, s.Counts.Pending); rate > 0 {
		line += fmt.Sprintf("  %.1f/s  %s left", rate, left)
	}
	return line
}
