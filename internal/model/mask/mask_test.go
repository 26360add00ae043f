package mask_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	layout = &system.Layout{Parts: []system.Part{{Columns: []system.Column{{Origin: "NAME1", Stored: "NAME"}, {Origin: "ORT01", Stored: "CITY"}}}}}
	names  = mask.For(spec.Definition{Mask: []string{"NAME1"}}, layout)
)

func TestAnErrorLosesWhatItQuotesAndStaysFinal(t *testing.T) {
	for text, want := range map[string]string{
		`"a \" b" is too long`:                         `"***" is too long`,
		`the run's SQL cannot cast 'O'Neill' to INT32`: `the run's SQL cannot cast "***" to INT32`,
		`the system's answer was lost`:                 `the system's answer was lost`,
	} {
		err := names.Error(fault.Permanent(errors.New(text)))
		require.EqualError(t, err, want)
		assert.True(t, fault.IsPermanent(err))
	}
	assert.NoError(t, names.Error(nil))
}

func TestAPreviewLosesOnlyTheMaskedValues(t *testing.T) {
	preview := names.Preview(spec.Preview{
		MissingValues: []spec.MissingValues{
			{Field: "address.NAME1", Values: []spec.ValueCount{{Value: "secret"}}}, {Field: "ORT01", Values: []spec.ValueCount{{Value: "open"}}},
		},
		Corrections: spec.Corrections{Examples: []spec.Correction{{Key: "1", Field: "NAME1", From: "secret", To: "secret too"}}},
	})
	assert.Equal(t, "***", preview.MissingValues[0].Values[0].Value)
	assert.Equal(t, "open", preview.MissingValues[1].Values[0].Value)
	assert.Equal(t, spec.Correction{Key: "1", Field: "NAME1", From: "***", To: "***"}, preview.Corrections.Examples[0])
}

func TestAnExpressionMayReadAMaskedFieldOnlyInAMaskedEntry(t *testing.T) {
	entry := spec.FieldMapping{TargetField: "CITY", Transform: []spec.Transform{{Config: spec.TransformConfig{SQL: "upper(name1)"}}}}
	check := func() []string {
		return mask.Check(spec.Definition{Mask: []string{"NAME1"}, Children: []spec.Child{{FieldMapping: []spec.FieldMapping{entry}}}}, layout, nil)
	}
	assert.Equal(t, []string{"mask: the expression for CITY reads NAME1, and would show it unmasked. Give that entry NAME1 as its source_field"}, check())
	entry.SourceField = "NAME1"
	assert.Empty(t, check())
}
