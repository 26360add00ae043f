package bapi

import (
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const (
	firstSalesOrder      = 2000001
	firstConditionRecord = 7000001
	// headerPosition is the item number of what belongs to the whole order.
	headerPosition = "000000"
	soldTo         = "AG"
)

var (
	externalSalesOrders = externalRange{"VBAK", "0005000000", "0005999999"}

	partProcessed   = message{"S", "V4", "233", "& has been processed successfully"}
	orderSaved      = message{"S", "V1", "311", "& & has been saved"}
	orderIncomplete = message{"W", "V1", "555", "The sales document is not yet complete: Edit data"}
	orderNotSaved   = message{"E", "V4", "219", "Sales document & was not changed"}
	orderLocked     = message{"E", "V1", "042", "Sales document & is currently being processed by user &"}
	orderUnknown    = message{"E", "V1", "302", "SD document & is not in the database or has been archived"}
	orderExists     = message{"E", "V1", "303", "Sales document & already exists"}
	noSalesArea     = message{"E", "V1", "316", "Sales area & & & is not defined"}
	noSoldTo        = message{"E", "VP", "112", "Please enter sold-to party or ship-to party"}
	noCustomer      = message{"E", "VP", "199", "No customer master record exists for partner &"}
	wrongUpdateFlag = message{"E", "V4", "216", "The update indicator '&' is not allowed in &"}
)

func createSalesOrderFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_SALESORDER_CREATEFROMDAT2", Run: withReturn((*posting).createSalesOrder),
		Params: []rfc.Param{
			rfc.Import("SALESDOCUMENTIN", "BAPIVBELN-VBELN"),
			rfc.Import("ORDER_HEADER_IN", "BAPISDHD1").Required(), rfc.Import("ORDER_HEADER_INX", "BAPISDHD1X"),
			rfc.Import("LOGIC_SWITCH", "BAPISDLS"), rfc.Import("TESTRUN", "BAPIFLAG-BAPIFLAG"),
			rfc.Export("SALESDOCUMENT", "BAPIVBELN-VBELN"),
			rfc.TableOf("RETURN", "BAPIRET2"),
			rfc.TableOf("ORDER_ITEMS_IN", "BAPISDITM"), rfc.TableOf("ORDER_ITEMS_INX", "BAPISDITMX"),
			rfc.TableOf("ORDER_PARTNERS", "BAPIPARNR").Required(),
			rfc.TableOf("ORDER_SCHEDULES_IN", "BAPISCHDL"), rfc.TableOf("ORDER_SCHEDULES_INX", "BAPISCHDLX"),
			rfc.TableOf("ORDER_CONDITIONS_IN", "BAPICOND"), rfc.TableOf("ORDER_CONDITIONS_INX", "BAPICONDX"),
		},
	}
}

func changeSalesOrderFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_SALESORDER_CHANGE", Run: withReturn((*posting).changeSalesOrder),
		Params: []rfc.Param{
			rfc.Import("SALESDOCUMENT", "BAPIVBELN-VBELN").Required(),
			rfc.Import("ORDER_HEADER_IN", "BAPISDH1"), rfc.Import("ORDER_HEADER_INX", "BAPISDH1X").Required(),
			rfc.Import("SIMULATION", "BAPIFLAG-BAPIFLAG"), rfc.Import("LOGIC_SWITCH", "BAPISDLS"),
			rfc.TableOf("RETURN", "BAPIRET2").Required(),
			rfc.TableOf("ORDER_ITEM_IN", "BAPISDITM"), rfc.TableOf("ORDER_ITEM_INX", "BAPISDITMX"),
			rfc.TableOf("PARTNERCHANGES", "BAPIPARNRC"),
			rfc.TableOf("SCHEDULE_LINES", "BAPISCHDL"), rfc.TableOf("SCHEDULE_LINESX", "BAPISCHDLX"),
			rfc.TableOf("CONDITIONS_IN", "BAPICOND"), rfc.TableOf("CONDITIONS_INX", "BAPICONDX"),
		},
	}
}

// salesOrder is an order while a BAPI edits it.
type salesOrder struct {
	*posting
	creating                           bool
	header, business                   ddic.Record
	items, lines, conditions, partners rows
}

func (p *posting) createSalesOrder() {
	o := &salesOrder{posting: p, creating: true, header: p.DB.NewRow("VBAK"), business: p.DB.NewRow("VBKD")}
	number, in := p.Value("SALESDOCUMENTIN"), p.structure("ORDER_HEADER_IN")
	if number != "" {
		p.claim(place{param: "SALESDOCUMENTIN"}, number, externalSalesOrders, orderExists)
	}
	if in.xRow.IsInitial() {
		in.xRow = nil
	}
	o.editHeader(in)
	if !o.header.Filled("AUART") {
		p.addMessage(in.at("DOC_TYPE"), requiredField, "DOC_TYPE", in.param)
	}
	for _, partner := range p.table("ORDER_PARTNERS") {
		o.setPartner(partner, "PARTN_NUMB")
	}
	if !o.complete("ORDER_ITEMS_IN", "ORDER_SCHEDULES_IN", "ORDER_CONDITIONS_IN") || p.Flag("TESTRUN") {
		return
	}
	o.number(number)
	o.save()
	p.SetValue("SALESDOCUMENT", o.header.Get("VBELN"))
}

// number gives a new order the number that the caller has chosen, or else the next one.
func (o *salesOrder) number(chosen string) {
	if chosen == "" {
		chosen = o.draw("VBAK", firstSalesOrder)
	}
	o.header.With(ddic.Row{
		"VBELN": chosen, "KNUMV": o.draw(o.Release.ConditionTable(), firstConditionRecord),
		"ERDAT": today(), "ERZET": time.Now().Format("150405"), "ERNAM": rfc.User, "VBTYP": "C",
	})
}

func (p *posting) changeSalesOrder() {
	number, in := p.Value("SALESDOCUMENT"), p.structure("ORDER_HEADER_IN")
	if flag := in.xRow.Get("UPDATEFLAG"); flag != update {
		p.addMessage(place{param: "ORDER_HEADER_INX", field: "UPDATEFLAG"}, wrongUpdateFlag, flag, "ORDER_HEADER_INX")
		return
	}
	if !p.lock("VBAK", number, orderLocked, external(number), otherUser) {
		return
	}
	header, found := p.DB.Get("VBAK", number)
	if !found {
		p.addMessage(place{param: "SALESDOCUMENT"}, orderUnknown, external(number))
		return
	}
	business, _ := p.Unit.Buffered(p.DB.NewRow("VBKD").With(ddic.Row{"VBELN": number}))
	read := func(table, key string) rows { return rows(p.DB.Rows(table, key)).clone() }
	o := &salesOrder{
		posting: p, header: header.Clone().With(ddic.Row{"AEDAT": today()}), business: business,
		items: read("VBAP", number), lines: read("VBEP", number), partners: read("VBPA", number),
		conditions: read(p.Release.ConditionTable(), header.Get("KNUMV")),
	}
	before := slices.Concat(o.items, o.lines, o.partners, o.conditions).clone()
	o.editHeader(in)
	for _, change := range p.table("PARTNERCHANGES") {
		o.changePartner(change)
	}
	if o.complete("ORDER_ITEM_IN", "SCHEDULE_LINES", "CONDITIONS_IN") && !p.Flag("SIMULATION") {
		p.Unit.Queue(db.Delete, before...)
		o.save()
	}
}

func (o *salesOrder) editHeader(in input) {
	o.move(in, o.header)
	o.move(in, o.business)
	o.require(in, o.header, requiredField, "SALES_ORG", "DISTR_CHAN", "DIVISION")
	if !o.failed() && o.enterSalesArea(in) {
		o.completeBusinessData()
		o.addMessage(place{param: in.param}, partProcessed, "SALES_HEADER_IN")
	}
}

// enterSalesArea fills the header from its sales area, and reports whether there is such an area.
func (o *salesOrder) enterSalesArea(in input) bool {
	area := []string{o.header.Get("VKORG"), o.header.Get("VTWEG"), o.header.Get("SPART")}
	organisation, found := o.DB.Get("TVKO", area[0])
	if !found || !o.DB.Exists("TVTA", area...) {
		o.addMessage(in.at(in.fieldFor("VKORG")), noSalesArea, area...)
		return false
	}
	preset(o.header, ddic.Row{"WAERK": organisation.Get("WAERS"), "BUKRS_VF": organisation.Get("BUKRS"), "AUDAT": today(), "VDATU": today()})
	return true
}

func (o *salesOrder) completeBusinessData() {
	preset(o.business, ddic.Row{"PRSDT": today()})
	// VBAK keeps only the start of the customer's order number.
	o.header.With(ddic.Row{"BSTNK": o.business.Get("BSTKD"), "BSTDK": o.business.Get("BSTDK"), "IHREZ": o.business.Get("IHREZ")})
}

func (o *salesOrder) setPartner(in input, numberField string) {
	row := o.DB.NewRow("VBPA")
	o.move(in, row)
	o.require(in, row, requiredField, "PARTN_ROLE", numberField)
	if row.Filled("KUNNR") && !o.DB.Exists("KNA1", row.Get("KUNNR")) {
		o.addMessage(in.at(numberField), noCustomer, external(row.Get("KUNNR")))
	}
	o.partners.remove(ddic.Row{"POSNR": row.Get("POSNR"), "PARVW": row.Get("PARVW")})
	o.partners = append(o.partners, row)
}

func (o *salesOrder) changePartner(in input) {
	switch flag := in.Get("UPDATEFLAG"); flag {
	case insert, update:
		o.setPartner(in, "P_NUMB_NEW")
	case remove:
		o.partners.remove(ddic.Row{"POSNR": in.Get("ITM_NUMBER"), "PARVW": in.Get("PARTN_ROLE")})
	default:
		o.addMessage(in.at("UPDATEFLAG"), wrongUpdateFlag, flag, in.param)
	}
}

// derivePartners fills each role that nobody has from the sold-to party's master record.
func (o *salesOrder) derivePartners() {
	buyer, found := o.partners.find(ddic.Row{"POSNR": headerPosition, "PARVW": soldTo})
	if !found {
		o.addMessage(place{param: "ORDER_PARTNERS"}, noSoldTo)
		return
	}
	o.header.Set("KUNNR", buyer.Get("KUNNR"))
	for _, role := range []string{"RE", "RG", "WE"} {
		if _, found := o.partners.find(ddic.Row{"POSNR": headerPosition, "PARVW": role}); !found {
			o.partners = append(o.partners, buyer.Clone().With(ddic.Row{"PARVW": role, "KUNNR": o.usualPartner(role)}))
		}
	}
}

// usualPartner returns the sold-to party's default partner for a role, or its first, or else the party itself.
func (o *salesOrder) usualPartner(role string) string {
	buyer := o.header.Get("KUNNR")
	candidates := rows(o.DB.Rows("KNVP", buyer, o.header.Get("VKORG"), o.header.Get("VTWEG"), o.header.Get("SPART"), role))
	candidates = append(candidates.where(ddic.Row{"DEFPA": "X"}), candidates...)
	if len(candidates) > 0 {
		return candidates[0].Get("KUNN2")
	}
	return buyer
}

// complete takes the tables of these names, prices the order and reports whether it can be saved.
// Each step needs the one before it to have passed.
func (o *salesOrder) complete(items, lines, conditions string) bool {
	for _, step := range []func(){
		o.derivePartners,
		func() {
			if o.Release == ddic.S4 {
				o.checkCustomers(place{param: "ORDER_PARTNERS", field: "PARTN_NUMB"})
			}
		},
		func() { o.editAll(o.editItem, items, "ITM_NUMBER") },
		func() { o.editAll(o.editLine, lines, "ITM_NUMBER", "SCHED_LINE") },
		func() { o.editAll(o.editCondition, conditions, "ITM_NUMBER", "COND_ST_NO", "COND_COUNT", "COND_TYPE") },
		o.price,
	} {
		if !o.failed() {
			step()
		}
	}
	if o.failed() {
		o.addMessage(nowhere, orderNotSaved, external(o.header.Get("VBELN")))
	}
	return !o.failed()
}

// document returns all rows of the order, ready to be saved.
func (o *salesOrder) document() rows {
	if o.header.Has("UPD_TMSTMP") {
		o.header.Set("UPD_TMSTMP", time.Now().UTC().Format("20060102150405.0000000"))
	}
	o.conditions.setAll("KNUMV", o.header.Get("KNUMV"))
	numbered := slices.Concat(rows{o.business}, o.items, o.lines, o.partners, o.statusRows())
	numbered.setAll("VBELN", o.header.Get("VBELN"))
	return slices.Concat(rows{o.header}, numbered, o.conditions)
}

func (o *salesOrder) save() {
	operation := db.Modify
	if o.creating {
		operation = db.Insert
	}
	o.Unit.Queue(operation, o.document()...)
	o.addMessage(nowhere, orderSaved, "Standard Order", external(o.header.Get("VBELN")))
}

// statusRows marks what is new as open: in VBUK and VBUP on ECC, in the order's own rows on S/4HANA.
func (o *salesOrder) statusRows() rows {
	headerStatus, itemStatus := ddic.Row{"LFSTK": "A", "GBSTK": "A"}, ddic.Row{"LFSTA": "A", "GBSTA": "A"}
	if o.Release == ddic.S4 {
		preset(o.header, headerStatus)
		for _, item := range o.items {
			preset(item, itemStatus)
		}
		return nil
	}
	var added rows
	number := o.header.Get("VBELN")
	if !o.DB.Exists("VBUK", number) {
		added = append(added, o.DB.NewRow("VBUK").With(headerStatus).With(ddic.Row{"VBTYP": "C"}))
	}
	for _, item := range o.items {
		if !o.DB.Exists("VBUP", number, item.Get("POSNR")) {
			added = append(added, o.DB.NewRow("VBUP").With(itemStatus).With(ddic.Row{"POSNR": item.Get("POSNR")}))
		}
	}
	return added
}
