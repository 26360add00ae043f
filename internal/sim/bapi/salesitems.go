package bapi

import (
	"cmp"
	"math/big"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// The values of UPDATEFLAG.
const (
	insert = "I"
	update = "U"
	remove = "D"
)

const itemStep = 10

var (
	itemUnknown      = message{"E", "V1", "331", "Item & does not exist"}
	entryUnknown     = message{"E", "V4", "208", "The entry to change or delete does not exist for item &"}
	entryExists      = message{"E", "V1", "332", "The entry to insert already exists for item &"}
	negativeQuantity = message{"E", "00", "126", "Only positive values are allowed in &"}
	conditionUnknown = message{"E", "V1", "206", "Condition & is missing in the pricing procedure"}
)

// editAll hands each row of a table to edit, with the action that its X row asks for. A new
// order needs no X rows. A change ignores a row whose X row has no update flag.
func (o *salesOrder) editAll(edit func(in input, action string), param string, key ...string) {
	for _, in := range o.table(param, key...) {
		action := in.xRow.Get("UPDATEFLAG")
		if o.creating {
			action = cmp.Or(action, insert)
			if len(o.Rows(param+"X")) == 0 {
				in.xRow = nil
			}
		}
		switch action {
		case "":
		case insert, update, remove:
			edit(in, action)
		default:
			o.addMessage(in.at(""), wrongUpdateFlag, action, param+"X")
		}
	}
}

// rowFor performs an action on the row that has the key's values, and returns that row if it is to be edited.
func (o *salesOrder) rowFor(in input, action string, table *rows, blank ddic.Record, key ddic.Row) (ddic.Record, bool) {
	blank.With(key)
	for name := range key {
		key[name] = blank.Get(name)
	}
	row, exists := table.find(key)
	switch {
	case action == insert && exists:
		o.addMessage(in.at("ITM_NUMBER"), entryExists, in.Get("ITM_NUMBER"))
	case action == insert:
		*table = append(*table, blank)
		return blank, true
	case !exists:
		o.addMessage(in.at("ITM_NUMBER"), entryUnknown, in.Get("ITM_NUMBER"))
	case action == remove:
		table.remove(key)
	default:
		return row, true
	}
	return ddic.Record{}, false
}

func (o *salesOrder) editItem(in input, action string) {
	position := in.Get("ITM_NUMBER")
	if action == insert && !in.Filled("ITM_NUMBER") {
		position = o.items.next("POSNR", itemStep)
	}
	if action == remove {
		o.lines.remove(ddic.Row{"POSNR": position})
		o.conditions.remove(ddic.Row{"KPOSN": position})
	}
	item, editing := o.rowFor(in, action, &o.items, o.DB.NewRow("VBAP"), ddic.Row{"POSNR": position})
	if !editing {
		return
	}
	o.move(in, item)
	if o.completeItem(in, item) {
		o.addMessage(in.at(""), partProcessed, "SALES_ITEM_IN")
	}
}

// completeItem fills an item from its material, and reports whether there is such a material.
func (o *salesOrder) completeItem(in input, item ddic.Record) bool {
	if !item.Filled("MATNR") {
		o.require(in, item, requiredField, in.fieldFor("MATNR"))
		return false
	}
	material, text, found := o.orderedMaterial(in, item, "VRKME")
	if !found {
		return false
	}
	unit := material.Get("MEINS")
	preset(item, ddic.Row{
		"ARKTX": text, "MATKL": material.Get("MATKL"), "MEINS": unit, "VRKME": unit, "KMEIN": unit, "KPEIN": "1",
		"PSTYV": "TAN", "ERDAT": today(),
	})
	return true
}

func (o *salesOrder) itemOf(in input) (ddic.Record, bool) {
	item, found := o.items.find(ddic.Row{"POSNR": in.Get("ITM_NUMBER")})
	if !found {
		o.addMessage(in.at("ITM_NUMBER"), itemUnknown, in.Get("ITM_NUMBER"))
	}
	return item, found
}

func (o *salesOrder) editLine(in input, action string) {
	item, found := o.itemOf(in)
	if !found {
		return
	}
	key := ddic.Row{"POSNR": item.Get("POSNR")}
	if action == insert && !in.Filled("SCHED_LINE") {
		key["ETENR"] = o.lines.where(key).next("ETENR", 1)
	} else {
		key["ETENR"] = in.Get("SCHED_LINE")
	}
	line, editing := o.rowFor(in, action, &o.lines, o.DB.NewRow("VBEP"), key)
	if !editing {
		return
	}
	o.move(in, line)
	o.completeLine(in, line, item)
}

func (o *salesOrder) completeLine(in input, line, item ddic.Record) {
	preset(line, ddic.Row{"EDATU": o.header.Get("VDATU"), "ETTYP": "CP", "VRKME": item.Get("VRKME")})
	line.Set("BMENG", line.Get("WMENG"))
	if line.Number("WMENG").Sign() < 0 {
		o.addMessage(in.at(in.fieldFor("WMENG")), negativeQuantity, in.fieldFor("WMENG"))
	}
}

// editCondition takes a condition's step from the pricing procedure, and counts new ones itself.
func (o *salesOrder) editCondition(in input, action string) {
	item, found := o.itemOf(in)
	if !found {
		return
	}
	step, found := o.DB.Get("T683S", in.Get("COND_TYPE"))
	if !found {
		o.addMessage(in.at("COND_TYPE"), conditionUnknown, in.Get("COND_TYPE"))
		return
	}
	key := ddic.Row{"KPOSN": item.Get("POSNR"), "STUNR": step.Get("STUNR"), "KSCHL": in.Get("COND_TYPE")}
	if action == insert {
		key["ZAEHK"] = o.conditions.where(key).next("ZAEHK", 1)
	} else if in.Filled("COND_COUNT") {
		key["ZAEHK"] = in.Get("COND_COUNT")
	}
	condition, editing := o.rowFor(in, action, &o.conditions, o.DB.NewRow(o.Release.ConditionTable()), key)
	if !editing {
		return
	}
	o.move(in, condition)
	o.completeCondition(in, condition, item)
	if in.counts("COND_VALUE") {
		o.setNumber(condition, "KBETR", o.storedAmount(in, "COND_VALUE", condition.Get("WAERS")))
	}
}

func (o *salesOrder) completeCondition(in input, condition, item ddic.Record) {
	preset(condition, ddic.Row{"KAPPL": "V", "KRECH": "C", "WAERS": o.header.Get("WAERK"), "KPEIN": "1", "KMEIN": item.Get("VRKME")})
	if unit := condition.Get("KMEIN"); unit != item.Get("MEINS") {
		o.addMessage(in.at(in.fieldFor("KMEIN")), noUnitConversion, unit, item.Get("MEINS"), external(item.Get("MATNR")))
	}
}

// price works out quantities and values. An item's quantity comes from its schedule lines alone.
func (o *salesOrder) price() {
	currency, complete := o.header.Get("WAERK"), len(o.items) > 0
	for _, item := range o.items {
		quantity := total(o.lines.where(ddic.Row{"POSNR": item.Get("POSNR")}), "WMENG")
		conditions := o.conditions.where(ddic.Row{"KPOSN": item.Get("POSNR"), "KINAK": ""})
		for _, condition := range conditions {
			preset(condition, ddic.Row{"KPEIN": "1"})
			value := quotient(product(condition.Number("KBETR"), quantity), condition.Number("KPEIN"))
			o.setNumber(condition, "KWERT", o.exchange(value, condition.Get("WAERS"), currency, new(big.Rat)))
		}
		value := total(conditions, "KWERT")
		item.Set("WAERK", currency)
		o.setNumber(item, "KWMENG", quantity)
		o.setNumber(item, "NETWR", value)
		if quantity.Sign() > 0 && len(conditions) > 0 {
			item.Set("KPEIN", conditions[0].Get("KPEIN"))
			o.setNumber(item, "NETPR", quotient(product(value, item.Number("KPEIN")), quantity))
		} else {
			complete = false
		}
	}
	o.setNumber(o.header, "NETWR", total(o.items.where(ddic.Row{"ABGRU": ""}), "NETWR"))
	if !complete {
		o.addMessage(nowhere, orderIncomplete)
	}
}
