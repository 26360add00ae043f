package plan

import "github.com/sapmigrate/sapmigrate/spec"

// UseMaps adds the named value maps that the plan is made with.
func (w *Writer) UseMaps(maps []spec.MapContents) (err error) {
	if len(maps) > 0 {
		w.Manifest.ValueMaps, err = Seal(w, maps)
	}
	return err
}

// NamedMaps returns the named value maps that the plan was made with.
func (p *Plan) NamedMaps() ([]spec.MapContents, error) {
	if p.ValueMaps == "" {
		return nil, nil
	}
	return Unseal[[]spec.MapContents](p, p.ValueMaps)
}
