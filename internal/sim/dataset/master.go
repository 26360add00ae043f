package dataset

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

var baseUnits = []string{"ST", "EA", "KG", "L", "M"}

// article is a description in the languages of articleLanguages.
type article [4]string

var (
	articleLanguages = [4]string{"E", "D", "J", "1"}
	articles         = []article{
		{"Hex bolt; zinc-plated", "Sechskantschraube; verzinkt", "六角ボルト", "六角螺栓"},
		{"Fitter's gauge", "Prüflehre für Monteure", "組立用ゲージ", "装配量规"},
		{"Steel sheet 1/4\"", "Stahlblech, große Tafel", "鋼板", "钢板"},
		{"Gear oil", "Getriebeöl", "ギヤオイル", "齿轮油"},
		{"Nut & washer set", "Mutter & Scheibe", "ナットと座金", "螺母和垫圈"},
		{"Pump housing", "Pumpengehäuse", "ポンプハウジング", "泵壳"},
		{"Conveyor belt", "Förderband", "コンベヤベルト", "输送带"},
	}
)

type material struct{ number, group, unit, text string }

func (g *generator) materialNumber(index int) string {
	switch {
	case index%3 != 2:
		return fmt.Sprintf("%018d", 100001+index)
	case index%2 == 0:
		return fmt.Sprintf("PUMP-%d", 1001+index)
	case g.release == ddic.S4:
		return fmt.Sprintf("VALVE-ASSEMBLY-DN50-%07d", index)
	}
	return fmt.Sprintf("VALVE-DN50-%07d", index)
}

func (g *generator) addMaterial(index int) {
	names, size := inTurn(articles, index), " "+strconv.Itoa(g.between(4, 999))
	m := material{number: g.materialNumber(index), group: pick(g, materialGroups...), unit: inTurn(baseUnits, index), text: names[0] + size}
	grams, created := int64(g.between(1, 250_000)), g.day()
	g.add("MARA", ddic.Row{
		"MATNR": m.number, "ERSDA": date(created), "ERNAM": creator, "VPSTA": "KED", "PSTAT": "KED",
		"MTART": pick(g, "FERT", "HALB", "HAWA", "ROH"), "MBRSH": pick(g, "M", "C"), "MATKL": m.group, "MEINS": m.unit,
		"GROES": strings.TrimSpace(size) + " mm", "SPART": "00", "GEWEI": "KG",
		"NTGEW": big.NewRat(grams, 1000).FloatString(3), "BRGEW": big.NewRat(grams+grams/10, 1000).FloatString(3),
	})
	for i, language := range articleLanguages[:2+index%3] {
		g.add("MAKT", ddic.Row{"MATNR": m.number, "SPRAS": language, "MAKTX": names[i] + size, "MAKTG": strings.ToUpper(names[i] + size)})
	}
	// The first plant follows the index, so that every order's company code has a material.
	for i := range 1 + index%3 {
		plant := inTurn(companies, index+i).code
		g.stocked[plant] = append(g.stocked[plant], m)
		g.add("MARC", ddic.Row{
			"MATNR": m.number, "WERKS": plant, "PSTAT": "ED", "EKGRP": pick(g, "001", "002", "003"), "DISMM": pick(g, "PD", "ND"),
			"DISPO": "001", "DISLS": "EX", "BESKZ": "F", "PLIFZ": strconv.Itoa(g.between(1, 60)), "EISBE": strconv.Itoa(g.between(0, 500)),
		})
	}

	change := tenDigits(index + 1)
	g.add("CDHDR", ddic.Row{
		"OBJECTCLAS": "MATERIAL", "OBJECTID": m.number, "CHANGENR": change, "USERNAME": creator,
		"UDATE": date(created.AddDate(0, 0, 1)), "UTIME": "120000", "TCODE": "MM02", "CHANGE_IND": "U",
	})
	g.add("CDPOS", ddic.Row{
		"OBJECTCLAS": "MATERIAL", "OBJECTID": m.number, "CHANGENR": change, "TABNAME": "MARA", "TABKEY": db.Client + m.number,
		"FNAME": "MATKL", "CHNGIND": "U", "VALUE_NEW": m.group,
	})
}

// addSalesViews lets a material be sold wherever it is kept.
func (g *generator) addSalesViews(index int) {
	number := g.materialNumber(index)
	for _, plant := range g.database.Rows("MARC", number) {
		c := companyOf(plant.Get("WERKS"))
		g.add("MVKE", ddic.Row{"MATNR": number, "VKORG": c.code, "VTWEG": "10", "MTPOS": "NORM", "DWERK": c.code, "KTGRM": pick(g, "01", "03")})
		g.add("MLAN", ddic.Row{"MATNR": number, "ALAND": c.country, "TAXM1": "1"})
	}
}

// firm is an invented company.
type firm struct{ name, street, postalCode, city, country, language string }

var firms = []firm{
	{"Beispiel Getriebe & Zubehör", "Mühlenstraße", "89073", "Ulm", "DE", "D"},
	{"Example Nuts; Bolts", "Sample Road", "45402", "Dayton", "US", "E"},
	{"架空精機株式会社", "見本通り", "530-0001", "大阪市", "JP", "J"},
	{"Placeholder's Trading", "Sample Street", "13001", "Kuwait City", "KW", "E"},
	{"Példa Gépgyártó", "Minta utca", "9021", "Győr", "HU", "H"},
	{"示例钢铁有限公司", "样本路", "200000", "上海", "CN", "1"},
	{"L'Atelier Fictif", "Rue de l'Exemple", "69001", "Lyon", "FR", "F"},
}

// partnerNumber is used for both customers and suppliers, so their numbers overlap.
func partnerNumber(index int) string {
	if index%10 == 7 {
		return "X" + strconv.Itoa(1001+index)
	}
	return tenDigits(100001 + index)
}

func (g *generator) addCustomer(index int) {
	row := g.partner(inTurn(firms, index), "C", index)
	row["KUNNR"], row["KTOKD"] = partnerNumber(index), "0001"
	g.add("KNA1", row)
	if g.release == ddic.S4 {
		g.addBusinessPartner(row, index)
	}
}

// addCustomerViews gives customers one or two company codes, and most of them sales areas there.
func (g *generator) addCustomerViews(index int) {
	for i := range 1 + index%2 {
		c, created := inTurn(companies, index+i), g.day()
		company := ddic.Row{
			"KUNNR": partnerNumber(index), "BUKRS": c.code, "ERDAT": date(created), "ERNAM": creator,
			"AKONT": "0000140000", "ZUAWA": "001", "ZTERM": pick(g, "0001", "NT30", "NT60"),
		}
		if index%4 != 0 {
			company["VLIBB"], company["VERDT"] = stored(g.between(1, 9_999_999)), date(created.AddDate(5, 0, 0))
		}
		g.add("KNB1", company)
		for _, channel := range []string{"10", "20"}[:(index+1)%3] {
			g.add("KNVV", ddic.Row{
				"KUNNR": company["KUNNR"], "VKORG": c.code, "VTWEG": channel, "SPART": "00", "ERDAT": date(created), "ERNAM": creator,
				"KALKS": "1", "KDGRP": pick(g, "01", "02"), "AWAHR": pick(g, "050", "100"), "VSBED": "01", "WAERS": c.currency,
				"INCO1": pick(g, "EXW", "FCA"), "INCO2": c.city, "ZTERM": company["ZTERM"],
			})
		}
	}
}

func (g *generator) addSupplier(index int) {
	// On S/4HANA a number belongs to one business partner, who here has both roles.
	f := inTurn(firms, index)
	if g.release == ddic.ECC {
		f = inTurn(firms, index+3)
	}
	row := g.partner(f, "S", index)
	row["LIFNR"], row["KTOKK"] = partnerNumber(index), "0001"
	g.add("LFA1", row)
}

func (g *generator) partner(f firm, searchPrefix string, index int) ddic.Row {
	serial := strconv.Itoa(index + 1)
	return ddic.Row{
		"NAME1": f.name + " " + serial, "SORTL": searchPrefix + serial, "STRAS": f.street + " " + strconv.Itoa(g.between(1, 199)),
		"PSTLZ": f.postalCode, "ORT01": f.city, "LAND1": f.country, "SPRAS": f.language, "ERDAT": date(g.day()), "ERNAM": creator,
	}
}

func partnerGUID(index int) string { return fmt.Sprintf("B9%030X", index+1) }

func (g *generator) addBusinessPartner(customer ddic.Row, index int) {
	number, address := customer["KUNNR"], tenDigits(index+1)
	g.add("BUT000", ddic.Row{
		"PARTNER": number, "TYPE": "2", "BU_GROUP": "0002", "BU_SORT1": customer["SORTL"], "NAME_ORG1": customer["NAME1"],
		"CRUSR": creator, "CRDAT": customer["ERDAT"], "PARTNER_GUID": partnerGUID(index),
	})
	g.add("BUT020", ddic.Row{"PARTNER": number, "ADDRNUMBER": address, "XDFADR": "X"})
	g.add("ADRC", ddic.Row{
		"ADDRNUMBER": address, "DATE_FROM": "00010101", "DATE_TO": "99991231", "CITY1": customer["ORT01"],
		"POST_CODE1": customer["PSTLZ"], "STREET": customer["STRAS"], "COUNTRY": customer["LAND1"], "LANGU": customer["SPRAS"],
	})
}

var bankNames = []string{"Beispielbank Süd", "Example Savers' Bank", "架空銀行", "Placeholder Bank; Head Office", "Példa Takarék"}

func bankKey(index int) string { return strconv.Itoa(99000001 + index) }

func (g *generator) addBank(index int) {
	f, key := inTurn(firms[:len(bankNames)], index), bankKey(index)
	g.add("BNKA", ddic.Row{
		"BANKS": f.country, "BANKL": key, "BNKLZ": key, "BANKA": inTurn(bankNames, index), "ORT01": f.city,
		"STRAS": f.street + " " + strconv.Itoa(g.between(1, 199)), "SWIFT": "XMPL" + f.country + "X0",
		"ERDAT": date(g.day()), "ERNAM": creator,
	})
}
