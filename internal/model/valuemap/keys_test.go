package valuemap_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAKeyNeedsItsZerosInEachFieldWhereTheyCount(t *testing.T) {
	text, account := spec.Field{Name: "CODE", Type: spec.Char, Length: 4}, spec.Field{Name: "KUNNR", Type: spec.Char, Length: 10, ConvExit: "ALPHA"}
	for _, c := range []struct {
		fields       valuemap.KeyFields
		written, key system.Key
		names        bool
	}{
		{valuemap.KeyFields{account}, "100", "0000000100", true},
		{valuemap.KeyFields{account}, "101", "0000000100", false},
		{valuemap.KeyFields{{Name: "ID", Type: spec.Cell}}, "0100", "100", true},
		{valuemap.KeyFields{text}, " 0100", "0100", true},
		{valuemap.KeyFields{text}, "100", "0100", false},
		{valuemap.KeyFields{text}, "0100", "100", false},
		{valuemap.KeyFields{text, account}, "0100/7", "0100/0000000007", true},
		{valuemap.KeyFields{text, account}, "100/7", "0100/0000000007", false},
		{valuemap.KeyFields{text, account}, "01/2/7", "01%2F2/0000000007", true},
		{valuemap.KeyFields{text, account}, "1/2/7", "01%2F2/0000000007", false},
		{valuemap.KeyFields{text, account}, "A/1/2", "A/01%2F2", false},
		{valuemap.KeyFields{text, account}, "A/1/2", "A/01/2", false},
	} {
		assert.Equal(t, c.names, c.fields.Names(c.written, c.key), "%q for %q", c.written, c.key)
	}
}
