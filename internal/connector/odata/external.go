package odata

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
)

// The causes for which a service cannot take a value that fits its field.
const (
	codeNotAFlag   = "not_a_flag"
	codeLowerCase  = "lower_case"
	jsonNull       = "null"
	flagSet        = "X"
	clockLayout    = "150405"
	durationLayout = "PT15H04M05S"
)

// external is the inverse of internal. Its error is an *abap.UnfitError.
func (c *column) external(v version, value string) (json.RawMessage, error) {
	switch c.kind {
	case text:
		if c.upperCase && value != strings.ToUpper(value) {
			return nil, abap.Unfitf(codeLowerCase, "the service would store %q in upper case. If that is intended, add the transform uppercase", value)
		}
		return encode(value), nil
	case boolean:
		if value != flagSet && value != "" {
			return nil, abap.Unfitf(codeNotAFlag, "%q is neither X nor blank, and the property is true or false. Add a value map", value)
		}
		return json.RawMessage(strconv.FormatBool(value == flagSet)), nil
	case number, float:
		return c.externalNumber(v, value), nil
	case date, timestamp:
		return c.externalMoment(v, value)
	case clock:
		moment, err := time.Parse(clockLayout, value)
		if err != nil {
			return nil, abap.Unfitf(abap.CodeNotATime, "%q is not a time of day that a service takes", value)
		}
		return encode(moment.Format(map[version]string{v2: durationLayout, v4: time.TimeOnly}[v])), nil
	case guid:
		if abap.IsInitial(c.field, value) {
			return json.RawMessage(jsonNull), nil
		}
		literal, _ := c.literal(v4, value) // it fits its field, and so has 32 digits
		return encode(literal), nil
	case binary:
		content, err := hex.DecodeString(value)
		return encode(map[version]*base64.Encoding{v2: base64.StdEncoding, v4: base64.URLEncoding}[v].EncodeToString(content)), err
	case unreadable:
	}
	return nil, fmt.Errorf("a value of type %s cannot be sent", c.edmType)
}

// externalNumber quotes what a reader of JSON might take for a float.
func (c *column) externalNumber(v version, value string) json.RawMessage {
	if c.edmType == "Edm.Decimal" && strings.Contains(value, ".") {
		// A field has more decimals than a property whose scale depends on the currency.
		value = strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	}
	if c.edmType == "Edm.Decimal" || c.edmType == "Edm.Int64" || (c.kind == float && v == v2) {
		return encode(value)
	}
	return json.RawMessage(value)
}

func (c *column) externalMoment(v version, value string) (json.RawMessage, error) {
	if abap.IsInitial(c.field, value) {
		return json.RawMessage(jsonNull), nil
	}
	layout := timestampLayout
	if c.kind == date {
		layout = dateLayout
	}
	moment, err := time.Parse(layout, value)
	switch {
	case err != nil:
		return nil, abap.Unfitf(abap.CodeNotADate, "%q is not a valid %s", value, c.edmType)
	case c.edmType == "Edm.Date":
		return encode(moment.Format(time.DateOnly)), nil
	case v == v4:
		return encode(moment.Format(time.RFC3339Nano)), nil
	case !moment.Equal(moment.Truncate(time.Millisecond)):
		return nil, abap.Unfitf(abap.CodeTooPrecise, "%s has fractions of a millisecond, which OData V2 cannot carry", value)
	case c.edmType == "Edm.DateTimeOffset":
		return encode(fmt.Sprintf("/Date(%d+0000)/", moment.UnixMilli())), nil
	}
	return encode(fmt.Sprintf("/Date(%d)/", moment.UnixMilli())), nil
}
