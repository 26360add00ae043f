package content

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// Report is an ABAP report. It returns its list, or fails, which cancels its job.
type Report struct {
	Variants []string
	Run      func(variant string) ([]string, error)
}

// Jobs is background processing behind the interface XBP.
type Jobs struct {
	system *rfc.System

	mu      sync.Mutex
	reports map[string]Report
	jobs    map[string]*job
	opened  int
	// logons holds the sessions that are logged on to XBP.
	logons map[*rfc.Unit]bool
}

type job struct {
	name, status, variant string
	report                *Report
	// width is the width of the list. It is zero without print parameters.
	width int
	spool []string
}

// Define adds a report, in place of any of that name.
func (j *Jobs) Define(name string, report Report) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.reports[name] = report
}

func (j *Jobs) functions() []*rfc.Function {
	j.system.Computed["TBTCO"] = func() (rows []ddic.Row) {
		j.mu.Lock()
		defer j.mu.Unlock()
		for count, job := range j.jobs {
			rows = append(rows, ddic.Row{"JOBNAME": job.name, "JOBCOUNT": count, "STATUS": job.status})
		}
		return rows
	}
	in := func(name, field string) rfc.Param { return rfc.Import(name, "BAPIXMJOB-"+field) }
	named := []rfc.Param{in("JOBNAME", "JOBNAME").Required(), in("EXTERNAL_USER_NAME", "EXTUSER").Required()}
	counted := append(slices.Clip(named), in("JOBCOUNT", "JOBCOUNT").Required())
	return []*rfc.Function{
		j.function("BAPI_XMI_LOGON", j.logOn, nil, in("EXTCOMPANY", "EXTCOMPANY"), in("EXTPRODUCT", "EXTPRODUCT"), in("INTERFACE", "INTERFACE"), in("VERSION", "VERSION")),
		j.function("BAPI_XMI_LOGOFF", j.logOff, nil, in("INTERFACE", "INTERFACE")),
		j.function("BAPI_XBP_JOB_OPEN", j.open, named, rfc.Export("JOBCOUNT", "BAPIXMJOB-JOBCOUNT")),
		j.function("BAPI_XBP_JOB_ADD_ABAP_STEP", j.addStep, counted, in("ABAP_PROGRAM_NAME", "PROGRAM"), in("ABAP_VARIANT_NAME", "VARIANT"), rfc.Import("ALLPRIPAR", "BAPIPRIPAR")),
		j.function("BAPI_XBP_JOB_START_ASAP", j.start, counted, in("TARGET_SERVER", "SERVER")),
		j.function("BAPI_XBP_JOB_DELETE", j.remove, counted),
		j.function("BAPI_XBP_JOB_SPOOLLIST_READ", readSpool, counted, in("STEP_NUMBER", "STEPCOUNT"), rfc.TableOf("SPOOL_LIST", "BAPIXMSPOW")),
	}
}

// function checks the logon and finds the job. A step returns the number and text of its refusal, if any.
func (j *Jobs) function(name string, step func(*rfc.Call, *job) (number, text string), common []rfc.Param, own ...rfc.Param) *rfc.Function {
	params := slices.Concat(common, own, []rfc.Param{rfc.Export("RETURN", "BAPIRET2")})
	return &rfc.Function{Name: name, Params: params, Run: func(call *rfc.Call) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		var found *job
		number, text := "028", "Not logged on in interface XBP"
		if count := call.Function.Param("JOBCOUNT"); count != nil && count.Class == rfc.Importing && j.logons[call.Unit] {
			found = j.jobs[call.Value("JOBCOUNT")]
			if found == nil || found.name != call.Value("JOBNAME") {
				call.Report("RETURN", failure("XM", "049", "Job does not exist"))
				return nil
			}
		}
		if j.logons[call.Unit] || name == "BAPI_XMI_LOGON" {
			number, text = step(call, found)
		}
		if number != "" {
			call.Report("RETURN", failure("XM", number, "%s", text))
		}
		return nil
	}}
}

func (j *Jobs) logOn(call *rfc.Call, _ *job) (number, text string) {
	if j.logons[call.Unit] || call.Value("INTERFACE") != "XBP" || call.Value("EXTCOMPANY") == "" {
		return "022", "The tool is logged on already, or names no company or no known interface"
	}
	j.logons[call.Unit] = true
	return "", ""
}

func (j *Jobs) logOff(call *rfc.Call, _ *job) (number, text string) {
	delete(j.logons, call.Unit)
	return "", ""
}

func (j *Jobs) open(call *rfc.Call, _ *job) (number, text string) {
	j.opened++
	call.SetValue("JOBCOUNT", fmt.Sprintf("%08d", j.opened))
	j.jobs[call.Value("JOBCOUNT")] = &job{name: call.Value("JOBNAME"), status: "P"}
	return "", ""
}

func (j *Jobs) addStep(call *rfc.Call, to *job) (number, text string) {
	report, exists := j.reports[call.Value("ABAP_PROGRAM_NAME")]
	to.variant = call.Value("ABAP_VARIANT_NAME")
	switch {
	case !exists:
		return "050", "Report " + call.Value("ABAP_PROGRAM_NAME") + " does not exist"
	case to.variant != "" && !slices.Contains(report.Variants, to.variant):
		return "051", "Variant " + to.variant + " does not exist"
	case to.report != nil:
		return "052", "Only jobs of one step are simulated"
	}
	to.report = &report
	if call.Record("ALLPRIPAR").Filled("PDEST") {
		to.width, _ = strconv.Atoi(call.Record("ALLPRIPAR").Get("LINSZ")) // INT4
	}
	return "", ""
}

func (j *Jobs) start(call *rfc.Call, started *job) (number, text string) {
	if started.report == nil || started.status != "P" || call.Value("TARGET_SERVER") == "" {
		return "059", "The job has no steps or no server, or is released already"
	}
	started.status = "R"
	go func() {
		list, err := started.report.Run(started.variant)
		j.mu.Lock()
		defer j.mu.Unlock()
		started.status, started.spool = "F", list
		if err != nil {
			started.status = "A"
		}
	}()
	return "", ""
}

func (j *Jobs) remove(call *rfc.Call, removed *job) (number, text string) {
	if removed.status == "R" {
		return "060", "The job is active"
	}
	delete(j.jobs, call.Value("JOBCOUNT"))
	return "", ""
}

// readSpool cuts lines at the list's width, without a warning.
func readSpool(call *rfc.Call, of *job) (number, text string) {
	if of.width == 0 || len(of.spool) == 0 || call.Value("STEP_NUMBER") != "1" {
		return "063", "No spool list for this step"
	}
	for _, line := range of.spool {
		call.Append("SPOOL_LIST").Set("LINE", fmt.Sprintf("%.*s", min(of.width, 256), line))
	}
	return "", ""
}

const stockReport = "ZSAFETY_STOCK"

// stockList prints safety stocks as the List Viewer does: statistics first, a header on each page, and a subtotal for each plant.
func stockList(system *rfc.System) Report {
	const rowsPerPage, layout = 20, "|%-6s|%-40s|%15s|"
	return Report{Variants: []string{"PLANT_1000"}, Run: func(variant string) ([]string, error) {
		stocks := slices.DeleteFunc(system.DB.Rows("MARC"), func(r ddic.Record) bool { return variant != "" && r.Get("WERKS") != "1000" })
		slices.SortStableFunc(stocks, func(a, b ddic.Record) int { return strings.Compare(a.Get("WERKS"), b.Get("WERKS")) })
		rule, sum := strings.Repeat("-", 65), new(big.Rat)
		header := []string{"Safety stocks", rule, fmt.Sprintf(layout, "  Plnt", "Material", "Safety stock"), "|" + rule[2:] + "|"}
		list := slices.Concat([]string{rule[:27], "|Data statistics|Number of|", rule[:27], fmt.Sprintf("|Records passed |%9d|", len(stocks)), rule[:27], ""}, header)
		shown := func(number *big.Rat) string { return strings.Replace(number.FloatString(3), ".", ",", 1) }
		for i, stock := range stocks {
			if i > 0 && i%rowsPerPage == 0 {
				list = slices.Concat(list, []string{rule}, header)
			}
			sum.Add(sum, stock.Number("EISBE"))
			list = append(list, fmt.Sprintf(layout, "  "+stock.Get("WERKS"), strings.TrimLeft(stock.Get("MATNR"), "0"), shown(stock.Number("EISBE"))))
			if i+1 == len(stocks) || stocks[i+1].Get("WERKS") != stock.Get("WERKS") {
				list, sum = append(list, fmt.Sprintf(layout, "* "+stock.Get("WERKS"), "", shown(sum))), new(big.Rat)
			}
		}
		return append(list, rule), nil
	}}
}
