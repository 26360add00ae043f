package mapbook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/mapbook"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	account = spec.Field{Name: "HKONT", Type: spec.Char, Length: 10, DataElement: "HKONT", ConvExit: "ALPHA"}
	group   = spec.Field{Name: "MATKL", Type: spec.Char, Length: 9, DataElement: "MATKL"}
)

// project has the map "accounts" in a workbook that does not exist yet.
type project struct {
	*testing.T
	spec.ValueMap
}

func newProject(t *testing.T) *project {
	return &project{t, spec.ValueMap{Name: "accounts", File: filepath.Join(t.TempDir(), "maps.xlsx")}}
}

func (p *project) survey(field spec.Field, counts map[string]int, valid ...string) *valuemap.Survey {
	found := &valuemap.Found{Field: field, Padded: field == account, Counts: counts, Descriptions: map[string]string{"0000100000": "=Cash"}}
	survey := &valuemap.Survey{Map: p.ValueMap, Found: []*valuemap.Found{found}, Valid: valuemap.Valid{Place: "SKB1-SAKNR", Padded: found.Padded}}
	for _, value := range valid {
		survey.Valid.Choices = append(survey.Valid.Choices, system.Choice{Value: value, Description: "Account " + value})
	}
	return survey
}

func (p *project) write(survey *valuemap.Survey) mapbook.Written {
	p.Helper()
	written, err := mapbook.Write(p.Context(), p.File, []*valuemap.Survey{survey})
	require.NoError(p, err)
	return written[0]
}

// edit saves cells as a person would, in a new sheet or workbook if need be.
func (p *project) edit(sheet string, cells map[string]any, more ...func(*excelize.File) error) {
	p.Helper()
	file, err := excelize.OpenFile(p.File)
	if err != nil {
		file = excelize.NewFile()
	}
	_, err = file.NewSheet(sheet)
	require.NoError(p, err)
	for name, value := range cells {
		require.NoError(p, file.SetCellValue(sheet, name, value))
	}
	for _, change := range more {
		require.NoError(p, change(file))
	}
	require.NoError(p, file.SaveAs(p.File))
}

func (p *project) open() *excelize.File {
	p.Helper()
	file, err := excelize.OpenFile(p.File)
	require.NoError(p, err)
	return file
}

func (p *project) rows(sheet string) (lines []string) {
	p.Helper()
	rows, err := p.open().GetRows(sheet, excelize.Options{RawCellValue: true})
	require.NoError(p, err)
	for _, row := range rows[1:] {
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		lines = append(lines, fmt.Sprintf("%q", row))
	}
	return lines
}

func (p *project) entries() ([]spec.MapEntry, error) {
	p.Helper()
	file, err := mapbook.Open(p.File)
	require.NoError(p, err)
	return file.Entries(p.Context(), p.ValueMap)
}

func TestANewSheetListsTheValuesInScopeAndOffersTheValidOnes(t *testing.T) {
	p := newProject(t)
	survey := p.survey(account, map[string]int{"0000100000": 7, "0000020000": 1, "=1+1": 2, "": 3}, "0000011000", "0000002000")
	survey.Found = append(survey.Found, &valuemap.Found{Padded: true, InControl: true, Counts: map[string]int{"0000100000": 40, "0000300000": 5}})

	assert.Equal(t, mapbook.Written{Name: "accounts", Sheet: "accounts", ReadBack: true, Values: 5, New: 5, NotMapped: 4, NotInTarget: new(0)}, p.write(survey))

	assert.Equal(t, []string{`["(blank)" "" "3"]`, `["20000" "" "1"]`, `["100000" "=Cash" "7"]`, `["300000" "" "5"]`, `["=1+1" "" "2"]`}, p.rows("accounts"))
	assert.Equal(t, []string{`["2000" "Account 0000002000"]`, `["11000" "Account 0000011000"]`}, p.rows("Valid accounts"))
	file := p.open()
	formula, err := file.GetCellFormula("accounts", "A6")
	require.NoError(t, err)
	assert.Empty(t, formula)
	rules, err := file.GetDataValidations("accounts")
	require.NoError(t, err)
	require.Len(t, rules, 1)
	assert.Equal(t, []string{"D2:D1048576", "valid_accounts"}, []string{rules[0].Sqref, rules[0].Formula1})
	assert.Contains(t, file.GetDefinedName(), excelize.DefinedName{Name: "valid_accounts", RefersTo: "'Valid accounts'!$A$2:$A$3", Scope: "Workbook"})
}

func TestOnlyAValueThatTheTargetTakesGetsItsDescription(t *testing.T) {
	p := newProject(t)
	p.write(p.survey(group, map[string]int{"OLD": 1}, "L001"))
	for typed, want := range map[string]string{"L001": "Account L001", "l001": "Not in the target", "L002": "Not in the target"} {
		p.edit("accounts", map[string]any{"D2": typed})
		// Excelize cannot calculate with a range whose sheet stands in quotes.
		file := p.open()
		require.NoError(t, file.SetSheetName("Valid accounts", "valid"))
		require.NoError(t, file.DeleteDefinedName(&excelize.DefinedName{Name: "described_accounts"}))
		require.NoError(t, file.SetDefinedName(&excelize.DefinedName{Name: "described_accounts", RefersTo: "valid!$A$2:$B$2"}))
		shown, err := file.CalcCellValue("accounts", "E2")
		require.NoError(t, err)
		assert.Equal(t, want, shown, typed)
	}
}

func TestALongDescriptionDoesNotCoverTheNextRow(t *testing.T) {
	p := newProject(t)
	survey := p.survey(group, map[string]int{"A": 1, "B": 1})
	survey.Found[0].Descriptions["A"] = "A description that is too long for one line of its column"
	p.write(survey)

	high, err := p.open().GetRowHeight("accounts", 2)
	require.NoError(t, err)
	low, err := p.open().GetRowHeight("accounts", 3)
	require.NoError(t, err)
	assert.InDelta(t, 2*low, high, 0)
}

func TestAValueThatIsLongerThanACellGetsNoRow(t *testing.T) {
	p := newProject(t)
	written := p.write(p.survey(group, map[string]int{strings.Repeat("k", 40_000): 1}))
	assert.Empty(t, p.rows("accounts"))
	assert.Contains(t, written.Remarks[0], "a cell cannot hold 1 value")
}

func TestWritingAgainKeepsAllThatPeopleHaveEntered(t *testing.T) {
	p := newProject(t)
	p.write(p.survey(account, map[string]int{"0000100000": 7, "0000200000": 1}, "0000011000", "0000012000"))
	p.edit("accounts", map[string]any{"B2": "Our words", "D2": 11000, "F2": "asked finance", "D3": "99", "C3": "many", "H1": "Owner", "H3": "Finance", "A4": 300000, "J6": "a loose note"},
		func(file *excelize.File) error {
			return file.AddComment("accounts", excelize.Comment{Cell: "D3", Text: "not sure"})
		})
	p.edit("Minutes", map[string]any{"A1": "Agreed"}, func(file *excelize.File) error { return file.SetCellFormula("Minutes", "B1", "COUNTA(accounts!D:D)") })

	written := p.write(p.survey(account, map[string]int{"0000200000": 2, "0000300000": 4, "0000050000": 9}, "0000011000"))

	assert.Equal(t, mapbook.Written{Name: "accounts", Sheet: "accounts", ReadBack: true, Values: 3, New: 1, NotMapped: 2, NotInTarget: new(1)}, written)
	assert.Equal(t, []string{
		`["100000" "Our words" "0" "11000" "" "asked finance"]`, `["200000" "" "many" "99" "" "" "" "Finance"]`, `["300000" "" "4"]`,
		`[]`, `["" "" "" "" "" "" "" "" "" "a loose note"]`, `["50000" "" "9"]`,
	}, p.rows("accounts"))
	assert.Equal(t, []string{`["11000" "Account 0000011000"]`}, p.rows("Valid accounts"))
	file := p.open()
	comments, err := file.GetComments("accounts")
	require.NoError(t, err)
	assert.Len(t, comments, 1)
	formula, err := file.GetCellFormula("Minutes", "B1")
	require.NoError(t, err)
	assert.Equal(t, "COUNTA(accounts!D:D)", formula)
	rules, err := file.GetDataValidations("accounts")
	require.NoError(t, err)
	assert.Len(t, rules, 1)
}

func TestAListOfValidValuesThatSomebodyHasWrittenInIsKept(t *testing.T) {
	p := newProject(t)
	p.write(p.survey(group, map[string]int{"A": 1}, "X"))
	p.edit("Valid accounts", map[string]any{"A3": "Y", "B3": "to be created"})

	assert.Contains(t, p.write(p.survey(group, map[string]int{"A": 1}, "Z")).Remarks[0], `somebody has written in sheet "Valid accounts"`)
	assert.Empty(t, p.write(p.survey(group, map[string]int{"A": 1}, "W")).Remarks)

	assert.Equal(t, []string{`["X" "Account X"]`, `["Y" "to be created"]`}, p.rows("Valid accounts"))
	assert.Equal(t, []string{`["W" "Account W"]`}, p.rows("Valid accounts (2)"))
}

func TestValuesThatDifferInTheirZerosGetARowEachWhereZerosCount(t *testing.T) {
	for _, field := range []spec.Field{group, {Name: "COMPUTED", Type: spec.Strg}} {
		p := newProject(t)
		for range 2 {
			p.write(p.survey(field, map[string]int{"1": 1, "01": 2, "001": 3}))
			assert.Equal(t, []string{`["001" "" "3"]`, `["01" "" "2"]`, `["1" "" "1"]`}, p.rows("accounts"), field.Name)
		}
	}
}

func TestAValueThatNoCellCanHoldLeavesTheSheetReadable(t *testing.T) {
	p := newProject(t)
	assert.Contains(t, p.write(p.survey(group, map[string]int{"###": 1, "(blank)": 1, "A\x01": 1, "_x0041_": 1})).Remarks[0], "a cell cannot hold 3 values")
	entries, err := p.entries()
	require.NoError(t, err)
	assert.Equal(t, []spec.MapEntry{{Source: "_x0041_", Open: true, Row: 2}}, entries)
}

func TestASheetThatTheBusinessHasMadeIsReadAndExtendedAsItIs(t *testing.T) {
	p := newProject(t)
	p.Sheet, p.SourceColumn, p.TargetColumn = "sachkonten", "Konto alt", "Konto neu"
	p.edit("Sachkonten", map[string]any{
		"A1": "Kontenplan", "B1": "Stand Mai", "B3": "Konto neu", "C3": "Konto Alt ", "B4": 11000, "C4": 100000, "E4": "geprüft",
		"B5": " (Blank)", "C5": "0042", "C6": "7", "B7": "X", "C7": "(blank)", "B8": 1.5, "C8": 1.234,
	})

	entries, err := p.entries()
	require.NoError(t, err)
	assert.Equal(t, []spec.MapEntry{
		{Source: "100000", Target: "11000", Number: true, TargetNumber: true, Row: 4}, {Source: "0042", Row: 5}, {Source: "7", Open: true, Row: 6}, {Target: "X", Row: 7},
		{Source: "1.234", Target: "1.5", Number: true, TargetNumber: true, Row: 8},
	}, entries)

	p.write(p.survey(account, map[string]int{"0000100000": 7, "0000000009": 1}))
	rows := p.rows("Sachkonten")
	assert.Equal(t, `["" "Konto neu" "Konto Alt " "" "" "Source description" "Count in scope"]`, rows[1])
	assert.Equal(t, `["" "11000" "100000" "" "geprüft" "=Cash" "7"]`, rows[2])
	assert.Equal(t, `["" "" "9" "" "" "" "1"]`, rows[7])
}

func TestAMapIsReadFromACSVFile(t *testing.T) {
	p := newProject(t)
	p.File = filepath.Join(t.TempDir(), "accounts.csv")
	require.NoError(t, os.WriteFile(p.File, []byte("\ufeffSource value;Target value\r\n1;A\r\n01;B\r\nC;\r\n"), 0o600))

	entries, err := p.entries()

	require.NoError(t, err)
	assert.Equal(t, []spec.MapEntry{{Source: "1", Target: "A", Number: true, Row: 2}, {Source: "01", Target: "B", Number: true, Row: 3}, {Source: "C", Open: true, Row: 4}}, entries)
}

func TestABadRowIsNamedAndTheWorkbookIsLeftAlone(t *testing.T) {
	for want, cells := range map[string]map[string]any{
		`sheet "accounts": rows 2 and 5 give "A" different target values`:           {"A2": "A", "B2": "X", "A3": "A", "A5": "A ", "B5": "Y"},
		`sheet "accounts", row 3: there is a target value, but no source value`:     {"B3": "X"},
		`sheet "accounts", row 2: the target value is the formula error #N/A`:       {"A2": "A", "B2": "#N/A"},
		`sheet "accounts", row 2: the source value "1.23456789012346E+17" is a num`: {"A2": 1.23456789012346e17, "B2": "X"},
		`sheet "accounts": columns B and C are both named TARGET_VALUE`:             {"C1": "Target value"},
		`sheet "accounts": no row has the titles of both columns`:                   {"B1": "New"},
	} {
		p := newProject(t)
		p.edit("accounts", map[string]any{"A1": "Source value", "B1": "Target value"})
		p.edit("accounts", cells)
		before, err := os.ReadFile(p.File)
		require.NoError(t, err)

		_, err = p.entries()
		require.ErrorContains(t, err, want)
		_, err = mapbook.Write(t.Context(), p.File, []*valuemap.Survey{p.survey(account, map[string]int{"1": 1})})
		require.ErrorContains(t, err, want)

		after, err := os.ReadFile(p.File)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	}
}

func TestAFileThatIsOpenOrNoWorkbookIsNotOverwritten(t *testing.T) {
	for want, name := range map[string]string{"is open in a spreadsheet program": "~$maps.xlsx", "is not a readable workbook": "maps.xlsx"} {
		p := newProject(t)
		other := filepath.Join(filepath.Dir(p.File), name)
		require.NoError(t, os.WriteFile(other, []byte("hours of work"), 0o600))

		_, err := mapbook.Write(t.Context(), p.File, []*valuemap.Survey{p.survey(account, nil)})

		require.ErrorContains(t, err, want)
		files, err := os.ReadDir(filepath.Dir(p.File))
		require.NoError(t, err)
		assert.Len(t, files, 1)
		content, err := os.ReadFile(other)
		require.NoError(t, err)
		assert.Equal(t, "hours of work", string(content))
	}
}

func TestTheSheetOfAMapWithoutAFileSaysThatItIsNotRead(t *testing.T) {
	p := newProject(t)
	survey := p.survey(group, map[string]int{"S": 2, "X": 1})
	survey.Map, survey.Entries = spec.ValueMap{Name: "accounts", Mapping: map[string]string{"S": "H", "H": ""}}, []spec.MapEntry{{Source: "H"}, {Source: "S", Target: "H"}}
	title := func() string {
		text, err := p.open().GetCellValue("accounts", "F1")
		require.NoError(t, err)
		return text
	}

	assert.False(t, p.write(survey).ReadBack)
	assert.Equal(t, []string{`["H" "" "0" "(blank)"]`, `["S" "" "2" "H"]`, `["X" "" "1"]`}, p.rows("accounts"))
	assert.Contains(t, title(), "runs do not read this sheet")

	p.edit("accounts", map[string]any{"D3": "Y"})
	assert.Contains(t, p.write(survey).Remarks[0], "differs from the map in 1 row, first in row 3")
	assert.True(t, p.write(p.survey(group, nil)).ReadBack)
	assert.Equal(t, "Note", title())
}
