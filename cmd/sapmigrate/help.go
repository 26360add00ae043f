package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// usageExamples has each command's examples, as its arguments.
var usageExamples = map[string][]string{
	"":                 {"demo", "init material", "run material.yaml"},
	"demo":             {""},
	"sim":              {"--kind ecc --generate 100", "--kind s4 --latency 40ms"},
	"init":             {"material", "wave"},
	"schema":           {"> sapmigrate.schema.json"},
	"dev":              {"", "--no-worker --port 7234"},
	"worker":           {"--listen 127.0.0.1:9090"},
	"setup":            {""},
	"prune":            {"--older-than 168h --dry-run"},
	"check":            {"ecc --tables MARA,MAKT"},
	"read":             {`ecc MARA --fields MATNR,MTART --where "MTART = 'FERT'"`},
	"describe":         {"ecc MARA", "s4 BAPI_MATERIAL_SAVEDATA", "s4 'BAPI_SALESORDER*'"},
	"map":              {"material.yaml"},
	"validate":         {"material.yaml"},
	"run":              {"material.yaml --dry-run", "material.yaml --cycle mock1 --corrections fixed.xlsx"},
	"start":            {"wave.yaml --cycle cutover --request-id CHG-4711"},
	"schedule":         {"list"},
	"schedule create":  {`replication.yaml --cron "0 * * * *"`, `wave.yaml --cycle cutover --at "2031-01-10 22:00" --time-zone Europe/Berlin`},
	"schedule list":    {""},
	"schedule trigger": {"material.mock1"},
	"schedule pause":   {`material.mock1 --note "system copy"`},
	"schedule resume":  {"material.mock1"},
	"schedule delete":  {"material.mock1"},
	"status":           {"material.mock1", "material.mock1 --json"},
	"list":             {"--limit 10"},
	"approve":          {`material.mock1 --plan 3f9a1c07be42 --by "data owner"`},
	"reject":           {`material.mock1 --by "data owner" --reason "wrong plant"`},
	"pause":            {`material.mock1 --reason "backup is running"`},
	"resume":           {"material.mock1"},
	"sessions":         {"material.mock1 8"},
	"cancel":           {"material.mock1"},
	"reconcile":        {"material.mock1"},
	"report":           {"material.mock1 --out material.html", "material.mock2 --compare material.mock1"},
	"rejects":          {"material.mock1 --out fixed.xlsx"},
	"keys":             {"sales-order.cutover --out keys.csv"},
	"doubts":           {"sales-order.cutover"},
	"decide":           {`sales-order.cutover 0000010042 --loaded --by "data owner"`},
}

// addHelp gives a command and those below it their examples, and completes the first argument by its name in Use.
func addHelp(command *cobra.Command) {
	_, name, _ := strings.Cut(command.CommandPath(), " ")
	var lines []string
	for _, arguments := range usageExamples[name] {
		lines = append(lines, "  "+strings.TrimSpace(command.CommandPath()+" "+arguments))
	}
	command.Example = strings.Join(lines, "\n")
	if command.ValidArgs == nil {
		command.ValidArgsFunction = completeArgument
	}
	for _, below := range command.Commands() {
		addHelp(below)
	}
}

func completeArgument(command *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
	if names := strings.Fields(command.Use)[1:]; len(given) == 0 && len(names) > 0 {
		switch names[0] {
		case "FILE":
			return []string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
		case "SYSTEM":
			return systemNames(), cobra.ShellCompDirectiveNoFileComp
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func systemNames() (names []string) {
	for _, variable := range os.Environ() {
		variable, _, _ = strings.Cut(variable, "=")
		name, ours := strings.CutPrefix(variable, "SAPMIGRATE_")
		if name, isURL := strings.CutSuffix(name, "_URL"); ours && isURL && name != "WEBHOOK" && name != "UI" {
			names = append(names, strings.ReplaceAll(strings.ToLower(name), "_", "-"))
		}
	}
	return names
}
