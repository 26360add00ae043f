package soap

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	envelopeNamespace = "http://schemas.xmlsoap.org/soap/envelope/"
	functionNamespace = "urn:sap-com:document:sap:rfc:functions"
)

// encodeCall writes a request. SAP would ignore a wrong name and cut a long
// value silently, so both are errors here.
func encodeCall(function *sap.Function, in sap.Params) ([]byte, error) {
	if err := function.Check(in); err != nil {
		return nil, err
	}
	var w writer
	fmt.Fprintf(&w, `%s<soap:Envelope xmlns:soap=%q><soap:Body><rfc:%s xmlns:rfc=%q>`,
		xml.Header, envelopeNamespace, elementName(function.Name), functionNamespace)
	for i := range function.Params {
		param := &function.Params[i]
		if value, given := in.Values[param.Name]; given {
			w.record(param, sap.Record{param.Name: value})
		}
		if record, given := in.Structures[param.Name]; given {
			w.element(param.Name, func() { w.record(param, record) })
		}
		if rows, given := in.Tables[param.Name]; given {
			w.element(param.Name, func() {
				for _, row := range rows {
					w.element("item", func() { w.record(param, row) })
				}
			})
		}
	}
	fmt.Fprintf(&w, `</rfc:%s></soap:Body></soap:Envelope>`, elementName(function.Name))
	return w.Bytes(), nil
}

type writer struct{ bytes.Buffer }

func (w *writer) element(name string, content func()) {
	name = elementName(name)
	w.tag("<", name)
	content()
	w.tag("</", name)
}

func (w *writer) tag(opening, name string) {
	w.WriteString(opening)
	w.WriteString(name)
	w.WriteByte('>')
}

func (w *writer) record(param *sap.Param, record sap.Record) {
	fields := param.Fields
	if fields == nil {
		for _, name := range slices.Sorted(maps.Keys(record)) {
			fields = append(fields, spec.Field{Name: name})
		}
	}
	for _, field := range fields {
		if value, given := record[field.Name]; given {
			// A bytes.Buffer cannot fail.
			w.element(field.Name, func() { _ = xml.EscapeText(w, []byte(toXML(field, value))) })
		}
	}
}

func elementName(name string) string { return strings.ReplaceAll(name, "/", "_-") }

func toXML(field spec.Field, value string) string {
	switch t := field.Type; {
	case abap.IsBinary(t):
		raw, _ := hex.DecodeString(abap.Canonical(field, value)) // Function.Check has passed it
		return base64.StdEncoding.EncodeToString(raw)
	case t == spec.Fltp:
		return abap.Scientific(abap.Canonical(field, value))
	case t == spec.Dats && len(value) == 8:
		return value[:4] + "-" + value[4:6] + "-" + value[6:]
	case t == spec.Tims && len(value) == 6:
		return value[:2] + ":" + value[2:4] + ":" + value[4:]
	}
	return value
}
