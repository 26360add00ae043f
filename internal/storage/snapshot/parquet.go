package snapshot

import (
	"errors"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// bytesPerRowGroup bounds the memory of a writer, however large its partition is.
const bytesPerRowGroup = 16 << 20

// writeParquet keeps every value as the text that the source gave.
func writeParquet(path string, fields []string, read func(write func([]system.Row) error) error) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	group := parquet.Group{}
	for _, field := range fields {
		group[field] = parquet.Encoded(parquet.String(), &parquet.Plain)
	}
	writer := parquet.NewWriter(file, parquet.NewSchema("rows", group), parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(64<<10))
	var values []parquet.Value
	var text []byte // holds the values of one column, which spares each an allocation
	buffered := 0
	err = read(func(rows []system.Row) error {
		// The file has its columns in the order of their names.
		for c, column := range writer.Schema().Fields() {
			at := slices.Index(fields, column.Name())
			values, text = values[:0], text[:0]
			for _, row := range rows {
				start := len(text)
				text = append(text, row[at]...)
				values = append(values, parquet.ByteArrayValue(text[start:]).Level(0, 0, c))
			}
			buffered += len(text) + 4*len(rows)
			if _, err := writer.ColumnWriters()[c].WriteRowValues(values); err != nil {
				return err
			}
		}
		if buffered < bytesPerRowGroup {
			return nil
		}
		buffered = 0
		return writer.Flush()
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
