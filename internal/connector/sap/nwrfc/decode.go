//go:build nwrfc

package nwrfc

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// What nul_linux.go puts into a STRING. Unicode keeps these two for a program's own use.
const maskedNUL, maskedMask = "\uFDD0", "\uFDD1"

var (
	errOtherShape = errors.New("SAP's library has left it out, or has returned it as another kind of parameter")
	errMasked     = errors.New("it holds U+FDD0, U+FDD1 or, in a field of unknown type, NUL, and gorfc cannot receive it whole")
)

// decodeAnswer picks what the caller has asked for from gorfc's results, which hold every output.
func decodeAnswer(function *sap.Function, in sap.Params, results map[string]any) (sap.Params, error) {
	out := sap.NewParams()
	for i := range function.Params {
		param := &function.Params[i]
		if _, held := in.Tables[param.Name]; !param.IsOutput() || (param.Class == sap.Tables && !held) {
			continue
		}
		result, returned := results[param.Name]
		var err error
		switch {
		case !returned:
			err = errOtherShape
		case param.Shape == sap.Scalar:
			out.Values[param.Name], err = decodeValue(param, param.Name, result)
		case param.Shape == sap.Structure:
			out.Structures[param.Name], err = decodeRecord(param, result)
		default:
			out.Tables[param.Name], err = decodeTable(param, result)
		}
		if err != nil {
			return sap.Params{}, fmt.Errorf("parameter %s: %w", param.Name, err)
		}
	}
	return out, nil
}

func decodeTable(param *sap.Param, result any) ([]sap.Record, error) {
	rows, isTable := result.([]any)
	if !isTable {
		return nil, errOtherShape
	}
	records := make([]sap.Record, len(rows))
	for i, row := range rows {
		var err error
		if records[i], err = decodeRecord(param, row); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return records, nil
}

func decodeRecord(param *sap.Param, result any) (sap.Record, error) {
	values, isRecord := result.(map[string]any)
	if !isRecord {
		return nil, errOtherShape
	}
	record := make(sap.Record, len(values))
	for name, value := range values {
		switch value.(type) {
		case map[string]any, []any:
			// A record is flat, and many BAPIs have a deep output that nobody reads.
			continue
		}
		var err error
		if record[name], err = decodeValue(param, name, value); err != nil {
			return nil, fmt.Errorf("field %s: %w", name, err)
		}
	}
	return record, nil
}

func decodeValue(param *sap.Param, name string, result any) (string, error) {
	switch value := result.(type) {
	case string:
		return decodeText(param, name, value)
	case nil:
		return abap.NoDate, nil
	case time.Time:
		// A time comes as a moment in the year 0.
		if field, _ := param.Field(name); value.Year() == 0 && field.Type != spec.Dats {
			return value.Format(timeLayout), nil
		}
		return value.Format(dateLayout), nil
	case uint8, int16, int32, int64:
		return fmt.Sprint(value), nil
	case float64:
		return abap.Fit(spec.Field{Type: spec.Fltp}, strconv.FormatFloat(value, 'E', -1, 64))
	case []byte:
		return fmt.Sprintf("%X", value), nil
	}
	return "", errOtherShape
}

func decodeText(param *sap.Param, name, text string) (string, error) {
	switch field, _ := param.Field(name); {
	case field.Type == spec.Strg:
		return unmask(text)
	case field.Type == spec.Sstr:
		return unmask(strings.TrimRight(text, " "))
	case field.Type == "" && strings.ContainsAny(text, maskedNUL+maskedMask):
		return "", errMasked
	case abap.IsPacked(field.Type):
		// gorfc ignores most errors in reading a packed number.
		return abap.Fit(field, text)
	}
	return strings.TrimRight(text, " "), nil
}

func unmask(text string) (string, error) {
	if strings.Contains(text, maskedMask) {
		return "", errMasked
	}
	return strings.ReplaceAll(text, maskedNUL, "\x00"), nil
}
