package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// holding is what the target has of an object for which the plan has no values.
type holding struct {
	copies int
	// parts holds the rows of each part as one text.
	parts []string
}

func (r *reconciler) holdings(ctx context.Context, layout *system.Layout, sought []readback.Sought) ([]holding, error) {
	var stored []readback.Fields
	for p, part := range layout.Parts {
		if names := part.StoredNames(); len(names) > 0 {
			stored = append(stored, readback.Fields{Part: p, Names: names})
		}
	}
	tables, err := readback.AllRows(ctx, r.Target, layout, sought, stored)
	if err != nil {
		return nil, err
	}
	held := make([]holding, len(sought))
	for i := range held {
		for _, table := range tables {
			held[i].parts = append(held[i].parts, fmt.Sprintf("%q", slices.SortedFunc(slices.Values(table[i]), slices.Compare)))
		}
		if len(tables) > 0 {
			held[i].copies = len(tables[0][i])
		}
	}
	return held, nil
}

// readUnconverted notes the holding of each object that the plan could not convert.
func (r *reconciler) readUnconverted(ctx context.Context, layout *system.Layout, objects []*object) error {
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return o.rows != nil })
	if len(objects) == 0 {
		return nil
	}
	held, err := r.holdings(ctx, layout, soughtOf(objects))
	for i := range held {
		objects[i].held = held[i]
	}
	return err
}
