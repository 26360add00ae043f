package mapbook

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/sheet"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// sighting is what the source has for one row.
type sighting struct {
	inObjects, inControls int
	description           string
}

// match finds the entry of each of the source's values, and adds one where there is none.
func (s *mapSheet) match() {
	if !s.result.ReadBack && s.Map.From == nil {
		for _, entry := range s.Entries {
			if !slices.ContainsFunc(s.index.Find(entry.Source, spec.Field{}), func(at int) bool { return s.index.Entries[at].Source == entry.Source }) {
				s.index.Add(spec.MapEntry{Source: entry.Source, Open: true})
			}
		}
	}
	unfit := map[string]bool{}
	for _, found := range s.Found {
		// spellings holds, for each entry, the value that has found it. Where zeros may count, another value needs its own.
		spellings := map[int]string{}
		for _, value := range slices.SortedFunc(maps.Keys(found.Counts), byLengthAndText) {
			written := strings.TrimSpace(value)
			if found.Padded {
				written = abap.WithoutZeros(written)
			}
			positions := s.index.Find(value, found.Field)
			if !valuemap.IgnoresZeros(found.Field) && found.Field.Type != spec.Cell {
				positions = slices.DeleteFunc(positions, func(at int) bool {
					return spellings[at] != "" && spellings[at] != written && s.index.Entries[at].Source != written
				})
			}
			if len(positions) == 0 && !fitsCell(written) {
				unfit[written] = true
			} else if len(positions) == 0 {
				positions = []int{s.index.Add(spec.MapEntry{Source: written, Open: true})}
			}
			for _, at := range positions {
				spellings[at] = written
				s.see(at, found, value)
			}
		}
	}
	if len(unfit) > 0 {
		s.remarkf("a cell cannot hold %s, such as %q. Map them under mapping in the transform, or correct the source", spec.Plural(len(unfit), "value"),
			spec.Excerpt(slices.Min(slices.Collect(maps.Keys(unfit)))))
	}
}

func (s *mapSheet) see(at int, found *valuemap.Found, value string) {
	if s.seen[at] == nil {
		s.seen[at] = &sighting{}
	}
	seen := s.seen[at]
	seen.description = cmp.Or(seen.description, found.Descriptions[value])
	if found.InControl {
		seen.inControls = max(seen.inControls, found.Counts[value])
	} else {
		seen.inObjects += found.Counts[value]
	}
}

func byLengthAndText(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// fitsCell reports whether a value would be read back as it is.
func fitsCell(value string) bool {
	const longestCell = 32_767
	read, err := valueOf(sheet.Cell{Text: value})
	return err == nil && read == value && len(value) <= longestCell && utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl)
}
