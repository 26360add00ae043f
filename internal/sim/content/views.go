package content

import (
	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// defineViews adds the CDS view I_PRODUCT, with its SQL view, to S/4HANA.
func defineViews(system *rfc.System) error {
	if system.Release != ddic.S4 {
		return nil
	}
	material := system.Dictionary.Type("MARA")
	origins, fields := map[string]string{"MANDT": "MANDT"}, []ddic.Field{material.Fields[0]}
	for _, pair := range [][2]string{{"PRODUCT", "MATNR"}, {"PRODUCTTYPE", "MTART"}, {"PRODUCTGROUP", "MATKL"}, {"BASEUNIT", "MEINS"}} {
		field := *material.Field(pair[1])
		field.Name, origins[pair[0]] = pair[0], pair[1]
		fields = append(fields, field)
	}
	// Only the SQL view shows the client.
	for _, view := range []struct {
		name   string
		class  ddic.Class
		fields []ddic.Field
	}{{"IPRODUCT", ddic.View, fields}, {"I_PRODUCT", ddic.Entity, fields[1:]}} {
		layout, err := ddic.NewStructure(view.name, view.class, view.fields...)
		if err != nil {
			return err
		}
		system.Dictionary.Define(layout)
		system.Computed[view.name] = func() (rows []ddic.Row) {
			for _, material := range system.DB.Rows("MARA") {
				row := ddic.Row{}
				for _, field := range view.fields {
					row[field.Name] = material.Get(origins[field.Name])
				}
				rows = append(rows, row)
			}
			return rows
		}
		dependency := system.DB.NewRow("DDLDEPENDENCY").With(ddic.Row{"DDLNAME": "I_PRODUCT", "OBJECTNAME": view.name, "STATE": "A", "OBJECTTYPE": string(view.class)})
		if err := system.DB.Apply(db.Changes(db.Modify, dependency)); err != nil {
			return err
		}
	}
	return nil
}
