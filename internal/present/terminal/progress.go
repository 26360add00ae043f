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

func (n *Follower) showProgress(line string) {
	if n.Animate {
		fmt.Fprint(n.Out, clearLine+line)
		n.drawn = true
	} else if time.Since(n.lastProgress) >= lineInterval {
		fmt.Fprintln(n.Out, line)
		n.lastProgress = time.Now()
	}
}

// endProgress clears the bar, and leaves its last state on a line of its own once the load is over.
func (n *Follower) endProgress(s spec.Status) {
	n.Close()
	if n.once("progress", s.Load != nil && !s.Load.EndedAt.IsZero()) {
		fmt.Fprintln(n.Out, progressLine(s, s.Load.EndedAt))
	}
}

// Close takes an unfinished progress bar off the screen.
func (n *Follower) Close() {
	if n.drawn {
		fmt.Fprint(n.Out, clearLine)
		n.drawn = false
	}
}

// progressLine takes its rate from the load's own start, so it is right for a run that was attached to.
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
