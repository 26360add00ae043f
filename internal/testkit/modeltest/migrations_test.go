package modeltest

import (
	"strings"
	"text/template"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// variant says how a definition differs from the right one. The templates in testdata read it.
type variant struct {
	// These two are the user's choice, and the oracle converts the source as they say.
	Filtered, Swapped bool
	// These are slips, which must never end green where they have an effect.
	DropsRoots, DropsChildren, MergesChildren, OmitsReference, MisplacesReference bool
}

// field is a field that edits change, with the values that they choose from. There are few, so that old values come back.
type field struct {
	name   string
	values []string
}

var (
	texts      = []string{"Alder", "Birch", "Cedar", "Elm"}
	quantities = []string{"1.000", "2.500", "40.000"}
	countries  = []string{"DE", "DE", "FR"}
	salesOrgs  = []string{"1000", "1000", "2000"}

	materialKeys = []string{"M1", "M2", "M3", "M4"}
	customerKeys = []string{"K1", "K2", "K3", "K4"}
	orderKeys    = []string{"O1", "O2", "O3", "O4"}
	// Orders name only these, which are never deleted from the source.
	orderedMaterials, orderingCustomers = materialKeys[:2], customerKeys[:2]
)

// tables says where a system keeps one kind of object.
type tables struct {
	root, key string
	fields    []field
	// child is empty where an object has no child rows. childID tells the rows of one object apart.
	child       string
	childID     field
	childFields []field
}

// migration is one of the three kinds of object.
type migration struct {
	name string
	// keys holds the source keys that its objects may have, and kept those that the source always has.
	keys, kept     []string
	source, target tables
	// filter is the condition of the variant Filtered.
	filter sim.Row
	// marker is the target's field that holds the source key. No slip or edit touches it, so the oracle recognises objects by it.
	marker string
	// reference is the target's field for the legacy reference. It is empty where keys are kept.
	reference string
	// otherTables are the further tables that the BAPI writes under the object's key.
	otherTables []string
	// convert is the oracle's own mapping.
	convert func(source document, v variant) document
}

var materials = &migration{
	name: "material", keys: materialKeys, kept: orderedMaterials, filter: sim.Row{"MTART": "FERT"},
	source: tables{
		root: "MARA", key: "MATNR", fields: []field{{"MTART", []string{"FERT", "FERT", "ROH"}}, {"GROES", texts}, {"NORMT", texts}},
		child: "MARC", childID: field{"WERKS", []string{"1000", "2000", "3000"}}, childFields: []field{{"EISBE", quantities}},
	},
	target: tables{
		root: "MARA", key: "MATNR", fields: []field{{"GROES", texts}, {"NORMT", texts}},
		child: "MARC", childID: field{"WERKS", []string{"3000", "4000", "5000"}}, childFields: []field{{"EISBE", quantities}},
	},
	marker: "MATNR", otherTables: []string{"MAKT"},
	convert: func(source document, v variant) document {
		size, description := swapIf(v.Swapped, source.root["GROES"], source.root["NORMT"])
		converted := document{root: sim.Row{"GROES": size, "NORMT": description}}
		plants := map[string]string{"1000": "3000", "2000": "4000", "3000": "5000"}
		if v.MergesChildren {
			plants["2000"] = "3000"
		}
		for _, row := range source.children {
			converted.children = append(converted.children, sim.Row{"WERKS": plants[row["WERKS"]], "EISBE": row["EISBE"]})
		}
		return converted
	},
}

var partners = &migration{
	name: "partner", keys: customerKeys, kept: orderingCustomers, filter: sim.Row{"LAND1": "DE"},
	source: tables{root: "KNA1", key: "KUNNR", fields: []field{{"NAME1", texts}, {"STRAS", texts}, {"ORT01", texts}, {"LAND1", countries}}},
	target: tables{
		root: "BUT000", key: "PARTNER", fields: []field{{"NAME_ORG1", texts}},
		child: "ADRC", childID: field{"NAME_CO", []string{"", "Second"}}, childFields: []field{{"STREET", texts}, {"CITY1", texts}, {"COUNTRY", countries}},
	},
	marker: "BU_SORT1", reference: "BPEXT", otherTables: []string{"BUT020", "BUT100"},
	convert: func(source document, v variant) document {
		street, city := swapIf(v.Swapped, source.root["STRAS"], source.root["ORT01"])
		return document{
			root:     sim.Row{"NAME_ORG1": source.root["NAME1"]},
			children: []sim.Row{{"STREET": street, "CITY1": city, "COUNTRY": source.root["LAND1"]}},
		}
	},
}

var itemNumbers = field{"POSNR", []string{"000010", "000020", "000030"}}

// soldTo is the order's field for its partner. A converted order has the customer's source key there.
const soldTo = "KUNNR"

var orders = &migration{
	name: "order", keys: orderKeys, kept: orderKeys[:1], filter: sim.Row{"VKORG": "1000"},
	source: tables{
		root: "VBAK", key: "VBELN", fields: []field{{"IHREZ", texts}, {"VKORG", salesOrgs}, {soldTo, orderingCustomers}},
		child: "VBAP", childID: itemNumbers, childFields: []field{{"MATNR", orderedMaterials}, {"KWMENG", quantities}},
	},
	target: tables{
		root: "VBAK", key: "VBELN", fields: []field{{"IHREZ", texts}, {"VKORG", salesOrgs}, {soldTo, []string{"0001000000", "0001000001", "0003000000"}}},
		child: "VBAP", childID: itemNumbers, childFields: []field{{"MATNR", materialKeys}, {"KWMENG", quantities}},
	},
	marker: "BSTNK", reference: "XBLNR", otherTables: []string{"VBEP", "VBPA", "VBKD"},
	convert: func(source document, _ variant) document {
		converted := document{root: sim.Row{"IHREZ": source.root["IHREZ"], "VKORG": source.root["VKORG"], soldTo: source.root[soldTo]}}
		for _, item := range source.children {
			converted.children = append(converted.children, sim.Row{"POSNR": item["POSNR"], "MATNR": item["MATNR"], "KWMENG": item["KWMENG"]})
		}
		return converted
	},
}

// migrations is in the order in which they must be loaded.
var migrations = []*migration{materials, partners, orders}

func swapIf(swapped bool, a, b string) (string, string) {
	if swapped {
		return b, a
	}
	return a, b
}

var templates = template.Must(template.ParseGlob("testdata/*.tmpl"))

// definition returns a migration's definition as the user has it now.
func (s *sequence) definition(m *migration) spec.Definition {
	var text strings.Builder
	name := m.name
	if s.isService(m) {
		name += "-service"
	}
	s.must(templates.ExecuteTemplate(&text, name+".yaml.tmpl", struct {
		variant
		KeyPrefix  string
		HasControl bool
	}{*s.variants[m], s.keyPrefix, s.hasControls}))
	def := s.Define(text.String(), "source_system: "+s.sourceName, "target_system: s4", "cycle: "+s.cycle.name,
		// One session keeps the order of calls, and so the sequence, the same each time.
		"sessions: 1", "batch_size: 2", "sample_size: 20", "timeouts: {lock: 100ms}")
	def.NewSource = s.newSource[m]
	return harness.ShortSettle(def)
}

// ledgerKey returns the key that the product has for an object, which is also its legacy reference.
func (s *sequence) ledgerKey(m *migration, key string) string {
	if m == partners {
		return s.keyPrefix + key
	}
	return key
}

// sourceKey undoes ledgerKey.
func sourceKey(ledgerKey string) string { return strings.TrimPrefix(ledgerKey, customerPrefix) }

const customerPrefix = "C"
