package profiler

import (
	"context"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// filterTally counts the rows that fail each filter. It takes pages from several sessions at once.
type filterTally struct {
	passes []func([]string) bool

	mu            sync.Mutex
	filters       []profile.Filter
	rows, passing int
}

func (t *filterTally) add(rows []system.Row) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rows += len(rows)
	for _, row := range rows {
		failed, last := 0, 0
		for i, passes := range t.passes {
			if !passes(row) {
				t.filters[i].Removes++
				failed, last = failed+1, i
			}
		}
		switch failed {
		case 0:
			t.passing++
		case 1:
			t.filters[last].Alone++
		}
	}
	return nil
}

// countFilters finds what each of a table's filters removes. The rows in scope were selected by the
// source, as they are in a run. The others are counted from a second read, of the filters' fields only.
func (m *migration) countFilters(ctx context.Context, from snapshot.Snapshot, t int) error {
	s, table := m.subjects[t], m.Model.Tables[t]
	if len(table.Filters) == 0 {
		s.Scope.Unfiltered = &s.Scope.Read
		return nil
	} else if tablename.Runs(table.Table) {
		s.notef("What the filters remove is not counted, because that would run the program again")
		return nil
	}
	names := table.Query.Where.Fields()
	fields := make([]spec.Field, len(names))
	for i, name := range names {
		fields[i], _ = table.Query.Schema.Field(name)
	}
	tally := &filterTally{}
	for _, text := range table.Filters {
		alone, err := system.NewQuery(ctx, s.source, spec.Source{System: table.System, Table: table.Table, Filters: []string{text}}, nil)
		if err != nil {
			return err
		}
		tally.passes, tally.filters = append(tally.passes, filter.Matcher(alone.Where, fields)), append(tally.filters, profile.Filter{Text: text})
	}
	if err := from.ReadUnfiltered(ctx, m.Model, t, s.source, names, tally.add); fault.IsPermanent(err) {
		s.notef("What the filters remove is not counted, because the table cannot be read without them: %v", m.masks.hide(err))
		return nil
	} else if err != nil {
		return err
	}
	s.Scope.Unfiltered, s.Scope.Filters = &tally.rows, tally.filters
	if tally.passing != s.Scope.Read {
		s.notef("The source has selected %s, but %d pass the filters in a second read. The table has changed in between, or the source compares values "+
			"in its own way, as it may for NULL. So the figures of the filters are not exact", spec.Plural(s.Scope.Read, "row"), tally.passing)
	}
	return nil
}
