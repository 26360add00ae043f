package terminal

import (
	"strconv"

	"github.com/sapmigrate/sapmigrate/starter"
)

// Schedules writes a line for each schedule, and a further one for each of its earlier runs.
func (out Printer) Schedules(schedules ...starter.Schedule) {
	var rows [][]string
	for _, s := range schedules {
		first := len(rows)
		for i := range max(1, len(s.Runs)) {
			rows = append(rows, make([]string, 6))
			if i < len(s.Runs) {
				rows[first+i][5] = s.Runs[i].ID
			}
		}
		copy(rows[first], []string{s.ID, s.When(), nextStart(s), strconv.Itoa(s.Skipped), strconv.Itoa(s.Missed)})
	}
	out.Table([]string{"ID", "WHEN", "NEXT START", "SKIPPED", "MISSED", "RECENT RUNS"}, rows)
}

func nextStart(s starter.Schedule) string {
	switch {
	case s.Paused && s.Note != "paused":
		return "paused: " + s.Note
	case s.Paused:
		return "paused"
	case s.Next.IsZero():
		return "none"
	}
	return s.Next.Format("Mon 2006-01-02 15:04:05 -07:00")
}
