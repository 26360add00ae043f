package system_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestKeyOfKeepsDifferentValuesApart(t *testing.T) {
	for want, values := range map[system.Key]system.Row{
		"A/B":       {"A/B"},
		"1000/0010": {"1000", "0010"},
		"A%2FB/C":   {"A/B", "C"},
		"A/B%2FC":   {"A", "B/C"},
		"A%252FB/C": {"A%2FB", "C"},
		"/A":        {"", "A"},
	} {
		assert.Equal(t, want, system.KeyOf(values))
	}
}

func orderLayout() *system.Layout {
	return &system.Layout{
		Parts: []system.Part{
			{Table: "VBAK", Columns: []system.Column{{Input: "HEADER-ORG", Stored: "VKORG"}, {Input: "HEADER-REF", Stored: "XBLNR"}}},
			{Name: "items", Table: "VBAP", Columns: []system.Column{{Input: "ITEMS-MATERIAL", Stored: "MATNR"}}},
		},
		Key: []system.KeyField{
			{Field: spec.Field{Name: "VKORG"}, Column: 0},
			{Field: spec.Field{Name: "VBELN"}, Column: system.Assigned},
		},
	}
}

func TestTargetKeyWaitsForAssignedFields(t *testing.T) {
	layout, root := orderLayout(), system.Row{"1000", "OLD-1"}
	assert.True(t, layout.AssignsKey())
	assert.Nil(t, layout.TargetKey(root, nil))
	assert.Equal(t, system.Row{"1000", "0000004711"}, layout.TargetKey(root, map[string]string{"VBELN": "0000004711"}))

	layout.Key = layout.Key[:1]
	assert.False(t, layout.AssignsKey())
	assert.Equal(t, system.Row{""}, layout.TargetKey(system.Row{"", "OLD-1"}, nil), "a blank is a valid key that is sent")
}

func TestHashFollowsValuesAndTheirPlaces(t *testing.T) {
	rows := [][]system.Row{{{"A B", "C"}}, {{"M1"}}}
	hash := orderLayout().Hash(rows)
	assert.NotEqual(t, hash, orderLayout().Hash([][]system.Row{{{"A", "B C"}}, {{"M1"}}}))
	assert.NotEqual(t, hash, orderLayout().Hash([][]system.Row{{{"A B", "C"}}, {{"M1"}, {"M1"}}}))
	assert.NotEqual(t, hash, orderLayout().Hash([][]system.Row{{{"A B", "C"}}, nil}))

	renamed := orderLayout()
	renamed.Parts[1].Name = "positions"
	assert.Equal(t, hash, renamed.Hash(rows))

	rerouted := orderLayout()
	rerouted.Parts[1].Columns[0].Input = "ITEMS-MATERIAL_LONG"
	assert.NotEqual(t, hash, rerouted.Hash(rows))
}
