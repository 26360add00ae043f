package bapi

import (
	"cmp"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

var (
	notInSalesArea  = message{"E", "VP", "197", "Customer & has not been maintained for sales area & & &"}
	customerBlocked = message{"E", "V1", "022", "Sales order is blocked for customer &"}
	noSalesView     = message{"E", "V1", "382", "Material & is not defined for sales org. &, distr.chan. &"}
	soldToDiffers   = message{"E", "VP", "113", "The sold-to party & differs from the partner & with that function"}
	quantityDiffers = message{"E", "V1", "384", "The quantity of item & differs from that of its schedule lines"}
	wrongStep       = message{"E", "V1", "207", "Condition & is not in step & of the pricing procedure"}
)

// order lets the sales order BAPI's logic work on the open object.
func (e *Edit) order() *salesOrder { return &salesOrder{posting: e.posting, header: e.head()} }

func (e *Edit) orderRule(r edited) {
	e.keep(r, "AUART", "VKORG", "VTWEG", "SPART")
	e.require(r.input, r.Record, requiredField, "AUART", "VKORG", "VTWEG", "SPART")
	if !r.isNew || e.failed() {
		return
	}
	if area, found := e.DB.Get("KNVV", r.Get("KUNNR"), r.Get("VKORG"), r.Get("VTWEG"), r.Get("SPART")); found {
		preset(r.Record, ddic.Row{"WAERK": area.Get("WAERS")})
	}
	o := &salesOrder{posting: e.posting, header: r.Record}
	o.enterSalesArea(r.input)
	if r.Filled("VBELN") {
		e.claim(r.at("VBELN"), r.Get("VBELN"), externalSalesOrders, orderExists)
	}
	if !e.failed() {
		o.number(r.Get("VBELN"))
	}
}

func (e *Edit) orderPartnerRule(r edited) {
	side := customers
	if len(e.all("TPAR", is("PARVW", r.Get("PARVW")), is("NRART", suppliers.partnerType))) > 0 {
		side = suppliers
	}
	e.require(r.input, r.Record, requiredField, "PARVW", side.number)
	header := e.head()
	switch {
	case r.Filled(side.other) || (r.Get("PARVW") == soldTo && r.Filled("POSNR")):
		e.addMessage(r.at("PARVW"), wrongFunction, r.Get("PARVW"))
	case r.Filled("LIFNR") && !e.DB.Exists("LFA1", r.Get("LIFNR")):
		e.addMessage(r.at("LIFNR"), noSupplier, external(r.Get("LIFNR")))
	case r.Get("PARVW") != soldTo:
	case e.creating && header.Filled("KUNNR") && header.Get("KUNNR") != r.Get("KUNNR"):
		e.addMessage(r.at("KUNNR"), soldToDiffers, external(header.Get("KUNNR")), external(r.Get("KUNNR")))
	default:
		e.Draft.Put(header.Clone().With(ddic.Row{"KUNNR": r.Get("KUNNR")}))
	}
}

func (e *Edit) itemRule(r edited) {
	if !r.Filled("POSNR") {
		r.Set("POSNR", e.all("VBAP", e.headKey).next("POSNR", itemStep))
	}
	if r.changes("KWMENG") {
		e.quantities[r.Get("POSNR")] = r.Get("KWMENG")
	}
	if r.Number("KWMENG").Sign() < 0 {
		e.addMessage(r.at("KWMENG"), negativeQuantity, "KWMENG")
	}
	o := e.order()
	view, isSold := e.DB.Get("MVKE", r.Get("MATNR"), o.header.Get("VKORG"), o.header.Get("VTWEG"))
	if isSold {
		preset(r.Record, ddic.Row{"WERKS": view.Get("DWERK")})
	}
	if o.completeItem(r.input, r.Record) && !isSold {
		e.addMessage(r.at("MATNR"), noSalesView, external(r.Get("MATNR")), o.header.Get("VKORG"), o.header.Get("VTWEG"))
	}
}

func (e *Edit) item(position string) ddic.Record {
	return e.all("VBAP", e.headKey, is("POSNR", position))[0]
}

func (e *Edit) lineRule(r edited) {
	item := e.item(r.Get("POSNR"))
	preset(r.Record, ddic.Row{"ETENR": e.all("VBEP", sameIn(r.Record, "VBELN", "POSNR")...).next("ETENR", 1)})
	e.order().completeLine(r.input, r.Record, item)
	if r.Get("VRKME") != item.Get("VRKME") {
		e.addMessage(r.at("VRKME"), noUnitConversion, r.Get("VRKME"), item.Get("MEINS"), external(item.Get("MATNR")))
	}
}

func (e *Edit) conditionRule(r edited) {
	e.keep(r, "KSCHL")
	o := e.order()
	step, found := e.DB.Get("T683S", r.Get("KSCHL"))
	switch {
	case !found:
		e.addMessage(r.at("KSCHL"), conditionUnknown, r.Get("KSCHL"))
		return
	case r.Filled("STUNR") && r.Get("STUNR") != step.Get("STUNR"):
		e.addMessage(r.at("STUNR"), wrongStep, r.Get("KSCHL"), external(r.Get("STUNR")))
	}
	r.With(ddic.Row{"KNUMV": o.header.Get("KNUMV"), "STUNR": step.Get("STUNR")})
	preset(r.Record, ddic.Row{"ZAEHK": e.all(r.Name, sameIn(r.Record, "KNUMV", "KPOSN", "STUNR")...).next("ZAEHK", 1)})
	o.completeCondition(r.input, r.Record, e.item(r.Get("KPOSN")))
}

func (e *Edit) finishOrder(header ddic.Record) {
	o := &salesOrder{
		posting: e.posting, header: header, business: e.DB.NewRow("VBKD"),
		items: e.all("VBAP", e.headKey).clone(), lines: e.all("VBEP", e.headKey).clone(), partners: e.all("VBPA", e.headKey).clone(),
		conditions: e.all("PRCD_ELEMENTS", sameIn(header, "KNUMV")...).clone(),
	}
	if business, found := e.first("VBKD", e.headKey, is("POSNR", headerPosition)); found {
		o.business = business.Clone()
	}
	o.enterSalesArea(inputOf(header))
	o.completeBusinessData()
	if header.Filled("KUNNR") {
		o.partners.remove(ddic.Row{"POSNR": headerPosition, "PARVW": soldTo})
		o.partners = append(o.partners, e.DB.NewRow("VBPA").With(ddic.Row{"PARVW": soldTo, "KUNNR": header.Get("KUNNR")}))
	}
	o.derivePartners()
	o.checkCustomers(place{param: "VBPA", field: "KUNNR"})
	for _, item := range o.items {
		o.schedule(item, e.quantities[item.Get("POSNR")])
	}
	if e.failed() {
		return
	}
	if e.creating {
		area, _ := o.salesAreaOf(header.Get("KUNNR")) // checked above
		preset(o.business, ddic.Row{"ZTERM": area.Get("ZTERM"), "KDGRP": area.Get("KDGRP")})
		if !o.business.Filled("INCO1") {
			preset(o.business, ddic.Row{"INCO1": area.Get("INCO1"), "INCO2": area.Get("INCO2")})
		}
	} else {
		header.Set("AEDAT", today())
	}
	o.price()
	e.Draft.Put(o.document()...)
}

func (o *salesOrder) salesAreaOf(customer string) (ddic.Record, bool) {
	return o.DB.Get("KNVV", customer, o.header.Get("VKORG"), o.header.Get("VTWEG"), o.header.Get("SPART"))
}

// checkCustomers demands that each customer of the order has its sales area, and is not blocked for orders.
func (o *salesOrder) checkCustomers(at place) {
	var checked []string
	for _, partner := range o.partners {
		number := partner.Get("KUNNR")
		if number == "" || slices.Contains(checked, number) {
			continue
		}
		checked = append(checked, number)
		customer, exists := o.DB.Get("KNA1", number)
		switch area, found := o.salesAreaOf(number); {
		case !exists:
			o.addMessage(at, noCustomer, external(number))
		case !found:
			o.addMessage(at, notInSalesArea, external(number), o.header.Get("VKORG"), o.header.Get("VTWEG"), o.header.Get("SPART"))
		case cmp.Or(customer.Get("AUFSD"), area.Get("AUFSD")) != "":
			o.addMessage(at, customerBlocked, external(number))
		}
	}
}

// schedule gives an item the quantity that the caller has asked for, if it has asked. Only a single schedule line can follow it.
func (o *salesOrder) schedule(item ddic.Record, quantity string) {
	lines := o.lines.where(ddic.Row{"POSNR": item.Get("POSNR")})
	switch {
	case quantity == "" || total(lines, "WMENG").Cmp(ddic.Number(quantity)) == 0:
	case len(lines) == 0:
		line := o.DB.NewRow("VBEP").With(ddic.Row{"POSNR": item.Get("POSNR"), "ETENR": "1"})
		o.setNumber(line, "WMENG", ddic.Number(quantity))
		o.completeLine(inputOf(line), line, item)
		o.lines = append(o.lines, line)
	case len(lines) == 1 && o.DB.Holds(lines[0]):
		o.setNumber(lines[0], "WMENG", ddic.Number(quantity))
		o.completeLine(inputOf(lines[0]), lines[0], item)
	default:
		o.addMessage(inputOf(item).at("KWMENG"), quantityDiffers, external(item.Get("POSNR")))
	}
}
