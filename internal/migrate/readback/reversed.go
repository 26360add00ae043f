package readback

import (
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// reversedMatcher returns the fields that a rule reads, and its test for root rows that have them.
func reversedMatcher(rule *system.ReversedRule) ([]string, func(record) bool, error) {
	if rule == nil {
		return nil, func(record) bool { return false }, nil
	}
	where, err := filter.Compile([]string{rule.Filter}, rule.Fields)
	if err != nil {
		return nil, nil, fault.Permanentf("reversed_if: %w", err)
	}
	names, holds := system.Names(rule.Fields), filter.Matcher(where, rule.Fields)
	return names, func(row record) bool {
		values := row.pick(names)
		for i, field := range rule.Fields {
			values[i] = abap.Canonical(field, values[i])
		}
		return holds(values)
	}, nil
}
