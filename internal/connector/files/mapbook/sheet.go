package mapbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/sheet"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	valueWidth, textWidth, notReadWidth = 18, 34, 50
	duplicateWidth                      = 120
	notReadTitle                        = "For information only: runs do not read this sheet"
)

// mapSheet is a map's sheet while it is brought up to date.
type mapSheet struct {
	*valuemap.Survey
	*table
	editor *spreadsheet.Editor
	result Written
	isNew  bool
	// index has the sheet's entries, and then those that are added. seen goes by their positions.
	index *valuemap.Index
	seen  map[int]*sighting
	// width counts the columns that have anything in them.
	width int
}

// openSheets reads or adds all maps' sheets before any other is added, so that these stand together and get their names.
func openSheets(ctx context.Context, editor *spreadsheet.Editor, old *File, surveys []*valuemap.Survey) ([]*mapSheet, error) {
	var sheets []*mapSheet
	// Those that people fill in come first.
	for _, survey := range slices.SortedStableFunc(slices.Values(surveys), func(a, b *valuemap.Survey) int { return min(len(b.Map.File), 1) - min(len(a.Map.File), 1) }) {
		m := survey.Map
		s := &mapSheet{Survey: survey, editor: editor, seen: map[int]*sighting{}}
		err := sheet.ErrNoSheet
		if old.content != nil {
			s.table, err = old.read(ctx, m)
		}
		s.isNew = errors.Is(err, sheet.ErrNoSheet)
		if s.isNew {
			err = s.add()
		}
		if survey.Masked {
			err = mask.Quoted(err)
		}
		if err != nil {
			return nil, fmt.Errorf("value map %s: %w", m.Name, err)
		}
		s.result = Written{Name: m.Name, Sheet: s.sheet, Masked: survey.Masked, ReadBack: m.File != "" && isSameFile(m.File, old.path)}
		sheets = append(sheets, s)
	}
	return sheets, nil
}

func isSameFile(a, b string) bool {
	resolved := func(path string) string {
		path, _ = filepath.Abs(path) // it fails only without a working folder, and then no file can be read
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		target, _ := filepath.EvalSymlinks(path) // empty for a file that is new
		return cmp.Or(target, path)
	}
	return resolved(a) == resolved(b)
}

func (s *mapSheet) add() error {
	source, target := titlesOf(s.Map)
	columns := []spreadsheet.Column{
		{Title: source, Width: valueWidth}, {Title: sourceDescriptionTitle, Width: textWidth}, {Title: countTitle, Width: valueWidth},
		{Title: target, Width: valueWidth}, {Title: targetDescriptionTitle, Width: textWidth}, {Title: noteTitle, Width: textWidth},
	}
	if s.Merges {
		columns[1].Width = duplicateWidth
	}
	if s.Map.File == "" {
		columns[len(columns)-1] = spreadsheet.Column{Title: notReadTitle, Width: notReadWidth}
	}
	s.table = &table{sheet: s.editor.AddList(SheetOf(s.Map), columns...), header: 1, last: 1}
	if s.sheet != SheetOf(s.Map) {
		return fmt.Errorf("a new sheet cannot be named %q: another map has that name, or Excel does not take it. Choose another with sheet", SheetOf(s.Map))
	}
	for _, column := range columns {
		s.titles = append(s.titles, cell.FieldName(column.Title))
	}
	if !s.Merges {
		s.editor.MarkWhere(s.sheet, s.column(target), `AND($D2="",$C2>0,$A2<>"`+blank+`")`)
	}
	return nil
}

func (s *mapSheet) remarkf(format string, args ...any) {
	s.result.Remarks = append(s.result.Remarks, fmt.Sprintf(format, args...))
}

// place returns the column with a title, and adds it behind all others if the sheet has none.
func (s *mapSheet) place(title string, width float64) int {
	if s.column(title) < 0 {
		s.titles = append(append(s.titles, make([]string, max(0, s.width-len(s.titles)))...), cell.FieldName(title))
		s.editor.Put(s.sheet, len(s.titles)-1, s.header, spreadsheet.Text(title).As(spreadsheet.Header))
		s.editor.SetWidth(s.sheet, len(s.titles)-1, width)
	}
	return s.column(title)
}

func (s *mapSheet) update() Written {
	rows, _ := s.editor.Rows(s.sheet)
	s.width = spreadsheet.Width(rows)
	// Formulas whose result is empty take their rows too.
	s.last = max(s.last, len(rows))
	s.index = valuemap.NewIndex(s.entries)
	if s.Masked {
		s.remarkf("it is used for a masked field, so no values are listed. Enter them yourself")
	} else {
		s.match()
		s.writeRows()
		s.offerValid()
	}
	if s.Merges {
		s.remarkf("the sheet lists likely duplicates. To merge one, enter the source key of its survivor as the target value. An empty cell merges nothing")
	}
	if s.isNew {
		s.editor.Filter(s.sheet, len(s.titles), s.last)
	}
	s.sayWhetherRead()
	return s.result
}

// inReadingOrder puts numbers in the order of their size, and before other values.
func inReadingOrder(a, b string) int {
	switch aIsNumber, bIsNumber := a == "" || abap.IsDigits(a), b == "" || abap.IsDigits(b); {
	case aIsNumber && bIsNumber:
		return cmp.Or(byLengthAndText(abap.WithoutZeros(a), abap.WithoutZeros(b)), strings.Compare(a, b))
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return strings.Compare(a, b)
}

func shown(value string) spreadsheet.Cell { return spreadsheet.Text(cmp.Or(value, blank)) }

func (s *mapSheet) writeRows() {
	source, target := titlesOf(s.Map)
	description, count := s.place(sourceDescriptionTitle, textWidth), s.place(countTitle, valueWidth)
	entries, added := s.index.Entries, map[int]bool{}
	var order []int
	for at := len(s.entries); at < len(entries); at++ {
		order, added[at] = append(order, at), true
	}
	slices.SortFunc(order, func(a, b int) int { return inReadingOrder(entries[a].Source, entries[b].Source) })
	for _, at := range order {
		s.last++
		entries[at].Row = s.last
		s.editor.Put(s.sheet, s.column(source), s.last, shown(entries[at].Source))
		// The cell gets the format of text, so that a zero which people type stays.
		s.editor.Put(s.sheet, s.column(target), s.last, spreadsheet.Text(""))
	}
	if !s.result.ReadBack {
		s.copyTargets(s.column(target))
	}
	for at, entry := range entries {
		seen := cmp.Or(s.seen[at], &sighting{})
		s.editor.Fill(s.sheet, description, entry.Row, spreadsheet.Text(seen.description))
		if old := s.editor.Content(s.sheet, count, entry.Row); old == "" || abap.IsDigits(old) {
			s.editor.Put(s.sheet, count, entry.Row, spreadsheet.Count(cmp.Or(seen.inObjects, seen.inControls)))
		}
		if s.seen[at] == nil {
			continue
		}
		s.result.Values++
		if added[at] {
			s.editor.FitRow(s.sheet, description, entry.Row)
			s.result.New++
		}
		if entry.Open && !s.Merges && entry.Source != "" && !s.isMappedElsewhere(at) {
			s.result.NotMapped++
		}
	}
}

// isMappedElsewhere reports whether a second row for the same value has its target value.
func (s *mapSheet) isMappedElsewhere(at int) bool {
	return !slices.ContainsFunc(s.Found, func(found *valuemap.Found) bool {
		return len(s.index.Mapped(s.index.Find(s.index.Entries[at].Source, found.Field))) == 0
	})
}

// copyTargets shows the entries of a map that runs read from elsewhere.
func (s *mapSheet) copyTargets(column int) {
	declared, field := valuemap.NewIndex(s.Entries), spec.Field{}
	if len(s.Found) > 0 {
		field = s.Found[0].Field
	}
	var differing []int
	for at := range s.index.Entries {
		entry := &s.index.Entries[at]
		mapped := declared.Mapped(declared.Find(entry.Source, field))
		switch {
		case entry.Open && len(mapped) > 0:
			entry.Open, entry.Target = false, s.Entries[mapped[0]].Target
			s.editor.Fill(s.sheet, column, entry.Row, shown(entry.Target))
		case !entry.Open && (len(mapped) == 0 || s.Entries[mapped[0]].Target != entry.Target):
			differing = append(differing, entry.Row)
		}
	}
	if len(differing) > 0 {
		s.remarkf("the sheet differs from the map in %s, first in row %d. Runs go by the map", spec.Plural(len(differing), "row"), differing[0])
	}
}

func (s *mapSheet) sayWhetherRead() {
	switch at := s.column(notReadTitle); {
	case s.Map.File == "":
		s.place(notReadTitle, notReadWidth)
	case at >= 0:
		s.editor.Put(s.sheet, at, s.header, spreadsheet.Text(noteTitle))
	}
}
