package plan

import "github.com/sapmigrate/sapmigrate/internal/storage/store"

// Seal adds a file to a plan. The caller puts its hash into the manifest.
func Seal[T any](w *Writer, content T) (store.Hash, error) {
	return store.Seal(w.store, folderOf(w.runID), content)
}

// Unseal reads a file that Seal has added.
func Unseal[T any](p *Plan, hash store.Hash) (T, error) {
	return store.Unseal[T](p.store, p.folder, hash)
}

// Store returns the store that has the plan.
func (p *Plan) Store() *store.Store { return p.store }
