package spec_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestANameThatLooksLikeSyntaxIsRefused(t *testing.T) {
	valid, err := spec.Parse("items.yaml", []byte(`{name: items, source_system: ecc, source_table: ZITEMS,
 target_system: s4, target_table: ZITEMS, target_bapi: Z_LOAD_ZITEMS, bapi_table_param: ROWS}`))
	require.NoError(t, err)
	for key, set := range map[string]func(*spec.Definition, string){
		"name":             func(d *spec.Definition, text string) { d.Name = text },
		"cycle":            func(d *spec.Definition, text string) { d.Cycle = text },
		"corrections":      func(d *spec.Definition, text string) { d.Corrections = text },
		"source_system":    func(d *spec.Definition, text string) { d.SourceSystem = text },
		"source_table":     func(d *spec.Definition, text string) { d.SourceTable = text },
		"target_table":     func(d *spec.Definition, text string) { d.TargetTable = text },
		"target_bapi":      func(d *spec.Definition, text string) { d.TargetBAPI = text },
		"bapi_table_param": func(d *spec.Definition, text string) { d.BAPITableParam = text },
		"key_fields":       func(d *spec.Definition, text string) { d.KeyFields = []string{text} },
		"mask":             func(d *spec.Definition, text string) { d.Mask = []string{text} },
		"source_field": func(d *spec.Definition, text string) {
			d.FieldMapping = []spec.FieldMapping{{SourceField: text, TargetField: "NOTE"}}
		},
	} {
		for _, text := range []string{`x"; DROP TABLE x; --`, `X' OR 'A' = 'A`, `X><Y`, `../x`, `..\x`, "x\ny"} {
			def := valid
			set(&def, text)
			_, err := def.Complete()
			require.ErrorContains(t, err, key, text)
			require.ErrorContains(t, err, "is not valid", text)
		}
	}
}
