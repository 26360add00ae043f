package staging

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/staging/stagingtest"
	"github.com/sapmigrate/sapmigrate/internal/connector/database"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

const (
	keyless = `"ID" varchar(10), "NAME" varchar(5), "KIND" varchar(4) NOT NULL DEFAULT 'std'`
	keyed   = keyless + `, PRIMARY KEY ("ID")`
)

// fixture is the object Z_ORDER of project M01.
type fixture struct {
	*stagingtest.Database
	t          testing.TB
	def        spec.Definition
	head, item string
	parameters string
}

func newFixture(t *testing.T, headColumns string) *fixture {
	t.Parallel()
	return newOrders(t, headColumns)
}

func newOrders(t testing.TB, headColumns string) *fixture {
	f := &fixture{Database: stagingtest.New(t), t: t, def: spec.Definition{TargetObject: "Z_ORDER", TargetTable: "S_HEAD", KeyFields: []string{"ID"}}}
	f.head = f.AddStructure("M01", "Z_ORDER_M01", "S_HEAD", headColumns)
	f.item = f.AddStructure("M01", "Z_ORDER_M01", "S_/X/ITEM", `"HEAD" varchar(10), "POS" int CHECK ("POS" > 0)`)
	return f
}

func (f *fixture) area() Area {
	address, err := url.Parse(f.URL + f.parameters)
	require.NoError(f.t, err)
	db, err := database.Open(database.Config{
		Name: "cockpit", Address: address, TLS: &tls.Config{MinVersion: tls.VersionTLS12}, Connections: 2,
		Logon: func() (string, string, error) { return f.User, f.Password, nil },
	})
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, db.Close()) })
	return Area{DB: db, Name: "cockpit", Project: address.Query().Get("project")}
}

func layout() *system.Layout {
	return &system.Layout{Key: []system.KeyField{{Field: spec.Field{Name: "ID"}}}, Parts: []system.Part{
		{Table: "S_HEAD", Columns: []system.Column{{Stored: "ID"}, {Stored: "NAME"}}},
		{Table: "S_/X/ITEM", Columns: []system.Column{{Stored: "POS"}}, Path: []system.Hop{{Fields: []string{"HEAD"}, ParentFields: []string{"ID"}}}},
	}}
}

func (f *fixture) prepare(layout *system.Layout) (system.Writer, error) {
	return f.area().Target(f.def).Prepare(f.t.Context(), f.def, layout)
}

func (f *fixture) begin() system.Unit {
	w, err := f.prepare(layout())
	require.NoError(f.t, err)
	u, err := w.Begin(f.t.Context())
	require.NoError(f.t, err)
	f.t.Cleanup(func() { u.Rollback(context.Background()) })
	return u
}

func order(id, name string, positions ...string) system.Object {
	object := system.Object{Key: system.Key(id), Rows: [][]system.Row{{{id, name}}, nil}}
	for _, position := range positions {
		object.Rows[1] = append(object.Rows[1], system.Row{position})
	}
	return object
}

func sendAndCommit(ctx context.Context, u system.Unit, objects ...system.Object) (system.Answer, error) {
	defer u.Rollback(ctx)
	if answer, err := u.Send(ctx, objects); err != nil || answer.Refused() {
		return answer, err
	}
	return u.Commit(ctx)
}

// stage returns the code of the refusal, if there is one.
func (f *fixture) stage(objects ...system.Object) string {
	answer, err := sendAndCommit(f.t.Context(), f.begin(), objects...)
	require.NoError(f.t, err)
	if answer.Refused() {
		return answer.Refusals[0].Code
	}
	return ""
}

func (f *fixture) staged() []string {
	return append(f.Rows(`SELECT "ID", "NAME" FROM `+f.head), f.Rows("SELECT * FROM "+f.item)...)
}

func requirePermanent(t *testing.T, err error, text string) {
	t.Helper()
	require.ErrorContains(t, err, text)
	require.True(t, fault.IsPermanent(err), "%v", err)
}

func TestABatchIsStagedWholeOrNotAtAll(t *testing.T) {
	f := newFixture(t, keyed)
	require.Equal(t, "SQL 23514", f.stage(order("A", "a", "1"), order("B", "b", "0")))
	require.Equal(t, "SQL 22001", f.stage(order("A", "too long")))
	w, err := f.prepare(layout())
	require.NoError(t, err)
	answer, err := w.Test(t.Context(), []system.Object{order("A", "a", "1")})
	require.NoError(t, err)
	require.False(t, answer.Refused())
	require.Empty(t, f.staged())

	require.Empty(t, f.stage(order("A", "');--", "1", "2"), order("B", "")))
	require.Equal(t, []string{"A|');--", "B|", "A|1", "A|2"}, f.staged())
	require.Equal(t, []string{"std", "std"}, f.Rows(`SELECT "KIND" FROM `+f.head), "an unmapped column keeps its default")
}

func TestABatchMayHaveMoreValuesThanAStatement(t *testing.T) {
	f := newFixture(t, keyed)
	positions := make([]string, 40000)
	for i := range positions {
		positions[i] = fmt.Sprint(i + 1)
	}
	require.Empty(t, f.stage(order("A", "a", positions...)))
	require.Equal(t, []string{"40000|40000"}, f.Rows(`SELECT count(*), count(DISTINCT "POS") FROM `+f.item))
}

func TestARefusedCommitIsAnAnswer(t *testing.T) {
	f := newFixture(t, keyed+`, UNIQUE ("NAME") DEFERRABLE INITIALLY DEFERRED`)
	require.Equal(t, "SQL 23505", f.stage(order("A", "a"), order("B", "a")))
	require.Empty(t, f.staged())
}

func TestABrokenConnectionIsNoAnswer(t *testing.T) {
	f := newFixture(t, keyed)
	u := f.begin()
	_, err := u.Send(t.Context(), []system.Object{order("A", "a")})
	require.NoError(t, err)
	f.Exec("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'sapmigrate'")
	_, err = u.Commit(t.Context())
	require.Error(t, err)
	require.False(t, fault.IsPermanent(err))
	require.Empty(t, f.staged())
}

func TestOnlyReplaceTouchesRowsThatAreThere(t *testing.T) {
	f := newFixture(t, keyless)
	require.Empty(t, f.stage(order("A", "old", "1", "2"), order("B", "b", "1")))
	f.Exec("INSERT INTO " + f.item + " VALUES ('C', 9)")
	require.Equal(t, codeStaged, f.stage(order("A", "new")))
	require.Equal(t, codeStaged, f.stage(order("C", "c")))

	f.def.Replace = true
	require.Equal(t, "SQL 23514", f.stage(order("B", "bad", "0")))
	require.Empty(t, f.stage(order("A", "new", "3"), order("C", "c")))
	require.Equal(t, []string{"A|new", "B|b", "C|c", "A|3", "B|1"}, f.staged())
}

func TestAnAttemptThatOutlivesItsTimeStagesNothingTwice(t *testing.T) {
	for name, c := range map[string]struct {
		columns string
		replace bool
	}{"key": {keyed, false}, "no key": {keyless, false}, "key, replace": {keyed, true}, "no key, replace": {keyless, true}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.columns)
			f.def.Replace = c.replace
			stalled, next := f.begin(), f.begin()
			_, err := stalled.Send(t.Context(), []system.Object{order("A", "a", "1")})
			require.NoError(t, err)

			var answer system.Answer
			done := make(chan error)
			go func() {
				var err error
				answer, err = sendAndCommit(t.Context(), next, order("A", "a", "1"))
				done <- err
			}()
			require.Eventually(t, func() bool {
				return len(f.Rows("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")) > 0
			}, time.Minute, 10*time.Millisecond)
			_, err = stalled.Commit(t.Context())
			require.NoError(t, err)
			require.NoError(t, <-done)
			require.Equal(t, !c.replace, answer.Refused())
			require.Equal(t, []string{"A|a", "A|1"}, f.staged())
		})
	}
}

func TestRowsGoToTheURLsClientAlone(t *testing.T) {
	f := newFixture(t, `"MANDT" varchar(3) NOT NULL, `+keyless)
	for _, f.parameters = range []string{"", "&client=all"} {
		_, err := f.prepare(layout())
		requirePermanent(t, err, "&client=100")
	}
	f.Exec("INSERT INTO " + f.head + " VALUES ('200', 'A', 'other')")
	f.parameters, f.def.Replace = "&client=100", true
	require.Empty(t, f.stage(order("A", "own")))
	require.Equal(t, []string{"100|A|own|std", "200|A|other|std"}, f.Rows("SELECT * FROM "+f.head))

	target := f.area().Target(f.def)
	schema, err := target.Describe(t.Context(), "S_HEAD")
	require.NoError(t, err)
	require.Equal(t, []string{"ID", "NAME", "KIND"}, system.Names(schema.Fields))
	found, err := target.Find(t.Context(), system.Query{Schema: schema, Fields: []string{"ID", "NAME"}}, []system.Row{{"A"}})
	require.NoError(t, err)
	require.Equal(t, []system.Row{{"A", "own"}}, found)
}

func TestPrepareRefusesWhatCouldNotBeStagedSafely(t *testing.T) {
	f := newFixture(t, keyless)
	noKey, untied := layout(), layout()
	noKey.Key, untied.Parts[1].Path[0].ParentFields = nil, []string{"NAME"}
	f.Exec("ALTER TABLE " + f.item + ` ADD "UNIT" varchar(3) NOT NULL, ADD "DAY" date NOT NULL`)
	for text, layout := range map[string]*system.Layout{
		"S_HEAD: its table has no primary key": noKey, "must carry the key field ID": untied, "S_/X/ITEM: nothing is mapped to UNIT, DAY": layout(),
	} {
		_, err := f.prepare(layout)
		requirePermanent(t, err, text)
	}
}

func TestKeyFieldsStandInForAPrimaryKey(t *testing.T) {
	f := newFixture(t, keyless)
	key := func(keyFields ...string) []string {
		f.def.KeyFields, f.def.FieldMapping = keyFields, []spec.FieldMapping{{SourceField: "VBELN", TargetField: "ID"}}
		schema, err := f.area().Target(f.def).Describe(t.Context(), "S_HEAD")
		require.NoError(t, err)
		return system.Names(schema.Key())
	}
	require.Equal(t, []string{"ID", "KIND"}, key("VBELN", "KIND"))
	require.Empty(t, key("VBELN", "GJAHR"), "part of a key would take two objects for one")
}

// BenchmarkStaging stages batches of 200 objects with three child rows each, into tables that grow.
func BenchmarkStaging(b *testing.B) {
	for name, columns := range map[string]string{"keyed": keyed, "keyless": keyless} {
		b.Run(name, func(b *testing.B) {
			f := newOrders(b, columns)
			if columns == keyed {
				f.Exec("ALTER TABLE " + f.item + ` ADD PRIMARY KEY ("HEAD", "POS")`)
			}
			w, err := f.prepare(layout())
			require.NoError(b, err)
			batch, staged := make([]system.Object, 200), 0
			for b.Loop() {
				for i := range batch {
					batch[i] = order(fmt.Sprint(staged+i), "name", "1", "2", "3")
				}
				u, err := w.Begin(b.Context())
				require.NoError(b, err)
				answer, err := sendAndCommit(b.Context(), u, batch...)
				require.NoError(b, err)
				require.False(b, answer.Refused())
				staged += len(batch)
			}
			b.ReportMetric(float64(staged)/b.Elapsed().Seconds(), "objects/s")
		})
	}
}
