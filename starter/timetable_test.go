package starter_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/starter"
)

func berlin(t *testing.T) *time.Location {
	t.Helper()
	zone, err := starter.Timetable{TimeZone: "Europe/Berlin"}.Location()
	require.NoError(t, err)
	return zone
}

func TestTimeIsInTheZoneUnlessItHasAnOffset(t *testing.T) {
	for text, want := range map[string]string{
		"2027-01-09 22:00":          "2027-01-09T21:00:00Z",
		"2027-07-09T22:00:30":       "2027-07-09T20:00:30Z",
		"2027-03-28 03:00":          "2027-03-28T01:00:00Z",
		"2027-10-31 01:59":          "2027-10-30T23:59:00Z",
		"2027-10-31T02:30:00+01:00": "2027-10-31T01:30:00Z",
		"2027-01-09 22:00Z":         "2027-01-09T22:00:00Z",
	} {
		at, err := starter.ParseTime(text, berlin(t))
		require.NoError(t, err)
		assert.Equal(t, want, at.UTC().Format(time.RFC3339), text)
	}
}

func TestTimeThatIsNotOneMomentIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"2027-03-28 02:30": "skip 2027-03-28 02:30",
		"2027-10-31 02:30": "twice: write 2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00",
		"2027-02-30 22:00": "is not a time",
		"2027-01-09":       "is not a time",
	} {
		_, err := starter.ParseTime(text, berlin(t))
		require.ErrorIs(t, err, starter.ErrInvalidSchedule, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestWrongTimetableIsRefusedWithoutAServer(t *testing.T) {
	now := time.Date(2027, time.January, 9, 22, 0, 0, 0, time.UTC)
	for want, when := range map[string]starter.Timetable{
		"give either":                 {},
		"a cron text or a single":     {Cron: "@daily", At: now.Add(time.Hour)},
		"is in the past":              {At: now.Add(time.Second / 2)},
		"after the year 2100":         {At: now.AddDate(100, 0, 0)},
		`"Berlin" is not a time zone`: {Cron: "@daily", TimeZone: "Berlin"},
		`"Local" is not a time zone`:  {Cron: "@daily", TimeZone: "Local"},
		"not in the cron text":        {Cron: "CRON_TZ=Asia/Tokyo @daily"},
	} {
		err := when.Check(now)
		require.ErrorIs(t, err, starter.ErrInvalidSchedule, want)
		assert.ErrorContains(t, err, want)
	}
}
