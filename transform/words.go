package transform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// InWords says what a transform does, as a sentence for those who sign a mapping.
// It is empty for one that leaves every value as the target would store it anyway.
func InWords(t spec.Transform) string {
	if inWords, known := wordings[t.Type]; known {
		return inWords(t.Config)
	}
	return fmt.Sprintf("The transform %q does not exist.", t.Type)
}

var wordings = map[string]func(spec.TransformConfig) string{
	NumcPad:          numcPadInWords,
	DatsFormat:       dates.inWords,
	TimsFormat:       times.inWords,
	CurrencyShift:    currencyShiftInWords,
	CurrencyAmount:   currencyAmountInWords,
	UomMap:           valueMapInWords,
	Lookup:           valueMapInWords,
	Unit:             unitInWords,
	Xref:             xrefInWords,
	Truncate:         truncateInWords,
	CharPad:          says(""),
	Uppercase:        says("Written in capitals."),
	DefaultValue:     defaultValueInWords,
	MandtSet:         mandtSetInWords,
	Alpha:            says("A number gets leading zeros."),
	Matn1:            says("A number gets leading zeros, as a material number does."),
	StripZeros:       says("A number loses its leading zeros."),
	Prefix:           prefixInWords,
	Sign:             signInWords,
	CustomExpression: expressionInWords,
	Cell:             cellInWords,
}

func says(words string) func(spec.TransformConfig) string {
	return func(spec.TransformConfig) string { return words }
}

func numcPadInWords(config spec.TransformConfig) string {
	return fmt.Sprintf("Padded with zeros to %d digits. Other characters are removed.", config.TargetLength)
}

func (c calendar) inWords(config spec.TransformConfig) string {
	internal := strings.Join(c.tokens, "")
	from, to := strings.ToUpper(config.SourceFormat), strings.ToUpper(cmp.Or(config.TargetFormat, internal))
	noun := map[spec.DataType]string{spec.Dats: "date", spec.Tims: "time"}[c.field.Type]
	switch from {
	case to:
		return "Must be a valid " + noun + "."
	case "":
		return "Read as a " + noun + ", and written as " + to + "."
	}
	return "Read as a " + noun + " in the form " + from + ", and written as " + to + "."
}

func currencyShiftInWords(config spec.TransformConfig) string {
	if config.Shift == nil || *config.Shift <= 0 {
		return "The amount keeps its digits and its decimal point."
	}
	verb := map[string]string{"left": "Divided", "right": "Multiplied"}[config.Direction]
	return fmt.Sprintf("%s by 1%s.", cmp.Or(verb, "Shifted"), strings.Repeat("0", min(*config.Shift, maxShift)))
}

func currencyAmountInWords(config spec.TransformConfig) string {
	return "The real amount, with the decimals of the currency in " + config.CurrencyField + "."
}

func signInWords(config spec.TransformConfig) string {
	return fmt.Sprintf("The sign is reversed if %s is %q.", config.Field, config.Negative)
}

func valueMapInWords(config spec.TransformConfig) string {
	var origins []string
	if entries := entriesInWords(config); entries != "" {
		origins = append(origins, entries)
	}
	if config.From != nil {
		origins = append(origins, valuemap.OriginOf(0, config.From))
	}
	if m := config.Map; m != nil {
		config = withMapsRule(config)
		origins = append(origins, fmt.Sprintf("the value map %s (%s)", m.Name, valuemap.Origin(*m)))
	}
	return "Looked up in " + strings.Join(origins, ", or else in ") + ". " + missingInWords(config)
}

func unitInWords(config spec.TransformConfig) string {
	words := "The target's unit with the same code, or else with the same ISO code. "
	if entries := entriesInWords(config); entries != "" {
		words = "Looked up in " + entries + ". If it is not there: t" + words[1:]
	}
	return words + missingInWords(config)
}

func entriesInWords(config spec.TransformConfig) string {
	const mostListed = 4
	entries := config.Mapping
	if len(entries) == 0 {
		entries = config.Table
	}
	if len(entries) == 0 {
		return ""
	}
	if len(entries) > mostListed {
		return fmt.Sprintf("the definition's list of %d values", len(entries))
	}
	var listed []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		listed = append(listed, fmt.Sprintf("%q to %q", key, entries[key]))
	}
	return "the definition's list (" + strings.Join(listed, ", ") + ")"
}

func missingInWords(config spec.TransformConfig) string {
	switch {
	case config.OnMissing == "keep":
		return "Any other value is kept."
	case config.Default != nil:
		return fmt.Sprintf("Any other value becomes %q.", *config.Default)
	}
	return "Any other value rejects the object."
}

func xrefInWords(config spec.TransformConfig) string {
	return fmt.Sprintf("Looked up: the new %s of what the migration %s has loaded under this key. If it has not, the object is rejected.",
		cmp.Or(config.Field, "key"), config.Migration)
}

func truncateInWords(config spec.TransformConfig) string {
	return "Cut after " + spec.Plural(config.MaxLength, "character") + "."
}

func defaultValueInWords(config spec.TransformConfig) string {
	return fmt.Sprintf("A blank becomes %q.", *cmp.Or(config.Value, new("")))
}

func mandtSetInWords(config spec.TransformConfig) string {
	return "Always " + cmp.Or(config.TargetMandt, "the target's client") + "."
}

func prefixInWords(config spec.TransformConfig) string {
	return fmt.Sprintf("%q is put before the value, unless it is blank.", config.Text)
}

func expressionInWords(config spec.TransformConfig) string {
	if config.SQL == "" {
		return ""
	}
	return "Computed as: " + strings.TrimSpace(config.SQL)
}

func cellInWords(config spec.TransformConfig) string {
	words := "The cell is read as " + cmp.Or(config.ReadAs, "the target's type")
	for _, setting := range [][2]string{{"date order", config.DateOrder}, {"decimal mark", config.DecimalMark}, {"exponents", config.Exponents}, {"amounts", config.Amounts}} {
		if setting[1] != "" {
			words += fmt.Sprintf(", with the %s %q", setting[0], setting[1])
		}
	}
	if config.LatestYear != 0 {
		words += fmt.Sprintf(", with short years up to %d", config.LatestYear)
	}
	return words + "."
}
