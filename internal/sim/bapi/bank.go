package bapi

import (
	"regexp"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

var (
	bankExists = message{"E", "BF00", "210", "Bank & & already exists"}
	wrongBIC   = message{"E", "AR", "150", "The SWIFT code & must have 8 or 11 letters and digits"}

	bicSyntax = regexp.MustCompile(`^[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}(?:[A-Z0-9]{3})?$`)
)

func createBankFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_BANK_CREATE", Run: withReturn((*posting).createBank),
		Params: []rfc.Param{
			rfc.Import("BANK_CTRY", "BAPI1011_KEY-BANK_CTRY").Required(), rfc.Import("BANK_KEY", "BAPI1011_KEY-BANK_KEY"),
			rfc.Import("BANK_ADDRESS", "BAPI1011_ADDRESS").Required(),
			rfc.Import("BANK_METHOD", "BAPI1011_DETAIL-METHOD"), rfc.Import("BANK_FORMATTING", "BAPI1011_DETAIL-FORMATTING"),
			rfc.Export("RETURN", "BAPIRET2"),
			rfc.Export("BANKCOUNTRY", "BAPI1011_KEY-BANK_CTRY"), rfc.Export("BANKKEY", "BAPI1011_KEY-BANK_KEY"),
		},
	}
}

func (p *posting) createBank() {
	country, key, address := p.Value("BANK_CTRY"), p.Value("BANK_KEY"), p.structure("BANK_ADDRESS")
	bank := p.DB.NewRow("BNKA").With(ddic.Row{
		"BANKS": country, "BANKL": key, "ERDAT": today(), "ERNAM": rfc.User, "CHKME": p.Value("BANK_METHOD"), "VERS": p.Value("BANK_FORMATTING"),
	})
	p.check(place{param: "BANK_CTRY"}, bank.Field("BANKS"), country)
	if key == "" {
		p.addMessage(place{param: "BANK_KEY"}, requiredField, "BANK_KEY", p.Function.Name)
	}
	p.move(address, bank)
	p.checkForeignKey(address.at("REGION"), bank, "PROVZ")
	p.require(address, bank, requiredField, "BANK_NAME")
	if bank.Filled("SWIFT") && !bicSyntax.MatchString(bank.Get("SWIFT")) {
		p.addMessage(address.at("SWIFT_CODE"), wrongBIC, bank.Get("SWIFT"))
	}
	if p.failed() || !p.lock("BNKA", country+" "+key, objectLocked, otherUser) {
		return
	}
	if p.DB.Holds(bank) {
		p.addMessage(place{param: "BANK_KEY"}, bankExists, country, key)
		return
	}
	p.Unit.Queue(db.Insert, bank)
	p.SetValue("BANKCOUNTRY", country)
	p.SetValue("BANKKEY", key)
}
