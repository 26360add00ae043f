package starter

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
)

// ErrInvalidSchedule is the caller's mistake: a bad id, cron text, time or zone.
var ErrInvalidSchedule = errors.New("invalid schedule")

// lastYear is where Temporal's calendar ends.
const lastYear = 2100

// Timetable says when a schedule starts runs. It has either Cron or At.
type Timetable struct {
	// Cron is minute, hour, day of month, month and day of week, such as "0 22 * * FRI".
	Cron string `json:"cron,omitempty"`
	// At is a single start, to the second.
	At time.Time `json:"at,omitzero"`
	// TimeZone is a name such as Europe/Berlin. Empty means UTC.
	TimeZone string `json:"time_zone"`
}

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalidSchedule, fmt.Sprintf(format, args...))
}

// Location returns the timetable's time zone.
func (t Timetable) Location() (*time.Location, error) {
	zone, err := time.LoadLocation(t.TimeZone)
	// Local would be the server's zone, whichever that is.
	if err != nil || t.TimeZone == "Local" {
		return nil, invalidf("%q is not a time zone: use a name such as Europe/Berlin or UTC", t.TimeZone)
	}
	return zone, nil
}

// Check finds the mistakes that need no server to find. Temporal checks the fields of Cron.
func (t Timetable) Check(now time.Time) error {
	_, err := t.Location()
	switch once := !t.At.IsZero(); {
	case err != nil:
		return err
	case once == (t.Cron != ""):
		return invalidf("give either a cron text or a single time")
	case once && !t.At.Truncate(time.Second).After(now):
		return invalidf("%s is in the past. Give a later time, and check the time zone", t.At.Format(time.RFC3339))
	case once && t.At.UTC().Year() > lastYear:
		return invalidf("%s is after the year %d, where Temporal's calendar ends", t.At.Format(time.RFC3339), lastYear)
	case strings.Contains(t.Cron, "TZ="):
		return invalidf("give the time zone on its own, not in the cron text")
	}
	return nil
}

// When puts the timetable in a few words.
func (t Timetable) When() string {
	return fmt.Sprintf("%s (%s)", cmp.Or(t.Cron, "once"), t.TimeZone)
}

func (t Timetable) temporalSpec() client.ScheduleSpec {
	if t.Cron != "" {
		return client.ScheduleSpec{CronExpressions: []string{t.Cron}, TimeZoneName: t.TimeZone}
	}
	// In UTC, since a zone's clocks can show a time twice.
	at := t.At.UTC()
	only := func(value int) []client.ScheduleRange { return []client.ScheduleRange{{Start: value}} }
	return client.ScheduleSpec{Calendars: []client.ScheduleCalendarSpec{{
		Year: only(at.Year()), Month: only(int(at.Month())), DayOfMonth: only(at.Day()),
		Hour: only(at.Hour()), Minute: only(at.Minute()), Second: only(at.Second()),
	}}}
}

// ParseTime reads a time with an offset, as in 2027-01-09T22:00:00+01:00, or what the
// clocks of a zone show, as in "2027-01-09 22:00". It refuses one that they skip or show twice.
func ParseTime(text string, zone *time.Location) (time.Time, error) {
	written := strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if exact, err := time.Parse(layout+"Z07:00", written); err == nil {
			return exact, nil
		}
		if shown, err := time.Parse(layout, written); err == nil {
			return whenClocksShow(shown, zone)
		}
	}
	return time.Time{}, invalidf(`%q is not a time: write it like "2027-01-09 22:00" or 2027-01-09T22:00:00+01:00`, text)
}

// whenClocksShow tries the offsets that the zone has before and after that day.
func whenClocksShow(shown time.Time, zone *time.Location) (time.Time, error) {
	const day = 24 * time.Hour
	var found time.Time
	for _, near := range []time.Time{shown.Add(-day), shown.Add(day)} {
		_, offset := near.In(zone).Zone()
		candidate := shown.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := candidate.Zone(); actual != offset {
			continue
		}
		if !found.IsZero() && !found.Equal(candidate) {
			return time.Time{}, invalidf("because of daylight saving time, the clocks in %s show that time twice: write %s or %s", zone, found.Format(time.RFC3339), candidate.Format(time.RFC3339))
		}
		found = candidate
	}
	if found.IsZero() {
		return time.Time{}, invalidf("because of daylight saving time, the clocks in %s skip %s. Choose another time", zone, shown.Format(time.DateTime))
	}
	return found, nil
}
