package bapi

import (
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// This file holds what functional locations and equipment have in common.

const firstLocationRecord = 900_000_000_001

var (
	statusForbids      = message{"E", "BS", "013", "System status & is active (&)"}
	plantOfOtherCode   = message{"E", "IW", "018", "Plant & belongs to company code &, not &"}
	workCenterNotFound = message{"E", "CR", "005", "Work center with the ID & does not exist"}
)

// technicalObject is the general data of a call, in the tables of equipment. A functional location keeps the first two in IFLOT.
type technicalObject struct{ master, usage, location ddic.Record }

// planning says who maintains an object. IFLOT and EQUZ name the work center differently.
type planning struct{ plant, group, workCenter, catalogProfile string }

// superiorObject is the functional location or the equipment that an object is placed under.
type superiorObject struct {
	planning
	location ddic.Record
}

// generalData checks DATA_GENERAL, after it has filled the blanks from the superior, if there is one.
func (p *posting) generalData(superior *superiorObject) technicalObject {
	in := p.structure("DATA_GENERAL")
	o := technicalObject{p.DB.NewRow("EQUI"), p.DB.NewRow("EQUZ"), p.DB.NewRow("ILOA")}
	for _, row := range []ddic.Record{o.master, o.usage, o.location} {
		p.move(in, row)
	}
	if o.master.Filled("BRGEW") {
		p.require(in, o.master, requiredField, "UNIT_OF_WT")
	}
	if o.master.Filled("ANSWT") {
		p.require(in, o.master, requiredField, "CURRENCY")
	}
	if superior != nil {
		o.inherit(superior)
	}
	if !p.failed() {
		preset(o.usage, ddic.Row{"IWERK": o.location.Get("SWERK")})
		p.checkPlanning(in, o.usage)
		p.checkLocation(in, o.location)
	}
	return o
}

// inherit fills blank fields from the superior. A field that depends on a plant is inherited only together with that plant.
func (o technicalObject) inherit(superior *superiorObject) {
	fields := []string{"ABCKZ", "EQFNR"}
	if !o.location.Filled("SWERK") {
		fields = append(fields, "SWERK", "STORT", "MSGRP", "BEBER", "PPSID", "BUKRS", "GSBER", "KOSTL")
	}
	for _, field := range fields {
		preset(o.location, ddic.Row{field: superior.location.Get(field)})
	}
	if !o.usage.Filled("IWERK") {
		preset(o.usage, ddic.Row{"IWERK": superior.plant, "INGRP": superior.group})
	}
	preset(o.usage, ddic.Row{"GEWRK": superior.workCenter, "RBNR": superior.catalogProfile})
}

func (p *posting) checkPlanning(in input, usage ddic.Record) {
	p.checkForeignKey(in.at("PLANGROUP"), usage, "INGRP")
	p.checkWorkCenter(in.at("WORK_CTR"), usage, "GEWRK", "PM_OBJTY")
	p.checkMaterialExists(in.at("CONSTTYPE"), usage.Get("SUBMT"))
}

// checkLocation also determines the company code and the controlling area.
func (p *posting) checkLocation(in input, location ddic.Record) {
	plant := location.Get("SWERK")
	p.checkForeignKey(in.at("MAINTLOC"), location, "STORT")
	p.checkForeignKey(in.at("PLSECTN"), location, "BEBER")
	p.checkWorkCenter(in.at("PP_WKCTR"), location, "PPSID", "CR_OBJTY")
	// A plant is its own valuation area.
	if area, found := p.DB.Get("T001K", plant); found {
		preset(location, ddic.Row{"BUKRS": area.Get("BUKRS")})
		if location.Get("BUKRS") != area.Get("BUKRS") {
			p.addMessage(in.at("COMP_CODE"), plantOfOtherCode, plant, area.Get("BUKRS"), location.Get("BUKRS"))
			return
		}
	}
	if location.Filled("KOSTL") {
		p.require(in, location, requiredField, "COMP_CODE")
	}
	if !location.Filled("BUKRS") {
		return
	}
	area, assigned := p.controllingAreaOf(in.at("COMP_CODE"), location.Get("BUKRS"))
	location.Set("KOKRS", area)
	if assigned && location.Filled("KOSTL") {
		p.findCostCenter(in.at("COSTCENTER"), location.Get("BUKRS"), location.Get("KOSTL"), today())
	}
}

func (p *posting) checkWorkCenter(at place, row ddic.Record, idColumn, typeColumn string) {
	const workCenter = "A"
	if !row.Filled(idColumn) {
		return
	}
	row.Set(typeColumn, workCenter)
	if !p.DB.Exists("CRHD", workCenter, row.Get(idColumn)) {
		p.addMessage(at, workCenterNotFound, external(row.Get(idColumn)))
	}
}

func (p *posting) checkMaterialExists(at place, number string) {
	if number != "" && !p.DB.Exists("MARA", number) {
		p.addMessage(at, unknownMaterial, external(number))
	}
}

// checkTakesSubordinates refuses a superior that is inactive or flagged for deletion.
func (p *posting) checkTakesSubordinates(at place, superior ddic.Record) {
	for _, status := range []struct{ number, name string }{{ddic.StatusDeletionFlag, "DLFL"}, {ddic.StatusInactive, "INAK"}} {
		if row, found := p.DB.Get("JEST", superior.Get("OBJNR"), status.number); found && !row.Filled("INACT") {
			p.addMessage(at, statusForbids, status.name, superior.Key()[1])
		}
	}
}

// locationRecord returns an object's row of ILOA, or an initial one if the data lacks it.
func (p *posting) locationRecord(owner ddic.Record) ddic.Record {
	if row, found := p.DB.Get("ILOA", owner.Get("ILOAN")); found {
		return row
	}
	return p.DB.NewRow("ILOA")
}

func (p *posting) systemStatus(object ddic.Record, status string) ddic.Record {
	return p.DB.NewRow("JEST").With(ddic.Row{"OBJNR": object.Get("OBJNR"), "STAT": status, "CHGNR": "001"})
}
