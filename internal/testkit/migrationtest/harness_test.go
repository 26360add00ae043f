package migrationtest

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/migrate/dryrun"
	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/migrate/load"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/reconcile"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

// landscape is a source, a target and the worker's environment between them.
type landscape struct {
	t       *testing.T
	ecc, s4 *simtest.System
	env     *environment.Environment
	// variables are those of env.
	variables environment.Variables
}

// newLandscape starts an ECC with so many objects of each kind, and an empty S/4HANA.
func newLandscape(t *testing.T, objects int) *landscape {
	return newLandscapeWith(t, objects, sim.Options{Kind: "s4"})
}

func newLandscapeWith(t *testing.T, objects int, target sim.Options) *landscape {
	t.Parallel()
	l := &landscape{t: t, ecc: simtest.Start(t, sim.Options{Kind: "ecc", Generate: objects}), s4: simtest.Start(t, target)}
	l.newHome()
	return l
}

// newHome gives the worker an empty ledger and store, in a folder whose name needs quoting everywhere.
func (l *landscape) newHome() {
	home := filepath.Join(l.t.TempDir(), "it's [a] home #1?")
	l.use(backendtest.Ledger(l.t, home), backendtest.Store(home))
}

func (l *landscape) use(ledger, store string) {
	variables := environment.Variables{"SAPMIGRATE_LEDGER": ledger, "SAPMIGRATE_STORE": store}
	for prefix, server := range map[string]*simtest.System{"SAPMIGRATE_ECC_": l.ecc, "SAPMIGRATE_S4_": l.s4} {
		variables[prefix+"URL"], variables[prefix+"USER"], variables[prefix+"PASSWORD"] = server.URL, sim.User, sim.Password
	}
	l.add(variables)
}

// add restarts the worker with more variables.
func (l *landscape) add(variables environment.Variables) {
	all := environment.Variables{}
	maps.Copy(all, l.variables)
	maps.Copy(all, variables)
	env, err := environment.New(all)
	require.NoError(l.t, err)
	l.t.Cleanup(func() { require.NoError(l.t, env.Close()) })
	l.env, l.variables = env, all
}

// replaceTarget puts another system under the target's name, and keeps ledger and store.
func (l *landscape) replaceTarget(options sim.Options) {
	l.s4 = simtest.Start(l.t, options)
	l.use(l.env.Settings.Ledger, l.env.Settings.Store)
}

// define parses the concatenated texts.
func (l *landscape) define(texts ...string) spec.Definition {
	l.t.Helper()
	def, err := spec.Parse("test.yaml", []byte(strings.Join(texts, "\n")))
	require.NoError(l.t, err)
	return def
}

func (l *landscape) example(name string) spec.Definition {
	l.t.Helper()
	text, err := examples.Files.ReadFile(name + ".yaml")
	require.NoError(l.t, err)
	return l.define(string(text))
}

func (l *landscape) inspect(def spec.Definition) spec.Inspection {
	l.t.Helper()
	m, err := inspect.Run(l.t.Context(), def, l.env.Systems())
	require.NoError(l.t, err)
	return m.Inspection()
}

// run is a migration from its dry run on.
type run struct {
	*landscape
	plan    *plan.Plan
	preview spec.Preview
	section *ledger.Section
	// loader is set once the plan is approved.
	loader *load.Loader
}

func (l *landscape) dryRun(def spec.Definition) *run {
	l.t.Helper()
	m, err := inspect.Valid(l.t.Context(), def, l.env.Systems())
	require.NoError(l.t, err)
	copied := snapshot.Snapshot{Store: l.env.Store, RunID: rand.Text()}
	require.NoError(l.t, copied.Extract(l.t.Context(), m.Model, m.Systems))
	return l.freeze(m, copied)
}

func (l *landscape) freeze(m *inspect.Migration, copied snapshot.Snapshot) *run {
	l.t.Helper()
	books, err := l.env.Ledger(l.t.Context())
	require.NoError(l.t, err)
	result, err := dryrun.Freeze(l.t.Context(), m, copied, books)
	require.NoError(l.t, err)
	require.NoError(l.t, copied.Discard())
	frozen, section, err := l.env.Plan(l.t.Context(), result.Plan.ID)
	require.NoError(l.t, err)
	return &run{landscape: l, plan: frozen, preview: result.Preview, section: section}
}

// migrate takes a definition through all steps.
func (l *landscape) migrate(def spec.Definition) spec.Audit {
	l.t.Helper()
	return l.dryRun(def).complete()
}

func (r *run) approve() *run {
	r.t.Helper()
	ctx := r.t.Context()
	target, err := r.plan.Connect(ctx, r.env.Systems())
	require.NoError(r.t, err)
	writer, err := load.Prepare(ctx, r.plan, target)
	require.NoError(r.t, err)
	require.NoError(r.t, r.section.Activate(ctx, r.plan.ID, r.plan.Layout, ledger.Approval{Corrections: r.plan.Corrections}))
	number, err := r.section.RunOf(ctx, r.plan.ID)
	require.NoError(r.t, err)
	r.loader = &load.Loader{Plan: r.plan, Section: r.section, Run: number, Target: target, Writer: writer}
	return r
}

// attempt goes through the batches as the workflow does, up to the first error.
func (r *run) attempt() error {
	proven := false
	for batch := range r.plan.Batches {
		var err error
		if !proven {
			_, proven, err = r.loader.Probe(r.t.Context(), batch)
		}
		if proven {
			_, err = r.loader.Batch(r.t.Context(), batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// complete loads, retrying what the workflow would retry, and reconciles.
func (r *run) complete() spec.Audit {
	r.t.Helper()
	if r.loader == nil {
		r.approve()
	}
	err := r.attempt()
	for retries := 5; err != nil && !fault.IsPermanent(err) && retries > 0; retries-- {
		err = r.attempt()
	}
	require.NoError(r.t, err)
	return r.reconcile()
}

// reconcile ends the load. It checks what must hold of every run: each object is counted once.
func (r *run) reconcile() spec.Audit {
	r.t.Helper()
	audit, err := r.reconcileWithin(r.t.Context())
	require.NoError(r.t, err)
	counts, report := audit.Counts, audit.Reconciliation
	require.Equal(r.t, r.preview.Counts.Selected, counts.Loaded+counts.Skipped+counts.Rejected+counts.InDoubt+counts.Pending)
	require.Equal(r.t, counts.Loaded+counts.Skipped, report.Matched+report.Missing.Count+report.Different.Count+report.Duplicated.Count)
	return audit
}

func (r *run) reconcileWithin(ctx context.Context) (spec.Audit, error) {
	if err := r.section.Retire(ctx, r.plan.ID); err != nil {
		return spec.Audit{}, err
	}
	return reconcile.Run(ctx, r.plan, r.section, r.loader.Target)
}

func (r *run) entry(key system.Key) *ledger.Entry {
	r.t.Helper()
	entries, err := r.section.Entries(r.t.Context(), []system.Key{key})
	require.NoError(r.t, err)
	return entries[0]
}

// correct returns a definition that brings these corrections.
func (l *landscape) correct(def spec.Definition, corrections ...spec.Correction) spec.Definition {
	l.t.Helper()
	var err error
	def.Corrections, err = plan.WriteCorrections(l.env.Store, corrections)
	require.NoError(l.t, err)
	return def
}

// requireMatch requires a match with these counts. Selected is their sum.
func requireMatch(t *testing.T, audit spec.Audit, counts spec.Counts) {
	t.Helper()
	counts.Selected = counts.Loaded + counts.Skipped + counts.Rejected + counts.InDoubt + counts.Pending
	require.Equal(t, counts, audit.Counts, "%+v", audit.Rejects)
	require.Equal(t, spec.Match, audit.Reconciliation.Status, "%+v", audit.Reconciliation)
}

// causes returns the code of the first cause that each example of a reject is listed under.
func causes(groups []spec.RejectGroup) map[string]string {
	codes := map[string]string{}
	for _, group := range groups {
		for _, example := range group.Examples {
			if codes[example.Key] == "" {
				codes[example.Key] = group.Code
			}
		}
	}
	return codes
}
