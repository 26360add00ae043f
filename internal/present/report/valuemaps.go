package report

import "github.com/sapmigrate/sapmigrate/internal/model/valuemap"

// gatherMaps moves the entries of the migrations' value maps to the wave.
func (r *Report) gatherMaps() {
	for _, m := range r.Migrations {
		r.ValueMaps = valuemap.Gather(r.ValueMaps, m.Name, m.ValueMaps)
		for i := range m.ValueMaps {
			m.ValueMaps[i].Entries = nil
		}
	}
}
