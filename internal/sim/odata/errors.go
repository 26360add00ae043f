package odata

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	// code is empty for Gateway's own refusals.
	code, text string
	// messages are those of the business logic.
	messages []rfc.Message
}

func (r *refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return &refusal{status: status, text: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

func notFound(segment string) error {
	return refuse(http.StatusNotFound, "Resource not found for the segment '%s'", segment)
}

func dump(name string) error {
	return &refusal{status: http.StatusInternalServerError, code: name, text: "Runtime error " + name + ": the ABAP program was terminated"}
}

func isError(m rfc.Message) bool { return m.Type == "E" || m.Type == "A" || m.Type == "X" }

func codeOf(m rfc.Message) string { return fmt.Sprintf("%s/%03s", m.ID, m.Number) }

// refusedBy returns an error if one of the messages is an error.
func refusedBy(messages ...rfc.Message) error {
	at := slices.IndexFunc(messages, isError)
	if at < 0 {
		return nil
	}
	return &refusal{http.StatusBadRequest, codeOf(messages[at]), messages[at].Text, messages}
}

// severities holds V2's word and V4's number for each type of message.
var severities = map[string]struct {
	word   string
	number int
}{"S": {"success", 1}, "I": {"info", 2}, "W": {"warning", 3}, "E": {"error", 4}, "A": {"error", 4}, "X": {"error", 4}}

// details lists messages. V4 names the severity differently in an error and in a header.
func (g Gateway) details(messages []rfc.Message, severityV4 string) []object {
	details := make([]object, len(messages))
	for i, m := range messages {
		target := g.service.propertyAt(m.Parameter, m.Field)
		details[i] = object{"code": codeOf(m), "message": m.Text, "target": target}
		if g.isV4 {
			details[i][severityV4] = severities[m.Type].number
		} else {
			details[i]["severity"], details[i]["propertyref"] = severities[m.Type].word, target
		}
	}
	return details
}

// failure words an error as Gateway does.
func (g Gateway) failure(err error) Answer {
	refused, found := errors.AsType[*refusal](err)
	if !found {
		refused = &refusal{status: http.StatusInternalServerError, text: err.Error()}
	}
	details := g.details(refused.messages, "@SAP__common.numericSeverity")
	if !g.isV4 {
		return jsonAnswer(refused.status, object{"error": object{
			"code": cmp.Or(refused.code, "/IWBEP/CM_MGW_RT/020"), "message": object{"lang": "en", "value": refused.text},
			"innererror": object{"application": object{"service_id": g.namespace}, "errordetails": details},
		}})
	}
	// V4 does not repeat the leading message among the details.
	lead := object{"code": cmp.Or(refused.code, "/IWBEP/CM_V4_RUNTIME/000"), "message": refused.text}
	if at := slices.IndexFunc(refused.messages, isError); at >= 0 {
		lead = details[at]
		lead["details"] = slices.Delete(details, at, at+1)
	}
	return jsonAnswer(refused.status, object{"error": lead})
}

// report puts the messages of a change that has succeeded into its header.
func (g Gateway) report(header http.Header, messages []rfc.Message) {
	if len(messages) == 0 {
		return
	}
	details := g.details(messages, "numericSeverity")
	if g.isV4 {
		header.Set("sap-messages", asciiJSON(details))
		return
	}
	details[0]["details"] = details[1:]
	header.Set("sap-message", asciiJSON(details[0]))
}

func asciiJSON[T object | []object](value T) string {
	text, _ := json.Marshal(value) // only texts and numbers
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < utf8.RuneSelf {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
