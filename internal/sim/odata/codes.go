package odata

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// codeList is a conversion exit that shows a code under another name, which a table gives.
type codeList struct {
	table, stored, shown string
	// byLanguage is set if the name depends on the logon language. A code that has a name must then be sent by that name.
	byLanguage bool
	length     int
	// unknown has an & for the value.
	unknown rfc.Message
}

var codeLists = map[string]*codeList{
	"ISOLA": {"T002", "SPRAS", "LAISO", false, 2, rfc.Message{ID: "00", Number: "297", Text: "Language & is not defined"}},
	"CUNIT": {"T006A", "MSEHI", "MSEH3", true, 3, rfc.Message{ID: "BM", Number: "302", Text: "Unit & is not created in the logon language"}},
	"PARVW": {"TPAUM", "PARVW", "PABEZ", true, 2, rfc.Message{ID: "VP", Number: "105", Text: "Partner function & is not defined in the logon language"}},
	"AUART": {"TAUUM", "AUART", "AUART_SPR", true, 4, rfc.Message{ID: "V1", Number: "312", Text: "Sales document type & is not defined in the logon language"}},
}

func (g Gateway) codeRow(list *codeList, field, value string) (ddic.Record, bool) {
	wanted := []db.Equal{{Field: field, Value: value}}
	if list.byLanguage {
		wanted = append(wanted, db.Equal{Field: "SPRAS", Value: g.language})
	}
	if rows := g.system.DB.Matching(list.table, wanted...); len(rows) > 0 {
		return rows[0], true
	}
	return ddic.Record{}, false
}

func (g Gateway) shownCode(list *codeList, stored string) string {
	if row, found := g.codeRow(list, list.stored, stored); found {
		return row.Get(list.shown)
	}
	return stored
}

// storedCode passes on a code that the list does not have. The check table then decides.
func (g Gateway) storedCode(p property, shown string) (string, error) {
	if row, found := g.codeRow(p.codes, p.codes.shown, strings.ToUpper(shown)); found {
		return row.Get(p.codes.stored), nil
	}
	_, hasOtherName := g.codeRow(p.codes, p.codes.stored, shown)
	if (hasOtherName && p.codes.byLanguage) || ddic.Width(shown) > p.Length {
		m := p.codes.unknown
		m.Type, m.Text, m.Field = "E", strings.Replace(m.Text, "&", shown, 1), p.name
		return "", refusedBy(m)
	}
	return shown, nil
}
