package bapi

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

const (
	// noKey is what the BAPI returns where it has drawn no number.
	noKey            = "$"
	ownObjectType    = "BKPFF"
	localCurrency    = "10"
	numbersPerRange  = 100_000_000
	maxDocumentLines = 999
)

var (
	documentPosted   = message{"S", "RW", "605", "Document posted successfully: & & &"}
	documentChecked  = message{"S", "RW", "614", "Document check - no errors: & & &"}
	documentFaulty   = message{"E", "RW", "609", "Error in document: & & &"}
	documentRequired = message{"E", "RW", "002", "FI/CO interface: Required field & was not transferred in parameter &"}
	lineRepeated     = message{"E", "RW", "008", "FI/CO interface: Line item & entered several times"}
	lineInconsistent = message{"E", "RW", "015", "FI/CO interface: Inconsistent line item data for item &"}
	unbalanced       = message{"E", "F5", "702", "Balance in transaction currency"}
	unbalancedLocal  = message{"E", "F5", "703", "Balance in local currency"}
	tooManyLines     = message{"E", "F5", "727", "Maximum number of items in FI reached"}
	periodClosed     = message{"E", "F5", "201", "Posting period & & is not open"}
	accountUnknown   = message{"E", "F5", "506", "G/L account & is not defined in company code &"}
	accountIndirect  = message{"E", "F5", "354", "Account & in company code & cannot be directly posted to"}
)

// accountKind is one of the tables in which a document's lines arrive.
type accountKind struct {
	param, accountField string
	// accountType is BSEG-KOART; debit and credit are posting keys.
	accountType, debit, credit string
	// partners and unknown are set if the account belongs to a customer or supplier.
	partners *accountSide
	unknown  message
}

var accountKinds = []accountKind{
	{param: "ACCOUNTGL", accountField: "GL_ACCOUNT", accountType: "S", debit: "40", credit: "50"},
	{"ACCOUNTRECEIVABLE", "CUSTOMER", "D", "01", "11", &customers, message{"E", "F5", "102", "Customer & is not defined in company code &"}},
	{"ACCOUNTPAYABLE", "VENDOR_NO", "K", "21", "31", &suppliers, message{"E", "F5", "104", "Vendor & is not defined in company code &"}},
}

func documentParams() []rfc.Param {
	return []rfc.Param{
		rfc.Import("DOCUMENTHEADER", "BAPIACHE09").Required(),
		rfc.TableOf("ACCOUNTGL", "BAPIACGL09"), rfc.TableOf("ACCOUNTRECEIVABLE", "BAPIACAR09"), rfc.TableOf("ACCOUNTPAYABLE", "BAPIACAP09"),
		rfc.TableOf("CURRENCYAMOUNT", "BAPIACCR09").Required(), rfc.TableOf("RETURN", "BAPIRET2").Required(),
	}
}

func postDocumentFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_ACC_DOCUMENT_POST",
		Params: append(documentParams(),
			rfc.Export("OBJ_TYPE", "BAPIACHE09-OBJ_TYPE"), rfc.Export("OBJ_KEY", "BAPIACHE09-OBJ_KEY"), rfc.Export("OBJ_SYS", "BAPIACHE09-OBJ_SYS")),
		Run: withReturn(func(p *posting) {
			d := p.checkedDocument()
			if !p.failed() {
				d.post()
			}
			reference := d.reference()
			for i, name := range []string{"OBJ_TYPE", "OBJ_KEY", "OBJ_SYS"} {
				p.SetValue(name, reference[i])
			}
		}),
	}
}

func checkDocumentFunction() *rfc.Function {
	return &rfc.Function{
		Name: "BAPI_ACC_DOCUMENT_CHECK", Params: documentParams(),
		Run: withReturn(func(p *posting) {
			if d := p.checkedDocument(); !p.failed() {
				p.addMessage(nowhere, documentChecked, d.reference()...)
			}
		}),
	}
}

// document is an accounting document while the BAPI builds it.
type document struct {
	*posting
	header ddic.Record
	// lines is keyed by ITEMNO_ACC.
	lines map[string]*documentLine
}

type documentLine struct {
	ddic.Record
	kind accountKind
	at   place
	// amount and local are stored amounts, with debit positive. They are nil until given.
	amount, local *big.Rat
	rate          *big.Rat
}

func (p *posting) checkedDocument() *document {
	d := &document{posting: p, header: p.DB.NewRow("BKPF"), lines: map[string]*documentLine{}}
	for _, step := range []func(){d.takeHeader, d.takeLines, d.takeAmounts, d.balance} {
		step()
		if p.failed() {
			p.prependMessage(documentFaulty, d.reference()...)
			break
		}
	}
	return d
}

// reference is the type, key and system of the document's origin.
func (d *document) reference() []string {
	return []string{
		cmp.Or(d.header.Get("AWTYP"), ownObjectType), cmp.Or(d.header.Get("AWKEY"), noKey), cmp.Or(d.header.Get("AWSYS"), d.LogicalName()),
	}
}

func (d *document) takeHeader() {
	in := d.structure("DOCUMENTHEADER")
	d.move(in, d.header)
	d.require(in, d.header, documentRequired, "USERNAME", "COMP_CODE", "DOC_DATE", "PSTNG_DATE", "DOC_TYPE")
	if d.header.Filled("AWKEY") {
		d.require(in, d.header, documentRequired, "OBJ_TYPE")
	}
	if d.failed() {
		return
	}
	company, _ := d.DB.Get("T001", d.header.Get("BUKRS")) // move has found it
	day := d.header.Get("BUDAT")
	preset(d.header, ddic.Row{"GJAHR": day[:4], "MONAT": day[4:6], "WWERT": day, "CPUDT": today(), "GLVOR": "RFBU", "HWAER": company.Get("WAERS")})
	year, period := d.header.Get("GJAHR"), "0"+d.header.Get("MONAT")
	open, found := d.DB.Get("T001B", d.header.Get("BUKRS"))
	if !found || year != day[:4] || year+period < open.Get("FRYE1")+open.Get("FRPE1") || year+period > open.Get("TOYE1")+open.Get("TOPE1") {
		d.addMessage(in.at("PSTNG_DATE"), periodClosed, period, year)
	}
}

func (d *document) takeLines() {
	for _, kind := range accountKinds {
		for _, in := range d.table(kind.param) {
			d.takeLine(kind, in)
		}
	}
	if len(d.lines) == 0 {
		d.addMessage(place{param: "ACCOUNTGL"}, documentRequired, "GL_ACCOUNT", "ACCOUNTGL")
	} else if len(d.lines) > maxDocumentLines {
		d.addMessage(nowhere, tooManyLines)
	}
}

func (d *document) takeLine(kind accountKind, in input) {
	item, company := in.Get("ITEMNO_ACC"), d.header.Get("BUKRS")
	if !in.Filled("ITEMNO_ACC") {
		d.addMessage(in.at("ITEMNO_ACC"), documentRequired, "ITEMNO_ACC", in.param)
	} else if d.lines[item] != nil {
		d.addMessage(in.at("ITEMNO_ACC"), lineRepeated, external(item))
	}
	line := &documentLine{Record: d.DB.NewRow("BSEG"), kind: kind, at: in.at("ITEMNO_ACC")}
	d.lines[item] = line
	d.move(in, line.Record)
	preset(line.Record, ddic.Row{"BUKRS": company, "KOART": kind.accountType})
	if line.Get("BUKRS") != company {
		d.addMessage(in.at("COMP_CODE"), lineInconsistent, external(item))
	}
	account, at := in.Get(kind.accountField), in.at(kind.accountField)
	switch master, found := d.DB.Get("SKB1", company, account); {
	case account == "":
		d.addMessage(at, documentRequired, kind.accountField, in.param)
	case kind.partners != nil:
		if !d.DB.Exists(kind.partners.table, account) || (d.Release == ddic.S4 && !d.DB.Exists(kind.partners.companies, account, company)) {
			d.addMessage(at, kind.unknown, external(account), company)
		}
		if control, found := rows(d.DB.Rows("SKB1", company)).find(ddic.Row{"MITKZ": kind.accountType}); found {
			preset(line.Record, ddic.Row{"HKONT": control.Get("SAKNR")})
		}
	case !found:
		d.addMessage(at, accountUnknown, external(account), company)
	case master.Filled("MITKZ") || master.Filled("XSPEB"):
		d.addMessage(at, accountIndirect, external(account), company)
	}
}

// takeAmounts allows each line one amount in the document's currency, and one in the company code's.
func (d *document) takeAmounts() {
	for _, in := range d.table("CURRENCYAMOUNT") {
		given := d.DB.NewRow("BKPF")
		d.move(in, given)
		d.require(in, given, documentRequired, "CURRENCY")
		currency, line := given.Get("WAERS"), d.lines[in.Get("ITEMNO_ACC")]
		inDocumentCurrency := cmp.Or(in.Get("CURR_TYPE"), "00") == "00"
		if inDocumentCurrency {
			preset(d.header, ddic.Row{"WAERS": currency})
		}
		switch {
		case line != nil && line.amount == nil && inDocumentCurrency && currency == d.header.Get("WAERS"):
			line.amount, line.rate = d.storedAmount(in, "AMT_DOCCUR", currency), in.Number("EXCH_RATE")
		case line != nil && line.local == nil && in.Get("CURR_TYPE") == localCurrency && currency == d.header.Get("HWAER"):
			line.local = d.storedAmount(in, "AMT_DOCCUR", currency)
		default:
			d.addMessage(in.at("ITEMNO_ACC"), lineInconsistent, external(in.Get("ITEMNO_ACC")))
		}
	}
	for _, item := range slices.Sorted(maps.Keys(d.lines)) {
		if line := d.lines[item]; line.amount == nil {
			d.addMessage(line.at, lineInconsistent, external(item))
		}
	}
}

// balance numbers the lines and gives them their unsigned amounts. The last
// line that is converted to the local currency takes the rounding difference.
func (d *document) balance() {
	sum, localSum := new(big.Rat), new(big.Rat)
	var converted *documentLine
	items := slices.Sorted(maps.Keys(d.lines))
	for _, item := range items {
		line := d.lines[item]
		if line.local == nil {
			line.local, converted = d.exchange(line.amount, d.header.Get("WAERS"), d.header.Get("HWAER"), line.rate), line
		}
		sum.Add(sum, line.amount)
		localSum.Add(localSum, line.local)
	}
	switch at := (place{param: "CURRENCYAMOUNT", field: "AMT_DOCCUR"}); {
	case sum.Sign() != 0:
		d.addMessage(at, unbalanced)
	case converted != nil:
		converted.local = new(big.Rat).Sub(converted.local, localSum)
	case localSum.Sign() != 0:
		d.addMessage(at, unbalancedLocal)
	}
	for i, item := range items {
		line := d.lines[item]
		line.With(ddic.Row{"BUZEI": strconv.Itoa(i + 1), "GJAHR": d.header.Get("GJAHR"), "SHKZG": "S", "BSCHL": line.kind.debit})
		if line.amount.Sign() < 0 {
			line.With(ddic.Row{"SHKZG": "H", "BSCHL": line.kind.credit})
		}
		d.setNumber(line.Record, "WRBTR", new(big.Rat).Abs(line.amount))
		d.setNumber(line.Record, "DMBTR", new(big.Rat).Abs(line.local))
	}
}

// post draws a number from the range that the company code has for the year and the document type.
func (d *document) post() {
	company, year := d.header.Get("BUKRS"), d.header.Get("GJAHR")
	documentType, _ := d.DB.Get("T003", d.header.Get("BLART")) // move has found it
	interval := documentType.Get("NUMKR")
	first := ddic.Number(interval).Num().Int64() * numbersPerRange
	number := d.NextNumber("BKPF"+company+year+interval, first, func(number string) bool { return d.DB.Exists("BKPF", company, number, year) })
	preset(d.header, ddic.Row{"AWTYP": ownObjectType, "AWKEY": number + company + year})
	saved := rows{d.header}
	for _, line := range d.lines {
		saved = append(saved, line.Record)
	}
	saved.setAll("BELNR", number)
	d.Unit.Queue(db.Insert, saved...)
	d.addMessage(nowhere, documentPosted, d.reference()...)
}
