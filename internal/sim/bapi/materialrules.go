package bapi

import (
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const (
	// firstInternalMaterial ends the range in which a caller may choose a number that has only digits.
	firstInternalMaterial = 5000000

	notPlanned      = "ND"
	plannedByDemand = "PD"
	byReorderPoint  = "VB"
)

var (
	noDescription      = message{"E", "M3", "331", "Enter a material description"}
	numberNotForType   = message{"E", "M3", "318", "Number & is not defined for material type &"}
	netAboveGross      = message{"W", "M3", "176", "The net weight is greater than the gross weight"}
	classNotForType    = message{"E", "M3", "180", "Valuation class & is not allowed for material type &"}
	noSplitValuation   = message{"E", "M3", "113", "Valuation type & is not allowed, because the material is not valuated separately"}
	noTaxClass         = message{"E", "MG", "144", "The tax classification & for country & is defined as a required field; it does not contain an entry"}
	noSuchProfitCenter = message{"E", "KM", "700", "Profit center & does not exist"}

	// lotSizeNeeds names the quantity that a lot-sizing procedure works with.
	lotSizeNeeds = map[string]string{"FX": "BSTFE", "HB": "MABST"}
	// priceFields names the price that valuates the stock, by price control.
	priceFields = map[string]string{"S": "STPRS", "V": "VERPR"}
)

// checkNumber checks a number that the caller has chosen for a new material.
func (p *posting) checkNumber(at place, general ddic.Record) {
	kind, known := p.DB.Get("T134", general.Get("MTART"))
	if !known {
		return
	}
	number, allowed := general.Get("MATNR"), kind.Filled("ENVOP")
	if ddic.AllDigits(number) {
		value := ddic.Number(external(number)).Num()
		allowed = value.IsInt64() && value.Int64() > 0 && value.Int64() < firstInternalMaterial
	}
	if !allowed {
		p.addMessage(at, numberNotForType, external(number), general.Get("MTART"))
	}
}

func (c *materialChange) completeGeneral(r *materialRow) {
	if r.isNew {
		r.With(ddic.Row{"ERSDA": today(), "ERNAM": rfc.User})
		preset(r.Record, ddic.Row{"MTPOS_MARA": c.materialType().Get("VMTPO")})
	} else {
		r.With(ddic.Row{"LAEDA": today(), "AENAM": rfc.User})
	}
	if len(c.all("MAKT")) == 0 {
		c.addMessage(c.descriptionPlace(), noDescription)
	}
	if !r.Filled("BRGEW") {
		c.demandWith(r, "GEWEI", "NTGEW")
	} else if r.Number("NTGEW").Cmp(r.Number("BRGEW")) > 0 {
		c.addMessage(r.at("NTGEW"), netAboveGross)
	}
	c.demandWith(r, "MSTDV", "MSTAV")
	c.demandUnits(r, "BSTME")
	c.keepWhileStocked(r, "", "MEINS", "XCHPF")
	// The duty for the whole material holds in each of its plants.
	if r.changes("XCHPF") && !r.isNew {
		for _, plant := range c.all("MARC") {
			c.open("MARC", ddic.Row{"WERKS": plant.Get("WERKS")}).With(ddic.Row{"XCHPF": r.Get("XCHPF"), "XCHAR": r.Get("XCHPF")})
		}
	}
}

func (c *materialChange) descriptionPlace() place {
	if c.Function == nil {
		return place{param: "MAKT", field: "MAKTX"}
	}
	return place{param: "MATERIALDESCRIPTION", field: "MATL_DESC"}
}

func (c *materialChange) completeDescription(r *materialRow) {
	c.demand(r, "SPRAS", "MAKTX")
	r.Set("MAKTG", strings.ToUpper(r.Get("MAKTX")))
}

func (c *materialChange) completePlant(r *materialRow) {
	c.demand(r, "WERKS")
	plant := r.Get("WERKS")
	preset(r.Record, ddic.Row{"PERKZ": "M", "XCHPF": c.general.Get("XCHPF")})
	r.Set("XCHAR", r.Get("XCHPF"))
	if !c.general.changes("XCHPF") {
		c.keepWhileStocked(r, plant, "XCHPF")
	}
	c.demandUnits(r, "AUSME", "FRTME")
	for _, column := range []string{"DISPO", "FHORI", "LGPRO", "LGFSB"} {
		if r.changes(column) {
			c.checkForeignKey(r.at(column), r.Record, column)
		}
	}
	if r.Filled("PRCTR") && r.changes("PRCTR") && !c.DB.Exists("CEPC", r.Get("PRCTR")) {
		c.addMessage(r.at("PRCTR"), noSuchProfitCenter, external(r.Get("PRCTR")))
	}
	if hasView(r.Record, planningView) {
		c.completePlanning(r)
	}
}

func (c *materialChange) completePlanning(r *materialRow) {
	c.demand(r, "DISMM", "MTVFP")
	if !r.Filled("DISMM") || r.Get("DISMM") == notPlanned {
		return
	}
	c.demand(r, "DISPO", "DISLS")
	if r.Get("DISMM") == byReorderPoint {
		c.demand(r, "MINBE")
	}
	if quantity, needed := lotSizeNeeds[r.Get("DISLS")]; needed {
		c.demand(r, quantity)
	}
}

// extendPlant gives the plant the view of a row below it. It reports whether the material has that plant and may have that view.
func (c *materialChange) extendPlant(r *materialRow, column, view string) bool {
	plant := ddic.Row{"WERKS": r.Get(column)}
	if !c.allows(r, view) {
		return false
	}
	if !c.has("MARC", plant) {
		c.addMessage(r.at(column), notInPlant, external(c.number), r.Get(column))
		return false
	}
	c.addViews(r, view)
	c.addViews(c.open("MARC", plant), r.Get("PSTAT"))
	return true
}

func (c *materialChange) completeLocation(r *materialRow) {
	if c.extendPlant(r, "WERKS", storageView) && c.storageLocation(r.at("LGORT"), r.Get("WERKS"), r.Get("LGORT")) && r.isNew {
		r.Set("ERSDA", today())
	}
}

func (c *materialChange) completeValuation(r *materialRow) {
	if r.Filled("BWTAR") {
		c.addMessage(r.at("BWTAR"), noSplitValuation, r.Get("BWTAR"))
	}
	if !c.extendPlant(r, "BWKEY", accountingView) {
		return
	}
	kind := c.materialType()
	preset(r.Record, ddic.Row{"VPRSV": kind.Get("VPRSV"), "PEINH": "1"})
	c.demand(r, "BKLAS")
	if class, found := c.DB.Get("T025", r.Get("BKLAS")); found && class.Get("KKREF") != kind.Get("KKREF") {
		c.addMessage(r.at("BKLAS"), classNotForType, r.Get("BKLAS"), kind.Get("MTART"))
	}
	price, known := priceFields[r.Get("VPRSV")]
	if !known {
		c.addMessage(r.at("VPRSV"), noEntry, r.Get("VPRSV"), "VPRSV")
		return
	}
	// A new value for stock needs a posting, which only a price change makes.
	c.keepWhileStocked(r, r.Get("BWKEY"), "BKLAS", "VPRSV", "PEINH", price)
}

// taxClassField names the field of MLAN for an entry of TSTL.
func taxClassField(category ddic.Record) string { return "TAXM" + category.Get("LFDNR") }

func (c *materialChange) completeTaxClasses(r *materialRow) {
	c.demand(r, "ALAND")
	for _, category := range c.DB.Rows("TSTL", r.Get("ALAND")) {
		if field := taxClassField(category); r.Filled(field) && !c.DB.Exists("TSKM", category.Get("TATYP"), r.Get(field)) {
			c.addMessage(r.at(field), noEntry, category.Get("TATYP")+" "+r.Get(field), "TSKM")
		}
	}
}

func (c *materialChange) completeSales(r *materialRow) {
	c.demand(r, "VKORG", "VTWEG")
	if !c.allows(r, salesView) {
		return
	}
	c.addViews(c.general, salesView)
	preset(r.Record, ddic.Row{"MTPOS": c.materialType().Get("VMTPO")})
	c.demandWith(r, "VMSTD", "VMSTA")
	c.demandUnits(r, "VRKME")
	organisation, found := c.DB.Get("TVKO", r.Get("VKORG"))
	if !found {
		return
	}
	company, _ := c.DB.Get("T001", organisation.Get("BUKRS"))
	country := company.Get("LAND1")
	classes := c.all("MLAN").where(ddic.Row{"ALAND": country})
	for _, category := range c.DB.Rows("TSTL", country) {
		if !slices.ContainsFunc(classes, func(row ddic.Record) bool { return row.Filled(taxClassField(category)) }) {
			c.addMessage(r.at("VKORG"), noTaxClass, category.Get("TATYP"), country)
		}
	}
}
