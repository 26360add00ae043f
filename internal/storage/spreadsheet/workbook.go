// Package spreadsheet opens CSV files and workbooks as people save them, and writes workbooks.
// It deals in cells, and leaves their meaning to the caller.
package spreadsheet

import (
	"bytes"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const (
	// MaxFileBytes limits a file that is held in memory, as every workbook is.
	MaxFileBytes = 200 << 20
	// maxUnzipped refuses a small file that unpacks to a huge one.
	maxUnzipped = 1 << 30
)

// OpenWorkbook opens an xlsx file so that its cells read as they are stored, and not as they are shown.
func OpenWorkbook(content []byte) (*excelize.File, error) {
	file, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnzipped})
	if err != nil {
		return nil, fault.Permanentf("the file is not a readable workbook (%w). Save it as .xlsx, without a password", err)
	}
	return file, nil
}

// ColumnName names a column, counted from 0, as a spreadsheet does. Past a spreadsheet's last column, it gives the number.
func ColumnName(column int) string {
	name, err := excelize.ColumnNumberToName(column + 1)
	if err != nil {
		return strconv.Itoa(column + 1)
	}
	return name
}
