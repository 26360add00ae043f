package spreadsheet_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

func reopened(t *testing.T, book *spreadsheet.Book) *excelize.File {
	t.Helper()
	var saved bytes.Buffer
	require.NoError(t, book.Write(&saved))
	file, err := spreadsheet.OpenWorkbook(saved.Bytes())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })
	return file
}

func TestTextStaysTextInEveryCell(t *testing.T) {
	texts := []string{"=1+1", "0010", "1E5", "+49 731", "@SUM(A1)", " padded ", "_x0041_", "<b>&amp;", "two\nlines", "钢"}
	book := spreadsheet.NewBook()
	book.Page("values", 10).Add(spreadsheet.Texts(texts...)...)

	file := reopened(t, book)

	rows, err := file.GetRows("values")
	require.NoError(t, err)
	assert.Equal(t, [][]string{texts}, rows)
	formula, err := file.GetCellFormula("values", "A1")
	require.NoError(t, err)
	assert.Empty(t, formula)
}

func TestOnlyAllIsAHundredPercent(t *testing.T) {
	book := spreadsheet.NewBook()
	book.Page("shares", 10).Add(spreadsheet.Share(0, 0), spreadsheet.Share(0, 5), spreadsheet.Share(1, 100_000), spreadsheet.Share(99_999, 100_000), spreadsheet.Share(5, 5), spreadsheet.Count(1234))

	rows, err := reopened(t, book).GetRows("shares", excelize.Options{})

	require.NoError(t, err)
	assert.Equal(t, [][]string{{"", "0.0%", "0.1%", "99.9%", "100.0%", "1,234"}}, rows)
}

func TestSheetsGetNamesThatExcelTakes(t *testing.T) {
	book := spreadsheet.NewBook()
	for _, name := range []string{"/BIC/TABLE", strings.Repeat("a", 40), strings.Repeat("A", 41)} {
		book.List(name, spreadsheet.Column{Title: "Key", Width: 10})
	}

	assert.Equal(t, []string{"_BIC_TABLE", strings.Repeat("a", 31), strings.Repeat("A", 27) + " (2)"}, reopened(t, book).GetSheetList())
}

func TestATextTooLongForACellIsNotCut(t *testing.T) {
	book := spreadsheet.NewBook()
	book.Page("texts", 10).Add(spreadsheet.Text(strings.Repeat("a", excelize.TotalCellChars+1)))

	assert.ErrorContains(t, book.Write(io.Discard), "sheet texts, row 1, column 1: the text has more than the 32767 characters")
}

func TestARowIsAsHighAsItsWrappedText(t *testing.T) {
	book := spreadsheet.NewBook()
	sheet := book.Page("values", 10)
	sheet.Add(spreadsheet.Text("ten digits"))
	sheet.Add(spreadsheet.Text("two short lines\n" + strings.Repeat("x", 11)))
	sheet.Add(spreadsheet.Text("a note runs on to its right").As(spreadsheet.Note))

	file := reopened(t, book)

	for i, lines := range []int{1, 4, 1} {
		height, err := file.GetRowHeight("values", i+1)
		require.NoError(t, err)
		assert.InDelta(t, 15*lines, height, 0, "row %d", i+1)
	}
}
