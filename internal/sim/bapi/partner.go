package bapi

import (
	"cmp"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const (
	internalGrouping = "0001"
	firstPartner     = 1000000
	firstAddress     = 20000
)

var (
	partnerExists   = message{"E", "R1", "200", "Business partner & already exists"}
	partnerLocked   = message{"E", "R1", "086", "Business partner & is currently locked by user &"}
	wrongCategory   = message{"E", "R1", "011", "Business partner category & does not exist"}
	wrongNumbering  = message{"E", "R1", "091", "Grouping & has & number assignment"}
	partnerRequired = message{"E", "R11", "401", "Enter a value for field & of &"}
	noCountry       = message{"E", "AM", "010", "Specify a country for the address"}

	// partnerNames says where each category has its name.
	partnerNames = map[string]place{
		"1": {param: "CENTRALDATAPERSON", field: "LASTNAME"},
		"2": {param: "CENTRALDATAORGANIZATION", field: "NAME1"},
		"3": {param: "CENTRALDATAGROUP", field: "NAMEGROUP1"},
	}
)

func createPartnerFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_BUPA_CREATE_FROM_DATA", Run: withReturn((*posting).createPartner),
		Params: []rfc.Param{
			rfc.Import("BUSINESSPARTNEREXTERN", "BAPIBUS1006_HEAD-BPARTNER"),
			rfc.Import("PARTNERCATEGORY", "BAPIBUS1006_HEAD-PARTN_CAT").Required(),
			rfc.Import("PARTNERGROUP", "BAPIBUS1006_HEAD-PARTN_GRP"),
			rfc.Import("CENTRALDATA", "BAPIBUS1006_CENTRAL").Required(),
			rfc.Import("CENTRALDATAPERSON", "BAPIBUS1006_CENTRAL_PERSON"),
			rfc.Import("CENTRALDATAORGANIZATION", "BAPIBUS1006_CENTRAL_ORGAN"),
			rfc.Import("CENTRALDATAGROUP", "BAPIBUS1006_CENTRAL_GROUP"),
			rfc.Import("ADDRESSDATA", "BAPIBUS1006_ADDRESS"),
			rfc.Export("BUSINESSPARTNER", "BAPIBUS1006_HEAD-BPARTNER"),
			rfc.TableOf("RETURN", "BAPIRET2"),
		},
	}
}

func (p *posting) createPartner() {
	category, number := p.Value("PARTNERCATEGORY"), p.Value("BUSINESSPARTNEREXTERN")
	name, known := partnerNames[category]
	if !known {
		p.addMessage(place{param: "PARTNERCATEGORY"}, wrongCategory, category)
		return
	}
	grouping := cmp.Or(p.Value("PARTNERGROUP"), internalGrouping)
	p.checkPartnerNumber(place{param: "PARTNERGROUP"}, place{param: "BUSINESSPARTNEREXTERN"}, grouping, number)
	partner := p.DB.NewRow("BUT000").With(ddic.Row{"TYPE": category, "BU_GROUP": grouping, "CRUSR": rfc.User, "CRDAT": today()})
	p.move(p.structure("CENTRALDATA"), partner)
	p.move(p.structure(name.param), partner)
	p.require(p.structure(name.param), partner, partnerRequired, name.field)

	address := p.DB.NewRow("ADRC").With(ddic.Row{"DATE_FROM": "00010101", "DATE_TO": "99991231"})
	p.move(p.structure("ADDRESSDATA"), address)
	p.checkForeignKey(place{param: "ADDRESSDATA", field: "REGION"}, address, "REGION")
	if !address.Filled("COUNTRY") {
		p.addMessage(place{param: "ADDRESSDATA", field: "COUNTRY"}, noCountry)
	}
	if p.failed() {
		return
	}
	if number == "" {
		number = p.draw("BUT000", firstPartner)
	}
	partner.Set("PARTNER", number)
	if partner.Has("PARTNER_GUID") {
		partner.Set("PARTNER_GUID", guidOf(number))
	}
	address.Set("ADDRNUMBER", p.draw("ADRC", firstAddress))
	link := p.DB.NewRow("BUT020").With(ddic.Row{"PARTNER": number, "ADDRNUMBER": address.Get("ADDRNUMBER"), "XDFADR": "X"})
	p.Unit.Queue(db.Insert, partner, link, address)
	p.SetValue("BUSINESSPARTNER", number)
}

func (p *posting) checkPartnerNumber(groupingAt, at place, grouping, number string) {
	switch group, found := p.DB.Get("TB001", grouping); {
	case !found:
		p.addMessage(groupingAt, noEntry, grouping, "TB001")
	case group.Filled("XEXST") && number == "":
		p.addMessage(at, wrongNumbering, grouping, "external")
	case number == "":
	case !group.Filled("XEXST"):
		p.addMessage(at, wrongNumbering, grouping, "internal")
	case p.lock("BUT000", number, partnerLocked, external(number), otherUser) && p.DB.Exists("BUT000", number):
		p.addMessage(at, partnerExists, external(number))
	}
}
