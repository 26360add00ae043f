package staging

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/connector/database"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// codeStaged refuses an object whose key some table has rows for.
const codeStaged = "already_staged"

type writer struct {
	db         *database.DB
	layout     *system.Layout
	structures []structure
	replace    bool
}

func (w *writer) TestMethod() string { return "an insert that is rolled back" }

func (w *writer) Test(ctx context.Context, objects []system.Object) (system.Answer, error) {
	trial, err := w.Begin(ctx)
	if err != nil {
		return system.Answer{}, err
	}
	defer trial.Rollback(ctx)
	return trial.Send(ctx, objects)
}

func (w *writer) Begin(ctx context.Context) (system.Unit, error) {
	tx, err := w.db.Begin(ctx)
	if err != nil {
		return nil, err
	}
	return unit{w, tx}, nil
}

type unit struct {
	*writer
	tx *database.Tx
}

// Send writes the root first. An attempt that has outlived its time may hold the same objects,
// unseen until it commits: the root's primary key makes the second writer wait and then fail.
// Without a key, or where the second has to replace what the first wrote, writers take turns.
func (u unit) Send(ctx context.Context, objects []system.Object) (system.Answer, error) {
	if root := u.structures[0].table; u.replace || !hasPrimaryKey(root) {
		if err := u.tx.Lock(ctx, root); err != nil {
			return system.Answer{}, err
		}
	}
	if answer, err := u.makeRoom(ctx, objects); err != nil || answer.Refused() {
		return answer, err
	}
	for p, rows := range u.layout.Tables(objects) {
		if err := u.tx.Insert(ctx, u.structures[p].table, rows.Fields, rows.Rows); err != nil {
			return u.db.Answer(err)
		}
	}
	return system.Answer{}, nil
}

// makeRoom makes sure that no table has rows of the objects. The cockpit would take even a stray child row as theirs.
func (u unit) makeRoom(ctx context.Context, objects []system.Object) (system.Answer, error) {
	if u.replace {
		for _, s := range slices.Backward(u.structures) {
			if err := u.tx.Delete(ctx, s.table, s.owner, s.owners(objects)); err != nil {
				return u.db.Answer(err)
			}
		}
		return system.Answer{}, nil
	}
	for p, s := range u.structures {
		staged, err := u.tx.Find(ctx, s.table, s.owner, s.owners(objects))
		if err != nil {
			return u.db.Answer(err)
		}
		if len(staged) > 0 {
			text := u.layout.Parts[p].Table + " has rows for this key already. Delete them, or set replace"
			return system.Answer{Refusals: []spec.Message{{Code: codeStaged, Text: text}}}, nil
		}
	}
	return system.Answer{}, nil
}

func (u unit) Commit(ctx context.Context) (system.Answer, error) {
	return u.db.Answer(u.tx.Commit(ctx))
}

func (u unit) Rollback(ctx context.Context) { u.tx.Rollback(ctx) }
