package survey

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/alike"
	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mostGroups bounds the groups of likely duplicates in one sheet.
const mostGroups = 50_000

// listDuplicates gives the map of a merge the keys of the likely duplicates, in place of all keys. The definition is valid.
func (s *surveyor) listDuplicates(ctx context.Context, def spec.Definition) (err error) {
	if def.Merge == nil || def.Merge.Map == nil {
		return nil
	}
	survey := s.named(def.Merge.Map.Name)
	survey.Merges = true
	if survey.Masked {
		return nil
	}
	m, err := inspect.Map(ctx, def, s.systems)
	if err != nil || m.Mapping == nil || !alike.Select(m.Model, m.Selections) {
		return err
	}
	from, remove, err := snapshot.Temporary()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	if err := from.Extract(ctx, m.Model, s.systems); err != nil {
		return err
	}
	shaper, err := from.Shape(ctx, m.Model, m.Selections)
	if err != nil {
		return err
	}
	defer shaper.Close()
	likely, err := alike.Find(ctx, shaper.Engine, alike.InShaper(m.Model, shaper), mostGroups)
	if likely.Count > mostGroups {
		s.remarkf("%s lists only the first %d of %d groups of likely duplicates", survey.Map.Name, mostGroups, likely.Count)
	}
	found := &valuemap.Found{Counts: map[string]int{}, Descriptions: map[string]string{}}
	if key := m.Model.KeyFields(); len(key) == 1 {
		found.Field, _ = m.Model.Schemas[0].Field(key[0])
		found.Padded = abap.HasZeros(found.Field)
	}
	written := likely.Spelling()
	for _, group := range likely.Groups {
		for _, member := range group.Members {
			key := written(member.Key)
			found.Counts[key], found.Descriptions[key] = 1, s.describeMember(group, member.Key, found.Padded, written)
		}
	}
	survey.Found = append(survey.Found, found)
	return err
}

// describeMember names the rest of the group too, because the sheet is in the order of the keys.
func (s *surveyor) describeMember(group profile.Duplicate, key system.Key, padded bool, written func(system.Key) string) string {
	const mostNamed = 10
	var own, others []string
	for _, member := range group.Members {
		switch {
		// SQL may have put a masked value into any name or address.
		case member.Key == key && len(s.masked) == 0:
			own = slices.DeleteFunc([]string{member.Name, member.Address, member.Identifiers}, func(text string) bool { return text == "" })
		case member.Key == key || len(others) == mostNamed:
		case padded:
			others = append(others, abap.WithoutZeros(string(member.Key)))
		default:
			others = append(others, written(member.Key))
		}
	}
	return strings.Join(append(own, "like "+strings.Join(others, ", ")+" ("+group.Reason+")"), "; ")
}
