package rejects_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

// narrowItems has one item whose text is too long for the target.
func narrowItems(l *harness.Landscape) spec.Definition {
	l.DefineItems(l.ECC, harness.Field("TEXT", "CHAR", 20))
	l.DefineItems(l.S4, harness.Field("TEXT", "CHAR", 5))
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "TEXT": "far too long"}, sim.Row{"ID": "B", "TEXT": "fine"})
	return l.Items()
}

func textOfA(from, to string) spec.Correction {
	return spec.Correction{Key: "A", Field: "TEXT", From: from, To: to}
}

func rejectsFile(r *harness.Run, format rejects.Format) string {
	r.T.Helper()
	var file bytes.Buffer
	_, err := rejects.Write(r.T.Context(), &file, format, r.Plan, r.Ledger())
	require.NoError(r.T, err)
	return file.String()
}

// bringBack reads an edited file. Errors name it without its folder.
func bringBack(r *harness.Run, format rejects.Format, content string) ([]spec.Correction, string) {
	r.T.Helper()
	folder := r.T.TempDir()
	file := filepath.Join(folder, "fixed."+string(format))
	require.NoError(r.T, os.WriteFile(file, []byte(content), 0o600))
	name := r.Plan.Definition.Name
	corrections, err := rejects.ReadFile(file, r.Env.Store, name)
	if err != nil {
		return nil, strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), "")
	}
	return corrections[name], ""
}

// workbook is a rejects file in a spreadsheet.
type workbook struct {
	*excelize.File
	t testing.TB
}

func openWorkbook(r *harness.Run) workbook {
	file, err := excelize.OpenReader(strings.NewReader(rejectsFile(r, rejects.XLSX)))
	require.NoError(r.T, err)
	return workbook{file, r.T}
}

func (w workbook) rows() [][]string {
	rows, err := w.GetRows("rejects")
	require.NoError(w.t, err)
	return rows
}

func (w workbook) cell(line int, header string) string {
	name, err := excelize.CoordinatesToCellName(1+slices.Index(w.rows()[0], header), line)
	require.NoError(w.t, err)
	return name
}

func (w workbook) saved() string {
	content, err := w.WriteToBuffer()
	require.NoError(w.t, err)
	return content.String()
}

// awkwardTexts are texts that a spreadsheet or one of the two formats could change.
var awkwardTexts = []string{
	"0000004711", "=1+1", "+49 731", "-A", "@SUM(A1)", "'quoted", " leading", "1E5", "MAR-1", "TRUE", "#N/A", "12345678901234567890",
	"钢板", "Größe", `a "b", c; d`, "two\nlines", "_x0041_", "<&>",
}

// rejectedTexts rejects an item for each awkward text, by its CODE.
func rejectedTexts(l *harness.Landscape) *harness.Run {
	fields := []sim.Field{harness.Field("TEXT", "CHAR", 30), harness.Decimal("WEIGHT", "DEC", 23, 3)}
	l.DefineItems(l.ECC, append(fields, harness.Field("CODE", "CHAR", 10))...)
	l.DefineItems(l.S4, append(fields, harness.Field("CODE", "CHAR", 4))...)
	for i, text := range awkwardTexts {
		l.Put(l.ECC, "ZITEMS", sim.Row{"ID": harness.RateID(i), "TEXT": text, "WEIGHT": "12345678901234.567", "CODE": "wrong"})
	}
	return l.DryRun(l.Items())
}

func TestARejectsFileComesBackWithOnlyWhatWasEdited(t *testing.T) {
	t.Parallel()
	for format, edit := range map[rejects.Format]func(*harness.Run) string{
		rejects.CSV: func(r *harness.Run) string {
			return strings.ReplaceAll(rejectsFile(r, rejects.CSV), ",wrong,", ",'007,")
		},
		rejects.XLSX: func(r *harness.Run) string {
			w := openWorkbook(r)
			for i := range awkwardTexts {
				require.NoError(r.T, w.SetCellStr("rejects", w.cell(i+2, "CODE"), "007"))
			}
			return w.saved()
		},
	} {
		t.Run(string(format), func(t *testing.T) {
			l := harness.New(t, 0)
			r := rejectedTexts(l)
			_, problem := bringBack(r, format, rejectsFile(r, format))
			assert.Contains(t, problem, "no source value has been changed")

			corrections, problem := bringBack(r, format, edit(r))
			require.Empty(t, problem)
			require.Len(t, corrections, len(awkwardTexts))
			assert.Equal(t, spec.Correction{Key: harness.RateID(0), Field: "CODE", From: "wrong", To: "007"}, corrections[0])
			harness.RequireMatch(t, l.Migrate(l.Correct(r.Plan.Definition, corrections...)), spec.Counts{Loaded: len(awkwardTexts)})
			assert.Equal(t, awkwardTexts, harness.Values(l.S4.Rows("ZITEMS"), "TEXT"))
		})
	}
}

func TestNoCellOfARejectsFileIsANumberOrAFormula(t *testing.T) {
	r := rejectedTexts(harness.New(t, 0))
	w, csv := openWorkbook(r), rejectsFile(r, rejects.CSV)
	assert.Equal(t, []string{harness.RateID(0), "", "", "too_long", "CODE", `for CODE: "wrong" has 5 characters, but the field holds only 4`}, w.rows()[1][:6])
	for i, text := range awkwardTexts {
		name := w.cell(i+2, "TEXT")
		value, err := w.GetCellValue("rejects", name)
		require.NoError(t, err)
		kind, err := w.GetCellType("rejects", name)
		require.NoError(t, err)
		assert.Equal(t, text, value)
		assert.Equal(t, excelize.CellTypeInlineString, kind)
	}
	for _, text := range awkwardTexts[:slices.Index(awkwardTexts, "钢板")] {
		assert.Contains(t, csv, ",'"+text+",")
	}
}

func TestACSVFileAsSpreadsheetsSaveItGivesTheSameCorrections(t *testing.T) {
	l := harness.New(t, 0)
	r := l.DryRun(narrowItems(l))
	clean := strings.ReplaceAll(rejectsFile(r, rejects.CSV), ",far too long,", ",Größe,")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean":        clean,
		"no mark":      strings.TrimPrefix(clean, "\uFEFF"),
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(clean, "\n", "\r"),
		"decomposed":   strings.ReplaceAll(clean, "ö", "o\u0308"),
		"semicolons":   strings.ReplaceAll(clean, ",", ";"),
		"Unicode text": utf16,
		"empty lines":  strings.ReplaceAll(clean, "\n", "\n,,,\n\n"),
		"notes":        strings.Replace(strings.ReplaceAll(clean, "\n", ",ask Kim\n"), "ask Kim", "# notes", 1),
	} {
		corrections, problem := bringBack(r, rejects.CSV, content)
		assert.Empty(t, problem, name)
		assert.Equal(t, []spec.Correction{textOfA("far too long", "Größe")}, corrections, name)
	}
}

func TestADamagedCSVFileIsRefusedWithItsLine(t *testing.T) {
	r := rejectedTexts(harness.New(t, 0))
	clean := rejectsFile(r, rejects.CSV)
	lines := strings.SplitAfter(clean, "\n")
	replaced := func(from, to string) string {
		require.Contains(t, clean, from)
		return strings.Replace(clean, from, to, 1)
	}
	for content, want := range map[string]string{
		"":                                                           "fixed.csv is empty",
		replaced("key,", "id,"):                                      `fixed.csv:1: there is no column "key"`,
		replaced(",TEXT,", ",CODE,"):                                 "fixed.csv:1: columns 9 and 11 are both named CODE",
		replaced(",TEXT,", ",TXT,"):                                  `column "TXT" is not a field`,
		replaced("\n'0000000001", "\n1"):                             `fixed.csv:3: the run had no row with key "1"`,
		replaced("'0000004711", "4711"):                              `fixed.csv:2: column TEXT: "0000004711" has become "4711"`,
		replaced("'0000004711", "#N/A"):                              "fixed.csv:2: column TEXT: #N/A is a formula's error",
		replaced("'0000004711", "a,b"):                               "fixed.csv:2: the line has 13 cells, but the header has 12",
		replaced("钢板", "??"):                                         "fixed.csv:14: column TEXT: \"??\" has lost a character",
		replaced("Größe", "Gr\xf6\xdfe"):                             "fixed.csv:15: column TEXT",
		replaced("two", "t\u00a0wo"):                                 "has a no-break space",
		replaced(r.Plan.ID, " "+r.Plan.ID):                           "is not the id of a plan",
		replaced(r.Plan.ID, "deleted"):                               "fixed.csv:2: column plan",
		lines[0] + lines[1] + lines[1]:                               "fixed.csv:3: line 2 has the same key",
		replaced("'12345678901234567890", "1.23457E+19"):             "fixed.csv:13: column TEXT",
		replaced("'12345678901234.567", `"1,5"`):                     `fixed.csv:2: column WEIGHT: "1,5" is not a number`,
		replaced("'12345678901234.567", "12345678901234.6"):          "as if a spreadsheet had rounded it",
		"key;part;row;WEIGHT;plan\n'0000000000;;;1.234;" + r.Plan.ID: "fixed.csv:2: column WEIGHT: in a file with semicolons",
	} {
		_, problem := bringBack(r, rejects.CSV, content)
		assert.Contains(t, problem, want)
	}

	r.Plan.Definition.Name = "another"
	_, problem := bringBack(r, rejects.CSV, clean)
	assert.Contains(t, problem, "these are rejects of items, not of another")
}

func TestAWorkbookCellThatIsNoLongerTextIsRefusedUnlessItsFieldIsANumber(t *testing.T) {
	r := rejectedTexts(harness.New(t, 0))
	w := openWorkbook(r)
	require.NoError(t, w.SetCellInt("rejects", w.cell(2, "WEIGHT"), 12))
	corrections, problem := bringBack(r, rejects.XLSX, w.saved())
	require.Empty(t, problem)
	assert.Equal(t, []spec.Correction{{Key: harness.RateID(0), Field: "WEIGHT", From: "12345678901234.567", To: "12"}}, corrections)

	require.NoError(t, w.SetCellInt("rejects", w.cell(2, "TEXT"), 4711))
	require.NoError(t, w.SetCellValue("rejects", w.cell(3, "CODE"), nil))
	require.NoError(t, w.SetCellFormula("rejects", w.cell(3, "CODE"), "LEFT(A3,4)"))
	_, problem = bringBack(r, rejects.XLSX, w.saved())
	assert.Contains(t, problem, "fixed.xlsx:2: column TEXT: the cell is a number or a date")
	assert.Contains(t, problem, "fixed.xlsx:3: column CODE: the cell's formula has no result")

	_, problem = bringBack(r, rejects.XLSX, rejectsFile(r, rejects.CSV))
	assert.Contains(t, problem, "fixed.xlsx: the file is not a readable workbook")
}

func TestObjectsThatShareAKeyDoNotKeepOthersFromBeingCorrected(t *testing.T) {
	l := harness.New(t, 0)
	def := narrowItems(l)
	def.KeyFields = []string{"TEXT"}
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "C", "TEXT": "fine"})
	r := l.DryRun(def)
	edited := strings.Replace(rejectsFile(r, rejects.CSV), ",A,far too long,", ",A,short,", 1)
	corrections, problem := bringBack(r, rejects.CSV, edited)
	require.Empty(t, problem)
	assert.Equal(t, []spec.Correction{{Key: "far too long", Field: "TEXT", From: "far too long", To: "short"}}, corrections)

	_, problem = bringBack(r, rejects.CSV, strings.Replace(edited, ",B,fine,", ",B,other,", 1))
	assert.Contains(t, problem, `fixed.csv:3: several objects have the key "fine"`)
}

func TestAChildRowThatTheTargetRefusedIsCorrectedUnderItsExpression(t *testing.T) {
	l := harness.New(t, 2)
	plant := sim.Row{"MATNR": harness.SecondMaterial, "WERKS": "3000"}
	l.Update(l.ECC, "MARC", plant, sim.Row{"PSTAT": "?"})
	r := l.DryRun(l.Materials())
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 1, Rejected: 1})
	assert.Equal(t, []string{harness.FirstMaterial}, harness.Values(l.S4.Rows("MARC"), "MATNR"), "the material's other plant is rolled back")

	w := openWorkbook(r)
	rows := w.rows()
	require.Len(t, rows, 1+1+3+2+2+3+4*2, "the heading, MARA, MAKT, MARC, MARM, MEAN, and four more rows for each plant")
	assert.Equal(t, "plants.WERKS", rows[1][slices.Index(rows[0], "field")])
	require.NoError(t, w.SetCellStr("rejects", w.cell(7, "plants.PSTAT"), "VED"))
	corrections, problem := bringBack(r, rejects.XLSX, w.saved())
	require.Empty(t, problem)
	assert.Equal(t, []spec.Correction{{Key: harness.SecondMaterial, Part: "plants", Row: harness.SecondMaterial + "/3000", Field: "PSTAT", From: "?", To: "VED"}}, corrections)

	// A plant needs a view, so this loads only if the expressions that select the views see the correction.
	harness.RequireMatch(t, l.Migrate(l.Correct(l.Materials(), corrections...)), spec.Counts{Loaded: 1, Skipped: 1})
	assert.Equal(t, []string{"PD"}, harness.Values(harness.Where(l.S4.Rows("MARC"), plant), "DISMM"))

	require.NoError(t, w.SetCellStr("rejects", w.cell(2, "plants.DISMM"), "PD"))
	_, problem = bringBack(r, rejects.XLSX, w.saved())
	assert.Contains(t, problem, "that column is not a field of this line's table")
}
