package replicate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

func TestAnyOneFieldAtOrAboveItsHighestValueIsRead(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: fields, fields: [ERDAT, AEDAT]}")
	s.put("ZITEMS", "ID=A ERDAT=20240101", "ID=B ERDAT=20240102 AEDAT=20240105", "ID=C ERDAT=20240103", "ID=J ERDAT=20240101 AEDAT=99991231")
	assert.Equal(t, "ERDAT >= 20240103 or AEDAT >= 20240105", s.run(def, "4L").Position)
	s.put("ZITEMS", "ID=D ERDAT=20240103", "ID=B ERDAT=20240102 AEDAT=20240105 TEXT=again")
	assert.Equal(t, 4, s.run(def, "1I 1U").Read)
	s.requireInStep("lake")

	s.put("ZITEMS", "ID=A ERDAT=20240101 TEXT=unstamped")
	s.remove("ZITEMS", "ID=C")
	s.run(def, "")
	def.Reset = true
	s.run(def, "1U 1D")
	s.requireInStep("lake")
}

func TestConcatenatedFieldsCountAsOne(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: concatenated, fields: [AEDAT, AEZET]}")
	s.put("ZITEMS", "ID=A AEDAT=20240101 AEZET=230000", "ID=B AEDAT=20240102 AEZET=120000", "ID=C AEDAT=20240102 AEZET=110000")
	s.run(def, "3L")
	s.put("ZITEMS", "ID=D AEDAT=20240103 AEZET=010000", "ID=E AEDAT=20240102 AEZET=120000")
	result := s.run(def, "2I")
	assert.Equal(t, 3, result.Read)
	assert.Equal(t, "AEDAT+AEZET >= 20240103 010000", result.Position)
}

func TestAChangeThatIsCommittedAfterALaterOneIsFound(t *testing.T) {
	for _, zone := range []time.Duration{-11 * time.Hour, 0, 13 * time.Hour} {
		t.Run(zone.String(), func(t *testing.T) {
			s := newSite(t)
			s.defineItems(sim.Field{Name: "STAMP", Type: "DEC", Length: 21, Decimals: 7})
			stamped := func(id string, ago time.Duration) string {
				at := time.Now().UTC().Add(-ago)
				return "ID=" + id + at.Add(zone).Format(" AEDAT=20060102 AEZET=150405") + at.Format(" STAMP=20060102150405.000")
			}
			s.put("ZITEMS", stamped("A", 0))
			for i, mode := range []string{"fields, fields: AEDAT", "concatenated, fields: [AEDAT, AEZET]", "fields, fields: STAMP"} {
				def := s.define("incremental: {mode: "+mode+"}", fmt.Sprint("target_table: T", i))
				s.run(def, "1L")
				s.put("ZITEMS", stamped("B", 50*time.Minute))
				s.run(def, "1I")
				s.remove("ZITEMS", "ID=B")
			}
		})
	}
}

func TestARowThatChangesBehindTheReaderIsFoundByTheNextRun(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: fields, fields: AEDAT}", "page_size: 1", "sessions: 1")
	s.put("ZITEMS", "ID=A AEDAT=20240101", "ID=B AEDAT=20240101", "ID=C AEDAT=20240101")
	var once sync.Once
	s.ecc.Intercept(func(call sim.Call) sim.Fault {
		if len(call.Table("FIELDS")) > 6 && len(call.Table("OPTIONS")) > 0 {
			return sim.Fault{BeforeAnswer: func() { once.Do(func() { s.put("ZITEMS", "ID=A AEDAT=20240102", "ID=C AEDAT=20240103") }) }}
		}
		return sim.Fault{}
	})
	s.run(def, "3L")
	require.Equal(t, []string{"20240101", "20240101", "20240103"}, s.read("lake", "ZITEMS", "AEDAT"))
	s.run(def, "1U")
}

// document logs a change to an item as SAP does.
func (s *site) document(number int, day, id, position string) {
	key := fmt.Sprintf("OBJECTCLAS=ZITEM OBJECTID=%s CHANGENR=%010d", id, number)
	s.put("CDHDR", key+" UTIME=120000 UDATE="+day)
	if position != "" {
		s.put("CDPOS", key+" TABNAME=ZITEMS FNAME=KEY CHNGIND=U TABKEY=100"+(id + "··········")[:len(id)+len("·")*(10-len(id))]+position)
	}
}

func TestChangeDocumentsFindInsertsUpdatesAndDeletes(t *testing.T) {
	for name, keys := range map[string]string{"CDPOS": "overlap_numbers: 2", "CDHDR": "header: true, object_class: zitem"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			def := s.define("incremental: {mode: change_documents, "+keys+"}", `source_filters: "TEXT <> 'hidden'"`)
			s.put("ZITEMS", "ID=A POS=01", "ID=A POS=02", "ID=B POS=01", "ID=C POS=01", "ID=Z POS=01")
			s.document(1, "20240101", "Z", "01")
			s.document(9, "20240102", "A", "01")
			s.run(def, "5L")

			s.put("ZITEMS", "ID=A POS=02 NET=1", "ID=B POS=01 TEXT=hidden", "ID=D POS=01")
			s.remove("ZITEMS", "ID=C")
			for i, key := range [][2]string{{"A", "02"}, {"B", "01"}, {"C", "01"}, {"D", "01"}, {"NEVER", "01"}} {
				s.document(8+2*i, "20240102", key[0], key[1])
			}
			assert.Equal(t, 3, s.run(def, "1I 1U 2D").Read)
			s.remove("ZITEMS", "ID=B")
			s.requireInStep("lake")
			s.run(def, "")
		})
	}
}

func TestADeleteIsFoundOnANewDay(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: change_documents, overlap_numbers: 0}", `source_filters: "ERDAT = '[TODAY]'"`, `today: "20240101"`)
	s.put("ZITEMS", "ID=A POS=01 ERDAT=20240101", "ID=B POS=01 ERDAT=20240101", "ID=C POS=01 ERDAT=20240102")
	s.run(def, "2L")
	s.remove("ZITEMS", "ID=B")
	s.document(1, "20240102", "B", "01")
	def.Today = "20240102"
	s.run(def, "1I 1D")
	assert.Equal(t, []string{"A", "C"}, s.read("lake", "ZITEMS", "ID"))
}

func TestAHeaderAloneHasItsWholeObjectReadAgain(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: change_documents, header: true, object_class: ZITEM, object_id: ID}")
	s.put("ZITEMS", "ID=A POS=01", "ID=A POS=02", "ID=B")
	s.run(def, "3L")
	s.run(def, "")
	s.remove("ZITEMS", "POS=02")
	s.put("ZITEMS", "ID=A POS=03")
	s.document(1, "20240101", "A", "")
	assert.Equal(t, 2, s.run(def, "1I 1D").Read)
	s.requireInStep("lake")
}

func TestATwinSaysWhichRowsToReadAgain(t *testing.T) {
	for _, from := range []string{"ecc", "odp"} {
		t.Run(from, func(t *testing.T) {
			s := newSite(t)
			require.NoError(t, s.ecc.DefineTable("ZHEAD",
				sim.Field{Name: "MANDT", Type: "CLNT", Key: true}, sim.Field{Name: "NR", Type: "CHAR", Length: 10, Key: true}, sim.Field{Name: "AEDAT", Type: "DATS"}))
			s.set("SAPMIGRATE_ODP_URL", s.odata(sim.ODataV4Path))
			def := s.define("source_system: "+from, "incremental: {mode: twin, table: ZHEAD, join: {ID: NR}, fields: AEDAT}")
			s.put("ZHEAD", "NR=A AEDAT=20240101", "NR=B AEDAT=20240101", "NR=C AEDAT=20240102")
			s.put("ZITEMS", "ID=A POS=01", "ID=A POS=02", "ID=B POS=01", "ID=C POS=01")
			s.run(def, "4L")
			s.put("ZHEAD", "NR=A AEDAT=20240103")
			s.put("ZITEMS", "ID=A POS=01 NET=5", "ID=A POS=03")
			s.remove("ZITEMS", "POS=02")
			assert.Equal(t, 3, s.run(def, "1I 1U 1D").Read)
			s.requireInStep("lake")
		})
	}
}

func TestDeltaTokensBringEachChangeOnce(t *testing.T) {
	s := newSite(t)
	def := s.define("source_system: odp", "incremental: {mode: source}", "page_size: 2")
	s.put("ZITEMS", "ID=A", "ID=B", "ID=C", "ID=D", "ID=E")
	assert.Equal(t, 5, s.run(def, "5L").Read)
	s.requireInStep("lake")
	s.put("ZITEMS", "ID=A NET=1.50", "ID=F")
	s.remove("ZITEMS", "ID=C")
	_, err := s.extract(def) // and it is never applied
	require.NoError(t, err)
	assert.Equal(t, 4, s.run(def, "1I 1U 1D").Read)
	s.requireInStep("lake")
	assert.Zero(t, s.run(def, "").Read)

	s.remove("ZITEMS", "ID=A")
	s.ecc.ExpireDeltaTokens()
	s.refused(def, "If the delta token has expired, run with reset")
	def.Reset = true
	s.run(def, "1D")

	s.refused(s.define("incremental: {mode: source}"), "SAP forbids ODP over RFC")
	s.set("SAPMIGRATE_ODP_URL", s.odata(sim.ODataV2Path))
	s.refused(def, "the entity set has no field ODQ_CHANGEMODE")
}

func TestACapLeavesTheRestToLaterRunsAndReadsLittleMore(t *testing.T) {
	s := newSite(t)
	for i := range 10 {
		s.put("ZITEMS", fmt.Sprintf("ID=%d AEDAT=20240101", i))
	}
	def := s.define("incremental: {mode: fields, fields: AEDAT}", "max_rows: 4", "page_size: 2")
	first := s.run(def, "4L")
	assert.True(t, first.More)
	assert.Equal(t, 4, first.Read)
	s.put("ZITEMS", "ID=0 AEDAT=20240102")
	s.run(def, "4I")
	assert.False(t, s.run(def, "2I").More)
	s.run(def, "1U")
	s.requireInStep("lake")
	s.refused(s.define("max_rows: 4"), "max_rows cannot be used without incremental, because all other rows would be deleted")
}

func TestCappedRunsCatchUpWithAnyChanges(t *testing.T) {
	for seed, keys := range [][]string{
		{"incremental: {mode: compare}"},
		{"incremental: {mode: change_documents, overlap_numbers: 0}"},
		{"incremental: {mode: change_documents, header: true, object_class: ZITEM, object_id: ID}", "page_size: 2"},
		{"incremental: {mode: source}", "source_system: odp"},
	} {
		t.Run(keys[0], func(t *testing.T) {
			s, random := newSite(t), rand.New(rand.NewPCG(1, uint64(seed)))
			def := s.define(append(keys, "max_rows: 3")...)
			for change := 1; change <= 40; change++ {
				id, position := fmt.Sprint("K", random.IntN(4)), fmt.Sprint("0", random.IntN(3))
				s.put("ZITEMS", fmt.Sprintf("ID=%s POS=%s NET=%d", id, position, change))
				if random.IntN(4) == 0 {
					s.remove("ZITEMS", "ID="+id+" POS="+position)
				}
				s.document(change, fmt.Sprint(20240101+change/5), id, position)
				if change%10 == 0 {
					result, err := s.try(def)
					require.NoError(t, err)
					require.LessOrEqual(t, result.Written(), 3)
				}
			}
			for quiet := 0; quiet < 2; quiet++ {
				result, err := s.try(def)
				require.NoError(t, err)
				if result.More {
					quiet = -1
				}
			}
			s.requireInStep("lake")
		})
	}
}

func TestANewDayAddsRowsAndANewFilterReplacesThem(t *testing.T) {
	s := newSite(t)
	s.put("ZITEMS", "ID=A ERDAT=20240101 AEDAT=20240301", "ID=B ERDAT=20240102", "ID=C ERDAT=20240103")
	def := s.define("incremental: {mode: fields, fields: AEDAT}", "source_filters: ERDAT = [ADDDAY([TODAY],-1)]", "today: 20240102")
	s.run(def, "1L")
	def.Today = "20240103"
	s.run(def, "1I")
	def.SourceFilters = []string{"ID > 'A'"}
	assert.True(t, slices.Contains(s.run(def, "1I 1D").Notes, "the mode, the filters or the columns have changed, so everything is read"))
}
