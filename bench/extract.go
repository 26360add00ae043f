package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

const extractSessions = 8

// meter counts the rows that come over a connection, and keeps the calls for whole rows.
type meter struct {
	sap.Connector
	keyFields int

	mu            sync.Mutex
	full, keyOnly int
	function      *sap.Function
	pages         []sap.Params
}

func (m *meter) wrap(connector sap.Connector) sap.Connector {
	m.Connector = connector
	return m
}

func (m *meter) Connect(ctx context.Context, logon sessions.Logon) (sap.Session, error) {
	session, err := m.Connector.Connect(ctx, logon)
	return metered{session, m}, err
}

type metered struct {
	sap.Session
	meter *meter
}

func (s metered) Call(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error) {
	out, err := s.Session.Call(ctx, function, in)
	m, rows := s.meter, len(out.Tables["DATA"])
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(in.Tables["FIELDS"]) <= m.keyFields {
		m.keyOnly += rows
	} else {
		m.full, m.function, m.pages = m.full+rows, function, append(m.pages, in)
	}
	return out, err
}

// snapshotOf copies a table into a snapshot, requires that number of rows there, and returns the seconds that the copying took.
func (l *testbed) snapshotOf(source system.Source, table string, sessions, rows int) float64 {
	copied := snapshot.Snapshot{Store: l.environment().Store, RunID: rand.Text()}
	var files []string
	seconds := timed(func() {
		files = must(copied.Copy(l.ctx, 0, source, must(system.NewQuery(l.ctx, source, spec.Source{Table: table}, nil)), sessions))
	})
	for i, file := range files {
		files[i] = copied.Store.Path(file)
	}
	e := must(duck.Open(l.ctx, ""))
	defer e.Close()
	if kept := must(e.Count(l.ctx, "SELECT count(*) FROM "+duck.Parquet(files))); kept != rows {
		check(fmt.Errorf("the snapshot has %d rows, but the table has %d", kept, rows))
	}
	check(copied.Discard())
	return seconds
}

func extract(l *testbed) {
	t := numbered("ZBENCH", 30, l.size(1_000_000))
	address := l.simulate("ecc", extractSessions, "--latency", "20ms", "--reader", "current", "--data", l.data("ecc", t))
	m := &meter{keyFields: len(t.key)}
	ours := l.snapshotOf(reader.New(connect(address, extractSessions, m.wrap)), t.name, extractSessions, t.rows)
	client := connect(address, extractSessions, nil)
	var fields atomic.Int64
	bare := timed(func() {
		var pages errgroup.Group
		pages.SetLimit(extractSessions)
		for _, page := range m.pages {
			pages.Go(func() error {
				out, err := client.Call(l.ctx, m.function, page)
				fields.Add(int64(decode(out)))
				return err
			})
		}
		check(pages.Wait())
	})
	if int(fields.Load()) != t.rows*t.columns {
		check(fmt.Errorf("the bare client has decoded %d values of %d", fields.Load(), t.rows*t.columns))
	}
	l.atLeast("share of a bare client's rate", bare/ours, 0.70, fmt.Sprintf("bare %.1f s; sapmigrate %.1f s, %.0f rows a second", bare, ours, float64(t.rows)/ours))
}

// decode splits a page's rows into values, checks nothing, and counts them.
func decode(page sap.Params) (values int) {
	for _, line := range page.Tables["DATA"] {
		row := strings.Split(line["WA"], "|")
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		values += len(row)
	}
	return values
}

func extractUnsorted(l *testbed) {
	rows := l.size(1_000_000)
	for _, t := range []table{
		{name: "ZCLUSTERED", key: []spec.Field{{Name: "ID", Type: spec.Numc, Length: 10}}, keyOf: func(row int) []string {
			// Half of all keys are in one number range, a quarter in the next, and so on.
			numberRange := 0
			for ; row%2 == 1; row /= 2 {
				numberRange++
			}
			return []string{fmt.Sprintf("%02d%08d", 3*numberRange, row/2)}
		}},
		{name: "ZTEXT", key: []spec.Field{{Name: "ID", Type: spec.Char, Length: 24}}, keyOf: func(row int) []string {
			return []string{fmt.Sprintf("%s-%.8x", []string{"PUMP", "Valve", "4711", "zz"}[row%4], sha256.Sum256(fmt.Append(nil, row)))}
		}},
		{
			name: "ZCOMPOSITE", key: []spec.Field{{Name: "BUKRS", Type: spec.Char, Length: 4}, {Name: "BELNR", Type: spec.Char, Length: 10}, {Name: "BUZEI", Type: spec.Numc, Length: 3}},
			keyOf: func(row int) []string {
				return []string{[]string{"1000", "1000", "1000", "2000"}[row/5%4], fmt.Sprintf("%010d", row/5), fmt.Sprintf("%03d", row%5)}
			},
		},
	} {
		l.isolated(func(l *testbed) {
			t.columns, t.rows = 30, rows
			address := l.simulate("ecc", extractSessions, "--latency", "20ms", "--reader", "classic", "--data", l.data("ecc", t))
			m := &meter{keyFields: len(t.key)}
			seconds := l.snapshotOf(reader.New(connect(address, extractSessions, m.wrap)), t.name, extractSessions, rows)
			l.atMost(t.name+": full rows for each one kept", float64(m.full)/float64(rows), 1.05, fmt.Sprintf("%.1f s", seconds))
			l.atMost(t.name+": key-only rows for each one kept", float64(m.keyOnly)/float64(rows), 2.2, "")
		})
	}
}
