package reader

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// plainDelimiters exist in every code page. The rarest in text come first.
	plainDelimiters = "`^~|{}[]@$;!?=*"
	// Unicode's private area serves for text that holds them all.
	firstPrivate, lastPrivate = '\uE000', '\uF8FF'
	// delimiterTries is more than two, since the rows can change between calls.
	delimiterTries = 4
)

// fetchDelimited reads through ET_DATA, which joins values by a delimiter that it does
// not escape. An answer counts only if each row has exactly the delimiters that its
// columns need. Otherwise the call is repeated with one that the answer did not hold.
func (t *table) fetchDelimited(ctx context.Context, r request) (page, error) {
	r.delimited = true
	seen := map[rune]bool{}
	for try := 1; ; try++ {
		delimiter := unusedDelimiter(seen)
		out, err := t.call(ctx, r, delimiter)
		if err != nil {
			return page{}, err
		}
		lines, err := t.lines(out, "ET_DATA")
		if err != nil {
			return page{}, err
		}
		if len(out.Tables["DATA"]) > 0 {
			return page{}, t.errorf("%s answered in DATA when it was asked for ET_DATA", t.function.Name)
		}
		layout := out.Tables["FIELDS"]
		positions, err := t.positions(r.fields, layout)
		if err != nil {
			return page{}, err
		}
		ambiguous := slices.IndexFunc(lines, func(line string) bool { return strings.Count(line, string(delimiter)) != len(layout)-1 })
		if ambiguous < 0 || len(layout) == 1 {
			return t.splitLines(r.group, lines, string(delimiter), positions, len(layout))
		}
		if try == delimiterTries {
			return page{}, t.errorf("row %.80q: the fields %s cannot be separated, because their values hold every delimiter that was tried", lines[ambiguous], strings.Join(system.Names(r.fields), ", "))
		}
		seen[delimiter] = true
		for _, line := range lines {
			for _, character := range line {
				seen[character] = true
			}
		}
	}
}

func unusedDelimiter(seen map[rune]bool) rune {
	for _, delimiter := range plainDelimiters {
		if !seen[delimiter] {
			return delimiter
		}
	}
	delimiter := firstPrivate
	for seen[delimiter] && delimiter < lastPrivate {
		delimiter++
	}
	return delimiter
}

func (t *table) splitLines(g group, lines []string, delimiter string, positions []int, columns int) (page, error) {
	p := page{group: g, rows: make([]system.Row, len(lines))}
	for i, line := range lines {
		row := system.Row(strings.SplitN(line, delimiter, columns)).Pick(positions)
		for c, field := range g.fields {
			value, whole := delimitedValue(field, row[c])
			if !whole {
				return page{}, t.unreadable(row, field, row[c])
			}
			row[c] = value
		}
		p.rows[i] = row
	}
	return p, nil
}

// delimitedValue returns a value of ET_DATA in internal form. Floats stay as they are: see completeFloats.
func delimitedValue(field spec.Field, shown string) (value string, whole bool) {
	switch {
	case abap.IsNumber(field.Type):
		return userNumber(field, shown)
	case abap.IsBinary(field.Type):
		value, err := abap.Fit(field, shown)
		return value, err == nil && len(value) == len(shown)
	case field.Type == spec.Strg:
		return shown, true
	}
	return strings.TrimRight(shown, " "), true
}

var groupedDigits = regexp.MustCompile(`^(\d+|\d{1,3}((\.\d{3})+|(,\d{3})+|( \d{3})+))$`)

// userNumber reads a number in any of the formats that a user can choose. Alone,
// 1.409 is ambiguous, but a packed number is written with all its field's decimals.
func userNumber(field spec.Field, shown string) (value string, whole bool) {
	digits, negative := strings.CutSuffix(strings.TrimSpace(shown), "-")
	if !negative {
		digits, negative = strings.CutPrefix(digits, "-")
	}
	var fraction string
	if field.Decimals > 0 {
		point := len(digits) - field.Decimals - 1
		if point < 0 || (digits[point] != '.' && digits[point] != ',') || strings.IndexByte(digits, digits[point]) < point {
			return "", false
		}
		digits, fraction = digits[:point], digits[point+1:]
	}
	if !groupedDigits.MatchString(digits) || (fraction != "" && !abap.IsDigits(fraction)) {
		return "", false
	}
	value = strings.Map(keepDigit, digits) + "." + fraction
	if negative {
		value = "-" + value
	}
	value, err := abap.Fit(field, value)
	return value, err == nil
}

func keepDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}
