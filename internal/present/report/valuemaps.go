package report

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/spec"
)

// gatherMaps moves the entries of the migrations' value maps to the wave, which so has each version of a map once.
// A map that is masked for one migration is masked for all.
func (r *Report) gatherMaps() {
	masked := map[string]bool{}
	for _, m := range r.Migrations {
		for i, used := range m.ValueMaps {
			m.ValueMaps[i].Entries = nil
			at := slices.IndexFunc(r.ValueMaps, func(other spec.MapContents) bool { return other.Name == used.Name && other.Checksum == used.Checksum })
			if at < 0 {
				at, r.ValueMaps = len(r.ValueMaps), append(r.ValueMaps, used)
				r.ValueMaps[at].UsedFor = nil
			}
			for _, place := range used.UsedFor {
				r.ValueMaps[at].UsedFor = append(r.ValueMaps[at].UsedFor, m.Name+": "+place)
			}
			masked[used.Name] = masked[used.Name] || used.Masked
		}
	}
	for i, used := range r.ValueMaps {
		if masked[used.Name] {
			r.ValueMaps[i].Masked, r.ValueMaps[i].Entries = true, nil
		}
	}
}
