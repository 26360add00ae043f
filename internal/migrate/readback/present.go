package readback

import (
	"context"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/migrate/sabotage"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// CodeInTarget rejects an object that the target has and the ledger does not.
const CodeInTarget = "already_in_target"

// Unsent returns how to look for objects that have not been sent: by legacy
// reference, and by key where the target does not assign it.
func Unsent(layout *system.Layout, objects []system.Object) []Sought {
	sought := make([]Sought, len(objects))
	for i, object := range objects {
		sought[i] = Sought{Reference: object.Root().Pick(layout.Reference), Keys: known(layout.TargetKey(object.Root(), nil)), Rows: object.Rows}
	}
	return sought
}

// Sent returns how to look for what one commit has carried. rows may be nil.
func Sent(version ledger.Version, rows [][]system.Row) Sought {
	return Sought{Reference: version.Reference, Keys: known(version.TargetKey), Rows: rows}
}

func known(key system.Row) []system.Row {
	if key == nil {
		return nil
	}
	return []system.Row{key}
}

// Present returns, for each object that the target already has, why it must not be sent.
// This is what keeps a renamed migration or a lost ledger from loading anything twice.
func Present(ctx context.Context, target system.Finder, layout *system.Layout, objects []system.Object) (map[system.Key]spec.Message, error) {
	copies, err := Locate(ctx, target, layout, Unsent(layout, objects))
	if err != nil {
		return nil, err
	}
	present := map[system.Key]spec.Message{}
	for i, found := range copies {
		if len(found) > 0 && !sabotage.Disables(sabotage.Search) {
			present[objects[i].Key] = spec.Message{Code: CodeInTarget, Text: fmt.Sprintf(
				"the target already has it as %s %s, but the ledger does not say that this migration loaded it in this cycle. It is not sent, so that no duplicate is created. If it is this object, `sapmigrate adopt` takes it over",
				layout.Parts[0].Table, system.KeyOf(found[0].Key))}
		}
	}
	return present, nil
}
