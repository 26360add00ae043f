// Package dataset fills a simulator's tables: with customizing, and with invented business data.
package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// company is a company code. Its plant, sales organisation and purchasing organisation share its number.
type company struct {
	code, name, city, country, currency, language string
}

func (c company) taxCategory() string {
	if c.country == "US" {
		return "UTXJ"
	}
	return "MWST"
}

func companyOf(code string) company {
	return companies[slices.IndexFunc(companies, func(c company) bool { return c.code == code })]
}

var companies = []company{
	{"1000", "Beispielwerke AG", "Ulm", "DE", "EUR", "D"},
	{"2000", "Example Works Inc.", "Dayton", "US", "USD", "E"},
	{"3000", "Example Works K.K.", "Osaka", "JP", "JPY", "J"},
	{"4000", "Example Works W.L.L.", "Kuwait City", "KW", "KWD", "E"},
	{"5000", "Example Works Kft.", "Győr", "HU", "HUF", "H"},
}

var (
	materialGroups = strings.Fields("01 02 001 002 003 L001 L002 L003")
	// currencyDecimals lists the currencies without two decimals. SAP differs from ISO 4217 for HUF, IDR, COP and TWD.
	currencyDecimals = map[string]int{
		"BHD": 3, "CLP": 0, "COP": 0, "HUF": 0, "IDR": 0, "IQD": 3, "ISK": 0, "JOD": 3, "JPY": 0, "KRW": 0, "KWD": 3,
		"LYD": 3, "OMR": 3, "PYG": 0, "TND": 3, "TWD": 0, "UGX": 0, "USDN": 5, "VND": 0, "XAF": 0, "XOF": 0, "XPF": 0,
	}
)

// codeLists holds the tables that are short enough for a line: blanks separate the rows, and colons separate the values.
var codeLists = map[string]string{
	"T002 SPRAS LAISO": "1:ZH 3:KO A:AR C:CS D:DE E:EN F:FR H:HU I:IT J:JA L:PL M:ZF N:NL P:PT R:RU S:ES T:TR V:SV",
	"T024":             "001:Materials 002:Components 003:Services",
	"T052":             "0001 0002 0003 NT30 NT60",
	"TINC":             "CFR CIF CIP CPT DAP DDP EXW FCA FOB",
	"TPAR":             "AG:KU RE:KU RG:KU WE:KU BA:LI LF:LI RS:LI",
	"TPAUM":            "E:AG:SP E:RE:BP E:RG:PY E:WE:SH E:BA:OA E:LF:VN E:RS:PI",
	"TSKD":             "MWST:0 MWST:1 UTXJ:0 UTXJ:1",
	"TVAST":            "01 02",
	"TVFS":             "01 02 03",
	"TVSB":             "01 02 10",
	"TSPA":             "00 01 10",
	"TVLS":             "01 02 03",
	"TVTW":             "10 20",
	"T006 MSEHI ISOCODE PRIMARY": "ST:PCE:X EA:EA:X KG:KGM:X G:GRM:X TO:TNE:X LB:LBR:X L:LTR:X ML:MLT:X M:MTR:X CM:CMT:X MM:MMT:X KM:KMT:X " +
		"M2:MTK:X M3:MTQ:X H:HUR:X STD:HUR MIN:MIN:X TAG:DAY:X PAK:PK:X PAL:PF:X ROL:RO:X",
}

// releaseCodeLists adds what the releases differ in. A carton has one ISO code and two names.
var releaseCodeLists = map[ddic.Release]map[string]string{
	ddic.ECC: {"T006 MSEHI ISOCODE PRIMARY": "KAR:CT:X", "CVERS": "SAP_BASIS:731 SAP_APPL:606"},
	ddic.S4:  {"T006 MSEHI ISOCODE PRIMARY": "CAR:CT:X", "CVERS": "SAP_BASIS:758 S4CORE:108"},
}

// englishUnits lists the units whose English name is not their key.
var englishUnits = map[string]string{"ST": "PC", "STD": "HR", "TAG": "DAY", "PAK": "PAC", "KAR": "CAR"}

const (
	countries = "AE AR AT AU BE BH BR CA CH CL CN CO CZ DE DK EG ES FI FR GB GR HK HU ID IE IL IN IS IT JO JP KR KW LU " +
		"MX MY NL NO NZ OM PH PL PT RO SA SE SG SK TH TN TR TW UA US VN ZA"
	twoDecimalCurrencies = "AED AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD INR MXN NOK NZD PLN RON SAR SEK SGD THB TRY USD ZAR"
)

// writer inserts rows one by one, so that a large data set is never held twice. It keeps the first error.
type writer struct {
	database *db.Database
	release  ddic.Release
	err      error
}

func (w *writer) add(table string, values ddic.Row) {
	row := w.database.NewRow(table)
	if w.err == nil {
		w.err = row.Fill(values)
	}
	w.insert(row)
}

func (w *writer) insert(row ddic.Record) {
	if w.err == nil {
		w.err = w.database.Apply(db.Changes(db.Insert, row))
	}
}

// change sets fields of a stored row, and returns the row as it is then.
func (w *writer) change(stored ddic.Record, values ddic.Row) ddic.Record {
	row := stored.Clone().With(values)
	if w.err == nil {
		w.err = w.database.Apply(db.Changes(db.Modify, row))
	}
	return row
}

// addCodes adds rows to the table that heading names. The values are those of the fields that follow
// in heading, or else of the table's first fields after the client.
func (w *writer) addCodes(heading, list string) {
	words := strings.Fields(heading)
	for _, entry := range strings.Fields(list) {
		row, names := w.database.NewRow(words[0]), words[1:]
		if len(names) == 0 {
			for _, field := range row.Fields {
				if field.Type != ddic.Client {
					names = append(names, field.Name)
				}
			}
		}
		for i, value := range strings.Split(entry, ":") {
			row.Set(names[i], value)
		}
		w.insert(row)
	}
}

// Customize fills the check tables.
func Customize(database *db.Database, release ddic.Release) error {
	w := &writer{database: database, release: release}
	for _, lists := range []map[string]string{codeLists, releaseCodeLists[release]} {
		for table, list := range lists {
			w.addCodes(table, list)
		}
	}
	w.addCodes("T023", strings.Join(materialGroups, " "))
	for _, row := range database.Rows("T006") {
		unit := row.Get("MSEHI")
		w.add("T006A", ddic.Row{"SPRAS": "D", "MSEHI": unit, "MSEH3": unit})
		w.add("T006A", ddic.Row{"SPRAS": "E", "MSEHI": unit, "MSEH3": cmp.Or(englishUnits[unit], unit)})
	}
	for _, country := range strings.Fields(countries) {
		w.add("T005", ddic.Row{"LAND1": country, "INTCA": country})
		w.addCodes("TFKTAXNUMTYPE", country+"0 "+country+"1 "+country+"2")
	}
	for _, currency := range strings.Fields(twoDecimalCurrencies) {
		w.add("TCURC", ddic.Row{"WAERS": currency, "ISOCD": currency})
	}
	for currency, decimals := range currencyDecimals {
		w.add("TCURX", ddic.Row{"CURRKEY": currency, "CURRDEC": strconv.Itoa(decimals)})
		w.add("TCURC", ddic.Row{"WAERS": currency, "ISOCD": currency[:3]})
	}
	w.add("TSTC", ddic.Row{"TCODE": "ZSTOCK", "PGMNA": "ZSAFETY_STOCK", "DYPNO": "1000"})
	w.add("TSTC", ddic.Row{"TCODE": "VA01", "PGMNA": "SAPMV45A", "DYPNO": "0101"})
	for _, c := range companies {
		w.addCompany(c)
	}
	for _, area := range areas() {
		area.customize(w)
	}
	w.nameCodes()
	return w.err
}

func (w *writer) addCompany(c company) {
	w.add("T001", ddic.Row{
		"BUKRS": c.code, "BUTXT": c.name, "ORT01": c.city, "LAND1": c.country, "WAERS": c.currency, "SPRAS": c.language,
		"KTOPL": "INT", "PERIV": "K4",
	})
	w.add("T001W", ddic.Row{
		"WERKS": c.code, "NAME1": c.name, "ORT01": c.city, "EKORG": c.code, "BWKEY": c.code, "LAND1": c.country, "SPRAS": c.language,
	})
	w.add("TSTL", ddic.Row{"TALND": c.country, "LFDNR": "1", "TATYP": c.taxCategory()})
	w.add("T024E", ddic.Row{"EKORG": c.code, "EKOTX": "Purchasing " + c.country, "BUKRS": c.code})
	w.add("TVKO", ddic.Row{"VKORG": c.code, "WAERS": c.currency, "BUKRS": c.code})
	for _, channel := range strings.Fields(codeLists["TVTW"]) {
		for _, division := range strings.Fields(codeLists["TSPA"]) {
			w.add("TVTA", ddic.Row{"VKORG": c.code, "VTWEG": channel, "SPART": division})
		}
	}
}
