// Package macro puts dates in place of [TODAY] and its like in filters.
package macro

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	layout = "20060102"
	days   = `TODAY|CURRENTYEAR|FIRSTDAYOFMONTH|LASTDAYOFMONTH|FIRSTDAYOFLASTMONTH|LASTDAYOFLASTMONTH`
	calls  = `ADDDAY|ADDMONTH|ADDYEAR|GETDAY|GETMONTH|GETYEAR`
)

var (
	// innermost matches a macro that holds no other in brackets, and begun what is left of a malformed one.
	innermost = regexp.MustCompile(`(?i)\[\s*(?:` + days + `|(?:` + calls + `)\s*\([^\[\]']*\))\s*\]`)
	begun     = regexp.MustCompile(`(?i)\[\s*(?:` + calls + `)\s*\([^']{0,60}`)
	// Within brackets, a macro needs none of its own.
	bareDay  = regexp.MustCompile(days)
	bareCall = regexp.MustCompile(`(` + calls + `)\(([^()]*)\)`)
)

// Expand replaces each macro by its digits. Other text in brackets stays as it is.
func Expand(filter string, today time.Time) (expanded string, err error) {
	for err == nil && innermost.MatchString(filter) {
		filter = innermost.ReplaceAllStringFunc(filter, func(found string) string {
			value, failure := evaluate(strings.ToUpper(strings.Join(strings.Fields(found[1:len(found)-1]), "")), today)
			if failure != nil {
				err = fmt.Errorf("%s: %w", found, failure)
			}
			return value
		})
	}
	if rest := begun.FindString(filter); err == nil && rest != "" {
		err = fmt.Errorf("%s is not a complete date macro. Write it like [ADDDAY([TODAY],-7)]", rest)
	}
	return filter, err
}

// ExpandAll returns new filters. One that cannot be expanded stays, for its parser to refuse.
func ExpandAll(filters []string, today time.Time) []string {
	var all []string
	for _, filter := range filters {
		if expanded, err := Expand(filter, today); err == nil {
			filter = expanded
		}
		all = append(all, filter)
	}
	return all
}

func evaluate(text string, today time.Time) (string, error) {
	first := time.Date(today.Year(), today.Month(), 1, 0, 0, 0, 0, time.UTC)
	text = bareDay.ReplaceAllStringFunc(text, func(name string) string {
		if name == "CURRENTYEAR" {
			return today.Format("2006")
		}
		return map[string]time.Time{
			"TODAY": today, "FIRSTDAYOFMONTH": first, "LASTDAYOFMONTH": first.AddDate(0, 1, -1),
			"FIRSTDAYOFLASTMONTH": first.AddDate(0, -1, 0), "LASTDAYOFLASTMONTH": first.AddDate(0, 0, -1),
		}[name].Format(layout)
	})
	for match := bareCall.FindStringSubmatch(text); match != nil; match = bareCall.FindStringSubmatch(text) {
		value, err := call(match[1], strings.Split(match[2], ","))
		if err != nil {
			return "", err
		}
		text = strings.Replace(text, match[0], value, 1)
	}
	if strings.Trim(text, "0123456789") != "" {
		return "", fmt.Errorf("this is not a date macro. The functions are %s", strings.ReplaceAll(calls, "|", ", "))
	}
	return text, nil
}

func call(name string, arguments []string) (string, error) {
	date, err := time.Parse(layout, arguments[0])
	if err != nil {
		return "", fmt.Errorf("%q is not a valid date in the form YYYYMMDD", arguments[0])
	}
	if part, gets := map[string]string{"GETDAY": "02", "GETMONTH": "01", "GETYEAR": "2006"}[name]; gets && len(arguments) == 1 {
		return date.Format(part), nil
	} else if gets {
		return "", fmt.Errorf("%s takes only a date", name)
	}
	n, err := strconv.ParseInt(strings.Join(arguments[1:], ","), 10, 24)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s takes a date and a whole number", name)
	case name == "ADDDAY":
		date = date.AddDate(0, 0, int(n))
	case name == "ADDMONTH":
		date = addMonths(date, int(n))
	default:
		date = addMonths(date, 12*int(n))
	}
	if date.Year() < 1 || date.Year() > 9999 {
		return "", fmt.Errorf("the result would be in the year %d, and a date must be in the years 1 to 9999", date.Year())
	}
	return date.Format(layout), nil
}

// addMonths stays in the month: one after the 31st of January is the end of February.
func addMonths(date time.Time, months int) time.Time {
	last := time.Date(date.Year(), date.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	return last.AddDate(0, 0, min(0, date.Day()-last.Day()))
}
