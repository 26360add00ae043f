package soap

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// Response renders a call's results. A TABLES parameter comes back only if the request held it.
func Response(call *rfc.Call) []byte {
	return envelope(func(w *writer) {
		w.qualified(call.Function.Name+".Response", functionNamespace, func() {
			for i := range call.Function.Params {
				param := &call.Function.Params[i]
				if param.Class == rfc.Exporting || (param.Class == rfc.Tables && call.Sent(param.Name)) {
					w.param(call, param)
				}
			}
		})
	})
}

// Fault renders a function's exception or dump, or the reason why a request could not be read.
func Fault(function string, err error) []byte {
	return envelope(func(w *writer) {
		if exception, found := errors.AsType[*rfc.Exception](err); found {
			w.fault("Client", exception.Name, func() { w.exception(function, exception) })
		} else if dump, found := errors.AsType[*rfc.Dump](err); found {
			w.fault("Server", "Internal Server Error", func() { w.failure(dump.Name, dump.Text) })
		} else if errors.Is(err, rfc.ErrNoAuthority) {
			w.fault("Client", "RFC Authority Error", func() { w.failure("RFC_NO_AUTHORITY", err.Error()) })
		} else {
			w.fault("Client", "Deserialization failed", func() { w.failure("DESERIALIZATION_FAILED", err.Error()) })
		}
	})
}

type writer struct{ bytes.Buffer }

func envelope(body func(*writer)) []byte {
	var w writer
	w.WriteString(`<?xml version="1.0" encoding="UTF-8"?><SOAP-ENV:Envelope xmlns:SOAP-ENV="` + envelopeNamespace + `">`)
	w.element("SOAP-ENV:Body", func() { body(&w) })
	w.WriteString("</SOAP-ENV:Envelope>")
	return w.Bytes()
}

func (w *writer) fault(side, reason string, detail func()) {
	w.element("SOAP-ENV:Fault", func() {
		w.text("faultcode", "SOAP-ENV:"+side)
		w.text("faultstring", reason)
		w.element("detail", detail)
	})
}

func (w *writer) exception(function string, exception *rfc.Exception) {
	w.qualified(function+".Exception", functionNamespace, func() {
		w.text("Name", exception.Name)
		w.text("Text", exception.Message.Text)
		w.element("Message", func() {
			w.text("ID", exception.Message.ID)
			w.text("Number", exception.Message.Number)
		})
	})
}

func (w *writer) failure(name, message string) {
	w.qualified("Error", errorNamespace, func() {
		w.text("type", name)
		w.text("message", message)
	})
}

func (w *writer) param(call *rfc.Call, param *rfc.Param) {
	switch param.Shape {
	case rfc.Scalar:
		w.record(call.Record(param.Name))
	case rfc.Structure:
		w.element(param.Name, func() { w.record(call.Record(param.Name)) })
	case rfc.Table:
		w.element(param.Name, func() {
			for _, row := range call.Rows(param.Name) {
				w.element("item", func() { w.record(row) })
			}
		})
	}
}

func (w *writer) record(record ddic.Record) {
	for i, value := range record.Values {
		w.text(record.Fields[i].Name, toXML(record.Fields[i].Type, value))
	}
}

func toXML(dataType ddic.DataType, value string) string {
	switch {
	case dataType == ddic.Date && ddic.AllDigits(value):
		return value[:4] + "-" + value[4:6] + "-" + value[6:]
	case dataType == ddic.Time && ddic.AllDigits(value):
		return value[:2] + ":" + value[2:4] + ":" + value[4:]
	case dataType.IsBinary():
		raw, _ := hex.DecodeString(value) // stored values are hex
		return base64.StdEncoding.EncodeToString(raw)
	}
	return value
}

func xmlName(name string) string { return strings.ReplaceAll(name, "/", "_-") }

func (w *writer) qualified(name, namespace string, content func()) {
	w.WriteString("<rfc:" + xmlName(name) + ` xmlns:rfc="` + namespace + `">`)
	content()
	w.WriteString("</rfc:" + xmlName(name) + ">")
}

func (w *writer) element(name string, content func()) {
	name = xmlName(name)
	w.WriteByte('<')
	w.WriteString(name)
	w.WriteByte('>')
	content()
	w.WriteString("</")
	w.WriteString(name)
	w.WriteByte('>')
}

// text writes markup and control characters as numeric references, as SAP does.
func (w *writer) text(name, value string) {
	w.element(name, func() {
		start := 0
		for i := range len(value) {
			if c := value[i]; c < ' ' || c == '&' || c == '<' || c == '>' {
				w.WriteString(value[start:i])
				w.WriteString("&#" + strconv.Itoa(int(c)) + ";")
				start = i + 1
			}
		}
		w.WriteString(value[start:])
	})
}
