package transform

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// calendar converts between formats of dates or of times. It moves digits by
// position and does not use package time, for which 00000000 and 240000 do not exist.
type calendar struct {
	field spec.Field
	// tokens are the parts of the internal form, in their order.
	tokens []string
	// unambiguous lists the formats that are tried if none is given. No text fits two of them.
	unambiguous []string
	code        string
}

var (
	dates = calendar{
		field:       spec.Field{Type: spec.Dats},
		tokens:      []string{"YYYY", "MM", "DD"},
		unambiguous: []string{"YYYYMMDD", "YYYY-MM-DD", "YYYY/MM/DD", "YYYY.MM.DD", "DD.MM.YYYY"},
		code:        abap.CodeNotADate,
	}
	times = calendar{
		field:       spec.Field{Type: spec.Tims},
		tokens:      []string{"HH", "MM", "SS"},
		unambiguous: []string{"HHMMSS", "HH:MM:SS"},
		code:        abap.CodeNotATime,
	}
)

func (c calendar) converter(config spec.TransformConfig, _ Env) (Converter, error) {
	sources := c.unambiguous
	if config.SourceFormat != "" {
		sources = []string{strings.ToUpper(config.SourceFormat)}
	}
	internal := strings.Join(c.tokens, "")
	target := strings.ToUpper(cmp.Or(config.TargetFormat, internal))
	for _, format := range []string{sources[0], target} {
		if err := c.check(format); err != nil {
			return nil, err
		}
	}
	return onText(func(text string) (string, error) {
		digits, err := c.read(strings.TrimSpace(text), sources)
		if err != nil || (digits == abap.NoDate && target != internal) {
			return "", err
		}
		return c.write(digits, target), nil
	}), nil
}

func (c calendar) check(format string) error {
	rest := format
	for _, token := range c.tokens {
		if strings.Count(format, token) != 1 {
			rest = token
			break
		}
		rest = strings.Replace(rest, token, "", 1)
	}
	if strings.Trim(rest, "-./: ") != "" {
		return fmt.Errorf("format %q must hold each of %s once, with only - . / : or blanks between", format, strings.Join(c.tokens, ", "))
	}
	return nil
}

// read returns the internal form of text.
func (c calendar) read(text string, formats []string) (string, error) {
	if text == "" || (c.field.Type == spec.Dats && text == abap.NoDate) {
		return abap.Fit(c.field, text)
	}
	for _, format := range formats {
		if len(text) != len(format) {
			continue
		}
		var digits string
		for _, token := range c.tokens {
			digits += text[strings.Index(format, token):][:len(token)]
		}
		if _, err := abap.Fit(c.field, digits); err == nil && abap.IsDigits(digits) && c.write(digits, format) == text {
			return digits, nil
		}
	}
	return "", abap.Unfitf(c.code, "%q is not valid as %s. Correct the value, or set source_format in the definition if the source uses another format", text, strings.Join(formats, " or "))
}

func (c calendar) write(digits, format string) string {
	text := []byte(format)
	for _, token := range c.tokens {
		copy(text[strings.Index(format, token):], digits[:len(token)])
		digits = digits[len(token):]
	}
	return string(text)
}
