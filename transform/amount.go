package transform

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// maxShift is the number of digits that an amount can have.
const maxShift = 31

func currencyShift(config spec.TransformConfig, _ Env) (Converter, error) {
	if config.Shift == nil || *config.Shift < 0 || *config.Shift > maxShift {
		return nil, fmt.Errorf("shift must be 0 to %d", maxShift)
	}
	places := *config.Shift
	switch config.Direction {
	case "right":
	case "left":
		places = -places
	default:
		return nil, errors.New("direction must be left (divide) or right (multiply)")
	}
	return onText(func(text string) (string, error) { return abap.Shift(text, places) }), nil
}

// currencyAmount turns a stored amount into the real one, by the row's currency.
func currencyAmount(config spec.TransformConfig, env Env) (Converter, error) {
	if config.CurrencyField == "" {
		return nil, errors.New("currency_field is required: the source field that holds the amount's currency")
	}
	var currencies abap.Currencies
	if env.Currencies != nil {
		var err error
		if currencies, err = env.Currencies(); err != nil {
			return nil, err
		}
	}
	// SQL changes a number's scale freely, so only the decimals of a dictionary field can be trusted.
	fieldDecimals := 2
	if env.Source.Type == spec.Curr {
		fieldDecimals = env.Source.Decimals
	}
	return func(value Value) (Value, error) {
		stored, err := abap.ParseDecimal(value.Text)
		if err != nil {
			return Value{}, err
		}
		if value.Currency == "" && !stored.IsZero() {
			return Value{}, abap.Unfitf("no_currency", "the amount %s has no currency in %s. Fill in the currency", value.Text, config.CurrencyField)
		}
		value.Text, err = currencies.Real(value.Text, value.Currency, fieldDecimals)
		return value, err
	}, nil
}

// sign reverses a number's sign by an indicator in another field, as SAP keeps debit and credit.
func sign(config spec.TransformConfig, _ Env) (Converter, error) {
	if config.Field == "" || config.Negative == "" {
		return nil, errors.New("field and negative are required, as in {field: SHKZG, negative: H}")
	}
	return func(value Value) (Value, error) {
		if !strings.EqualFold(strings.TrimSpace(value.Indicator), config.Negative) {
			return value, nil
		}
		number, err := abap.ParseDecimal(value.Text)
		if err != nil {
			return Value{}, err
		}
		value.Text = number.Neg(number).Text('f')
		return value, nil
	}, nil
}
