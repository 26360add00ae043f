package settle_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// In these tests, the target has given the number of the lost commit to another object of the migration.
var reusedNumber = system.Row{"7"}

// drawReusedNumber opens the commit of that other object.
func drawReusedNumber(t *testing.T, s settle.Settler, key system.Key) *ledger.Entry {
	version := *entryOf(t, s).Latest()
	version.Reference = system.Row{string(key)}
	entries, err := s.Section.Claim(t.Context(), version.Run, []system.Key{key})
	require.NoError(t, err)
	entries[0].BeginCommit(version)
	require.NoError(t, s.Section.Save(t.Context(), entries...))
	return entries[0]
}

func TestAnObjectThatIsBeingRecordedAsLoadedRaisesNoDoubt(t *testing.T) {
	settler := lostCommit{returnedKey: reusedNumber}.open(t, nil)
	for i := range 50 {
		key := fmt.Sprint("OTHER", i)
		settler.Target = partners{{reusedNumber[0], key, "Schulz"}}
		other, lost := drawReusedNumber(t, settler, system.Key(key)), entryOf(t, settler)
		other.MarkSaved(0)
		var recording errgroup.Group
		recording.Go(func() error { return settler.Section.Save(t.Context(), other) })
		doubts, err := settler.Look(t.Context(), []*ledger.Entry{lost})
		require.NoError(t, recording.Wait())
		require.NoError(t, err)
		require.Empty(t, doubts)
	}
}

func TestTheLateCopyOfAnotherObjectRaisesNoDoubt(t *testing.T) {
	settler := lostCommit{returnedKey: reusedNumber}.open(t, partners{{reusedNumber[0], "OTHER", "Schulz"}, {"8", "OTHER", "Schulz"}})
	other := drawReusedNumber(t, settler, "OTHER")
	other.BeginCommit(*other.Latest())
	other.NoteReturnedKey(system.Row{"8"})
	other.MarkSaved(1)
	require.NoError(t, settler.Section.Save(t.Context(), other))

	require.NoError(t, settler.All(t.Context()))
	require.Equal(t, ledger.Pending, entryOf(t, settler).State)
}
