package rejects

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

const noBreakSpace = "\u00a0"

var (
	scientific = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)
	// formulaError matches #N/A, #REF! and their like, in English and German.
	formulaError = regexp.MustCompile(`^#(N/A|NV|[\p{Lu}/0]+[!?])$`)
	thousands    = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	// A spreadsheet's numbers have 15 digits.
	beyondSpreadsheet = regexp.MustCompile(`[1-9](\.?\d){15}`)
)

// edit is a cell that no longer reads as it was written.
type edit struct {
	from, text string
	// untyped means that nothing marks the cell as text, so a spreadsheet may have reinterpreted it.
	untyped bool
}

// newValue returns from unless a person has changed it. What a spreadsheet may have changed is an error.
func (e *edited) newValue(l line, column int, field spec.Field, from string) (string, error) {
	raw, text, written := l.raw(column), e.text(l, column), strings.TrimRight(shown(from), " ")
	// Some programs save an accent as a character of its own, which nobody can see and SAP counts.
	if raw == written || norm.NFC.String(text) == norm.NFC.String(written) {
		return from, nil
	}
	raw, text = norm.NFC.String(raw), norm.NFC.String(text)
	change := edit{from: from, text: text, untyped: raw == text}
	var err error
	if e.workbook != nil {
		change.untyped, err = e.workbook.isUntyped(l, column)
	}
	switch {
	case err != nil:
		return "", err
	case strings.ContainsRune(text, '\uFFFD') || (e.workbook == nil && change.gainedQuestionMarks()):
		return "", fmt.Errorf("%q has lost a character. Save the file as CSV UTF-8 or as .xlsx", text)
	case strings.Count(text, noBreakSpace) > strings.Count(from, noBreakSpace):
		return "", fmt.Errorf("%q has a no-break space, which SAP does not treat as a blank. Type the value again", text)
	case abap.IsNumber(field.Type):
		return e.newNumber(change)
	}
	return text, e.checkText(change)
}

// gainedQuestionMarks shows a file saved in a code page, which has "?" for each character that it lacks.
func (c edit) gainedQuestionMarks() bool {
	beyondASCII := strings.ContainsFunc(c.from, func(r rune) bool { return r > unicode.MaxASCII })
	return strings.Count(c.text, "?") > strings.Count(c.from, "?") && (beyondASCII || strings.Contains(c.text, "??"))
}

func (e *edited) newNumber(c edit) (string, error) {
	now, err := abap.ParseDecimal(c.text)
	if err != nil {
		return "", err
	}
	const sharedDigits = 12
	switch then, err := abap.ParseDecimal(c.from); {
	case err == nil && then.Cmp(now) == 0:
		return c.from, nil
	case c.untyped && beyondSpreadsheet.MatchString(c.from) && strings.HasPrefix(c.text, c.from[:sharedDigits]):
		return "", fmt.Errorf("%s has become %s, as if a spreadsheet had rounded it. %s", c.from, c.text, e.howToConfirm(c.text))
	case c.untyped && e.separator == ";" && thousands.MatchString(c.text):
		return "", fmt.Errorf("in a file with semicolons, the point in %s may be a thousands separator. %s", c.text, e.howToConfirm(c.text))
	}
	return now.Text('f'), nil
}

func (e *edited) checkText(c edit) error {
	lostZeros := c.text != "" && strings.TrimLeft(c.from, "0") == strings.TrimLeft(c.text, "0")
	switch {
	case !c.untyped:
		return nil
	case formulaError.MatchString(c.text):
		return fmt.Errorf("%s is a formula's error, not a value. Correct the formula, or type the value", c.text)
	case e.workbook != nil:
		return errors.New("the cell is a number or a date, so it has no leading zeros and may hold another value than it shows. Format it as text and type the value again")
	case abap.IsDigits(c.from) && (lostZeros || scientific.MatchString(c.text)):
		return fmt.Errorf("%q has become %q, as if a spreadsheet had taken it for a number. %s", c.from, c.text, e.howToConfirm(c.text))
	}
	return nil
}

func (e *edited) howToConfirm(text string) string {
	if e.workbook != nil {
		return "If this value is what you mean, format the cell as text"
	}
	return "If this value is what you mean, write " + textMark + text
}
