package mapping

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/system"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// sourceRef names a field in the source rows of a part.
type sourceRef struct {
	part int
	name string
}

func (f Field) transformOf(kind string) (spec.Transform, bool) {
	at := slices.IndexFunc(f.Transforms, func(t spec.Transform) bool { return t.Type == kind })
	if at < 0 {
		return spec.Transform{}, false
	}
	return f.Transforms[at], true
}

func (f Field) uses(kinds ...string) bool {
	return slices.ContainsFunc(f.Transforms, func(t spec.Transform) bool { return slices.Contains(kinds, t.Type) })
}

// copiesAmount reports whether a stored amount is read or written with nobody having decided on its decimal point.
func (f Field) copiesAmount() bool {
	return abap.IsNumber(f.Source.Type) && (f.Source.Type == spec.Curr || f.destination().Type == spec.Curr) &&
		!f.uses(transform.CurrencyAmount, transform.CurrencyShift, transform.CustomExpression)
}

// sourceCurrency finds an amount's currency: where currency_amount says, or else the
// dictionary. It looks in the amount's own row, then in the root's.
func (m *Mapping) sourceCurrency(p int, field Field) (sourceRef, bool) {
	amount, explicit := field.transformOf(transform.CurrencyAmount)
	name, table := amount.Config.CurrencyField, field.Source.RefTable
	if !explicit && field.Source.Type == spec.Curr {
		name = field.Source.RefField
	}
	for _, part := range []int{m.Parts[p].rows, 0} {
		if source := m.Parts[part].Source; source.Index(name) >= 0 && (explicit || table == "" || table == source.Table) {
			return sourceRef{part, name}, true
		}
	}
	return sourceRef{}, false
}

// currencyColumn finds an amount's currency among the values that are sent or stored.
func (m *Mapping) currencyColumn(p int, field Field) *system.ColumnRef {
	for _, part := range []int{p, 0} {
		table := field.Stored.RefTable
		if column := m.stored(part, field.Stored.RefField); column != absent && (table == "" || table == m.Parts[part].Target.Table) {
			return &system.ColumnRef{Part: part, Column: column}
		}
	}
	currency, known := m.sourceCurrency(p, field)
	for _, part := range []int{p, 0} {
		for _, other := range m.Parts[part].Fields {
			if known && currency == (sourceRef{m.Parts[part].rows, other.Source.Name}) {
				return &system.ColumnRef{Part: part, Column: max(other.sentColumn, other.storedColumn)}
			}
		}
	}
	return nil
}

// AmountRisks returns the amounts that may be off by a power of ten with nothing
// to show it, because their currency is not known. One that goes to a BAPI is
// certain to be so for some currencies, and blocks.
func (m *Mapping) AmountRisks() (blocking, warnings []string) {
	for p, part := range m.Parts {
		for _, field := range part.Fields {
			_, known := m.sourceCurrency(p, field)
			if !field.copiesAmount() || known || m.currencyColumn(p, field) != nil || field.Source.Type == field.destination().Type {
				continue
			}
			risk := fmt.Sprintf("%s (%s) goes to %s (%s) unchanged, which is wrong for currencies without two decimals, such as JPY: "+
				"add the transform currency_amount", m.origin(p, field), field.Source.TypeText(), field.targetName(), field.destination().TypeText())
			if !m.def.TableForm() && field.Source.Type == spec.Curr && abap.IsNumber(field.Sent.Type) {
				blocking = append(blocking, risk)
			} else {
				warnings = append(warnings, risk)
			}
		}
	}
	return blocking, warnings
}

// currencies holds table TCURX of both systems.
type currencies struct{ source, target abap.Currencies }

// checkCopy rejects an amount that would mean another in the target if it were copied digit for digit.
func (c currencies) checkCopy(field Field, amount, sourceCurrency, targetCurrency string) error {
	from, to := field.Source, field.destination()
	// The decimals that each side believes the digits to have.
	read, written := from.Decimals, to.Decimals
	switch {
	case from.Type == spec.Curr && to.Type == spec.Curr:
		read, written = c.source.Decimals(sourceCurrency), c.target.Decimals(targetCurrency)
	case from.Type == spec.Curr:
		written = c.source.Decimals(sourceCurrency)
	default:
		read = c.target.Decimals(targetCurrency)
	}
	if read == written || abap.IsInitial(from, amount) {
		return nil
	}
	return abap.Unfitf("currency_decimals", "%s in %s would stand for another amount in the target, as the currency has %d decimals in the source "+
		"and %d in the target: add the transform currency_amount", amount, targetCurrency, c.source.Decimals(sourceCurrency), c.target.Decimals(targetCurrency))
}
