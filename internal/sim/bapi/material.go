package bapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

var (
	materialSaved     = message{"S", "MM", "356", "The material & has been created or extended"}
	materialLocked    = message{"E", "M3", "022", "The general data of material & is locked by user &"}
	materialRequired  = message{"E", "MG", "144", "The field & of & is defined as a required field; it does not contain an entry"}
	noMaterialNumber  = message{"E", "M3", "262", "Enter a material number"}
	noDescription     = message{"E", "M3", "331", "Enter a material description"}
	noView            = message{"E", "M3", "018", "Select at least one view that covers &"}
	xKeyDiffers       = message{"E", "MM", "361", "The key fields for data & and checkbox structure & are different"}
	typeIsTakenAsItIs = message{"W", "M3", "045", "Material type and industry sector are copied from the master record"}

	plantViews = []string{"SALES_VIEW", "PURCHASE_VIEW", "MRP_VIEW", "STORAGE_VIEW", "ACCOUNT_VIEW"}
)

func saveMaterialFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_MATERIAL_SAVEDATA",
		Params: []rfc.Param{
			rfc.Import("HEADDATA", "BAPIMATHEAD").Required(),
			rfc.Import("CLIENTDATA", "BAPI_MARA"), rfc.Import("CLIENTDATAX", "BAPI_MARAX"),
			rfc.Import("PLANTDATA", "BAPI_MARC"), rfc.Import("PLANTDATAX", "BAPI_MARCX"),
			rfc.Import("NO_ROLLBACK_WORK", "BAPIFLAG-BAPIFLAG"),
			rfc.Export("RETURN", "BAPIRET2"),
			rfc.TableOf("MATERIALDESCRIPTION", "BAPI_MAKT"), rfc.TableOf("RETURNMESSAGES", "BAPI_MATRETURN2"),
		},
		Run: func(call *rfc.Call) error {
			p := &posting{Call: call}
			p.saveMaterial()
			call.Report("RETURNMESSAGES", p.messages...)
			outcome := len(p.messages) - 1
			if p.failed() {
				outcome = slices.IndexFunc(p.messages, isError)
				if !call.Flag("NO_ROLLBACK_WORK") {
					call.Unit.Rollback()
				}
			}
			call.Report("RETURN", p.messages[outcome])
			return nil
		},
	}
}

// saveMaterial creates a material or changes it. It sees what earlier calls of the unit of work have queued.
func (p *posting) saveMaterial() {
	head := p.structure("HEADDATA")
	number := head.Get("MATERIAL")
	if head.Has("MATERIAL_LONG") {
		number = cmp.Or(head.Get("MATERIAL_LONG"), number)
	}
	if number == "" {
		p.addMessage(head.at("MATERIAL"), noMaterialNumber)
		return
	}
	if !p.lock("MARA", number, materialLocked, external(number), otherUser) {
		return
	}
	general, exists := p.Unit.Buffered(p.DB.NewRow("MARA").With(ddic.Row{"MATNR": number}))
	if exists {
		general.With(ddic.Row{"LAEDA": today(), "AENAM": rfc.User})
		if (head.Filled("MATL_TYPE") && head.Get("MATL_TYPE") != general.Get("MTART")) ||
			(head.Filled("IND_SECTOR") && head.Get("IND_SECTOR") != general.Get("MBRSH")) {
			p.addMessage(head.at("MATL_TYPE"), typeIsTakenAsItIs)
		}
	} else {
		p.startMaterial(head, general)
	}
	client := p.structure("CLIENTDATA")
	p.move(client, general)
	p.requireUnits(client, general)
	rows := slices.Concat([]ddic.Record{general}, p.descriptions(number), p.plantData(head, number))
	if !p.failed() {
		p.Unit.Queue(db.Modify, rows...)
		p.addMessage(nowhere, materialSaved, external(number))
	}
}

func (p *posting) requireUnits(in input, general ddic.Record) {
	p.require(in, general, materialRequired, in.fieldFor("MEINS"))
	if general.Filled("NTGEW") || general.Filled("BRGEW") {
		p.require(in, general, materialRequired, in.fieldFor("GEWEI"))
	}
}

func (p *posting) startMaterial(head input, general ddic.Record) {
	p.move(head, general.With(ddic.Row{"ERSDA": today(), "ERNAM": rfc.User}))
	p.require(head, general, materialRequired, "IND_SECTOR", "MATL_TYPE")
	if !head.Filled("BASIC_VIEW") && !slices.ContainsFunc(plantViews, head.Filled) {
		p.addMessage(head.at("BASIC_VIEW"), noView, "CLIENTDATA")
	}
	if len(p.Rows("MATERIALDESCRIPTION")) == 0 {
		p.addMessage(place{param: "MATERIALDESCRIPTION", field: "MATL_DESC"}, noDescription)
	}
}

func (p *posting) descriptions(number string) []ddic.Record {
	var rows []ddic.Record
	for _, in := range p.table("MATERIALDESCRIPTION") {
		row := p.DB.NewRow("MAKT").With(ddic.Row{"MATNR": number, "MAKTG": strings.ToUpper(in.Get("MATL_DESC"))})
		p.move(in, row)
		p.require(in, row, materialRequired, "LANGU", "MATL_DESC")
		rows = append(rows, row)
	}
	return rows
}

// plantData returns the row of the one plant that a call can hold, if it holds one.
func (p *posting) plantData(head input, number string) []ddic.Record {
	in := p.structure("PLANTDATA")
	switch {
	case in.IsInitial():
		return nil
	case in.Get("PLANT") != in.xRow.Get("PLANT"):
		p.addMessage(in.at("PLANT"), xKeyDiffers, "PLANTDATA", "PLANTDATAX")
		return nil
	}
	row, exists := p.Unit.Buffered(p.DB.NewRow("MARC").With(ddic.Row{"MATNR": number, "WERKS": in.Get("PLANT")}))
	if !exists && !slices.ContainsFunc(plantViews, head.Filled) {
		p.addMessage(in.at("PLANT"), noView, "PLANTDATA, such as PURCHASE_VIEW or MRP_VIEW")
	}
	p.move(in, row)
	p.require(in, row, materialRequired, "PLANT")
	if head.Filled("MRP_VIEW") {
		p.require(in, row, materialRequired, "MRP_TYPE")
	}
	return []ddic.Record{row}
}

// orderedMaterial finds the material of an order's item, which must be kept in the item's
// plant. The simulator has no alternative units, so the item's unit must be the base unit.
func (p *posting) orderedMaterial(in input, item ddic.Record, unitColumn string) (general ddic.Record, text string, found bool) {
	number, plant, unit := item.Get("MATNR"), item.Get("WERKS"), item.Get(unitColumn)
	general, found = p.DB.Get("MARA", number)
	if !found {
		p.addMessage(in.at(in.fieldFor("MATNR")), unknownMaterial, external(number))
		return general, "", false
	}
	if plant != "" && !p.DB.Exists("MARC", number, plant) {
		p.addMessage(in.at(in.fieldFor("WERKS")), notInPlant, external(number), plant)
	}
	if unit != "" && unit != general.Get("MEINS") {
		p.addMessage(in.at(in.fieldFor(unitColumn)), noUnitConversion, unit, general.Get("MEINS"), external(number))
	}
	if description, described := p.DB.Get("MAKT", number, "E"); described {
		text = description.Get("MAKTX")
	}
	return general, text, true
}
