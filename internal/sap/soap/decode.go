package soap

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/spec"
)

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) name() string { return strings.ReplaceAll(e.XMLName.Local, "_-", "/") }

// child returns the first child of that name, or an empty element.
func (e element) child(name string) element {
	for _, child := range e.Children {
		if child.name() == name {
			return child
		}
	}
	return element{}
}

// controlCharacter matches a reference to a character that XML forbids and SAP's text can hold.
var controlCharacter = regexp.MustCompile(`&#0*([0-8]|1[124-9]|2\d|3[01]);|&#x0*([0-8BbCcEeFf]|1[[:xdigit:]]);`)

// parse reads a document. Control characters get past the parser under names that no text holds.
func parse(body io.Reader) (element, error) {
	document, err := io.ReadAll(body)
	if err != nil {
		return element{}, err
	}
	var root element
	if !controlCharacter.Match(document) {
		err = xml.Unmarshal(document, &root)
		return root, err
	}
	marker := rand.Text()
	alias := func(code int64) string { return fmt.Sprintf("%s%02d", marker, code) }
	document = controlCharacter.ReplaceAllFunc(document, func(reference []byte) []byte {
		digits, base := string(reference[len("&#"):len(reference)-1]), 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		code, _ := strconv.ParseInt(digits, base, 8) // digits, by the pattern
		return []byte(alias(code))
	})
	var pairs []string
	for code := range ' ' {
		pairs = append(pairs, alias(int64(code)), string(code))
	}
	err = xml.Unmarshal(document, &root)
	root.replace(strings.NewReplacer(pairs...))
	return root, err
}

func (e *element) replace(replacer *strings.Replacer) {
	e.Text = replacer.Replace(e.Text)
	for i := range e.Children {
		e.Children[i].replace(replacer)
	}
}

// decodeAnswer reads the whole envelope before it returns anything, so an
// answer that is cut off is an error and never a shorter table.
func decodeAnswer(function *sap.Function, body io.Reader) (sap.Params, error) {
	envelope, err := parse(body)
	if err != nil {
		err = fmt.Errorf("the answer to %s is unreadable: %w", function.Name, err)
		if syntax, found := errors.AsType[*xml.SyntaxError](err); found && !strings.Contains(syntax.Msg, "EOF") {
			return sap.Params{}, fault.Permanent(err)
		}
		return sap.Params{}, err
	}
	content := envelope.child("Body")
	if failure := content.child("Fault"); failure.name() != "" {
		return sap.Params{}, faultError(function.Name, failure)
	}
	response := content.child(function.Name + ".Response")
	if response.name() == "" {
		return sap.Params{}, fault.Permanentf("the answer to %s holds neither its response nor a fault", function.Name)
	}
	out := sap.NewParams()
	for _, e := range response.Children {
		param := function.Param(e.name())
		switch {
		case param == nil:
		case param.Shape == sap.Scalar:
			out.Values[param.Name], err = fromXML(param, e)
		case param.Shape == sap.Structure:
			out.Structures[param.Name], err = recordOf(param, e)
		default:
			out.Tables[param.Name], err = rowsOf(param, e)
		}
		if err != nil {
			return sap.Params{}, fault.Permanentf("the answer to %s, parameter %s: %w", function.Name, param.Name, err)
		}
	}
	return out, nil
}

func faultError(function string, failure element) error {
	reason, detail := strings.TrimSpace(failure.child("faultstring").Text), failure.child("detail")
	if exception := detail.child(function + ".Exception"); exception.name() != "" {
		return &sap.Exception{Function: function, Name: reason, Text: exception.child("Text").Text}
	}
	if reason == "RFC Authority Error" {
		return fault.Permanent(&sap.DeniedError{Function: function})
	}
	cause := detail.child("Error")
	if reason == "Internal Server Error" && cause.name() != "" {
		return &sap.Dump{Function: function, Name: cause.child("type").Text, Text: cause.child("message").Text}
	}
	return fault.Permanentf("%s failed: %s", function, strings.TrimSpace(reason+" "+cause.child("message").Text))
}

func rowsOf(param *sap.Param, e element) (rows []sap.Record, err error) {
	rows = make([]sap.Record, len(e.Children))
	for i, item := range e.Children {
		if rows[i], err = recordOf(param, item); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return rows, nil
}

func recordOf(param *sap.Param, e element) (record sap.Record, err error) {
	record = make(sap.Record, len(e.Children))
	for _, child := range e.Children {
		if record[child.name()], err = fromXML(param, child); err != nil {
			return nil, err
		}
	}
	return record, nil
}

func fromXML(param *sap.Param, e element) (string, error) {
	field, _ := param.Field(e.name())
	value := strings.TrimRight(e.Text, " ")
	switch {
	case field.Type == spec.Strg:
		return e.Text, nil
	case field.Type == spec.Dats:
		return strings.ReplaceAll(value, "-", ""), nil
	case field.Type == spec.Tims:
		return strings.ReplaceAll(value, ":", ""), nil
	case abap.IsNumber(field.Type) || field.Type == spec.Fltp:
		return abap.Canonical(field, value), nil
	case abap.IsBinary(field.Type):
		return fromBase64(field, value)
	}
	return value, nil
}

func fromBase64(field spec.Field, text string) (string, error) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", fmt.Errorf("field %s is not Base64: %w", field.Name, err)
	}
	// A field of fixed length is whole even if its trailing zero bytes are not written.
	if field.Type == spec.Raw && len(raw) < field.Length {
		raw = append(raw, make([]byte, field.Length-len(raw))...)
	}
	return fmt.Sprintf("%X", raw), nil
}
