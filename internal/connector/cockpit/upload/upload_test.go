package upload_test

import (
	"archive/zip"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/upload"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/folder"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	definition = spec.Definition{TargetSystem: "upload", TargetObject: "ORDER"}
	text       = spec.Field{Type: spec.Char}
	layout     = &system.Layout{
		Key: []system.KeyField{{Field: spec.Field{Name: "ORDER", Type: spec.Char}}},
		Parts: []system.Part{
			{Table: "S_HEAD", Columns: []system.Column{{Stored: "ORDER", Type: text}, {Stored: "KIND", Type: text, Origin: "AUART"}}},
			{
				Table: "S_ITEM", Columns: []system.Column{{Stored: "ITEM", Type: text}},
				Path: []system.Hop{{Table: "S_ITEM", Fields: []string{"ORDER"}, ParentFields: []string{"ORDER"}}},
			},
		},
	}
)

func writeZip(t *testing.T, path, head, item string) {
	out, err := os.Create(path)
	require.NoError(t, err)
	defer out.Close()
	files := zip.NewWriter(out)
	for name, content := range map[string]string{
		"S_HEAD#FreeText_Mandatory.csv": "ORDER(k/*),KIND(*)\r\n" + head, "S_ITEM#FreeText_Mandatory.csv": "ORDER(k/*),ITEM(k/*)\r\n" + item,
	} {
		file, err := files.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(file, content)
		require.NoError(t, err)
	}
	require.NoError(t, files.Close())
}

func withTemplate(t *testing.T) string {
	dir := t.TempDir()
	writeZip(t, filepath.Join(dir, "order.zip"), "", "")
	return dir
}

// targetIn shares nothing with other targets, as one in another process would not.
func targetIn(t *testing.T, dir string) system.Target {
	opened, err := folder.Open("upload", &url.URL{Scheme: "file", Path: dir})
	require.NoError(t, err)
	return upload.NewTarget(opened, definition, 0)
}

func order(key, kind string, items ...system.Row) system.Object {
	return system.Object{Key: system.Key(key), Rows: [][]system.Row{{{key, kind}}, items}}
}

func send(t *testing.T, dir string, objects ...system.Object) (system.Unit, system.Answer) {
	writer, err := targetIn(t, dir).Prepare(t.Context(), definition, layout)
	require.NoError(t, err)
	unit, err := writer.Begin(t.Context())
	require.NoError(t, err)
	answer, err := unit.Send(t.Context(), objects)
	require.NoError(t, err)
	return unit, answer
}

func find(t *testing.T, target system.Target, keys ...system.Row) []system.Row {
	rows, err := target.Find(t.Context(), system.Query{Schema: system.Schema{Table: "S_HEAD"}, Fields: []string{"ORDER", "KIND"}}, keys)
	require.NoError(t, err)
	return rows
}

func names(t *testing.T, dir string) []string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	var found []string
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}

func TestOfWritersThatAllSawAnObjectMissingOneAddsIt(t *testing.T) {
	const writers = 8
	dir, item := withTemplate(t), system.Row{"10"}
	var units []system.Unit
	for i := range writers {
		own := strconv.Itoa(i)
		contested, _ := send(t, dir, order("shared", own, item), order("with "+own, own, item))
		alone, _ := send(t, dir, order(own, own, item))
		units = append(units, contested, alone)
	}
	require.Equal(t, []string{"order.zip"}, names(t, dir), "nothing is written before a commit")

	var refused atomic.Int64
	var group sync.WaitGroup
	for _, unit := range units {
		group.Go(func() {
			answer, err := unit.Commit(t.Context())
			if assert.NoError(t, err) && answer.Refused() {
				refused.Add(1)
			}
		})
	}
	group.Wait()
	require.EqualValues(t, writers-1, refused.Load())
	require.Len(t, find(t, targetIn(t, dir), system.Row{"shared"}), 1)
	require.Len(t, names(t, dir), 2+writers, "the template, the winner's file and the uncontested ones")
}

func TestARollbackLeavesNothing(t *testing.T) {
	dir := withTemplate(t)
	unit, answer := send(t, dir, order("1", "A", system.Row{"10"}))
	require.False(t, answer.Refused())
	unit.Rollback(t.Context())
	require.Equal(t, []string{"order.zip"}, names(t, dir))
}

func TestFindFollowsTheFolder(t *testing.T) {
	dir := withTemplate(t)
	target, file := targetIn(t, dir), filepath.Join(dir, "ORDER-0001.zip")
	require.Empty(t, find(t, target, system.Row{"1"}))
	writeZip(t, file, "1,A\r\n2,B", "")
	require.Equal(t, []system.Row{{"1", "A"}}, find(t, target, system.Row{"1"}, system.Row{"1"}))
	writeZip(t, file, "1,edited by hand", "")
	require.Equal(t, []system.Row{{"1", "edited by hand"}}, find(t, target, system.Row{"1"}, system.Row{"2"}))
	writeZip(t, filepath.Join(dir, "ORDER-0001 - Copy.zip"), "1,A", "")
	require.Len(t, find(t, target, system.Row{"1"}), 2)
	require.NoError(t, os.Remove(file))
	require.Equal(t, []system.Row{{"1", "A"}}, find(t, target, system.Row{"1"}))
}

func TestRefusals(t *testing.T) {
	dir := withTemplate(t)
	writeZip(t, filepath.Join(dir, "ORDER-0007.zip"), "", "orphan,10")
	for code, object := range map[string]system.Object{
		"mandatory_field":     order("1", "", system.Row{"10"}),
		"mandatory_structure": order("1", "A"),
		"not_text":            order("1", "A\r\nB", system.Row{"10"}),
		"already_in_file":     order("orphan", "A", system.Row{"20"}),
	} {
		_, answer := send(t, dir, object)
		require.Len(t, answer.Refusals, 1, code)
		require.Equal(t, code, answer.Refusals[0].Code)
	}
}

func TestWhatBlocksADefinition(t *testing.T) {
	partial := *layout
	partial.Parts = slices.Clone(layout.Parts[:1])
	partial.Parts[0].Columns = partial.Parts[0].Columns[:1]
	def := definition
	def.Replace, def.SplitFailedBatches = true, new(false)
	_, err := targetIn(t, withTemplate(t)).Prepare(t.Context(), def, &partial)
	require.True(t, fault.IsPermanent(err))
	for _, finding := range []string{"replace cannot be used", "split_failed_batches", "S_HEAD-KIND is mandatory, but not mapped", "structure S_ITEM is mandatory"} {
		require.ErrorContains(t, err, finding)
	}
}

func TestWhatIsWrongWithTheTemplate(t *testing.T) {
	dir := t.TempDir()
	requireFault := func(message string) {
		t.Helper()
		_, err := targetIn(t, dir).Describe(t.Context(), "S_VBAK")
		require.ErrorContains(t, err, message)
		require.True(t, fault.IsPermanent(err))
	}
	requireFault("save it in its folder as ORDER.xml, or ORDER.zip")
	writeZip(t, filepath.Join(dir, "ORDER.zip"), "", "")
	requireFault("system upload, file ORDER.zip: the template has no structure S_VBAK. It has S_HEAD, S_ITEM")
	writeZip(t, filepath.Join(dir, "ORDER.zip"), "1,A", "")
	requireFault("S_HEAD has rows of data")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ORDER.xml"), nil, 0o600))
	requireFault("two templates")
	require.NoError(t, os.Remove(filepath.Join(dir, "ORDER.zip")))
	requireFault("file ORDER.xml: the file has 0 sheets")
}
