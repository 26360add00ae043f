package upload

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// The causes for which an object is refused, beside those of package abap.
const (
	codeMandatoryField     = "mandatory_field"
	codeMandatoryStructure = "mandatory_structure"
	codeTooLarge           = "over_upload_limit"
	codeInFile             = "already_in_file"
)

// checkDefinition finds what would make every file wrong. Each line of its error is a finding.
func checkDefinition(def spec.Definition, layout *system.Layout, files *fileIndex) error {
	var problems []error
	if def.Replace {
		problems = append(problems, fault.Permanentf("replace cannot be used with system %s, because its files may have been uploaded already. "+
			"To write objects again, move the old files out of its folder and run in a new cycle", files.system))
	}
	if !def.SplitsFailedBatches() {
		problems = append(problems, fault.Permanentf("split_failed_batches: false cannot be used with system %s, because splitting is what keeps its files below the upload limit", files.system))
	}
	problem := func(format string, args ...any) {
		problems = append(problems, files.faultIn(files.templateName, format, args...))
	}
	tables := layout.Tables(nil)
	for _, s := range files.template.Structures {
		at := slices.IndexFunc(tables, func(t system.TableRows) bool { return t.Table == s.Table })
		if at < 0 {
			if s.Mandatory {
				problem("structure %s is mandatory, but nothing fills it. Add a child with that target_table", s.Table)
			}
			continue
		}
		if root := files.template.Structures[0]; at == 0 && len(s.Key()) > len(root.Key()) {
			problem("target_table must be the root structure %s. Put %s under children", root.Table, s.Table)
		}
		for _, name := range s.MandatoryFields {
			if !slices.Contains(tables[at].Fields, name) {
				problem("%s-%s is mandatory, but not mapped. Add an entry for it to field_mapping", s.Table, name)
			}
		}
	}
	for _, table := range tables {
		if _, err := files.structure(table.Table); err != nil {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

// check returns every rule of the template that an object breaks.
func (w *writer) check(object system.Object) []spec.Message {
	var messages []spec.Message
	for p, part := range w.layout.Parts {
		s := w.files.template.Structure(part.Table)
		if s.Mandatory && len(object.Rows[p]) == 0 {
			messages = append(messages, spec.Message{Code: codeMandatoryStructure, Text: "the template requires a row in " + s.Table + " for every object, but this one has none"})
		}
		for c, column := range part.Columns {
			mandatory := slices.Contains(s.MandatoryFields, column.Stored)
			for _, row := range object.Rows[p] {
				code, text := w.checkValue(column.Type, row[c], mandatory)
				if code == "" {
					continue
				}
				message := spec.Message{Code: code, Field: column.Origin, Text: fmt.Sprintf("for %s-%s%s: %s", s.Table, column.Stored, rowName(part, row), text)}
				messages = append(messages, message)
			}
		}
	}
	return messages
}

// checkValue counts a zero as a value: only text and dates can be left out of a file.
func (w *writer) checkValue(field spec.Field, value string, mandatory bool) (code, text string) {
	if mandatory && (strings.TrimSpace(value) == "" || (field.Type == spec.Dats && value == abap.NoDate)) {
		return codeMandatoryField, "the field is mandatory in the template, but it is empty"
	}
	if unfit, found := errors.AsType[*abap.UnfitError](w.files.template.Check(field, value)); found {
		return unfit.Code, unfit.Text
	}
	return "", ""
}

func rowName(part system.Part, row system.Row) string {
	if len(part.MatchOn) == 0 {
		return ""
	}
	return " in row " + system.KeyOf(row.Pick(part.MatchOn)).String()
}
