package console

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

// showProgress draws the load's bar. Its rate goes by the load's own start, so it is right for a run that was attached to.
func (n *Narrator) showProgress(s spec.Status) {
	if n.Animate {
		fmt.Fprint(n.Out, clearLine+progressLine(s, time.Now()))
		n.drawn = true
	} else if time.Since(n.lastProgress) >= lineInterval {
		fmt.Fprintln(n.Out, progressLine(s, time.Now()))
		n.lastProgress = time.Now()
	}
}

// endProgress clears the bar, and leaves its last state on a line of its own once the load is over.
func (n *Narrator) endProgress(s spec.Status) {
	n.Close()
	if n.once("progress", s.Load != nil && !s.Load.EndedAt.IsZero()) {
		fmt.Fprintln(n.Out, progressLine(s, s.Load.EndedAt))
	}
}

// Close takes an unfinished progress bar off the screen.
func (n *Narrator) Close() {
	if n.drawn {
		fmt.Fprint(n.Out, clearLine)
		n.drawn = false
	}
}

func progressLine(s spec.Status, now time.Time) string {
	total := s.Preview.Counts.Pending
	done, filled := total-s.Counts.Pending, barWidth
	if total > 0 {
		filled = min(max(barWidth*done/total, 0), barWidth)
	}
	line := fmt.Sprintf("%s[%s%s] %d/%d", indent, strings.Repeat("=", filled), strings.Repeat(" ", barWidth-filled), done, total)
	elapsed := now.Sub(s.Load.StartedAt)
	if done <= 0 || elapsed <= 0 {
		return line
	}
	left := elapsed / time.Duration(done) * time.Duration(total-done)
	return fmt.Sprintf("%s  %.1f/s  %s left", line, float64(done)/elapsed.Seconds(), left.Round(time.Second))
}
