package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAWavesTotalHasEachDuplicateOnce(t *testing.T) {
	merges := func(name, addsTo string, duplicates int) spec.Status {
		return spec.Status{Name: name, Preview: &spec.Preview{AddsTo: addsTo}, Counts: spec.Counts{Selected: duplicates, Merged: duplicates}}
	}
	partners, functions := merges("partners", "", 3), merges("functions", "partners", 2)
	for name, c := range map[string]struct {
		migrations    []spec.Status
		merged, again int
	}{
		"other objects":              {[]spec.Status{partners, merges("materials", "", 1), {Name: "held"}}, 4, 0},
		"the same objects":           {[]spec.Status{partners, functions}, 3, 2},
		"through a third":            {[]spec.Status{merges("texts", "functions", 1), functions, partners}, 3, 3},
		"without the first of those": {[]spec.Status{functions, merges("limits", "partners", 3)}, 3, 2},
	} {
		assert.Equal(t, spec.Counts{Selected: c.merged + c.again, Merged: c.merged, MergedAgain: c.again}, spec.WaveCounts(c.migrations), name)
	}
}
