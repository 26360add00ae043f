package plan

import (
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

// LeaveOut adds source rows that are in no object.
func (w *Writer) LeaveOut(rows []spec.LeftOutRow) error {
	hash, err := store.Seal(w.store, folderOf(w.runID), rows)
	w.Manifest.LeftOut = append(w.Manifest.LeftOut, hash)
	return err
}

// EachLeftOut calls visit with each source row that is in no object.
func (p *Plan) EachLeftOut(visit func(spec.LeftOutRow) error) error {
	if p.Format == 1 {
		return fault.Permanentf("an older sapmigrate made this plan, and did not keep the rows that are left out. Start a dry run to list them")
	}
	for _, hash := range p.LeftOut {
		rows, err := store.Unseal[[]spec.LeftOutRow](p.store, p.folder, hash)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}
