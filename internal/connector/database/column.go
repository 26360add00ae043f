package database

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	hdb "github.com/SAP/go-hdb/driver"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// A decimal whose column fixes no scale, or more digits than the SQL step holds, gets these.
const (
	maxDigits    = 38
	openDecimals = 12
)

// Column is a column as the field that it is read as.
type Column struct {
	spec.Field
	// Required means NOT NULL without a default.
	Required bool
	quoted   string
	sqlType  sqlType
}

func (d *dialect) column(name, typeName string, length, scale int) Column {
	t, known := d.types[typeName]
	if !known {
		t = d.otherType
	}
	field := spec.Field{Name: plainName(name), Type: t.as, Length: t.length}
	switch {
	case t.length > 0:
	case t.as == spec.Char && length == 0:
		field.Type = spec.Strg
	case t.as == spec.Char:
		field.Length = length
	case t.as == spec.Dec && (scale < 0 || scale > length || length > maxDigits):
		field.Length, field.Decimals = maxDigits, openDecimals
	case t.as == spec.Dec:
		field.Length, field.Decimals = length, scale
	}
	return Column{Field: field, quoted: quote(name), sqlType: t}
}

func (c Column) read() string { return wrap(c.sqlType.read, c.quoted) }

func wrap(format, inner string) string {
	if format == "" {
		return inner
	}
	return fmt.Sprintf(format, inner)
}

// internal returns a value that the driver has read in internal form.
func (c Column) internal(text string) (string, error) {
	switch {
	case c.sqlType.bytes:
		return abap.Fit(c.Field, hex.EncodeToString([]byte(text)))
	case !utf8.ValidString(text):
		return "", fmt.Errorf("%q is not valid text", text)
	case c.Type == spec.Strg:
		return text, nil
	case c.Type == spec.Char, c.Type == spec.Clnt:
		return strings.TrimRight(text, " "), nil
	}
	return abap.Fit(c.Field, text)
}

// cell receives a value from either driver as text, and NULL as none.
type cell string

// Scan implements sql.Scanner.
func (c *cell) Scan(from any) error {
	text, err := driverText(from)
	*c = cell(text)
	return err
}

func driverText(from any) (string, error) {
	switch value := from.(type) {
	case nil:
		return "", nil
	case string:
		return value, nil
	case []byte:
		return string(value), nil
	case int64:
		return strconv.FormatInt(value, 10), nil
	case float64:
		return strconv.FormatFloat(value, 'E', -1, 64), nil
	case *big.Rat:
		if decimals, exact := value.FloatPrec(); exact {
			return value.FloatString(decimals), nil
		}
		return value.String(), nil // This is not a decimal, so the caller refuses it.
	}
	// HANA's large objects are fetched while their row is current.
	var content []byte
	err := hdb.ScanLobBytes(from, &content)
	return string(content), err
}
