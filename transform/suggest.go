package transform

import (
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Suggest returns the first of the nine rules that fits a pair of fields, if one does.
// For a cell, rule 10 replaces rules 2 to 9. So does rule 11 for a key that the target shows without its zeros.
func Suggest(source, target spec.Field, targetClient string) (spec.Suggestion, bool) {
	either := func(t spec.DataType) bool { return source.Type == t || target.Type == t }
	both := func(t spec.DataType) bool { return source.Type == t && target.Type == t }
	applies := func(rule int, converter string, config spec.TransformConfig, reason string) (spec.Suggestion, bool) {
		return spec.Suggestion{
			SourceField: source.Name, TargetField: target.Name, Rule: rule,
			Transform: spec.Transform{Type: converter, Config: config},
			Reason:    fmt.Sprintf("%s to %s: %s", source.TypeText(), target.TypeText(), reason),
		}, true
	}
	asks := func(rule int, converter string, config spec.TransformConfig, reason string) (spec.Suggestion, bool) {
		suggestion, _ := applies(rule, converter, config, reason)
		suggestion.NeedsDecision = true
		return suggestion, true
	}

	switch {
	case target.Name == "MANDT" || target.Name == "CLIENT" || (target.Type == spec.Clnt && target.Key):
		return applies(1, MandtSet, spec.TransformConfig{TargetMandt: targetClient}, "the field is set to the target's client")
	case source.Type == spec.Cell:
		return applies(10, Cell, spec.TransformConfig{}, "cells are read by the target's type, and rejected where they have two meanings")
	case target.External && abap.HasZeros(source):
		return applies(11, StripZeros, spec.TransformConfig{}, "the target shows numbers without their leading zeros")
	case target.Type == spec.Numc && source.Length != target.Length:
		return applies(2, NumcPad, spec.TransformConfig{TargetLength: target.Length}, "digits get leading zeros")
	case either(spec.Dats):
		return applies(3, DatsFormat, formats(source, target, spec.Dats, "YYYYMMDD", "YYYY-MM-DD"), "dates are checked and converted to the target's format")
	case either(spec.Tims):
		return applies(4, TimsFormat, formats(source, target, spec.Tims, "HHMMSS", "HH:MM:SS"), "times are checked and converted to the target's format")
	case both(spec.Curr) && source.Length != target.Length:
		return asks(5, CurrencyShift, shiftBetween(source, target), "amounts stay unchanged unless you give a shift; a field that is only longer needs no shift")
	case either(spec.Unit) && source.Type != target.Type:
		return asks(6, UomMap, spec.TransformConfig{}, "check that both systems use the same unit codes, and map the codes that differ")
	case both(spec.Char) && target.Length > 0 && (source.Length > target.Length || source.Length == 0):
		return asks(7, Truncate, spec.TransformConfig{MaxLength: target.Length}, "longer values are rejected unless you allow cutting them with truncate")
	case both(spec.Char) && source.Length < target.Length:
		return applies(8, CharPad, spec.TransformConfig{TargetLength: target.Length}, "text is padded with blanks")
	case source.Type != target.Type:
		return asks(9, CustomExpression, spec.TransformConfig{}, "the types differ, and values that fit stay unchanged; check that they mean the same in the target")
	}
	return spec.Suggestion{}, false
}

// formats leaves the source format of a text field open, so that every format with only one meaning is read.
func formats(source, target spec.Field, t spec.DataType, internal, readable string) spec.TransformConfig {
	config := spec.TransformConfig{TargetFormat: internal}
	if source.Type == t {
		config.SourceFormat = internal
	}
	if target.Type == spec.Char && (target.Length == 0 || target.Length >= len(readable)) {
		config.TargetFormat = readable
	}
	return config
}

// shiftBetween keeps the count of the currency's smallest unit, which is what a CURR field holds.
func shiftBetween(source, target spec.Field) spec.TransformConfig {
	if places := source.Decimals - target.Decimals; places > 0 {
		return spec.TransformConfig{Shift: &places, Direction: "right"}
	}
	return spec.TransformConfig{Shift: new(target.Decimals - source.Decimals), Direction: "left"}
}
