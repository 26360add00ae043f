package cause_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func grouped(code string, texts ...string) []spec.RejectGroup {
	var groups cause.Groups
	for _, text := range texts {
		groups.Add("1", []spec.Message{{Code: code, Field: "LAND1", Text: text}}, 1)
	}
	return groups.LargestFirst()
}

func TestAHeadingIsTrueOfAllObjectsOfItsCause(t *testing.T) {
	const unknown = "Country XX is not defined"
	for want, texts := range map[string][]string{
		unknown:                          {unknown, unknown},
		"Country … is not defined":       {unknown, unknown, unknown, "Country YY is not defined", "Country is not defined", "Country X Y is not defined", unknown},
		"Plant … has no location …":      {"Plant 1000 has no location 0001", "Plant 2000 has no location 0002"},
		unknown + " (among other texts)": {unknown, "Enter a postal code"},
	} {
		assert.Equal(t, want+" [AM 214 in LAND1]", cause.Line(grouped("AM 214", texts...)[0]))
	}
	assert.Equal(t, "The value is too long for its field", cause.Heading(grouped("too_long", `for LAND1: "DEUX" has 4 characters`)[0]))
}

func TestAGroupThatAReleaseHasStoredIsHeadedByItsExamples(t *testing.T) {
	group := spec.RejectGroup{Code: "AM 214", Count: 1, Examples: []spec.Example{{Text: "Country XX is not defined"}}}
	assert.Equal(t, "Country XX is not defined", cause.Heading(group))
	group.Count = 9
	assert.Equal(t, "Such as: Country XX is not defined", cause.Heading(group))
	assert.Equal(t, "AM 214", cause.Heading(spec.RejectGroup{Code: "AM 214", Count: 1}))
}

func TestAHeadingShowsNoMaskedValue(t *testing.T) {
	masked := mask.For(spec.Definition{Mask: []string{"NAME1"}}, &system.Layout{})
	assert.Equal(t, "(masked; the rejects file has the text) [R1 001 in LAND1]", cause.Line(masked.Rejects(grouped("R1 001", "Secret is refused"))[0]))
	assert.Equal(t, "The value is too long for its field", cause.Heading(masked.Rejects(grouped("too_long", "Secret is too long"))[0]))
}
