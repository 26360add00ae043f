package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	leftOutPerPage  = 10_000
	leftOutExamples = 5
)

// Counts accounts for the rows of each table, and hands those that are in no object to keep, a page at a time.
// It warns of each table of the root or of a child whose rows cannot be traced.
func (s *Shaper) Counts(ctx context.Context, keep func([]spec.LeftOutRow) error) (counts []spec.TableCount, warnings []string, err error) {
	for t, table := range s.model.Tables {
		count := spec.TableCount{Table: table.Table, ReadBy: s.readBy[t]}
		if count.Read, err = s.Count(ctx, "SELECT count(*) FROM "+rawTable(t)); err != nil {
			return nil, nil, err
		}
		trace := s.model.trace(t)
		if len(trace.users) == 0 {
			count.NotCounted = "only the SQL reads this table, and no root or child has it as its source_table"
		} else if count.NotCounted = trace.obstacle(); count.NotCounted != "" {
			warnings = append(warnings, fmt.Sprintf("the rows of %s that are left out cannot be counted, so a row could be lost unnoticed: %s", table.Table, count.NotCounted))
		} else if err := s.leftOut(ctx, trace, &count, keep); err != nil {
			return nil, nil, fmt.Errorf("counting the rows of %s that are left out: %w", table.Table, err)
		}
		counts = append(counts, count)
	}
	return counts, warnings, nil
}

// trace follows the rows of one table into objects.
type trace struct {
	*Model
	table int
	// users lists the parts that have the table as their own.
	users []int
	// key is empty for a file without one. Its rows are then recognised by all their fields.
	key, fields []string
}

func (m *Model) trace(t int) trace {
	query := m.Tables[t].Query
	tr := trace{Model: m, table: t, key: system.Names(query.Schema.Key()), fields: query.Fields}
	for p, part := range m.parts {
		if part.table == t {
			tr.users = append(tr.users, p)
		}
	}
	return tr
}

func (t trace) identifyingFields() []string {
	if len(t.key) > 0 {
		return t.key
	}
	return t.fields
}

// takesEveryRow reports whether each row is a root, so that none can be left out. The table must have users.
func (t trace) takesEveryRow() bool { return t.users[0] == 0 && t.parts[0].sql == "" }

// obstacle says why the rows cannot be followed, if that is so.
func (t trace) obstacle() string {
	for _, p := range t.users {
		missing := slices.DeleteFunc(slices.Clone(t.identifyingFields()), func(name string) bool { return t.Schemas[p].Index(name) >= 0 })
		if len(missing) == 0 {
			continue
		}
		owner := "the root"
		if p > 0 {
			owner = "child " + t.parts[p].name
		}
		if len(t.key) == 0 {
			return fmt.Sprintf("the table has no key, and the sql of %s does not return whole rows. Select %s too", owner, strings.Join(missing, ", "))
		}
		return fmt.Sprintf("the sql of %s does not return the table's key. Select %s too", owner, strings.Join(missing, ", "))
	}
	return ""
}

func asText(name string) string { return duck.Name(name) + "::VARCHAR AS " + duck.Name(name) }

// used returns a query for the identifying fields of the rows that are in an object.
func (t trace) used() string {
	columns := duck.List(t.identifyingFields(), ", ", asText)
	return duck.List(t.users, " UNION ALL ", func(p int) string { return "SELECT " + columns + " FROM " + shapedTable(p) })
}

// rows returns a FROM clause for the rows that are in no object, under the name own.
func (t trace) rows() string {
	columns, used := duck.List(t.identifyingFields(), ", ", asText), t.used()
	if len(t.key) == 0 {
		return "(SELECT " + columns + " FROM " + rawTable(t.table) + " EXCEPT ALL (" + used + ")) own"
	}
	return rawTable(t.table) + " own ANTI JOIN (" + used + ") used ON " +
		duck.List(t.key, " AND ", func(name string) string { return "own." + duck.Name(name) + "::VARCHAR = used." + duck.Name(name) })
}

// shownFields returns the fields by which a person finds a row. Without a key, they are those that name its object.
func (t trace) shownFields() []string {
	if len(t.key) > 0 {
		return t.key
	}
	names := t.keyFields
	if p := t.users[0]; p > 0 {
		names = slices.Sorted(maps.Keys(t.parts[p].join))
	}
	if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(t.fields, name) }) {
		return t.fields
	}
	return names
}

// reason returns an expression for the spec.LeftOutReason of a row of own.
func (t trace) reason() string {
	text := func(reason spec.LeftOutReason) string { return duck.Text(string(reason)) }
	hasRoot, otherwise := []string{"FALSE"}, spec.LeftOutNotSelected
	for _, p := range t.users {
		part := t.parts[p]
		fields := slices.Sorted(maps.Keys(part.join))
		switch {
		case p == 0:
			return text(spec.LeftOutDropped)
		case part.sql == "":
			// Only the join can have left the row out.
		case slices.ContainsFunc(fields, func(name string) bool { return !t.isJoinedAsRead(p, name) }):
			otherwise = spec.LeftOutUnknown
		default:
			hasRoot = append(hasRoot, "EXISTS (FROM "+shapedTable(0)+" parent WHERE "+
				duck.List(fields, " AND ", func(name string) string { return t.joinCondition(p, name) })+")")
		}
	}
	return "CASE WHEN " + strings.Join(hasRoot, " OR ") + " THEN " + text(spec.LeftOutDropped) + " ELSE " + text(otherwise) + " END"
}

// isJoinedAsRead reports whether the table itself has a field of a child's join, with the type that the join compares.
func (t trace) isJoinedAsRead(p int, name string) bool {
	field, _ := t.Tables[t.table].Query.Schema.Field(name)
	return slices.Contains(t.fields, name) && typeOf(field) == t.parts[p].types[t.Schemas[p].Index(name)]
}

func (s *Shaper) leftOut(ctx context.Context, t trace, count *spec.TableCount, keep func([]spec.LeftOutRow) error) error {
	count.LeftOut = new(0)
	if t.takesEveryRow() {
		return nil
	}
	// The reasons sort with the dropped rows first.
	columns := `"#reason", ` + duck.List(t.shownFields(), ", ", duck.Name)
	rows := "SELECT " + t.reason() + ` AS "#reason", ` + duck.List(t.shownFields(), ", ", func(name string) string { return "own." + asText(name) }) + " FROM " + t.rows()
	if err := s.Exec(ctx, `CREATE OR REPLACE TABLE left_out AS SELECT row_number() OVER (ORDER BY `+columns+`) AS "#row", * FROM (`+rows+`) ORDER BY 1`); err != nil {
		return err
	}
	for {
		var page []spec.LeftOutRow
		err := s.Each(ctx, func(cells []*string) error {
			key := make(system.Row, len(cells)-1)
			for i, cell := range cells[1:] {
				if cell != nil {
					key[i] = *cell
				}
			}
			page = append(page, spec.LeftOutRow{Table: count.Table, Key: string(system.KeyOf(key)), Reason: spec.LeftOutReason(*cells[0])})
			return nil
		}, fmt.Sprintf(`SELECT %s FROM left_out WHERE "#row" BETWEEN %d AND %d ORDER BY "#row"`, columns, *count.LeftOut+1, *count.LeftOut+leftOutPerPage))
		if err != nil || len(page) == 0 {
			return err
		}
		for _, row := range page {
			addLeftOut(count, row)
		}
		if err := keep(page); err != nil || len(page) < leftOutPerPage {
			return err
		}
	}
}

func addLeftOut(count *spec.TableCount, row spec.LeftOutRow) {
	*count.LeftOut++
	switch row.Reason {
	case spec.LeftOutDropped:
		count.Dropped = cmp.Or(count.Dropped, &spec.Keys{})
		count.Dropped.Add(spec.Excerpt(row.Key), leftOutExamples)
	case spec.LeftOutNotSelected:
		count.NotSelected++
	case spec.LeftOutUnknown, spec.LeftOutMerged:
	}
}
