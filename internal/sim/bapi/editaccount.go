package bapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// externalNumbers is the number range of the account groups whose numbers the caller chooses.
const externalNumbers = "XX"

var (
	roleMissing       = message{"E", "CVI_EI", "039", "Business partner has no role &, which the data in & needs"}
	addressMissing    = message{"E", "CVI_EI", "015", "A standard address is required for a customer or supplier"}
	accountNumbering  = message{"E", "CVI_MAPPING", "030", "Account group & has & number assignment"}
	accountUnknownTo  = message{"E", "F2", "153", "Account & has not been created in &"}
	notReconciliation = message{"E", "F2", "028", "Account & is not a reconciliation account of type & in company code &"}
	wrongFunction     = message{"E", "VP", "321", "Partner function & is not defined in the partner procedure"}
	functionRepeated  = message{"E", "VP", "322", "Partner function & can occur only once with this partner"}
	functionNotOwn    = message{"E", "VP", "323", "Partner function & can only be held by the account itself"}
	wrongTaxCategory  = message{"E", "V0", "104", "Tax category & is not defined for country &"}
)

// accountSide describes how customers or suppliers are kept. The two mirror each other.
type accountSide struct {
	// table has the key field number, and other names the same company's account of the other side.
	table, number, other, otherTable string
	link, linkField                  string
	group, groups, defaultGroup      string
	firstNumber                      int64
	// companies holds the accounting data, and areas that of sales or purchasing, with the key areaKey. Each needs its role.
	companies, companyRole, accountType string
	areas, areaRole                     string
	areaKey                             []string
	// functions holds the partner functions. The first obligatory one belongs to the account itself.
	functions, partnerField, partnerType string
	obligatory                           []string
	firstCounter                         int
	banks                                string
}

var (
	customers = accountSide{
		table: "KNA1", number: "KUNNR", other: "LIFNR", otherTable: "LFA1", link: "CVI_CUST_LINK", linkField: "CUSTOMER",
		group: "KTOKD", groups: "T077D", defaultGroup: "CUST", firstNumber: 3000000,
		companies: "KNB1", companyRole: "FLCU00", accountType: "D", areas: "KNVV", areaRole: "FLCU01", areaKey: []string{"VKORG", "VTWEG", "SPART"},
		functions: "KNVP", partnerField: "KUNN2", partnerType: "KU", obligatory: []string{soldTo, "RE", "RG", "WE"}, banks: "KNBK",
	}
	suppliers = accountSide{
		table: "LFA1", number: "LIFNR", other: "KUNNR", otherTable: "KNA1", link: "CVI_VEND_LINK", linkField: "VENDOR",
		group: "KTOKK", groups: "T077K", defaultGroup: "SUPL", firstNumber: 7000000,
		companies: "LFB1", companyRole: "FLVN00", accountType: "K", areas: "LFM1", areaRole: "FLVN01", areaKey: []string{"EKORG"},
		functions: "WYT3", partnerField: "LIFN2", partnerType: "LI", obligatory: []string{"LF", "BA", "RS"}, firstCounter: 1, banks: "LFBK",
	}
)

func stamp(r edited) {
	if r.isNew {
		r.With(ddic.Row{"ERDAT": today(), "ERNAM": rfc.User})
	}
}

func (s accountSide) accountRule(e *Edit, r edited) {
	stamp(r)
	if r.Filled(s.other) && r.changes(s.other) && len(e.all(s.otherTable, sameIn(r.Record, s.other)...)) == 0 {
		e.addMessage(r.at(s.other), accountUnknownTo, external(r.Get(s.other)), s.otherTable)
	}
	if !r.isNew {
		e.require(r.input, r.Record, requiredField, s.group)
		return
	}
	preset(r.Record, ddic.Row{s.group: s.defaultGroup})
	group, _ := e.DB.Get(s.groups, r.Get(s.group)) // checked, or the default
	switch isExternal := group.Get("NUMKR") == externalNumbers; {
	case isExternal && !r.Filled(s.number):
		e.addMessage(r.at(s.number), accountNumbering, r.Get(s.group), "external")
	case isExternal:
		e.lock(s.table, r.Get(s.number), objectLocked, otherUser)
	case r.Filled(s.number):
		e.addMessage(r.at(s.number), accountNumbering, r.Get(s.group), "internal")
	default:
		r.Set(s.number, e.draw(s.table, s.firstNumber))
	}
	e.Draft.Put(e.DB.NewRow(s.link).With(ddic.Row{"PARTNER_GUID": e.head().Get("PARTNER_GUID"), s.linkField: r.Get(s.number)}))
}

func (s accountSide) companyRule(e *Edit, r edited) {
	stamp(r)
	e.require(r.input, r.Record, requiredField, "BUKRS", "AKONT")
	if !r.Filled("BUKRS") || !r.Filled("AKONT") {
		return
	}
	account, found := e.DB.Get("SKB1", r.Get("BUKRS"), r.Get("AKONT"))
	if !found || account.Get("MITKZ") != s.accountType {
		e.addMessage(r.at("AKONT"), notReconciliation, external(r.Get("AKONT")), s.accountType, r.Get("BUKRS"))
	}
}

func (e *Edit) salesAreaRule(r edited) {
	stamp(r)
	e.require(r.input, r.Record, requiredField, "WAERS")
	if area := r.Key()[2:]; !e.DB.Exists("TVTA", area...) {
		e.addMessage(r.at("VKORG"), noSalesArea, area...)
	}
}

func (e *Edit) purchasingRule(r edited) {
	stamp(r)
	e.require(r.input, r.Record, requiredField, "EKORG", "WAERS")
}

func (s accountSide) functionRule(e *Edit, r edited) {
	if r.Has("ERDAT") {
		stamp(r)
	}
	// A caller who creates an account does not know its number yet, and leaves the partner out.
	preset(r.Record, ddic.Row{s.partnerField: r.Get(s.number)})
	function, partner, area := r.Get("PARVW"), r.Get(s.partnerField), sameIn(r.Record, s.areaKey...)
	others := e.all(s.functions, append(sameIn(r.Record, s.number, "PARVW"), area...)...)
	_, isRepeated := others.find(ddic.Row{s.partnerField: partner})
	switch {
	case len(e.all("TPAR", is("PARVW", function), is("NRART", s.partnerType))) == 0:
		e.addMessage(r.at("PARVW"), wrongFunction, function)
	case function == s.obligatory[0] && partner != r.Get(s.number):
		e.addMessage(r.at(s.partnerField), functionNotOwn, function)
	case isRepeated && r.changes(s.partnerField):
		e.addMessage(r.at("PARVW"), functionRepeated, function)
	case len(e.all(s.areas, append(area, is(s.number, partner))...)) == 0:
		e.addMessage(r.at(s.partnerField), accountUnknownTo, external(partner), s.areas)
	case r.isNew && len(others) == 0:
		preset(r.Record, ddic.Row{"PARZA": strconv.Itoa(s.firstCounter)})
	case r.isNew:
		preset(r.Record, ddic.Row{"PARZA": others.next("PARZA", 1)})
	}
}

func (e *Edit) customerTaxRule(r edited) {
	if len(e.all("TSTL", is("TALND", r.Get("ALAND")), is("TATYP", r.Get("TATYP")))) == 0 {
		e.addMessage(r.at("TATYP"), wrongTaxCategory, r.Get("TATYP"), r.Get("ALAND"))
	} else if !e.DB.Exists("TSKD", r.Get("TATYP"), r.Get("TAXKD")) {
		e.addMessage(r.at("TAXKD"), noEntry, r.Get("TAXKD"), "TSKD")
	}
}

// synchronize does what SAP's customer-vendor integration does: a role creates the account, and the account follows the partner.
func (s accountSide) synchronize(e *Edit, partner ddic.Record) {
	has := func(role string) bool { return len(e.all("BUT100", e.headKey, is("RLTYP", role))) > 0 }
	hasCompanyRole, hasAreaRole := has(s.companyRole), has(s.areaRole)
	account, found := s.accountOf(e, partner)
	switch {
	case !found && !hasCompanyRole && !hasAreaRole:
		return
	case !found:
		account = e.DB.NewRow(s.table)
		e.Add(account)
	case !hasCompanyRole && !hasAreaRole:
		e.addMessage(nowhere, roleMissing, s.companyRole, s.table)
		return
	}
	own := is(s.number, account.Get(s.number))
	if !hasCompanyRole && len(e.all(s.companies, own)) > 0 {
		e.addMessage(nowhere, roleMissing, s.companyRole, s.companies)
	}
	for _, area := range e.all(s.areas, own) {
		if !hasAreaRole {
			e.addMessage(nowhere, roleMissing, s.areaRole, s.areas)
			return
		}
		s.addObligatoryFunctions(e, area)
	}
	e.copyPartner(partner, account.Clone())
	s.copyBanks(e, own)
}

func (s accountSide) accountOf(e *Edit, partner ddic.Record) (ddic.Record, bool) {
	link, found := e.first(s.link, sameIn(partner, "PARTNER_GUID")...)
	if !found {
		return link, false
	}
	return e.first(s.table, is(s.number, link.Get(s.linkField)))
}

func (s accountSide) addObligatoryFunctions(e *Edit, area ddic.Record) {
	key := append(sameIn(area, s.number), sameIn(area, s.areaKey...)...)
	present := e.all(s.functions, key...)
	for _, function := range s.obligatory {
		if slices.ContainsFunc(present, func(row ddic.Record) bool { return row.Get("PARVW") == function }) {
			continue
		}
		row := e.DB.NewRow(s.functions).With(ddic.Row{"PARVW": function})
		for _, part := range key {
			row.Set(part.Field, part.Value)
		}
		e.Add(row)
	}
}

// copyPartner gives an account its partner's name, address and tax numbers. Its shorter fields keep only the start, as in SAP.
func (e *Edit) copyPartner(partner, account ddic.Record) {
	var address ddic.Record
	link, found := e.first("BUT020", e.headKey, is("XDFADR", "X"))
	if found {
		address, found = e.first("ADRC", sameIn(link, "ADDRNUMBER")...)
	}
	if !found {
		e.addMessage(nowhere, addressMissing)
		return
	}
	names := PartnerNames(partner)
	account.With(ddic.Row{
		"NAME1": names[0], "NAME2": names[1], "NAME3": names[2], "NAME4": names[3], "SORTL": partner.Get("BU_SORT1"),
		"ADRNR": address.Get("ADDRNUMBER"), "STRAS": strings.TrimSpace(address.Get("STREET") + " " + address.Get("HOUSE_NUM1")),
		"PSTLZ": address.Get("POST_CODE1"), "ORT01": address.Get("CITY1"), "REGIO": address.Get("REGION"),
		"LAND1": address.Get("COUNTRY"), "SPRAS": cmp.Or(address.Get("LANGU"), partner.Get("LANGU_CORR")), "TELF1": "",
	})
	if phone, found := e.first("ADR2", is("ADDRNUMBER", address.Get("ADDRNUMBER")), is("FLGDEFAULT", "X")); found {
		account.Set("TELF1", phone.Get("TEL_NUMBER"))
	}
	for _, stored := range e.DB.Matching("DFKKBPTAXNUM", e.headKey) {
		if !e.Draft.Holds(stored) {
			copyTaxNumber(account, stored.Get("TAXTYPE"), "")
		}
	}
	for _, tax := range e.all("DFKKBPTAXNUM", e.headKey) {
		copyTaxNumber(account, tax.Get("TAXTYPE"), cmp.Or(tax.Get("TAXNUM"), tax.Get("TAXNUMXL")))
	}
	e.Draft.Put(account)
}

// copyTaxNumber takes only the tax numbers of the account's own country.
func copyTaxNumber(account ddic.Record, category, number string) {
	if field := taxFields[strings.TrimPrefix(category, account.Get("LAND1"))]; field != "" {
		account.Set(field, number)
	}
}

func (s accountSide) copyBanks(e *Edit, own db.Equal) {
	e.Draft.Remove(e.all(s.banks, own)...)
	for _, bank := range e.all("BUT0BK", e.headKey) {
		row := e.DB.NewRow(s.banks).With(ddic.Row{own.Field: own.Value, "BVTYP": bank.Get("BKVID")})
		for _, field := range []string{"BANKS", "BANKL", "BANKN", "BKONT", "XEZER", "BKREF", "KOINH"} {
			row.Set(field, bank.Get(field))
		}
		e.Draft.Put(row)
	}
}
