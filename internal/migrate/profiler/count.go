package profiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mostGroups bounds the groups that are listed.
const mostGroups = 1000

// counter works on the view "profiled". An engine counts one field at a time, so its memory does not grow with the table's width.
type counter struct {
	*duck.Engine
	table *profile.Table
	// rows is the view's FROM clause, and scratch the folder below which an engine spills.
	rows, scratch string
}

// count fills in the figures of a table, whose fields are listed. rows is a FROM clause with all of them as text, or empty for no rows.
func count(ctx context.Context, in snapshot.Snapshot, rows string, table *profile.Table, by []string, top int) error {
	if rows == "" {
		rows = "(SELECT " + duck.List(table.Fields, ", ", func(f profile.Field) string { return "'' AS " + duck.Name(f.Name) }) + " LIMIT 0)"
	}
	c := counter{table: table, rows: rows, scratch: in.Store.Scratch(in.Folder())}
	return c.withEngine(ctx, func(c counter) error { return c.countAll(ctx, by, top) })
}

// withEngine gives work a copy of the counter that has an engine of its own.
func (c counter) withEngine(ctx context.Context, work func(counter) error) (err error) {
	if c.Engine, err = duck.Open(ctx, c.scratch); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	// Most columns are read once, so a cache of the files would only fill the memory.
	const settings = "SET parquet_metadata_cache = true; SET enable_external_file_cache = false; SET preserve_insertion_order = false"
	if err := errors.Join(c.SpareMemory(ctx, 1), c.Exec(ctx, settings+"; CREATE VIEW profiled AS FROM "+c.rows)); err != nil {
		return err
	}
	return work(c)
}

func (c counter) countAll(ctx context.Context, by []string, top int) error {
	if err := c.countRows(ctx); err != nil {
		return err
	}
	empty, err := c.neverFilled(ctx)
	if err != nil {
		return err
	}
	filled := make(chan *profile.Field, len(c.table.Fields))
	for i := range c.table.Fields {
		if !slices.Contains(empty, i) {
			filled <- &c.table.Fields[i]
		}
	}
	close(filled)
	if err := c.countFields(ctx, filled, top); err != nil {
		return err
	}
	for i := range c.table.Fields {
		field := &c.table.Fields[i]
		if field.Type == spec.Cell && len(field.Frequent) > 0 {
			if err := c.findRangeOfCells(ctx, field); err != nil {
				return fmt.Errorf("finding the range of %s in %s: %w", field.Name, c.table.Name, err)
			}
		}
		if field.Distinct == field.Filled && field.Distinct > top {
			field.Frequent = nil
		}
	}
	if len(by) == 0 {
		return nil
	}
	return c.countGroups(ctx, by)
}

// isFilled is a condition that fails for a blank, and for the initial value of the field's type.
func isFilled(field spec.Field) string {
	const postingPeriod = "ACCP"
	name := duck.Name(field.Name)
	switch {
	case field.Type == spec.Cell:
		// Saving a file again turns 0.00 and 00000000 into 0, so all spellings of zero count alike.
		return "(ltrim(" + name + ", '0.,:/- ') <> '' OR (NOT contains(" + name + ", '0') AND trim(" + name + ") <> ''))"
	case abap.IsNumber(field.Type) || slices.Contains([]spec.DataType{spec.Fltp, spec.Numc, spec.Dats, spec.Tims, spec.Raw, postingPeriod}, field.Type):
		// ltrim is slow. All that it trims sorts before 1, so a comparison settles most values without it.
		return "if(" + name + " >= '" + strings.Repeat("0", mostDigits) + "1', TRUE, ltrim(" + name + ", '0.- ') <> '')"
	}
	return name + " <> ''"
}

func (c counter) field(name string) (profile.Field, bool) {
	at := slices.IndexFunc(c.table.Fields, func(f profile.Field) bool { return strings.EqualFold(f.Name, name) })
	if at < 0 {
		return profile.Field{}, false
	}
	return c.table.Fields[at], true
}

func (c counter) isFlagged() string {
	if c.table.Flagged == nil {
		return "FALSE"
	}
	return duck.List(c.table.Flagged.Flags, " OR ", func(flag profile.Flag) string {
		if flag.Value != "" {
			return duck.Name(flag.Field) + " = " + duck.Text(flag.Value)
		}
		field, _ := c.field(flag.Field)
		return isFilled(field.Field)
	})
}

// number reads a count. NULL, which is the sum of no rows, is zero.
func number(cell *string) int {
	count, _ := strconv.Atoi(text(cell))
	return count
}

func text(cell *string) string {
	if cell == nil {
		return ""
	}
	return *cell
}

func (c counter) countRows(ctx context.Context) error {
	return c.Each(ctx, func(cells []*string) error {
		if c.table.Rows = number(cells[0]); c.table.Flagged != nil {
			c.table.Flagged.Rows = number(cells[1])
		}
		return nil
	}, "SELECT count(*), count(*) FILTER ("+c.isFlagged()+") FROM profiled")
}

// neverFilled returns the positions of the fields that have no value. Most fields of an SAP table are such, and
// one query for all of them is quicker than one for each. A look at the first rows keeps most others out of that query.
func (c counter) neverFilled(ctx context.Context) (empty []int, err error) {
	for i := range c.table.Fields {
		empty = append(empty, i)
	}
	for _, rows := range []string{"(FROM profiled LIMIT 1000)", "profiled"} {
		if len(empty) == 0 || err != nil {
			break
		}
		candidates := empty
		empty = nil
		err = c.Each(ctx, func(cells []*string) error {
			for i, cell := range cells {
				if text(cell) != "true" {
					empty = append(empty, candidates[i])
				}
			}
			return nil
		}, "SELECT "+duck.List(candidates, ", ", func(i int) string { return "bool_or(" + isFilled(c.table.Fields[i].Field) + ")::VARCHAR" })+" FROM "+rows)
	}
	return empty, err
}

// valuesOf is a query for a field's distinct values, with their numbers of rows.
func valuesOf(field spec.Field) string {
	// The count in the condition makes DuckDB test each distinct value, and not each row.
	return `SELECT ` + duck.Name(field.Name) + `, count(*) AS "#rows" FROM profiled GROUP BY 1 HAVING if(count(*) > 0, ` + isFilled(field) + `, FALSE)`
}

// countFields shares the fields of a large table among engines of one thread each.
// That is quicker than an engine whose threads share each field, and must then combine their counts.
func (c counter) countFields(ctx context.Context, fields chan *profile.Field, top int) (err error) {
	const mostRowsForOne = 10_000
	if c.table.Rows > mostRowsForOne {
		if fields, err = c.countSideBySide(ctx, fields, top); err != nil || len(fields) == 0 {
			return err
		}
		if err := c.Exec(ctx, "SET threads = 1; SET memory_limit = '640MB'"); err != nil {
			return err
		}
	}
	for field := range fields {
		if err := c.countField(ctx, field, top); err != nil {
			return err
		}
	}
	return nil
}

// countSideBySide returns the fields that need more memory than it gives, as many different long texts do.
func (c counter) countSideBySide(ctx context.Context, fields chan *profile.Field, top int) (chan *profile.Field, error) {
	const engines = 2
	left := make(chan *profile.Field, len(fields))
	defer close(left)
	group, ctx := errgroup.WithContext(ctx)
	work := func(own counter) error {
		if err := own.Exec(ctx, "SET threads = 1; SET memory_limit = '192MB'"); err != nil {
			return err
		}
		for field := range fields {
			if err := own.countField(ctx, field, top); duck.IsOutOfMemory(err) {
				left <- field
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	for range engines {
		group.Go(func() error { return c.withEngine(ctx, work) })
	}
	return left, group.Wait()
}

func (c counter) countField(ctx context.Context, field *profile.Field, top int) error {
	name, longest := duck.Name(field.Name), "0"
	if abap.IsText(field.Type) {
		longest = "max(length(" + name + "))"
	}
	size, extremes := rangeOf(field.Field)
	err := c.Each(ctx, func(cells []*string) error {
		field.Filled, field.Distinct, field.Longest = number(cells[0]), number(cells[1]), number(cells[2])
		if !field.Masked && field.Filled > 0 {
			field.Min, field.Max = spec.Excerpt(text(cells[3])), spec.Excerpt(text(cells[4]))
			field.Frequent = append(field.Frequent, profile.Value{Value: spec.Excerpt(text(cells[5])), Rows: number(cells[6])})
		}
		return nil
	}, fmt.Sprintf(`WITH counted AS MATERIALIZED (%s)
		FROM (SELECT sum("#rows")::BIGINT, count(*), %s, %s FROM (SELECT *, %s AS "#size" FROM counted))
		LEFT JOIN (FROM counted ORDER BY 2 DESC, 1 LIMIT %d) ON TRUE ORDER BY 7 DESC, 6`, valuesOf(field.Field), longest, extremes, size, top))
	if err != nil {
		return fmt.Errorf("counting the values of %s in %s: %w", field.Name, c.table.Name, err)
	}
	return nil
}

func (c counter) countGroups(ctx context.Context, by []string) (err error) {
	groups := &profile.Groups{Largest: []profile.Group{}}
	var fields []profile.Field
	for _, name := range by {
		field, readable := c.field(name)
		if !readable {
			return fmt.Errorf("the rows of %s cannot be grouped by %s, because that field cannot be read", c.table.Name, name)
		}
		fields, groups.By = append(fields, field), append(groups.By, field.Name)
	}
	c.table.Groups = groups
	names := duck.List(groups.By, ", ", duck.Name)
	if groups.Count, err = c.Count(ctx, "SELECT count(*) FROM (SELECT DISTINCT "+names+" FROM profiled)"); err != nil {
		return err
	}
	filled := duck.List(c.table.Fields, ", ", func(f profile.Field) string {
		if f.Filled == 0 || f.Filled == c.table.Rows {
			// The answer is known, so the column need not be read.
			return fmt.Sprintf("count(*) * %d", min(f.Filled, 1))
		}
		return "count_if(" + isFilled(f.Field) + ")::BIGINT"
	})
	return c.Each(ctx, func(cells []*string) error {
		group := profile.Group{Rows: number(cells[0]), Flagged: number(cells[1]), Descriptions: make([]string, len(fields))}
		for i, field := range fields {
			if group.Values = append(group.Values, mask.Hidden); !field.Masked {
				group.Values[i] = spec.Excerpt(text(cells[2+i]))
			}
		}
		for _, cell := range cells[2+len(fields):] {
			group.Filled = append(group.Filled, number(cell))
		}
		groups.Largest = append(groups.Largest, group)
		return nil
	}, fmt.Sprintf(`SELECT count(*), count(*) FILTER (%s), %s, %s FROM profiled
		SEMI JOIN (SELECT %[2]s FROM profiled GROUP BY ALL ORDER BY count(*) DESC, %[2]s LIMIT %[4]d) USING (%[2]s)
		GROUP BY %[2]s ORDER BY 1 DESC, %[2]s`, c.isFlagged(), names, filled, mostGroups))
}
