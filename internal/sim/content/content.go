// Package content holds the simulator's functions for content that is not a plain table.
package content

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// Install adds the functions and views to a system, and returns its background processing.
func Install(system *rfc.System) (*Jobs, error) {
	jobs := &Jobs{system: system, jobs: map[string]*job{}, reports: map[string]Report{stockReport: stockList(system)}, logons: map[*rfc.Unit]bool{}}
	if err := defineViews(system); err != nil {
		return nil, err
	}
	return jobs, system.Install(slices.Concat(jobs.functions(), documentFunctions(), []*rfc.Function{
		{Name: "RFC_READ_TEXT", Run: readTexts, Params: []rfc.Param{rfc.TableOf("TEXT_LINES", "IBIPTEXTLN").Required(), rfc.TableOf("MESSAGES", "BAPIRET2")}},
		{
			Name: "RFC_FUNCTION_SEARCH", Run: searchFunctions, Exceptions: []string{"NOTHING_SPECIFIED", "NO_FUNCTION_FOUND"},
			Params: []rfc.Param{rfc.Import("FUNCNAME", "RS38L-NAME").Required(), rfc.TableOf("FUNCTIONS", "RFCFUNC").Required()},
		},
		{
			Name: "BAPI_COMPANYCODE_GETLIST", Run: listCompanies,
			Params: []rfc.Param{rfc.Export("RETURN", "BAPIRET2"), rfc.TableOf("COMPANYCODE_LIST", "BAPI0002_1").Required()},
		},
		{
			Name: "BAPI_COMPANYCODE_GETDETAIL", Run: describeCompany,
			Params: []rfc.Param{rfc.Import("COMPANYCODEID", "BAPI0002_2-COMP_CODE").Required(), rfc.Export("COMPANYCODE_DETAIL", "BAPI0002_2"), rfc.Export("RETURN", "BAPIRET2")},
		},
	})...)
}

func failure(id, number, format string, args ...any) rfc.Message {
	return rfc.Message{Type: "E", ID: id, Number: number, Text: fmt.Sprintf(format, args...)}
}

func readTexts(call *rfc.Call) error {
	asked := call.Rows("TEXT_LINES")
	call.Clear("TEXT_LINES")
	for _, text := range asked {
		key := []string{text.Get("TDOBJECT"), text.Get("TDNAME"), text.Get("TDID"), text.Get("TDSPRAS")}
		if !call.DB.Exists("STXH", key...) {
			call.Report("MESSAGES", failure("TD", "600", "Text %s ID %s language %s not found", key[1], key[2], key[3]))
		}
		for i, line := range call.DB.Rows("STXL", key...) {
			call.Append("TEXT_LINES").With(ddic.Row{
				"TDOBJECT": key[0], "TDNAME": key[1], "TDID": key[2], "TDSPRAS": key[3],
				"COUNTER": strconv.Itoa((i + 1) % 1000), "TDFORMAT": line.Get("TDFORMAT"), "TDLINE": line.Get("TDLINE"),
			})
		}
	}
	return nil
}

func searchFunctions(call *rfc.Call) error {
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(call.Value("FUNCNAME")), `\*`, ".*") + "$")
	for _, name := range call.FunctionNames() {
		if pattern.MatchString(name) {
			call.Append("FUNCTIONS").Set("FUNCNAME", name)
		}
	}
	if len(call.Rows("FUNCTIONS")) == 0 {
		return &rfc.Exception{Name: "NO_FUNCTION_FOUND"}
	}
	return nil
}

func listCompanies(call *rfc.Call) error {
	for _, company := range call.DB.Rows("T001") {
		call.Append("COMPANYCODE_LIST").With(ddic.Row{"COMP_CODE": company.Get("BUKRS"), "COMP_NAME": company.Get("BUTXT")})
	}
	return nil
}

func describeCompany(call *rfc.Call) error {
	company, found := call.DB.Get("T001", call.Value("COMPANYCODEID"))
	if !found {
		call.Report("RETURN", failure("FN", "020", "Company code %s does not exist", call.Value("COMPANYCODEID")))
		return nil
	}
	call.Record("COMPANYCODE_DETAIL").With(ddic.Row{
		"COMP_CODE": company.Get("BUKRS"), "COMP_NAME": company.Get("BUTXT"), "COUNTRY": company.Get("LAND1"), "CURRENCY": company.Get("WAERS"),
	})
	return nil
}
