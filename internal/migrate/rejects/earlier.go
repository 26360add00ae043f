package rejects

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// A file brings along the corrections that its run was given, because its cells show the corrected values and a dry run
// records nothing. The plan of its lines names them. A note names them too, for a sheet with no lines or with those of several plans.
const earlierNoteFormat = noteMark + " Keep this. Earlier corrections of %s: %s"

var earlierNotePattern = regexp.MustCompile("^" + fmt.Sprintf(regexp.QuoteMeta(earlierNoteFormat), `([\w-]+)`, `([0-9a-f]{64})`) + "$")

// earlierNotes returns the note of a plan that was given corrections, and nothing for any other.
func earlierNotes(frozen *plan.Plan) []string {
	if frozen == nil || frozen.CorrectionsToKeep() == "" {
		return nil
	}
	return []string{fmt.Sprintf(earlierNoteFormat, frozen.Definition.Name, frozen.CorrectionsToKeep())}
}

// notesIn returns the lines of a sheet that have only such a note.
func notesIn(rows [][]string) (notes []string) {
	for _, row := range rows {
		if len(row) == 1 && earlierNotePattern.MatchString(row[0]) {
			notes = append(notes, row[0])
		}
	}
	return notes
}

func (r *reader) readNotes(notes []string) {
	for _, note := range notes {
		if found := earlierNotePattern.FindStringSubmatch(note); found != nil && r.noted[found[1]] == "" {
			r.noted[found[1]] = found[2]
			r.addMigration(found[1])
		}
	}
}

// bringAlong puts a migration's earlier corrections before the file's own, which start from their results.
func (r *reader) bringAlong(migration string) error {
	id := r.noted[migration]
	if plans := r.plans[migration]; len(plans) == 1 {
		id = plans[0].CorrectionsToKeep()
	}
	earlier, err := plan.ReadCorrections(r.store, id)
	if err != nil {
		return fmt.Errorf("the earlier corrections of %s cannot be read, and would be lost: %w", migration, err)
	}
	earlier = slices.DeleteFunc(earlier, func(edit spec.Correction) bool {
		// The file's own addition has all added rows of its child.
		return edit.Added && r.additions[childRef{migration, system.Key(edit.Key), edit.Part}] != nil
	})
	if len(earlier) > 0 {
		r.corrections[migration] = append(earlier, r.corrections[migration]...)
	}
	return nil
}

// Continues reports whether one file's corrections include all those of another, as those of a later round do.
func Continues(later, earlier []spec.Correction) bool {
	has := make(map[spec.Correction]bool, len(later))
	for _, edit := range later {
		has[edit] = true
	}
	return !slices.ContainsFunc(earlier, func(edit spec.Correction) bool { return !has[edit] })
}
