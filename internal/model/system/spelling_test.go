package system_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

func TestAKeyIsShownAsPeopleWriteIt(t *testing.T) {
	for want, values := range map[string]system.Row{
		"1000/4711/2024": {"1000", "4711/2024"},
		"5%/A":           {"5%", "A"},
		"A%2FB":          {"A%2FB"},
		"50% A/B%2F":     {"50% A/B%2F"},
		// Without its escapes, it would be the stored key of A/B and C.
		"A%252FB/C": {"A%2FB", "C"},
	} {
		assert.Equal(t, want, system.KeyOf(values).String())
	}
}

func TestAKeyIsFoundAsShownOrAsStoredUnlessTwoAreWrittenAlike(t *testing.T) {
	invoice, first, second := system.Key("1000/4711%2F2024"), system.Key("A%2FB/C"), system.Key("A/B%2FC")
	known := system.SpellingsOf([]system.Key{invoice, invoice, first, second, "X/Y"})
	for _, key := range []system.Key{invoice, first, second, "X/Y"} {
		for _, written := range []system.Key{key, system.Key(known.Show(key))} {
			stored, err := known.Stored(written)
			require.NoError(t, err)
			assert.Equal(t, string(key), string(stored))
		}
	}
	assert.Equal(t, "1000/4711/2024", known.Show(invoice))
	_, err := known.Stored("A/B/C")
	require.ErrorContains(t, err, "Write a slash within a value as %2F: A%2FB/C or A/B%2FC")

	plain, err := system.SpellingsOf([]system.Key{"x/a%2Fb", "x/a/b"}).Stored("x/a/b")
	require.NoError(t, err)
	assert.Equal(t, "x/a/b", string(plain), "a key of one value means itself")
}

func TestAWrittenKeyHasAReadingForEachPlaceOfItsSlash(t *testing.T) {
	assert.Equal(t, []system.Row{{"A", "B/C"}, {"A/B", "C"}}, system.Key("A/B/C").Readings(2))
	assert.Equal(t, []system.Row{{"A/B", "C"}}, system.Key("A%2FB/C").Readings(2))
	assert.Equal(t, []system.Row{{"A/B"}}, system.Key("A/B").Readings(1))
	assert.Empty(t, system.Key("A/B").Readings(3))
}
