package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/mapbook"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mapsResult is the JSON result of maps.
type mapsResult struct {
	File    string            `json:"file"`
	Maps    []mapbook.Written `json:"maps"`
	Remarks []string          `json:"remarks,omitempty"`
}

func (a *app) mapsCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "maps FILE [--out WORKBOOK]",
		Short: "Write the workbook in which people fill in the value maps of a migration or a wave",
		Args:  needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			if spec.KindOfFile(args[0]) == spec.KindReplication {
				return usagef("%s is a replication, which copies values unchanged and has no value maps", args[0])
			}
			wave, err := readAsWave(args[0])
			if err != nil {
				return usage(err)
			}
			defs, written := wave.Definitions(), mapsResult{}
			if written.File, err = workbookFor(defs, out); err != nil {
				return usage(err)
			}
			found, err := a.env.SurveyMaps(command.Context(), defs)
			if err != nil {
				return err
			}
			if written.Maps, err = mapbook.Write(command.Context(), written.File, found.Surveys); err != nil {
				return usage(err)
			}
			written.Remarks = found.Remarks
			return result(a, written, true, written.show)
		},
	}
	command.Flags().StringVarP(&out, "out", "o", "", "the .xlsx `file` to write or to bring up to date (default: the workbook that the maps name)")
	return command
}

// workbookFor checks, before any system is read, that there is something to write and a place for it.
func workbookFor(defs []spec.Definition, out string) (string, error) {
	var workbooks []string
	usesMaps := false
	for _, def := range defs {
		for _, use := range def.MapUses() {
			m := use.Config.Map
			if m == nil {
				continue
			}
			usesMaps = true
			if mapbook.IsWorkbook(m.File) && !slices.Contains(workbooks, m.File) {
				workbooks = append(workbooks, m.File)
			}
		}
	}
	switch {
	case !usesMaps:
		return "", usagef("no named value map is used. Declare one, as in `value_maps: {groups: {file: maps.xlsx}}`, and give a field `transform: {type: lookup, config: {map: groups}}`")
	case out == "" && len(workbooks) != 1:
		return "", usagef("the value maps name %s. Name the one to write with --out", spec.Plural(len(workbooks), "workbook"))
	case out == "":
		out = workbooks[0]
	}
	if !hasExtension(out, ".xlsx") {
		return "", usagef("%s: the workbook's name must end in .xlsx", out)
	}
	return out, mapbook.CheckClosed(out)
}

func (r mapsResult) show(out terminal.Printer) {
	var rows [][]string
	var notRead []string
	for _, m := range r.Maps {
		if !m.ReadBack {
			notRead = append(notRead, m.Name)
		}
		row := []string{m.Name, strconv.Itoa(m.Values), strconv.Itoa(m.New), strconv.Itoa(m.NotMapped), "not checked"}
		if m.Masked {
			row = []string{m.Name, "masked", "", "", ""}
		} else if m.NotInTarget != nil {
			row[4] = strconv.Itoa(*m.NotInTarget)
		}
		rows = append(rows, row)
	}
	out.Table([]string{"Value map", "Values in scope", "New", "Not mapped", "Not in the target"}, rows)
	for _, m := range r.Maps {
		for _, remark := range m.Remarks {
			out.Linef("%s: %s", m.Name, remark)
		}
	}
	for _, remark := range r.Remarks {
		out.Linef("%s", remark)
	}
	if len(notRead) > 0 {
		out.Linef("Runs do not read the sheets of %s. To fill such a map in here, declare it with this workbook as its file", strings.Join(notRead, ", "))
	}
	out.Linef("Wrote %s", r.File)
}
