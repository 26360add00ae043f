package parquet

import (
	"fmt"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	secondsPerDay = 24 * 60 * 60
	// SAP's time stamps are decimals: YYYYMMDDhhmmss, and after the point the fraction of the second.
	stampDigits  = 14
	nanoDecimals = 9
)

var ticksPerSecond = map[int]int64{3: 1e3, 6: 1e6, nanoDecimals: 1e9}

func decimalsOf(unit format.TimeUnit) int {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 3
	case *format.MicroSeconds:
		return 6
	}
	return nanoDecimals
}

func moment(seconds int64, layout string) (string, error) {
	const firstOfYear1, firstOfYear10000 = -62135596800, 253402300800
	if seconds < firstOfYear1 || seconds >= firstOfYear10000 {
		return "", fmt.Errorf("%d days from 1970 is outside the years 1 to 9999", seconds/secondsPerDay)
	}
	return time.Unix(seconds, 0).UTC().Format(layout), nil
}

func date(v parquet.Value) (string, error) { return moment(int64(v.Int32())*secondsPerDay, "20060102") }

func clock(decimals int) column {
	perSecond := ticksPerSecond[decimals]
	return typed(spec.Tims, 6, 0, func(v parquet.Value) (string, error) {
		ticks := signed(v)
		switch {
		case ticks < 0 || ticks > secondsPerDay*perSecond:
			return "", fmt.Errorf("%d seconds is not a time of day", ticks/perSecond)
		case ticks%perSecond != 0:
			return "", fmt.Errorf("the time has %d/%d of a second, but a time in SAP has whole seconds only", ticks%perSecond, perSecond)
		case ticks == secondsPerDay*perSecond:
			return abap.EndOfDay, nil
		}
		return moment(ticks/perSecond, "150405")
	})
}

func timestamp(decimals int) column {
	return typed(spec.Dec, stampDigits+decimals, decimals, func(v parquet.Value) (string, error) { return stamp(0, v.Int64(), decimals) })
}

// legacyTimestamp reads an INT96: nanoseconds, then a Julian day.
func legacyTimestamp(v parquet.Value) (string, error) {
	const julianDayOf1970 = 2440588
	words := v.Int96()
	return stamp((int64(int32(words[2]))-julianDayOf1970)*secondsPerDay, int64(words[1])<<32|int64(words[0]), nanoDecimals)
}

func stamp(seconds, ticks int64, decimals int) (string, error) {
	perSecond := ticksPerSecond[decimals]
	seconds, ticks = seconds+ticks/perSecond, ticks%perSecond
	if ticks < 0 {
		seconds, ticks = seconds-1, ticks+perSecond
	}
	whole, err := moment(seconds, "20060102150405")
	return fmt.Sprintf("%s.%0*d", strings.TrimLeft(whole, "0"), decimals, ticks), err
}
