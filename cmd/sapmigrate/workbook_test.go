package main

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// workbook is one that a test reads and edits.
type workbook struct {
	*excelize.File
	sandbox *sandbox
}

func (s *sandbox) openWorkbook(name string) workbook {
	file, err := excelize.OpenFile(s.path(name))
	require.NoError(s, err)
	s.Cleanup(func() { assert.NoError(s, file.Close()) })
	return workbook{file, s}
}

func (w workbook) rows(sheet string) [][]string {
	rows, err := w.GetRows(sheet)
	require.NoError(w.sandbox, err)
	return rows
}

// sheetTexts returns each sheet of a workbook as lines, with | between the cells.
func (s *sandbox) sheetTexts(name string) map[string]string {
	book, sheets := s.openWorkbook(name), map[string]string{}
	for _, sheet := range book.GetSheetList() {
		for _, row := range book.rows(sheet) {
			sheets[sheet] += strings.Join(row, "|") + "\n"
		}
	}
	return sheets
}
