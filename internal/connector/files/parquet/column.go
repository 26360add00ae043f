package parquet

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// unreadable is the type of a column that SAP has no type for.
const unreadable spec.DataType = "OTHER"

// maxPrecision is that of the widest decimal in use, Arrow's decimal256.
const maxPrecision = 76

type column struct {
	field spec.Field
	// label is the name as the file spells it, and index the column's place among the leaves.
	label string
	index int
	// refusal says why the column cannot be used, if it cannot.
	refusal string
	initial string
	convert func(parquet.Value) (string, error)
}

func (c column) internal(value parquet.Value) (string, error) {
	if value.IsNull() {
		return c.initial, nil
	}
	return c.convert(value)
}

func typed(kind spec.DataType, length, decimals int, convert func(parquet.Value) (string, error)) column {
	field := spec.Field{Type: kind, Length: length, Decimals: decimals}
	return column{field: field, initial: abap.Canonical(field, ""), convert: convert}
}

func refused(format string, args ...any) column {
	return column{field: spec.Field{Type: unreadable}, refusal: fmt.Sprintf(format, args...)}
}

func columnOf(stored *parquet.Column, elements []format.SchemaElement) column {
	if !stored.Leaf() || stored.Repeated() {
		return refused("it is a list, a map or a structure, which no field can hold")
	}
	kind := stored.Type()
	logical := kind.LogicalType()
	if logical == nil || logical.Value == nil {
		// The library gives the bare bytes of a type that it does not know.
		if slices.ContainsFunc(elements, func(e format.SchemaElement) bool {
			return e.Name == stored.Name() && (e.LogicalType.Value != nil || (e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval))
		}) {
			return refused("SAP has no type for its values")
		}
		return physical(kind)
	}
	switch logical := logical.Value.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType, *format.NullType:
		return typed(spec.Cell, 0, 0, text)
	case *format.IntType:
		return integer(logical)
	case *format.DecimalType:
		return decimal(int(logical.Precision), int(logical.Scale))
	case *format.DateType:
		return typed(spec.Dats, 8, 0, date)
	case *format.TimeType:
		return clock(decimalsOf(logical.Unit))
	case *format.TimestampType:
		return timestamp(decimalsOf(logical.Unit))
	case *format.UUIDType:
		return typed(spec.Raw, 16, 0, hexDigits)
	}
	return refused("SAP has no type for %s", kind)
}

func physical(kind parquet.Type) column {
	switch kind.Kind() {
	case parquet.Boolean:
		return typed(spec.Char, 1, 0, func(v parquet.Value) (string, error) {
			if v.Boolean() {
				return "X", nil
			}
			return "", nil
		})
	case parquet.Int32:
		return integer(&format.IntType{BitWidth: 32, IsSigned: true})
	case parquet.Int64:
		return integer(&format.IntType{BitWidth: 64, IsSigned: true})
	case parquet.Int96:
		return typed(spec.Dec, stampDigits+nanoDecimals, nanoDecimals, legacyTimestamp)
	case parquet.Float:
		return typed(spec.Fltp, 16, 16, func(v parquet.Value) (string, error) { return float(float64(v.Float()), 32) })
	case parquet.Double:
		return typed(spec.Fltp, 16, 16, func(v parquet.Value) (string, error) { return float(v.Double(), 64) })
	case parquet.FixedLenByteArray:
		if kind.Length() > math.MaxUint16 {
			return typed(spec.Rstr, 0, 0, hexDigits)
		}
		return typed(spec.Raw, kind.Length(), 0, hexDigits)
	default:
		return typed(spec.Rstr, 0, 0, hexDigits)
	}
}

func text(v parquet.Value) (string, error) {
	if !utf8.Valid(v.ByteArray()) {
		return "", fmt.Errorf("%.40q is not UTF-8", v.ByteArray())
	}
	return strings.TrimRight(string(v.ByteArray()), " "), nil
}

func hexDigits(v parquet.Value) (string, error) { return fmt.Sprintf("%X", v.ByteArray()), nil }

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// integer chooses the narrowest of SAP's types that holds every value. Only INT1 has no sign.
func integer(kind *format.IntType) column {
	convert := func(v parquet.Value) (string, error) {
		switch {
		case kind.IsSigned:
			return strconv.FormatInt(signed(v), 10), nil
		case v.Kind() == parquet.Int32:
			return strconv.FormatUint(uint64(v.Uint32()), 10), nil
		}
		return strconv.FormatUint(v.Uint64(), 10), nil
	}
	bits := int(kind.BitWidth)
	if !kind.IsSigned {
		bits++
	}
	switch {
	case kind.BitWidth == 8 && !kind.IsSigned:
		return typed(spec.Int1, 3, 0, convert)
	case bits <= 16:
		return typed(spec.Int2, 5, 0, convert)
	case bits <= 32:
		return typed(spec.Int4, 10, 0, convert)
	case bits <= 64:
		return typed(spec.Int8, 19, 0, convert)
	}
	return typed(spec.Dec, 20, 0, convert)
}

func decimal(precision, scale int) column {
	if scale < 0 || scale > precision || precision < 1 || precision > maxPrecision {
		return refused("DECIMAL(%d,%d) is not a type that can be read", precision, scale)
	}
	return typed(spec.Dec, precision, scale, func(v parquet.Value) (string, error) {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			return apd.New(signed(v), int32(-scale)).Text('f'), nil
		}
		raw := v.ByteArray()
		if len(raw) == 0 {
			return "", errors.New("the decimal has no bytes")
		}
		// The bytes are in two's complement, the most significant first.
		unscaled := new(big.Int).SetBytes(raw)
		if raw[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(unscaled), int32(-scale)).Text('f'), nil
	})
}

func float(number float64, bits int) (string, error) {
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return "", fmt.Errorf("%v is not a number that SAP can hold", number)
	case number == 0:
		return "0", nil
	}
	return strconv.FormatFloat(number, 'f', -1, bits), nil
}
