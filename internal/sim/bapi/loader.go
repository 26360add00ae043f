package bapi

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// Loader returns Z_LOAD_<table>, which stands for a customer's own loader. Like
// most of those, it queues the good rows even when it refuses others.
func Loader(table string) *rfc.Function {
	return &rfc.Function{
		Name:   "Z_LOAD_" + table,
		Params: []rfc.Param{rfc.TableOf("ROWS", table).Required(), rfc.TableOf("RETURN", "BAPIRET2").Required()},
		Run:    loadRows,
	}
}

func loadRows(call *rfc.Call) error {
	var messages []rfc.Message
	seen := map[string]bool{}
	for i, sent := range call.Rows("ROWS") {
		row := sent.Clone()
		key := row.Key()
		if row.ClientDependent() {
			// ABAP SQL writes to the logon client, whatever the row says.
			row.Values[0], key = db.Client, key[1:]
		}
		identity, shown := strings.Join(key, "\x00"), strings.Join(key, " ")
		refuse := func(number, format string) {
			messages = append(messages, rfc.Message{
				Type: "E", ID: "ZLOAD", Number: number, Text: fmt.Sprintf(format, shown, row.Name),
				Variables: []string{shown, row.Name}, Parameter: "ROWS", Row: i + 1,
			})
		}
		switch {
		case seen[identity]:
			refuse("002", "Key %s is passed twice for table %s")
		case call.DB.Holds(row):
			refuse("001", "Key %s already exists in table %s")
		default:
			call.Unit.Queue(db.Insert, row)
		}
		seen[identity] = true
	}
	call.Report("RETURN", messages...)
	return nil
}
