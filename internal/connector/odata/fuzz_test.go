package odata

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

const everyType = `<Edmx Version="4.0"><DataServices><Schema Namespace="N"><EntityType Name="T"><Key><PropertyRef Name="A"/></Key>
<Property Name="A" Type="Edm.Guid"/><Property Name="B" Type="Edm.Decimal" Precision="9" Scale="2"/><Property Name="C" Type="Edm.Date"/>
<Property Name="D" Type="Edm.DateTimeOffset" Precision="7"/><Property Name="E" Type="Edm.TimeOfDay"/><Property Name="F" Type="Edm.Binary"/>
</EntityType><EntityContainer Name="C"><EntitySet Name="S" EntityType="N.T"/></EntityContainer></Schema></DataServices></Edmx>`

// FuzzValues checks that whatever a service declares and sends comes out in internal form or not at all.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{`"/Date(1464307200000)/"`, `1.5e2`, `"PT13H50M33S"`, `"2016-05-27T13:50:33.5+02:00"`, `null`} {
		f.Add([]byte(everyType), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, document, value []byte) {
		m, err := parseMetadata(document)
		if err != nil || !json.Valid(value) {
			return
		}
		for _, set := range m.sets {
			table, err := m.table(set)
			if err != nil {
				continue
			}
			_, _ = table.selection(system.Query{Fields: system.Names(table.schema().Fields)}) // it must only end
			for _, c := range table.columns {
				if internal, err := c.internal(value); err == nil {
					require.Equal(t, abap.Canonical(c.field, internal), internal)
				}
			}
		}
	})
}
