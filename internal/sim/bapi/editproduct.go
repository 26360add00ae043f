package bapi

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const (
	firstProduct = 5000000
	// productPadding makes a drawn number as long as the 18 digits that MATN1 gives.
	productPadding = "00000000"
)

var (
	materialExists = message{"E", "M3", "132", "Material & already exists"}
	netAboveGross  = message{"W", "M3", "176", "The net weight is greater than the gross weight"}
)

func (e *Edit) productRule(r edited) {
	e.keep(r, "MTART", "MBRSH")
	e.require(r.input, r.Record, materialRequired, "MBRSH", "MTART")
	e.requireUnits(r.input, r.Record)
	if r.Filled("BRGEW") && r.Number("NTGEW").Cmp(r.Number("BRGEW")) > 0 {
		e.addMessage(r.at("NTGEW"), netAboveGross)
	}
	if !r.isNew || e.failed() {
		return
	}
	r.With(ddic.Row{"ERSDA": today(), "ERNAM": rfc.User})
	if !r.Filled("MATNR") {
		taken := func(number string) bool { return e.DB.Exists("MARA", productPadding+number) }
		r.Set("MATNR", productPadding+e.Unit.Draw("MARA", firstProduct, taken))
	}
	if e.Open(r.Record) && e.Draft.Holds(r.Record) {
		e.addMessage(r.at("MATNR"), materialExists, external(r.Get("MATNR")))
	}
}

func (e *Edit) descriptionRule(r edited) {
	e.require(r.input, r.Record, materialRequired, "SPRAS", "MAKTX")
	r.Set("MAKTG", strings.ToUpper(r.Get("MAKTX")))
}

func (e *Edit) plantRule(r edited) { e.require(r.input, r.Record, materialRequired, "WERKS") }

func (e *Edit) salesViewRule(r edited) {
	e.require(r.input, r.Record, materialRequired, "VKORG", "VTWEG")
	if base := e.head().Get("MEINS"); r.Filled("VRKME") && r.Get("VRKME") != base {
		e.addMessage(r.at("VRKME"), noUnitConversion, r.Get("VRKME"), base, external(r.Get("MATNR")))
	}
}

func (e *Edit) productTaxRule(r edited) {
	category, found := e.DB.Get("TSTL", r.Get("ALAND"))
	if !found {
		e.addMessage(r.at("ALAND"), noEntry, r.Get("ALAND"), "TSTL")
	} else if !e.DB.Exists("TSKD", category.Get("TATYP"), r.Get("TAXM1")) {
		e.addMessage(r.at("TAXM1"), noEntry, r.Get("TAXM1"), "TSKD")
	}
}

func (e *Edit) finishProduct(general ddic.Record) {
	if len(e.all("MAKT", e.headKey)) == 0 {
		e.addMessage(place{param: "MAKT", field: "MAKTX"}, noDescription)
	}
	for _, plant := range e.all("MARC", e.headKey) {
		// These fields belong to the MRP view.
		if plant.Filled("DISPO") || plant.Filled("DISLS") {
			e.require(inputOf(plant), plant, materialRequired, "DISMM")
		}
	}
	if !e.creating {
		e.Draft.Put(general.With(ddic.Row{"LAEDA": today(), "AENAM": rfc.User}))
	}
}
