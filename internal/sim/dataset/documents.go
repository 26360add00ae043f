package dataset

import (
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// The values of a delivery status.
const (
	open      = "A"
	partly    = "B"
	completed = "C"
)

// item is what sales and purchase orders have in common.
type item struct {
	material
	position int
	// lines holds the quantity of each schedule line.
	lines               []int
	quantity, delivered int
	// price is in the currency's smallest unit.
	price int
}

func (it item) status() string {
	switch it.delivered {
	case 0:
		return open
	case it.quantity:
		return completed
	}
	return partly
}

// items returns one to three items, of which the first is never fully delivered.
func (g *generator) items(index int, plant string) []item {
	items := make([]item, 1+index%3)
	for i := range items {
		it := item{material: pick(g, g.stocked[plant]...), position: 10 * (i + 1), price: g.between(100, 99_999)}
		for range 1 + (index+i)%2 {
			it.lines = append(it.lines, g.between(2, 120))
			it.quantity += it.lines[len(it.lines)-1]
		}
		if i == 1 && index%2 == 0 {
			it.delivered = it.quantity
		} else if (index+i)%4 == 1 || (index+i)%4 == 2 {
			it.delivered = g.between(1, it.quantity-1)
		}
		items[i] = it
	}
	return items
}

func dueDate(ordered time.Time, line int) string { return date(ordered.AddDate(0, 1+line, 0)) }

type salesOrder struct {
	company
	number, conditions string
	day                time.Time
}

func (g *generator) addSalesOrder(index int) {
	order := salesOrder{company: inTurn(companies, index), number: tenDigits(10001 + index), conditions: tenDigits(500001 + index), day: g.day()}
	customer, reference := partnerNumber(g.random.IntN(g.count)), fmt.Sprintf("PO-%06d", g.between(1, 999_999))
	total, status := 0, open
	for _, it := range g.items(index, order.code) {
		discount := 0
		if (index+it.position/10)%2 == 0 {
			discount = -it.price / 10
		}
		g.addSalesItem(order, it, discount)
		total += (it.price + discount) * it.quantity
		if it.delivered > 0 {
			status = partly
			g.add("VBFA", ddic.Row{
				"VBELV": order.number, "POSNV": strconv.Itoa(it.position), "VBELN": tenDigits(80000001 + index),
				"POSNN": strconv.Itoa(it.position), "VBTYP_N": "J", "VBTYP_V": "C", "RFMNG": strconv.Itoa(it.delivered),
				"MEINS": it.unit, "PLMIN": "+", "ERDAT": dueDate(order.day, 0), "MATNR": it.number,
			})
		}
	}
	g.addWithStatus("VBAK", ddic.Row{
		"ERDAT": date(order.day), "ERZET": "093000", "ERNAM": creator, "AUDAT": date(order.day), "AUART": "TA", "VBTYP": "C",
		"NETWR": stored(total), "WAERK": order.currency, "VKORG": order.code, "VTWEG": "10", "SPART": "00", "KNUMV": order.conditions,
		"VDATU": dueDate(order.day, 0), "BSTNK": reference, "BSTDK": date(order.day), "KUNNR": customer, "BUKRS_VF": order.code,
	}, "VBUK", ddic.Row{"VBELN": order.number, "VBTYP": "C", "LFSTK": status, "GBSTK": status})
	g.add("VBKD", ddic.Row{
		"VBELN": order.number, "INCO1": pick(g, "EXW", "FCA", "DAP"), "INCO2": order.city, "ZTERM": pick(g, "0001", "NT30"),
		"PRSDT": date(order.day), "BSTKD": reference, "BSTDK": date(order.day),
	})
	for _, role := range []string{"AG", "RE", "RG", "WE"} {
		partner := customer
		if role == "WE" && index%3 == 1 {
			partner = partnerNumber(g.random.IntN(g.count))
		}
		g.add("VBPA", ddic.Row{"VBELN": order.number, "PARVW": role, "KUNNR": partner})
	}
}

// addWithStatus puts the status in a table of its own on ECC, and in the document's row on S/4HANA.
// The row takes its key from the status.
func (g *generator) addWithStatus(table string, row ddic.Row, statusTable string, status ddic.Row) {
	layout := g.database.NewRow(table)
	if g.release == ddic.ECC {
		g.add(statusTable, status)
		maps.DeleteFunc(status, func(name, _ string) bool { return !layout.Has(name) })
	}
	maps.Copy(row, status)
	g.add(table, row)
}

func (g *generator) addSalesItem(order salesOrder, it item, discount int) {
	position := strconv.Itoa(it.position)
	g.addWithStatus("VBAP", ddic.Row{
		"MATNR": it.number, "MATKL": it.group, "ARKTX": it.text, "PSTYV": "TAN", "MEINS": it.unit, "VRKME": it.unit,
		"KWMENG": strconv.Itoa(it.quantity), "NETPR": stored(it.price + discount), "KPEIN": "1", "KMEIN": it.unit,
		"NETWR": stored((it.price + discount) * it.quantity), "WAERK": order.currency, "WERKS": order.code, "ERDAT": date(order.day),
	}, "VBUP", ddic.Row{"VBELN": order.number, "POSNR": position, "LFSTA": it.status(), "GBSTA": it.status()})
	for i, quantity := range it.lines {
		g.add("VBEP", ddic.Row{
			"VBELN": order.number, "POSNR": position, "ETENR": strconv.Itoa(i + 1), "ETTYP": "CP", "EDATU": dueDate(order.day, i),
			"WMENG": strconv.Itoa(quantity), "BMENG": strconv.Itoa(quantity), "VRKME": it.unit,
		})
	}
	addCondition := func(step, kind string, rate int) {
		g.add(g.release.ConditionTable(), ddic.Row{
			"KNUMV": order.conditions, "KPOSN": position, "STUNR": step, "ZAEHK": "1", "KAPPL": "V", "KSCHL": kind, "KRECH": "C",
			"KBETR": stored(rate), "WAERS": order.currency, "KPEIN": "1", "KMEIN": it.unit, "KWERT": stored(rate * it.quantity),
		})
	}
	addCondition("011", "PR00", it.price)
	if discount != 0 {
		addCondition("104", "K004", discount)
	}
}

func (g *generator) addPurchaseOrder(index int) {
	c, number, day := inTurn(companies, index), strconv.FormatInt(4500000001+int64(index), 10), g.day()
	g.add("EKKO", ddic.Row{
		"EBELN": number, "BUKRS": c.code, "BSTYP": "F", "BSART": "NB", "AEDAT": date(day), "ERNAM": creator,
		"LIFNR": partnerNumber(g.random.IntN(g.count)), "SPRAS": c.language, "ZTERM": pick(g, "0001", "NT30"),
		"EKORG": c.code, "EKGRP": pick(g, "001", "002", "003"), "WAERS": c.currency, "BEDAT": date(day),
	})
	for _, it := range g.items(index, c.code) {
		position := strconv.Itoa(it.position)
		row := ddic.Row{
			"EBELN": number, "EBELP": position, "TXZ01": it.text, "MATNR": it.number, "BUKRS": c.code, "WERKS": c.code,
			"MATKL": it.group, "MENGE": strconv.Itoa(it.quantity), "MEINS": it.unit, "BPRME": it.unit,
			"NETPR": stored(it.price), "PEINH": "1", "NETWR": stored(it.price * it.quantity), "PSTYP": "0",
		}
		if it.status() == completed {
			row["ELIKZ"] = "X"
		}
		g.add("EKPO", row)
		left := it.delivered
		for i, quantity := range it.lines {
			received := min(left, quantity)
			left -= received
			g.add("EKET", ddic.Row{
				"EBELN": number, "EBELP": position, "ETENR": strconv.Itoa(i + 1), "EINDT": dueDate(day, i), "SLFDT": dueDate(day, i),
				"MENGE": strconv.Itoa(quantity), "WEMNG": strconv.Itoa(received),
			})
		}
	}
}

var postingTexts = []string{"Opening balance", "Rückstellung; Gebühren", "期首残高", "Auditors' fee", "Átvezetés", "期初余额"}

// addJournalEntry numbers documents within their company code, so a number alone is not a key.
func (g *generator) addJournalEntry(index int) {
	c, number, day := inTurn(companies, index), tenDigits(100000001+index/len(companies)), g.day()
	year := strconv.Itoa(day.Year())
	g.add("BKPF", ddic.Row{
		"BUKRS": c.code, "BELNR": number, "GJAHR": year, "BLART": "SA", "BLDAT": date(day), "BUDAT": date(day),
		"MONAT": strconv.Itoa(int(day.Month())), "CPUDT": date(day), "WWERT": date(day), "USNAM": creator,
		"BKTXT": inTurn(postingTexts, index), "WAERS": c.currency, "HWAER": c.currency, "GLVOR": "RFBU",
		"AWTYP": "BKPF", "AWKEY": number + c.code + year,
	})
	addLine := func(line int, postingKey, side string, amount int) {
		g.add("BSEG", ddic.Row{
			"BUKRS": c.code, "BELNR": number, "GJAHR": year, "BUZEI": strconv.Itoa(line), "BSCHL": postingKey, "KOART": "S",
			"SHKZG": side, "DMBTR": stored(amount), "WRBTR": stored(amount), "HKONT": pick(g, ledgerAccounts...),
			"ZUONR": date(day), "SGTXT": inTurn(postingTexts, index+line),
		})
	}
	debits, total := 1+index%3, 0
	for line := range debits {
		amount := g.between(1, 9_999_999)
		addLine(line+1, "40", "S", amount)
		total += amount
	}
	addLine(debits+1, "50", "H", total)
}
