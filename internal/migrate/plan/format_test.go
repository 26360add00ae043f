package plan_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

const firstRelease = "../../../testdata/releases/v1/sqlite"

// storedPlan is a plan in a store of its own, whose manifest a test can rewrite.
type storedPlan struct {
	t     *testing.T
	store *store.Store
	id    string
}

// releasedPlan returns the plan that awaits approval in the first release's recording, and the digest that the release showed.
func releasedPlan(t *testing.T) (storedPlan, string) {
	text, err := os.ReadFile(filepath.Join(firstRelease, "suppliers.status.json"))
	require.NoError(t, err)
	var status spec.Status
	require.NoError(t, json.Unmarshal(text, &status))
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Join(firstRelease, "home", "store"))))
	files, err := store.New(folder)
	require.NoError(t, err)
	return storedPlan{t: t, store: files, id: status.PlanID}, status.Plan
}

func (p storedPlan) open() *plan.Plan {
	opened, err := plan.Open(p.store, p.id)
	require.NoError(p.t, err)
	return opened
}

func (p storedPlan) replace(old, with string) storedPlan {
	runID, hash, _ := strings.Cut(p.id, ".")
	manifest, err := store.Unseal[json.RawMessage](p.store, plan.Folder+"/"+runID, store.Hash(hash))
	require.NoError(p.t, err)
	require.Contains(p.t, string(manifest), old)
	sealed, err := store.Seal(p.store, plan.Folder+"/"+runID, json.RawMessage(bytes.ReplaceAll(manifest, []byte(old), []byte(with))))
	require.NoError(p.t, err)
	p.id = runID + "." + string(sealed)
	return p
}

func TestAPlanOfFormat1HasTheDigestThatItsReleaseShowed(t *testing.T) {
	released, digest := releasedPlan(t)

	assert.Equal(t, digest, released.open().Digest)
	assert.Equal(t, digest, released.replace(`"cycle":"default"`, `"cycle":"default","dry_run":true`).open().Digest)
}

func TestAPlanOfFormat1GetsItsProtocolFromItsDefinition(t *testing.T) {
	released, _ := releasedPlan(t)
	assert.Zero(t, released.open().Protocol)

	other := released.replace(`"bapi":{`, `"bapi_table_param":"ROWS","bapi":{"repeatable":true,"commits_itself":true,`)
	assert.Equal(t, system.Protocol{CommitsItself: true, TakesBatches: true, Repeatable: true}, other.open().Protocol)
}

// A key that only the file has stands for any difference between the types that wrote it and today's.
func TestTheIdentitiesOfFormat1GoByWhatWasWritten(t *testing.T) {
	released, digest := releasedPlan(t)

	assert.NotEqual(t, digest, released.replace(`"definition":{`, `"definition":{"dropped":1,`).open().Digest)
	assert.NotEqual(t, released.open().Layout.ID, released.replace(`"layout":{`, `"layout":{"dropped":1,`).open().Layout.ID)
}

func TestANewPlanKeepsTheIdentitiesThatItWasGiven(t *testing.T) {
	released, _ := releasedPlan(t)
	old := released.open()
	made, err := plan.NewWriter(released.store, "run", plan.Manifest{Definition: old.Definition, Target: old.Target, Layout: old.Layout}).Close()
	require.NoError(t, err)
	require.Len(t, made.Digest, len(old.Digest))
	assert.NotEqual(t, old.Digest, made.Digest, "it has no objects")

	// Another version writes the same plan with other keys.
	reopened := storedPlan{t: t, store: released.store, id: made.ID}.replace(`"name":`, `"added":0,"name":`).open()
	assert.Equal(t, made.Digest, reopened.Digest)
	assert.Equal(t, made.Layout.ID, reopened.Layout.ID)
}

func TestAPlanOfANewerFormatIsRefused(t *testing.T) {
	released, _ := releasedPlan(t)
	newer := released.replace(`"format":1`, `"format":99`).replace(`"batches":[`, `"batches":["another type",`)

	_, err := plan.Open(newer.store, newer.id)

	require.ErrorContains(t, err, "it has format 99")
	assert.True(t, fault.IsPermanent(err))
}
