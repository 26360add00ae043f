package basis

import (
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// outputWidths are those of the tables in which RFC_READ_TABLE2 returns rows.
var outputWidths = []int{128, 512, 2048, 8192, 30000}

// readTable2Functions returns the readers of Data Services. Only their interface is
// publicly known, so they cut values as the classic code does. On a newer system, the
// one in /SAPDS/ sorts and has the current generation's room for packed numbers.
func readTable2Functions(generation Generation) []*rfc.Function {
	return []*rfc.Function{
		readTable2Function("/BODS/RFC_READ_TABLE2", "RFC_DB_OPT", false),
		readTable2Function("/SAPDS/RFC_READ_TABLE2", "/SAPDS/RFC_DB_OPT", generation != Classic),
	}
}

func readTable2Function(name, optionsType string, newer bool) *rfc.Function {
	params, slots := append(classicInputs(optionsType), rfc.Export("OUT_TABLE", "DD02L-TABNAME")), Classic
	for _, width := range outputWidths {
		params = append(params, rfc.TableOf(outputName(width), "TAB"+strconv.Itoa(width)).Required())
	}
	if newer {
		params, slots = append(params, rfc.Import("GET_SORTED", "BOOLE_D")), Current
	}
	return &rfc.Function{
		Name: name, Params: params, Exceptions: readExceptions,
		Run: func(call *rfc.Call) error {
			read := tableRead{Call: call, generation: Classic, slots: slots, output: smallestOutput}
			return read.run()
		},
	}
}

func outputName(width int) string { return "TBLOUT" + strconv.Itoa(width) }

func smallestOutput(call *rfc.Call, lineWidth int) (name string, fits bool) {
	for _, width := range outputWidths {
		call.Clear(outputName(width))
		if !fits && lineWidth <= width {
			name, fits = outputName(width), true
		}
	}
	call.SetValue("OUT_TABLE", name)
	return name, fits
}
