package soap

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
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

// decodeAnswer reads the whole envelope before it returns anything, so an
// answer that is cut off is an error and never a shorter table.
func decodeAnswer(function *sap.Function, body io.Reader) (sap.Params, error) {
	var envelope element
	if err := xml.NewDecoder(body).Decode(&envelope); err != nil {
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
			out.Values[param.Name] = fromXML(param, e)
		case param.Shape == sap.Structure:
			out.Structures[param.Name] = recordOf(param, e)
		default:
			rows := make([]sap.Record, len(e.Children))
			for i, item := range e.Children {
				rows[i] = recordOf(param, item)
			}
			out.Tables[param.Name] = rows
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

func recordOf(param *sap.Param, e element) sap.Record {
	record := make(sap.Record, len(e.Children))
	for _, child := range e.Children {
		record[child.name()] = fromXML(param, child)
	}
	return record
}

func fromXML(param *sap.Param, e element) string {
	field, _ := param.Field(e.name())
	value := strings.TrimRight(e.Text, " ")
	switch {
	case field.Type == spec.Dats:
		return strings.ReplaceAll(value, "-", "")
	case field.Type == spec.Tims:
		return strings.ReplaceAll(value, ":", "")
	case abap.IsNumber(field.Type):
		return abap.Canonical(field, value)
	}
	return value
}
