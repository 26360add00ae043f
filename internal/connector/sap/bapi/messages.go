package bapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// headlines only announce that a cause follows. They are dropped where one does.
var headlines = []string{"RW 609", "BAPI 001", "MEPO 000", "MEPO 002", "V4 219", "V4 248"}

// MayHoldMessages reports whether a parameter is, or may be, a RETURN.
func MayHoldMessages(param sap.Param) bool {
	return param.IsOutput() && param.Shape != sap.Scalar &&
		(strings.Contains(param.Name, "RETURN") || strings.HasPrefix(param.TypeName, "BAPIRET"))
}

// messageReader finds the failures in a function's answer.
type messageReader struct {
	params []*sap.Param
	locks  []string
	// origins names the source field behind each PARAMETER-FIELD.
	origins map[string]string
}

// HoldsMessages reports whether a parameter whose fields are known is a RETURN.
func HoldsMessages(param *sap.Param) bool {
	_, typed := param.Field("TYPE")
	return typed && MayHoldMessages(*param)
}

func messageParams(function *sap.Function) (params []*sap.Param) {
	for i := range function.Params {
		if param := &function.Params[i]; HoldsMessages(param) {
			params = append(params, param)
		}
	}
	return params
}

// Failures returns the messages of type E, A or X in a function's answer.
func Failures(function *sap.Function, out sap.Params) ([]spec.Message, error) {
	answer, err := messageReader{params: messageParams(function)}.read(out, nil)
	return answer.Refusals, err
}

func newMessageReader(function *sap.Function, moreLocks []string, layout *system.Layout) (messageReader, error) {
	r := messageReader{params: messageParams(function), locks: slices.Concat(sap.LockMessages(), moreLocks), origins: map[string]string{}}
	for _, part := range layout.Parts {
		for _, column := range part.Columns {
			r.origins[column.Input] = column.Origin
		}
	}
	if len(r.params) == 0 && len(function.Exceptions) == 0 {
		return r, errors.New("the function has neither a RETURN parameter nor exceptions, so sapmigrate could not tell a failure from a success")
	}
	return r, nil
}

// read turns the result of a call into an answer, or into an error where SAP gave none.
func (r messageReader) read(out sap.Params, err error) (system.Answer, error) {
	if exception, found := errors.AsType[*sap.Exception](err); found {
		answer := refusal(exception.Name, exception.Error())
		// One exception, such as ERROR, often stands for all causes. Its message tells a lock from the others.
		answer.Locked = slices.Contains(r.locks, exception.Class+" "+exception.Number)
		return answer, nil
	} else if err != nil {
		return system.Answer{}, err
	}
	var all []spec.Message
	for _, param := range r.params {
		rows, answered := out.Tables[param.Name]
		if param.Class == sap.Tables && !answered {
			return system.Answer{}, fmt.Errorf("the answer lacks %s, so its outcome is unknown", param.Name)
		}
		for _, record := range append(slices.Clip(rows), out.Structures[param.Name]) {
			if message, failed := r.failure(record); failed {
				all = withMessage(all, message)
			}
		}
	}
	causes := slices.DeleteFunc(slices.Clone(all), func(m spec.Message) bool { return slices.Contains(headlines, m.Code) })
	if len(causes) == 0 {
		causes = all
	}
	locked := slices.ContainsFunc(causes, func(m spec.Message) bool { return slices.Contains(r.locks, m.Code) })
	return system.Answer{Refusals: causes, Locked: locked}, nil
}

// withMessage adds a message unless it repeats one, as a RETURN structure repeats a row of its table.
func withMessage(all []spec.Message, message spec.Message) []spec.Message {
	for i, known := range all {
		if known.Code == message.Code && known.Text == message.Text {
			all[i].Field = cmp.Or(known.Field, message.Field)
			return all
		}
	}
	return append(all, message)
}

func (r messageReader) failure(record sap.Record) (spec.Message, bool) {
	if kind := record["TYPE"]; kind != "E" && kind != "A" && kind != "X" {
		return spec.Message{}, false
	}
	message := spec.Message{
		Code: strings.TrimSpace(record["ID"] + " " + record["NUMBER"]),
		Text: cmp.Or(record["MESSAGE"], "SAP answered with type "+record["TYPE"]+" and no text"),
	}
	// The older BAPIRETURN has class and number in one field, such as V4233.
	if code := record["CODE"]; len(code) > 3 {
		message.Code = strings.TrimSpace(code[:len(code)-3]) + " " + code[len(code)-3:]
	}
	if input := strings.Trim(record["PARAMETER"]+"-"+record["FIELD"], "-"); input != "" {
		message.Field = r.origins[input]
	}
	return message, true
}

func refusal(code, text string) system.Answer {
	return system.Answer{Refusals: []spec.Message{{Code: code, Text: text}}}
}
