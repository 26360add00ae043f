package valuecheck

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// checkTable is a table with the key fields by which it is searched. Rules that search alike share one.
type checkTable struct {
	name string
	// fields has one for each position of a key.
	fields []spec.Field
	// own and earlier hold what this migration and those before it will put in the table.
	own, earlier []*expectedRows
	// failure says why the table cannot be read. It is then not asked again.
	failure atomic.Pointer[error]
}

func (c *Checker) shareTable(r *rule) {
	if r.table == nil {
		return
	}
	id := r.table.name + " " + strings.Join(system.Names(r.table.fields), " ")
	if c.tables[id] == nil {
		c.tables[id] = r.table
	}
	r.table = c.tables[id]
}

// question asks whether a table has a row with a key.
type question struct {
	table *checkTable
	open  uint32
	key   system.Key
}

// mostAnswers bounds the memory for check tables such as that of all materials.
const mostAnswers = 200_000

// answers remembers what the target has said. When it is full it starts again, which costs only some more reads.
type answers struct {
	mu      sync.Mutex
	present map[question]bool
}

func (a *answers) get(q question) (present, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	present, known = a.present[q]
	return present, known
}

func (a *answers) add(more map[question]bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.present == nil || len(a.present)+len(more) > mostAnswers {
		a.present = map[question]bool{}
	}
	maps.Copy(a.present, more)
}

// positions lists those of a key's positions that are not open, in order.
func (t *checkTable) positions(open uint32) (positions []int) {
	for i := range t.fields {
		if (key{open: open}).has(i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// lacking returns the occurrences whose key the table does not have. It returns none if the table cannot be read.
func (c *Checker) lacking(ctx context.Context, table *checkTable, occurrences []occurrence) ([]occurrence, error) {
	questions := make([]question, len(occurrences))
	present, toAsk := map[question]bool{}, map[uint32][]system.Row{}
	for i, o := range occurrences {
		tuple := o.key.values.Pick(table.positions(o.key.open))
		q := question{table, o.key.open, system.KeyOf(tuple)}
		questions[i] = q
		if _, listed := present[q]; listed {
			continue
		}
		var known bool
		if present[q], known = c.answers.get(q); !known {
			toAsk[q.open] = append(toAsk[q.open], tuple)
		}
	}
	for open, tuples := range toAsk {
		if table.failure.Load() != nil {
			return nil, nil
		}
		answered, err := c.ask(ctx, table, open, tuples)
		if fault.IsPermanent(err) {
			table.failure.CompareAndSwap(nil, &err)
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		c.answers.add(answered)
		maps.Copy(present, answered)
	}
	var lacking []occurrence
	for i, o := range occurrences {
		if !present[questions[i]] {
			lacking = append(lacking, o)
		}
	}
	return lacking, nil
}

func (c *Checker) ask(ctx context.Context, table *checkTable, open uint32, tuples []system.Row) (map[question]bool, error) {
	// Find puts tuples that differ only in their last value into one list, so the checked value goes last.
	valueLast := func(row system.Row) system.Row { return slices.Concat(row[1:], row[:1]) }
	query := system.Query{Schema: system.Schema{Table: table.name}, Fields: valueLast(system.Row(system.Names(table.fields)).Pick(table.positions(open)))}
	answered, sought := make(map[question]bool, len(tuples)), make([]system.Row, len(tuples))
	for i, tuple := range tuples {
		answered[question{table, open, system.KeyOf(tuple)}], sought[i] = false, valueLast(tuple)
	}
	rows, err := c.authority.Find(ctx, query, sought)
	for _, row := range rows {
		last := len(row) - 1
		answered[question{table, open, system.KeyOf(slices.Concat(row[last:], row[:last]))}] = true
	}
	return answered, err
}
