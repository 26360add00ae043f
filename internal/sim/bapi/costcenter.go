package bapi

import (
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

var (
	costCenterExists   = message{"E", "KS", "001", "Cost center & already exists"}
	costCenterTwice    = message{"E", "KW", "151", "Cost center & occurs more than once in the list"}
	notCompanyCurrency = message{"E", "KS", "042", "The currency must be &, the currency of company code &"}
)

func createCostCentersFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_COSTCENTER_CREATEMULTIPLE", Run: withReturn((*posting).createCostCenters),
		Params: []rfc.Param{
			rfc.Import("CONTROLLINGAREA", "BAPI0012_GEN-CO_AREA").Required(),
			rfc.Import("TESTRUN", "BAPI0012_GEN-TESTRUN"), rfc.Import("LANGUAGE", "BAPI0015_10"),
			rfc.TableOf("COSTCENTERLIST", "BAPI0012_CCINPUTLIST").Required(), rfc.TableOf("RETURN", "BAPIRET2").Required(),
		},
	}
}

// createCostCenters creates all cost centers of the list, or none. Each has one period, and must have none so far.
func (p *posting) createCostCenters() {
	area := p.Value("CONTROLLINGAREA")
	if !p.DB.Exists("TKA01", area) {
		p.addMessage(place{param: "CONTROLLINGAREA"}, noEntry, area, "TKA01")
		return
	}
	var created []ddic.Record
	listed := map[string]bool{}
	for _, in := range p.table("COSTCENTERLIST") {
		center, number := p.newCostCenter(in, area), in.Get("COSTCENTER")
		text := p.DB.NewRow("CSKT").With(ddic.Row{"KOKRS": area, "KOSTL": number, "DATBI": center.Get("DATBI")})
		created = append(created, center, p.centerText(in, text, "NAME"))
		switch {
		case listed[number]:
			p.addMessage(in.at("COSTCENTER"), costCenterTwice, external(number))
		case p.lock("CSKS", area+" "+number, objectLocked, otherUser) && p.DB.Exists("CSKS", area, number):
			p.addMessage(in.at("COSTCENTER"), costCenterExists, external(number))
		}
		listed[number] = true
	}
	if !p.failed() && !p.Flag("TESTRUN") {
		p.Unit.Queue(db.Insert, created...)
	}
}

func (p *posting) newCostCenter(in input, area string) ddic.Record {
	known := len(p.messages)
	center := p.DB.NewRow("CSKS").With(ddic.Row{
		"KOKRS": area, "ERSDA": today(), "USNAM": rfc.User, "KOMPL": "X", "OBJNR": "KS" + area + in.Get("COSTCENTER"),
	})
	p.move(in, center)
	p.require(in, center, requiredField, "COSTCENTER", "VALID_FROM", "VALID_TO", "PERSON_IN_CHARGE", "COSTCENTER_TYPE", "COSTCTR_HIER_GRP", "COMP_CODE")
	p.checkForeignKey(in.at("ADDR_REGION"), center, "REGIO")
	p.checkCenter(in, center, costCenterGroups)
	if p.failedSince(known) {
		return center
	}
	code := center.Get("BUKRS")
	p.checkCompanyInArea(in.at("COMP_CODE"), code, area)
	company, _ := p.DB.Get("T001", code) // move has checked it
	preset(center, ddic.Row{"WAERS": company.Get("WAERS")})
	if center.Get("WAERS") != company.Get("WAERS") {
		p.addMessage(in.at("CURRENCY"), notCompanyCurrency, company.Get("WAERS"), code)
	}
	if center.Filled("PRCTR") && !p.failedSince(known) {
		p.checkProfitCenterCovers(in.at("PROFIT_CTR"), center)
	}
	return center
}

// checkProfitCenterCovers requires the profit center to be valid on each day of a cost center's period.
func (p *posting) checkProfitCenterCovers(at place, center ddic.Record) {
	for day := center.Get("DATAB"); ; {
		period, found := p.findProfitCenter(at, center.Get("BUKRS"), center.Get("PRCTR"), day)
		if !found || period.Get("DATBI") >= center.Get("DATBI") {
			return
		}
		end, err := time.Parse(dateLayout, period.Get("DATBI"))
		if err != nil {
			p.addMessage(at, invalidDate, period.Get("DATBI"))
			return
		}
		day = end.AddDate(0, 0, 1).Format(dateLayout)
	}
}
