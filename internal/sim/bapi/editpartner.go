package bapi

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

var (
	wrongForCategory = message{"E", "R1", "286", "The field & cannot be used for a business partner of category &"}
	numberIsInternal = message{"E", "AM", "053", "The system assigns the value of &"}
	invalidEmail     = message{"E", "XS", "138", "E-mail address & is invalid"}
	bankUnknown      = message{"E", "R1", "228", "Bank & & does not exist"}
	invalidIBAN      = message{"E", "BF00", "003", "The IBAN & is not valid"}
	foreignVATNumber = message{"E", "AR", "191", "ISO code & is not correct in the VAT registration number"}

	// categoryFields lists what only one category of partner has. The first is the name that it needs.
	categoryFields = map[string][]string{
		"1": {"NAME_LAST", "NAME_FIRST", "BIRTHDT"},
		"2": {"NAME_ORG1", "NAME_ORG2", "NAME_ORG3", "NAME_ORG4", "FOUND_DAT"},
		"3": {"NAME_GRP1", "NAME_GRP2"},
	}
)

// guidOf follows from the number, so that two equal loads give equal tables.
func guidOf(partner string) string {
	sum := sha256.Sum256([]byte(partner))
	return fmt.Sprintf("%X", sum[:16])
}

// PartnerNames returns the lines of a business partner's name.
func PartnerNames(partner ddic.Record) [4]string {
	switch partner.Get("TYPE") {
	case "1":
		return [4]string{strings.TrimSpace(partner.Get("NAME_FIRST") + " " + partner.Get("NAME_LAST"))}
	case "3":
		return [4]string{partner.Get("NAME_GRP1"), partner.Get("NAME_GRP2")}
	}
	return [4]string{partner.Get("NAME_ORG1"), partner.Get("NAME_ORG2"), partner.Get("NAME_ORG3"), partner.Get("NAME_ORG4")}
}

func (e *Edit) partnerRule(r edited) {
	category := r.Get("TYPE")
	if categoryFields[category] == nil {
		e.addMessage(r.at("TYPE"), wrongCategory, category)
		return
	}
	e.keep(r, "TYPE", "BU_GROUP")
	e.require(r.input, r.Record, partnerRequired, categoryFields[category][0])
	for _, other := range []string{"1", "2", "3"} {
		for _, field := range categoryFields[other] {
			if other != category && r.Filled(field) {
				e.addMessage(r.at(field), wrongForCategory, field, category)
			}
		}
	}
	if !r.isNew {
		return
	}
	preset(r.Record, ddic.Row{"BU_GROUP": internalGrouping, "CRUSR": rfc.User, "CRDAT": today()})
	e.checkPartnerNumber(r.at("BU_GROUP"), r.at("PARTNER"), r.Get("BU_GROUP"), r.Get("PARTNER"))
	if !e.failed() && !r.Filled("PARTNER") {
		r.Set("PARTNER", e.draw("BUT000", firstPartner))
	}
	r.Set("PARTNER_GUID", guidOf(r.Get("PARTNER")))
}

func (e *Edit) addressLinkRule(r edited) {
	switch {
	case !r.isNew:
	case r.Filled("ADDRNUMBER"):
		e.addMessage(r.at("ADDRNUMBER"), numberIsInternal, "ADDRNUMBER")
	default:
		r.Set("ADDRNUMBER", e.draw("ADRC", firstAddress))
	}
}

func (e *Edit) addressRule(r edited) {
	if r.isNew {
		r.With(ddic.Row{"DATE_FROM": "00010101", "DATE_TO": "99991231"})
	}
	if !r.Filled("COUNTRY") {
		e.addMessage(r.at("COUNTRY"), noCountry)
	}
	e.checkForeignKey(r.at("REGION"), r.Record, "REGION")
}

// numberContact numbers an address's phone numbers or e-mail addresses, of which only one is the default.
func (e *Edit) numberContact(r edited) {
	others := e.all(r.Name, sameIn(r.Record, "ADDRNUMBER")...)
	if r.Filled("PERSNUMBER") {
		e.addMessage(r.at("PERSNUMBER"), numberIsInternal, "PERSNUMBER")
	}
	if r.isNew {
		preset(r.Record, ddic.Row{"DATE_FROM": "00010101", "CONSNUMBER": others.next("CONSNUMBER", 1)})
	}
	if r.Filled("FLGDEFAULT") {
		others = others.clone()
		others.setAll("FLGDEFAULT", "")
		e.Draft.Put(others...)
	}
}

func (e *Edit) phoneRule(r edited) {
	e.numberContact(r)
	e.require(r.input, r.Record, partnerRequired, "TEL_NUMBER")
	address, _ := e.first("ADRC", sameIn(r.Record, "ADDRNUMBER")...) // the row's parent
	preset(r.Record, ddic.Row{"COUNTRY": address.Get("COUNTRY"), "R3_USER": "1"})
}

func (e *Edit) emailRule(r edited) {
	e.numberContact(r)
	parsed, err := mail.ParseAddress(r.Get("SMTP_ADDR"))
	if err != nil || parsed.Address != r.Get("SMTP_ADDR") {
		e.addMessage(r.at("SMTP_ADDR"), invalidEmail, r.Get("SMTP_ADDR"))
	}
}

func (e *Edit) roleRule(r edited) {
	e.require(r.input, r.Record, partnerRequired, "RLTYP")
	preset(r.Record, ddic.Row{"VALID_FROM": today() + "000000", "VALID_TO": "99991231235959"})
}

func (e *Edit) bankRule(r edited) {
	e.require(r.input, r.Record, partnerRequired, "BANKS", "BANKL", "BANKN")
	country, key := r.Get("BANKS"), r.Get("BANKL")
	if country != "" && key != "" && !e.DB.Exists("BNKA", country, key) && !e.DB.Exists("BANK_DIRECTORY", country, key) {
		e.addMessage(r.at("BANKL"), bankUnknown, country, key)
	}
	if r.Filled("IBAN") {
		preset(r.Record, ddic.Row{"IBAN_FROM_DATE": today()})
		if !isIBAN(r.Get("IBAN")) {
			e.addMessage(r.at("IBAN"), invalidIBAN, r.Get("IBAN"))
		}
	}
	if !r.Filled("BKVID") {
		r.Set("BKVID", fmt.Sprintf("%04s", e.all("BUT0BK", e.headKey).next("BKVID", 1)))
	}
}

// isIBAN checks the check digits of ISO 13616.
func isIBAN(text string) bool {
	if len(text) < 5 {
		return false
	}
	rest := 0
	for _, c := range text[4:] + text[:4] {
		switch {
		case c >= '0' && c <= '9':
			rest = (rest*10 + int(c-'0')) % 97
		case c >= 'A' && c <= 'Z':
			rest = (rest*100 + int(c-'A') + 10) % 97
		default:
			return false
		}
	}
	return rest == 1
}

// taxFields says where a customer or supplier keeps a tax number, by the last character of its category.
var taxFields = map[string]string{"0": "STCEG", "1": "STCD1", "2": "STCD2"}

func (e *Edit) taxNumberRule(r edited) {
	e.require(r.input, r.Record, partnerRequired, "TAXTYPE")
	number := cmp.Or(r.Get("TAXNUM"), r.Get("TAXNUMXL"))
	country, isVAT := strings.CutSuffix(r.Get("TAXTYPE"), "0")
	switch {
	case number == "":
		e.require(r.input, r.Record, partnerRequired, "TAXNUM")
	case isVAT && slices.Contains([]string{"AT", "BE", "DE", "ES", "FR", "HU", "IT", "NL", "PL"}, country) && !strings.HasPrefix(number, country):
		e.addMessage(r.at("TAXNUM"), foreignVATNumber, ddic.Cut(number, 2))
	}
}

func (e *Edit) finishPartner(partner ddic.Record) {
	if !e.creating {
		partner.With(ddic.Row{"CHUSR": rfc.User, "CHDAT": today(), "CHTIM": time.Now().Format("150405")})
	}
	preset(partner, ddic.Row{"PARTNER_GUID": guidOf(partner.Get("PARTNER"))})
	e.Draft.Put(partner)
	e.ensureDefault(e.all("BUT020", e.headKey), "XDFADR")
	for _, address := range e.all("BUT020", e.headKey) {
		for _, table := range []string{"ADR2", "ADR6"} {
			e.ensureDefault(e.all(table, sameIn(address, "ADDRNUMBER")...), "FLGDEFAULT")
		}
	}
	customers.synchronize(e, partner)
	suppliers.synchronize(e, partner)
}

// ensureDefault makes the first row the default if none is.
func (e *Edit) ensureDefault(candidates rows, flag string) {
	if _, found := candidates.find(ddic.Row{flag: "X"}); !found && len(candidates) > 0 {
		e.Draft.Put(candidates[0].Clone().With(ddic.Row{flag: "X"}))
	}
}
