package transform

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// maxFieldLength is the maximum number of characters that a dictionary field can have.
const maxFieldLength = 30_000

func checkLength(key string, length int) error {
	if length < 1 || length > maxFieldLength {
		return fmt.Errorf("%s must be 1 to %d", key, maxFieldLength)
	}
	return nil
}

func numcPad(config spec.TransformConfig, _ Env) (Converter, error) {
	field := spec.Field{Type: spec.Numc, Length: config.TargetLength}
	return func(value Value) (Value, error) {
		digits := strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, value.Text)
		value.Lost = value.Lost || digits != strings.TrimSpace(value.Text)
		var err error
		value.Text, err = abap.Fit(field, digits)
		return value, err
	}, checkLength("target_length", config.TargetLength)
}

func truncate(config spec.TransformConfig, _ Env) (Converter, error) {
	return func(value Value) (Value, error) {
		units := 0
		for at, r := range value.Text {
			units += utf16.RuneLen(r)
			if units > config.MaxLength {
				value.Lost = value.Lost || strings.TrimRight(value.Text[at:], " ") != ""
				value.Text = value.Text[:at]
				break
			}
		}
		return value, nil
	}, checkLength("max_length", config.MaxLength)
}

func charPad(config spec.TransformConfig, _ Env) (Converter, error) {
	return onText(func(text string) (string, error) {
		return text + strings.Repeat(" ", max(0, config.TargetLength-abap.Length(text))), nil
	}), checkLength("target_length", config.TargetLength)
}

func uppercase(spec.TransformConfig, Env) (Converter, error) {
	return onText(func(text string) (string, error) { return strings.ToUpper(text), nil }), nil
}

// prefix leaves a blank as it is, since a blank key refers to nothing.
func prefix(config spec.TransformConfig, _ Env) (Converter, error) {
	if config.Text == "" {
		return nil, errors.New("text is required: what to put before the value")
	}
	return onText(func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return text, nil
		}
		return config.Text + text, nil
	}), nil
}

// defaultValue fills blanks and "no date". A zero amount is a value and stays.
func defaultValue(config spec.TransformConfig, env Env) (Converter, error) {
	if config.Value == nil {
		return nil, errors.New("value is required: the value that replaces a blank")
	}
	return onText(func(text string) (string, error) {
		if strings.TrimSpace(text) == "" || (env.Source.Type == spec.Dats && text == abap.NoDate) {
			return *config.Value, nil
		}
		return text, nil
	}), nil
}

func mandtSet(config spec.TransformConfig, env Env) (Converter, error) {
	client := cmp.Or(config.TargetMandt, env.TargetClient)
	if len(client) != 3 || !abap.IsDigits(client) {
		return nil, fmt.Errorf("target_mandt %q is not three digits: write the client like 100", client)
	}
	return onText(func(string) (string, error) { return client, nil }), nil
}

func alpha(config spec.TransformConfig, env Env) (Converter, error) {
	return padNumbers(cmp.Or(config.TargetLength, env.Target.Length))
}

// matn1 pads to 18 although S/4HANA's field holds 40: the stored form of numeric materials did not change.
func matn1(config spec.TransformConfig, _ Env) (Converter, error) {
	return padNumbers(cmp.Or(config.TargetLength, abap.NumericMaterialLength))
}

// stripZeros undoes alpha and matn1.
func stripZeros(spec.TransformConfig, Env) (Converter, error) {
	return onText(func(text string) (string, error) { return abap.WithoutZeros(strings.TrimRight(text, " ")), nil }), nil
}

// padNumbers gives all-digit values leading zeros and leaves others alone.
// A number longer than length is not cut. The target field then accepts or rejects it.
func padNumbers(length int) (Converter, error) {
	return onText(func(text string) (string, error) {
		if digits := strings.TrimSpace(text); abap.IsDigits(digits) {
			return abap.PadZeros(strings.TrimLeft(digits, "0"), length), nil
		}
		return text, nil
	}), checkLength("target_length", length)
}

// customExpression passes its input on: the SQL has run by the time that converters do.
func customExpression(spec.TransformConfig, Env) (Converter, error) {
	return func(value Value) (Value, error) { return value, nil }, nil
}
