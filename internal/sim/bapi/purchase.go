package bapi

import (
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const (
	firstPurchaseOrder = 4500100001
	// determinedPrice stands for what SAP would find in an info record or an earlier order.
	determinedPrice = "1.00"
	userDateLayout  = "02.01.2006"
)

var (
	externalPurchaseOrders = externalRange{"EKKO", "4100000000", "4199999999"}

	purchaseCreated  = message{"S", "06", "017", "& created under the number &"}
	purchaseTested   = message{"I", "BAPI", "003", "The test run was successful"}
	noInstance       = message{"E", "BAPI", "001", "No instance of object type PurchaseOrder has been created"}
	headerFaulty     = message{"E", "MEPO", "002", "PO header data still faulty"}
	itemsFaulty      = message{"E", "MEPO", "000", "Purchase order still contains faulty items"}
	purchaseRequired = message{"E", "ME", "083", "Enter & in &"}
	purchaseExists   = message{"E", "06", "020", "Purchasing document & already exists"}
	noSupplier       = message{"E", "ME", "014", "Vendor & has not been created"}
	notInPurchasing  = message{"E", "06", "321", "Vendor & has not been created for purchasing organization &"}
	noItems          = message{"E", "06", "010", "Document contains no items"}
	noPrice          = message{"E", "06", "218", "Net price must be greater than 0"}
	foreignCompany   = message{"E", "06", "166", "Purchasing organization & is not responsible for company code &"}
	priceDetermined  = message{"W", "06", "207", "The price of item & has been determined anew"}
)

func createPurchaseOrderFunction() *rfc.Function {
	const flag = "BAPIFLAG-BAPIFLAG"
	return &rfc.Function{
		Name: "BAPI_PO_CREATE1", Run: withReturn((*posting).createPurchaseOrder),
		Params: []rfc.Param{
			rfc.Import("POHEADER", "BAPIMEPOHEADER").Required(), rfc.Import("POHEADERX", "BAPIMEPOHEADERX"),
			rfc.Import("TESTRUN", flag), rfc.Import("NO_MESSAGING", flag), rfc.Import("NO_MESSAGE_REQ", flag),
			rfc.Import("NO_PRICE_FROM_PO", flag),
			rfc.Export("EXPPURCHASEORDER", "BAPIMEPOHEADER-PO_NUMBER"), rfc.Export("EXPHEADER", "BAPIMEPOHEADER"),
			rfc.TableOf("RETURN", "BAPIRET2"),
			rfc.TableOf("POITEM", "BAPIMEPOITEM"), rfc.TableOf("POITEMX", "BAPIMEPOITEMX"),
			rfc.TableOf("POSCHEDULE", "BAPIMEPOSCHEDULE"), rfc.TableOf("POSCHEDULEX", "BAPIMEPOSCHEDULX"),
		},
	}
}

// purchaseOrder is an order while the BAPI builds it.
type purchaseOrder struct {
	*posting
	header       ddic.Record
	items, lines rows
}

func (p *posting) createPurchaseOrder() {
	o := &purchaseOrder{posting: p, header: p.DB.NewRow("EKKO")}
	o.takeHeader()
	if p.failed() {
		p.prependMessage(headerFaulty)
	} else if o.takeItems(); p.failed() {
		p.prependMessage(itemsFaulty)
	}
	switch {
	case p.failed():
		p.prependMessage(noInstance)
	case p.Flag("TESTRUN"):
		p.addMessage(nowhere, purchaseTested)
	default:
		o.save()
	}
}

func (o *purchaseOrder) takeHeader() {
	in := o.structure("POHEADER")
	if in.given("PO_NUMBER") {
		o.claim(in.at("PO_NUMBER"), in.Get("PO_NUMBER"), externalPurchaseOrders, purchaseExists)
		o.header.Set("EBELN", in.Get("PO_NUMBER"))
	}
	o.move(in, o.header)
	o.require(in, o.header, purchaseRequired, "COMP_CODE", "DOC_TYPE", "VENDOR", "PURCH_ORG", "PUR_GROUP")
	if o.failed() {
		return
	}
	switch supplier := o.header.Get("LIFNR"); {
	case !o.DB.Exists("LFA1", supplier):
		o.addMessage(in.at("VENDOR"), noSupplier, external(supplier))
	case o.Release == ddic.S4 && !o.DB.Exists("LFM1", supplier, o.header.Get("EKORG")):
		o.addMessage(in.at("VENDOR"), notInPurchasing, external(supplier), o.header.Get("EKORG"))
	}
	// move has found both.
	company, _ := o.DB.Get("T001", o.header.Get("BUKRS"))
	organisation, _ := o.DB.Get("T024E", o.header.Get("EKORG"))
	if organisation.Filled("BUKRS") && organisation.Get("BUKRS") != company.Get("BUKRS") {
		o.addMessage(in.at("PURCH_ORG"), foreignCompany, organisation.Get("EKORG"), company.Get("BUKRS"))
	}
	preset(o.header, ddic.Row{
		"BSTYP": "F", "AEDAT": today(), "ERNAM": rfc.User, "BEDAT": today(), "WAERS": company.Get("WAERS"), "SPRAS": "E",
	})
}

func (o *purchaseOrder) takeItems() {
	items := o.table("POITEM", "PO_ITEM")
	if len(items) == 0 {
		o.addMessage(place{param: "POITEM"}, noItems)
	}
	for _, in := range o.table("POSCHEDULE", "PO_ITEM", "SCHED_LINE") {
		if slices.ContainsFunc(items, func(item input) bool { return item.Get("PO_ITEM") == in.Get("PO_ITEM") }) {
			o.takeLine(in)
		} else {
			o.addMessage(in.at("PO_ITEM"), itemUnknown, in.Get("PO_ITEM"))
		}
	}
	for _, in := range items {
		o.takeItem(in)
	}
}

func (o *purchaseOrder) takeLine(in input) {
	key := ddic.Row{"EBELP": in.Get("PO_ITEM")}
	if in.Filled("SCHED_LINE") {
		key["ETENR"] = in.Get("SCHED_LINE")
		if _, repeated := o.lines.find(key); repeated {
			o.addMessage(in.at("SCHED_LINE"), entryExists, in.Get("PO_ITEM"))
		}
	} else {
		key["ETENR"] = o.lines.where(key).next("ETENR", 1)
	}
	line := o.DB.NewRow("EKET").With(key)
	o.move(in, line)
	if line.Number("MENGE").Sign() <= 0 {
		o.addMessage(in.at("QUANTITY"), purchaseRequired, "QUANTITY", in.param)
	}
	line.Set("EINDT", o.deliveryDate(in))
	preset(line, ddic.Row{"SLFDT": line.Get("EINDT")})
	o.lines = append(o.lines, line)
}

// deliveryDate reads a text field, which takes a date in internal form or in the user's.
func (o *purchaseOrder) deliveryDate(in input) string {
	if !in.given("DELIVERY_DATE") {
		return o.header.Get("BEDAT")
	}
	for _, layout := range []string{dateLayout, userDateLayout} {
		if day, err := time.Parse(layout, in.Get("DELIVERY_DATE")); err == nil {
			return day.Format(dateLayout)
		}
	}
	o.addMessage(in.at("DELIVERY_DATE"), invalidDate, in.Get("DELIVERY_DATE"))
	return ""
}

func (o *purchaseOrder) takeItem(in input) {
	key := ddic.Row{"EBELP": in.Get("PO_ITEM")}
	if !in.Filled("PO_ITEM") {
		o.addMessage(in.at("PO_ITEM"), purchaseRequired, "PO_ITEM", in.param)
	} else if _, repeated := o.items.find(key); repeated {
		o.addMessage(in.at("PO_ITEM"), entryExists, in.Get("PO_ITEM"))
	}
	item := o.DB.NewRow("EKPO").With(key)
	o.items = append(o.items, item)
	o.move(in, item)
	// Schedule lines overrule the item's quantity.
	if lines := o.lines.where(key); len(lines) > 0 {
		o.setNumber(item, "MENGE", total(lines, "MENGE"))
	} else {
		day := o.header.Get("BEDAT")
		o.lines = append(o.lines, o.DB.NewRow("EKET").With(key).With(ddic.Row{"ETENR": "1", "MENGE": item.Get("MENGE"), "EINDT": day, "SLFDT": day}))
	}
	if item.Number("MENGE").Sign() < 0 {
		o.addMessage(in.at("QUANTITY"), negativeQuantity, "QUANTITY")
	}
	o.require(in, item, purchaseRequired, "MATERIAL", "PLANT", "QUANTITY")
	if !item.Filled("MATNR") {
		return
	}
	if material, text, found := o.orderedMaterial(in, item, "MEINS"); found {
		preset(item, ddic.Row{
			"BUKRS": o.header.Get("BUKRS"), "TXZ01": text, "MATKL": material.Get("MATKL"),
			"MEINS": material.Get("MEINS"), "BPRME": material.Get("MEINS"), "PEINH": "1", "PSTYP": "0",
		})
		o.price(in, item)
	}
}

func (o *purchaseOrder) price(in input, item ddic.Record) {
	adopted := in.counts("PO_PRICE") && (in.Get("PO_PRICE") == "1" || in.Get("PO_PRICE") == "2")
	switch {
	case !adopted && !o.Flag("NO_PRICE_FROM_PO"):
		item.Set("NETPR", determinedPrice)
		o.addMessage(in.at("NET_PRICE"), priceDetermined, in.Get("PO_ITEM"))
	case !in.counts("NET_PRICE") || in.Number("NET_PRICE").Sign() <= 0:
		o.addMessage(in.at("NET_PRICE"), noPrice)
	default:
		o.setNumber(item, "NETPR", o.storedAmount(in, "NET_PRICE", o.header.Get("WAERS")))
	}
	o.setNumber(item, "NETWR", quotient(product(item.Number("NETPR"), item.Number("MENGE")), item.Number("PEINH")))
}

func (o *purchaseOrder) save() {
	number := o.header.Get("EBELN")
	if number == "" {
		number = o.draw("EKKO", firstPurchaseOrder)
	}
	document := slices.Concat(rows{o.header}, o.items, o.lines)
	document.setAll("EBELN", number)
	if !o.Flag("NO_MESSAGING") {
		// This would send the order to the supplier once more.
		document = append(document, o.DB.NewRow("NAST").With(ddic.Row{
			"KAPPL": "EF", "OBJKY": number, "KSCHL": "NEU", "SPRAS": o.header.Get("SPRAS"), "PARNR": o.header.Get("LIFNR"),
			"PARVW": "LF", "ERDAT": today(), "NACHA": "1", "VSTAT": "0",
		}))
	}
	o.Unit.Queue(db.Insert, document...)
	o.SetValue("EXPPURCHASEORDER", number)
	saved := o.Record("EXPHEADER").With(ddic.Row{"PO_NUMBER": number})
	for _, field := range saved.Fields {
		if field.StoredAs != "" && !isISO(field.Name) {
			saved.Set(field.Name, o.header.Get(field.StoredAs))
		}
	}
	o.addMessage(nowhere, purchaseCreated, "Standard PO", number)
}
