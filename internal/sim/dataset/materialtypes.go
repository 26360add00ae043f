package dataset

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// materialType is an entry of T134, with what generated materials of the type have.
type materialType struct {
	// views holds the letters of a maintenance status.
	views, itemCategoryGroup, procurement string
	// accountReference ties the type to its valuation classes. A type without one has no stock value.
	accountReference, valuationClass, priceControl string
}

func (t materialType) isStocked() bool { return strings.Contains(t.views, "L") }
func (t materialType) isMade() bool    { return strings.Contains(t.views, "A") }

// Unlike SAP's standard types, all of these can be both bought and sold.
var materialTypes = map[string]materialType{
	"FERT": {"KVEDALBG", "NORM", "X", "0009", "7920", "S"},
	"HALB": {"KVEDALBG", "NORM", "X", "0008", "7900", "S"},
	"ROH":  {"KVEDLB", "NORM", "F", "0001", "3000", "V"},
	"HIBE": {"KVEDLB", "NORM", "F", "0001", "3000", "V"},
	"ERSA": {"KVEDLB", "NORM", "F", "0001", "3000", "V"},
	"VERP": {"KVEDLB", "NORM", "F", "0001", "3000", "V"},
	"HAWA": {"KVEDLB", "NORM", "F", "0005", "3100", "V"},
	"UNBW": {views: "KVEDL", itemCategoryGroup: "NORM", procurement: "F"},
	"NLAG": {views: "KVE", itemCategoryGroup: "NLAG"},
	"DIEN": {views: "KVE", itemCategoryGroup: "LEIS"},
}

var materialLocations = []string{"0001", "0002"}

// materialCodeLists has the form of codeLists.
var materialCodeLists = map[string]string{
	"T025":  "3000:0001 3100:0005 7900:0008 7920:0009",
	"T137":  "A C M P",
	"T141":  "01:B:::B 02::B:B:",
	"T438A": "ND PD VB VV",
	"T439A": "EX FX HB MB WB",
	"TLGR":  "0001 0002 0003",
	"TMVF":  "01 02 KP",
	"TNTP":  "HE:13 HK:8 IC:14 UC:12",
	"TPTM":  "BANS LEIS NLAG NORM",
	"TSKM":  "MWST:0 MWST:1 MWST:2 UTXJ:0 UTXJ:1",
	"TVKM":  "01 02 03",
	"TTGR":  "0001 0002 0003",
	"TVMS":  "01:B 02:A",
}

func markIf(set bool) string {
	if set {
		return "X"
	}
	return ""
}

func (w *writer) customizeMaterial() {
	w.customizeBills()
	for table, list := range materialCodeLists {
		w.addCodes(table, list)
	}
	for name, kind := range materialTypes {
		views := kind.views
		if kind.accountReference != "" && !kind.isMade() {
			views += "G"
		}
		// Packaging stands for a type whose numbers must all lie in its range.
		w.add("T134", ddic.Row{
			"MTART": name, "PSTAT": views, "KKREF": kind.accountReference, "VPRSV": kind.priceControl, "VMTPO": kind.itemCategoryGroup,
			"ENVOP": markIf(name != "VERP"),
		})
		for _, c := range companies {
			w.add("T134M", ddic.Row{"BWKEY": c.code, "MTART": name, "MENGU": markIf(kind.isStocked()), "WERTU": markIf(kind.accountReference != "")})
		}
	}
	for _, c := range companies {
		w.add("T001K", ddic.Row{"BWKEY": c.code, "BUKRS": c.code, "BWMOD": "0001"})
		for _, location := range materialLocations {
			w.add("T001L", ddic.Row{"WERKS": c.code, "LGORT": location, "LGOBE": "Warehouse " + location})
		}
		for _, code := range []string{"000", "001"} {
			w.add("T024D", ddic.Row{"WERKS": c.code, "DISPO": code, "DSNAM": "Planner " + code})
			w.add("T436A", ddic.Row{"WERKS": c.code, "FHORI": code})
		}
	}
}
