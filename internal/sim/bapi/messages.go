package bapi

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// message is an entry of SAP's message table. Each & in its text takes the next variable.
type message struct{ kind, class, number, text string }

// otherUser is the user who holds a lock that the caller wants.
const otherUser = "OTHER"

var (
	requiredField    = message{"E", "00", "055", "Fill in the required field & of &"}
	noEntry          = message{"E", "00", "058", "Entry & does not exist in & (check entry)"}
	invalidValue     = message{"E", "00", "002", "Enter a valid value for &: & is not one"}
	invalidDate      = message{"E", "00", "065", "Invalid date: &"}
	tooManyDecimals  = message{"E", "00", "011", "Only & decimal places are permitted in &"}
	fieldOverflow    = message{"E", "00", "089", "Entry too long: the value for & does not fit"}
	objectLocked     = message{"E", "MC", "601", "Object requested is currently locked by user &"}
	outsideInterval  = message{"E", "NR", "751", "Number & is not in the external interval & to &"}
	noExchangeRate   = message{"E", "SG", "105", "Enter rate & / & rate type M in the system settings"}
	unknownMaterial  = message{"E", "M3", "305", "The material & does not exist or is not activated"}
	notInPlant       = message{"E", "M3", "351", "Material & not maintained in plant &"}
	noUnitConversion = message{"E", "MM", "141", "Unit & cannot be converted to the base unit & of material &"}

	// checkMessages are for the check tables that have a message of their own.
	checkMessages = map[string]message{
		"T001": {"E", "F5", "165", "Company code & is not defined"},
		"T005": {"E", "AM", "214", "Country & is not defined"},
		"T006": {"E", "BM", "302", "Unit & is not created in language EN"},
		"T134": {"E", "M3", "098", "The material type & does not exist"},
	}
)

func (m message) render(at place, variables []string) rfc.Message {
	var text strings.Builder
	for i, part := range strings.Split(m.text, "&") {
		if i > 0 {
			text.WriteString(variables[i-1])
		}
		text.WriteString(part)
	}
	return rfc.Message{
		Type: m.kind, ID: m.class, Number: m.number, Text: text.String(), Variables: variables,
		Parameter: at.param, Row: at.row, Field: at.field,
	}
}

// external shows a number as messages do, without leading zeros.
func external(number string) string { return strings.TrimLeft(number, "0") }
