package sheet

import (
	"context"
	"errors"
	"os"
	"regexp"

	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
)

// decimalComma is left out of a sample, where it would count as a separator as often as the semicolon beside it.
var decimalComma = regexp.MustCompile(`\d,\d+-?(;)|(;)[-\d.]+,\d`)

// sniffSeparator has DuckDB choose among comma, semicolon, tab and bar.
func sniffSeparator(ctx context.Context, sample string) (separator string, err error) {
	file, err := os.CreateTemp("", "sample-*.csv")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }() // A sample that is left behind does no harm.
	_, err = file.WriteString(decimalComma.ReplaceAllString(sample, "0$1${2}0"))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	e, err := duck.Open(ctx, "")
	if err != nil {
		return "", err
	}
	defer e.Close()
	// Titles and ragged rows are errors to DuckDB, and must not keep it from an answer.
	err = e.Each(ctx, func(found []*string) error {
		separator = *found[0]
		return nil
	}, "SELECT Delimiter FROM sniff_csv($1, all_varchar = true, ignore_errors = true, null_padding = true, comment = '')", file.Name())
	return separator, err
}
