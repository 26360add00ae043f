package mapbook

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

const (
	validTitle, descriptionTitle = "Valid value", "Description"
	// originColumn says in its title where the list is from, and ends with the list's checksum.
	originColumn = 2
	notInTarget  = "Not in the target"
)

// offerValid lists the target's valid values on a sheet of their own. The map's sheet refers to
// that list by name, so its rule and its formulas stay as they are when the list changes.
func (s *mapSheet) offerValid() {
	if len(s.Valid.Choices) == 0 {
		return
	}
	var rows [][]string
	valid := map[string]bool{"": true}
	for _, choice := range s.Valid.Choices {
		if value := s.asListed(choice.Value); !valid[value] && fitsCell(value) {
			rows, valid[value] = append(rows, []string{value, strings.TrimSpace(strings.Join(strings.FieldsFunc(choice.Description, unicode.IsControl), " "))}), true
		}
	}
	if len(rows) == 0 {
		return
	}
	slices.SortFunc(rows, func(a, b []string) int { return inReadingOrder(a[0], b[0]) })
	name := strings.ReplaceAll(s.Map.Name, "-", ".")
	values, described := "valid_"+name, "described_"+name
	list := s.writeList(s.editor.SheetOfRange(values), rows)
	s.editor.NameRange(values, list, 1, 1+len(rows))
	s.editor.NameRange(described, list, 2, 1+len(rows))

	_, title := titlesOf(s.Map)
	target, description := s.column(title), s.place(targetDescriptionTitle, textWidth)
	s.editor.OfferChoices(s.sheet, target, s.header+1, values, "The target does not have this value yet. Use it anyway?")
	s.result.NotInTarget = new(0)
	for at, entry := range s.index.Entries {
		s.editor.FillFormula(s.sheet, description, entry.Row, s.describing(fmt.Sprint(spreadsheet.ColumnName(target), entry.Row), described))
		if s.seen[at] != nil && !valid[s.asListed(entry.Target)] {
			*s.result.NotInTarget++
		}
	}
}

func (s *mapSheet) asListed(value string) string {
	if s.Valid.Padded {
		return abap.WithoutZeros(value)
	}
	return value
}

// describing returns a formula, so that the description follows the value that people pick.
func (s *mapSheet) describing(cell, list string) string {
	otherwise := `"` + notInTarget + `"`
	if s.Valid.Padded {
		otherwise = fmt.Sprintf(`IFERROR(VLOOKUP(TEXT(VALUE(%s),"0"),%s,2,0)&"",%s)`, cell, list, otherwise)
	}
	// VLOOKUP ignores case, and takes * and ? for any text. The target does neither.
	exact := fmt.Sprintf(`IF(EXACT(VLOOKUP(%s&"",%s,1,0),%[1]s&""),VLOOKUP(%[1]s&"",%[2]s,2,0)&"","%s")`, cell, list, notInTarget)
	return fmt.Sprintf(`IF(OR(%s="",%[1]s="%s"),"",IFERROR(%s,%s))`, cell, blank, exact, otherwise)
}

// writeList replaces the rows of a list. If people have written in it, it stays, and a new sheet is returned.
func (s *mapSheet) writeList(sheet string, rows [][]string) string {
	var old [][]string
	if sheet != "" {
		var hasComments bool
		if old, hasComments = s.editor.Rows(sheet); hasComments || !isAsWritten(old) {
			s.remarkf("somebody has written in sheet %q, so it was kept. The valid values are on a new sheet", sheet)
			sheet, old = "", nil
		}
	}
	if sheet == "" {
		sheet = s.editor.AddList("Valid "+s.Map.Name,
			spreadsheet.Column{Title: validTitle, Width: valueWidth}, spreadsheet.Column{Title: descriptionTitle, Width: textWidth}, spreadsheet.Column{Width: 2 * textWidth})
	}
	s.editor.Put(sheet, originColumn, 1, spreadsheet.Text(fmt.Sprintf("Values of %s, list %s", s.Valid.Place, checksum(rows))).As(spreadsheet.Header))
	for r := range max(len(rows), len(old)-1) {
		row := []string{"", ""}
		if r < len(rows) {
			row = rows[r]
		}
		for c, text := range row {
			s.editor.Put(sheet, c, 2+r, spreadsheet.Text(text))
		}
	}
	return sheet
}

func isAsWritten(rows [][]string) bool {
	return len(rows) > 0 && len(rows[0]) == originColumn+1 && strings.HasSuffix(rows[0][originColumn], checksum(rows[1:]))
}

// checksum is equal for a list that is sorted in another way.
func checksum(rows [][]string) string {
	const digits = 8
	var lines []string
	for _, row := range rows {
		if line := strings.TrimRight(strings.Join(row, "\t"), "\t"); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return system.ShortHash(lines...)[:digits]
}
