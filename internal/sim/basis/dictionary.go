package basis

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// isCustomizing tells the tables with settings from those with business data. Most of the former begin with T.
func isCustomizing(table string) bool {
	return strings.HasPrefix(table, "T") != slices.Contains([]string{"ANKA", "ANKB", "FAGL_SEGM", "TBTCO", "TIBAN"}, table)
}

// dictionaryTables says which rows each of the dictionary's own tables has for a type.
var dictionaryTables = map[string]func(*ddic.Dictionary, *ddic.Structure) []ddic.Row{
	"DD02L": typeRows, "DD02T": descriptionRows, "DD03L": fieldRows, "DD08L": foreignKeyRows, "DD05S": keyPartRows,
}

// ShowDictionary makes the dictionary's own tables readable. A row that is stored in one of them replaces the dictionary's.
func ShowDictionary(system *rfc.System) {
	for table, rowsOf := range dictionaryTables {
		system.Computed[table] = func() (rows []ddic.Row) {
			for _, class := range []ddic.Class{ddic.Table, ddic.View, ddic.Flat} {
				for _, named := range system.Dictionary.OfClass(class) {
					for _, row := range rowsOf(system.Dictionary, named) {
						row["TABNAME"], row["AS4LOCAL"] = named.Name, "A"
						rows = append(rows, row)
					}
				}
			}
			for _, stored := range system.DB.All(table) {
				rows = append(rows, stored.Row())
			}
			return rows
		}
	}
}

func typeRows(_ *ddic.Dictionary, named *ddic.Structure) []ddic.Row {
	row := ddic.Row{"TABCLASS": string(named.Class)}
	if named.Class == ddic.Table {
		row["CONTFLAG"] = "A"
		if isCustomizing(named.Name) {
			row["CONTFLAG"] = "C"
		}
	}
	return []ddic.Row{row}
}

func descriptionRows(_ *ddic.Dictionary, named *ddic.Structure) []ddic.Row {
	if named.Description() == "" {
		return nil
	}
	return []ddic.Row{{"DDLANGUAGE": ddic.English, "DDTEXT": named.Description()}}
}

func fieldRows(_ *ddic.Dictionary, named *ddic.Structure) (rows []ddic.Row) {
	for i, field := range named.Fields {
		row := ddic.Row{"FIELDNAME": field.Name, "POSITION": strconv.Itoa(i + 1), "ROLLNAME": field.DataElement, "DATATYPE": string(field.Type)}
		if field.Key {
			row["KEYFLAG"] = "X"
		}
		rows = append(rows, row)
	}
	return rows
}

// foreignKeys visits those of a table or structure. A view has none of its own.
func foreignKeys(named *ddic.Structure, visit func(field string, key *ddic.ForeignKey)) {
	for i := range named.Fields {
		if key := named.ForeignKey(named.Fields[i].Name); key != nil && named.Class != ddic.View {
			visit(named.Fields[i].Name, key)
		}
	}
}

func foreignKeyRows(_ *ddic.Dictionary, named *ddic.Structure) (rows []ddic.Row) {
	foreignKeys(named, func(field string, key *ddic.ForeignKey) {
		row := ddic.Row{"FIELDNAME": field, "CHECKTABLE": key.CheckTable}
		if key.ForTexts {
			row["FRKART"] = "TEXT"
		}
		rows = append(rows, row)
	})
	return rows
}

func keyPartRows(dictionary *ddic.Dictionary, named *ddic.Structure) (rows []ddic.Row) {
	client := "SYST-MANDT"
	if named.ClientDependent() {
		client = named.Fields[0].Name
	}
	foreignKeys(named, func(field string, key *ddic.ForeignKey) {
		parts := key.Parts
		if checkTable := dictionary.Type(key.CheckTable); checkTable != nil && checkTable.ClientDependent() {
			parts = append([]string{client}, parts...)
		}
		for i, part := range parts {
			table, from, inOtherTable := strings.Cut(part, "-")
			if !inOtherTable && named.Has(part) {
				table, from = named.Name, part
			}
			rows = append(rows, ddic.Row{"FIELDNAME": field, "PRIMPOS": strconv.Itoa(i + 1), "FORTABLE": table, "FORKEY": from})
		}
	})
	return rows
}
