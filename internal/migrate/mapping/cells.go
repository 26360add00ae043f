package mapping

import (
	"cmp"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

const amountsAdvice = "Set spreadsheet.amounts to external if the file has amounts as people write them (4500 JPY as 4500), " +
	"or to internal if it has them as SAP's tables do (45.00)"

// readsCell reports whether the value is a cell's, with no expression between.
func (f Field) readsCell() bool { return f.Source.Type == spec.Cell && !f.computed }

// cellAmounts says in which form a field's cells have amounts, if the definition does.
func (m *Mapping) cellAmounts(field Field) string {
	own, _ := field.transformOf(transform.Cell)
	return m.def.Spreadsheet.With(own.Config).Amounts
}

// cellTarget is the field that decides how a cell is read. A function's field often lacks the table's conversion exit.
func cellTarget(field Field) spec.Field {
	target := narrower(field)
	target.ConvExit, target.Key = cmp.Or(field.Stored.ConvExit, field.Sent.ConvExit), field.Stored.Key
	return target
}

// cellAmountRisk judges an amount from a cell where nothing tells its currency, or even that it is an amount.
func (m *Mapping) cellAmountRisk(p int, field Field) (risk string, blocks bool) {
	form, to := m.cellAmounts(field), field.destination()
	route := fmt.Sprintf("%s goes to %s (%s)", m.origin(p, field), field.targetName(), to.TypeText())
	if !field.copiesAmount() {
		if form == spec.AmountsInternal && to.Type == spec.Dec && !field.uses(transform.CurrencyAmount, transform.CurrencyShift) {
			return route + " unchanged, although amounts is internal, because that is not a currency field. " + pointAdvice, false
		}
		return "", false
	}
	switch takesInternal := to.Type == spec.Curr; {
	case m.currencyColumn(p, field) != nil:
		return "", false
	case form == "":
		return route + ", and its currency is not mapped. " + amountsAdvice, true
	case (form == spec.AmountsInternal) != takesInternal:
		return route + ", and cannot be converted from the " + form + " form without its currency. Map the currency, or add a transform. " + pointAdvice, true
	}
	return "", false
}

// realOfCell returns the amount that a cell's number stands for. Where both forms are the same, it needs no setting.
func (c currencies) realOfCell(s *step, amount, currency string) (string, error) {
	stored := s.Stored
	if stored.Type != spec.Curr {
		stored = s.Sent
	}
	decimals := c.target.Decimals(currency)
	sameInBoth := stored.Decimals == decimals && (s.Sent.Type != spec.Curr || s.Sent.Decimals == decimals)
	number, err := abap.ParseDecimal(amount)
	switch {
	case err != nil:
		return "", err
	case s.cellAmounts == spec.AmountsInternal:
		return c.target.Real(amount, currency, stored.Decimals)
	case s.cellAmounts == spec.AmountsExternal || sameInBoth || number.IsZero():
		return amount, nil
	}
	return "", abap.Unfitf(CodeCurrencyDecimals, "%s can mean two different amounts in %s, which has %d decimals. %s", amount, currency, decimals, amountsAdvice)
}
