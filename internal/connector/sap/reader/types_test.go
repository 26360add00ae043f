package reader_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const guidA, guidB = "00505681A1B21EDF8CE4D1F2A3B4C501", "00505681A1B21EDF8CE4D1F2A3B4C502"

func withETData(t *testing.T, test func(*testing.T, fixture)) {
	t.Helper()
	for _, generation := range []string{"early", "current"} {
		t.Run(generation, func(t *testing.T) { test(t, start(t, generation, 0)) })
	}
}

func (f fixture) refusal(table, fields string, filters ...string) error {
	f.t.Helper()
	_, err := f.try(f.query(table, fields, filters...))
	require.Error(f.t, err)
	assert.True(f.t, fault.IsPermanent(err), err)
	return err
}

func (f fixture) defineGUIDs() {
	f.t.Helper()
	require.NoError(f.t, f.DefineTable("ZT", sim.Field{Name: "GUID", Type: "RAW", Length: 16, Key: true},
		sim.Field{Name: "AMOUNT", Type: "QUAN", Length: 13, Decimals: 3}, sim.Field{Name: "COUNT", Type: "INT4"},
		sim.Field{Name: "OLD", Type: "CHAR", Length: 300}, sim.Field{Name: "NEW", Type: "CHAR", Length: 300}))
	require.NoError(f.t, f.Put("ZT", sim.Row{"GUID": guidA, "AMOUNT": "1.409", "COUNT": "1409"},
		sim.Row{"GUID": guidB, "AMOUNT": "-1409196102.5", "COUNT": "-1409196102"}))
}

func TestRawKeysThatDifferInTheLastByteStayApart(t *testing.T) {
	withETData(t, func(t *testing.T, f fixture) {
		f.defineGUIDs()
		f.reader.PageSize = 1
		want := []system.Row{{guidA, "1.409", "1409"}, {guidB, "-1409196102.500", "-1409196102"}}
		assert.Equal(t, want, f.read("ZT", "GUID AMOUNT COUNT"))
		assert.Equal(t, want[1:], f.read("ZT", "GUID AMOUNT COUNT", "GUID = '"+strings.ToLower(guidB)+"'"))
		found, err := f.reader.Find(t.Context(), f.query("ZT", "GUID AMOUNT COUNT"), []system.Row{{guidB}, {guidA[:16]}})
		require.NoError(t, err)
		assert.Equal(t, want[1:], found)
	})
}

func TestRawKeyIsRefusedWhereOnlyHalfOfItComesBack(t *testing.T) {
	f := start(t, "classic", 0)
	f.defineGUIDs()
	require.ErrorContains(t, f.refusal("ZT", "GUID COUNT"), "field GUID is RAW 16")
	require.ErrorContains(t, f.refusal("ZT", "OLD NEW"), "Without the whole key")
	assert.ElementsMatch(t, []system.Row{{"1.409", "1409"}, {"-1409196102.500", "-1409196102"}}, f.read("ZT", "AMOUNT COUNT"),
		"one call needs no key")
}

func TestRawLongerThanETDataHoldsIsRefused(t *testing.T) {
	f := start(t, "current", 0)
	f.define("ZFITS", sim.Field{Type: "RAW", Length: 127}, strings.Repeat("AB", 127))
	f.define("ZLONG", sim.Field{Type: "RAW", Length: 128})
	assert.Equal(t, f.stored("ZFITS", ""), f.read("ZFITS", ""))
	assert.ErrorContains(t, f.refusal("ZLONG", ""), "field VALUE is RAW 128")
}

func TestStringsArriveWholeWhateverDelimitersTheyHold(t *testing.T) {
	var printable strings.Builder
	for character := ' '; character <= '~'; character++ {
		printable.WriteRune(character)
	}
	withETData(t, func(t *testing.T, f fixture) {
		require.NoError(t, f.DefineTable("ZT", sim.Field{Name: "NAME", Type: "CHAR", Length: 10, Key: true},
			sim.Field{Name: "NOTE", Type: "STRG"}, sim.Field{Name: "WIDE", Type: "CHAR", Length: 1000}, sim.Field{Name: "BLOB", Type: "RSTR"}))
		require.NoError(t, f.Put("ZT",
			sim.Row{"NAME": "a`b", "NOTE": printable.String() + "\uE000", "WIDE": strings.Repeat("钢", 1000), "BLOB": strings.Repeat("0F", 400)},
			sim.Row{"NAME": "a", "NOTE": "b`two\r\nlines  "}, sim.Row{"NAME": ""}))
		for _, fields := range []string{"BLOB WIDE NOTE NAME", "NOTE"} {
			assert.Equal(t, f.stored("ZT", fields), f.read("ZT", fields))
		}
		assert.ErrorContains(t, f.refusal("ZT", "NAME", "NOTE = 'x'"), "field NOTE is STRG, which SAP cannot compare")
	})
}

func TestClassicReaderNamesWhatItCannotRead(t *testing.T) {
	f := start(t, "classic", 0)
	f.define("ZNOTE", sim.Field{Type: "STRG"}, "text")
	f.define("ZWIDE", sim.Field{Type: "CHAR", Length: 1000}, strings.Repeat("w", 1000))
	require.ErrorContains(t, f.refusal("ZNOTE", ""), "field VALUE is STRG")
	require.ErrorContains(t, f.refusal("ZNOTE", "ID"), "Field VALUE is STRG, and older versions of the function fail on such a table")
	require.ErrorContains(t, f.refusal("ZWIDE", ""), "field VALUE and the key are wider than the 512 characters")
	f.reader.FunctionName = bods
	assert.Equal(t, f.stored("ZWIDE", ""), f.read("ZWIDE", ""))
}

func TestControlCharactersInTextAreKept(t *testing.T) {
	inEachGeneration(t, 0, func(t *testing.T, f fixture) {
		f.define("ZT", sim.Field{Type: "CHAR", Length: 10}, "a\x00b", "\x1f", "&#0;")
		assert.Equal(t, []system.Row{{"a\x00b"}, {"\x1f"}, {"&#0;"}}, f.read("ZT", "VALUE"))
	})
}

func TestFloatsAreExactOrNamed(t *testing.T) {
	inEachGeneration(t, 0, func(t *testing.T, f fixture) {
		f.define("ZSHORT", sim.Field{Type: "FLTP"}, "0", "0.1", "-2.5", "1e300", "1234567.891")
		assert.Equal(t, f.stored("ZSHORT", ""), f.read("ZSHORT", ""))

		f.define("ZLONG", sim.Field{Type: "FLTP"}, "0.3", "0.30000000000000004")
		if strings.HasSuffix(t.Name(), "classic") {
			assert.ErrorContains(t, f.refusal("ZLONG", ""), `row 0002: field VALUE came back as "3.0000000000E-01"`)
		} else {
			assert.Equal(t, []system.Row{{"0.3"}, {"0.30000000000000004"}}, f.read("ZLONG", "VALUE"))
		}
	})
}

func TestDumpOnATableWithAFloatIsAFinalError(t *testing.T) {
	f := start(t, "classic", 0)
	f.define("ZT", sim.Field{Type: "FLTP"}, "1.5")
	f.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == readTable {
			return sim.Fault{Dump: "ASSIGN_BASE_WRONG_ALIGNMENT"}
		}
		return sim.Fault{}
	})
	err := f.refusal("ZT", "ID")
	require.ErrorContains(t, err, "ASSIGN_BASE_WRONG_ALIGNMENT")
	require.ErrorContains(t, err, "Field VALUE is FLTP")
	f.reader.FunctionName = sapds
	assert.Equal(t, []system.Row{{"1.5"}}, f.read("ZT", "VALUE"))
}

func TestNumberInTheKeyIsWholeOrNamed(t *testing.T) {
	inEachGeneration(t, 0, func(t *testing.T, f fixture) {
		require.NoError(t, f.DefineTable("ZT", sim.Field{Name: "STEP", Type: "DEC", Length: 3, Decimals: 1, Key: true}))
		require.NoError(t, f.Put("ZT", sim.Row{"STEP": "-10"}, sim.Row{"STEP": "10"}))
		if strings.HasSuffix(t.Name(), "classic") {
			assert.ErrorContains(t, f.refusal("ZT", ""), "field STEP, a part of the key")
		} else {
			assert.Equal(t, []system.Row{{"-10.0"}, {"10.0"}}, f.read("ZT", ""))
		}
	})
}

func TestRawFloatAndStringAreReadBackAsTheyWereSent(t *testing.T) {
	f := start(t, "current", 0)
	require.NoError(t, f.DefineTable("ZT", sim.Field{Name: "GUID", Type: "RAW", Length: 16, Key: true},
		sim.Field{Name: "RATIO", Type: "FLTP"}, sim.Field{Name: "NOTE", Type: "STRG"}, sim.Field{Name: "BLOB", Type: "RSTR"}))
	loader, err := f.reader.Function(t.Context(), "Z_LOAD_ZT", func(sap.Param) bool { return true })
	require.NoError(t, err)
	load := func(row sap.Record) (sap.Params, error) {
		lease, err := f.reader.Lease(t.Context())
		require.NoError(t, err)
		defer lease.Return()
		out, err := lease.Call(t.Context(), loader, sap.Params{Tables: map[string][]sap.Record{"ROWS": {row}}})
		if err == nil {
			_, err = lease.Call(t.Context(), sap.Commit, sap.Params{Values: sap.Record{"WAIT": "X"}})
		}
		return out, err
	}

	sent := sap.Record{"GUID": guidA[:30] + "00", "RATIO": "-0.30000000000000004", "NOTE": " <a>\r\n\tb  ", "BLOB": "00FF00"}
	out, err := load(sent)
	require.NoError(t, err)
	assert.Equal(t, []sap.Record{sent}, out.Tables["ROWS"])
	assert.Equal(t, []system.Row{{sent["GUID"], sent["RATIO"], sent["BLOB"], sent["NOTE"]}}, f.read("ZT", "GUID RATIO BLOB NOTE"))

	for field, value := range map[string]string{"GUID": guidA[:16], "RATIO": "0.12345678901234567890", "NOTE": "a\x00", "BLOB": "ABC"} {
		_, err := load(sap.Record{field: value})
		require.ErrorContains(t, err, "parameter ROWS, field "+field)
	}
	assert.Equal(t, 1, f.Count("ZT"))
}
