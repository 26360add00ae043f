package replicate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

// part writes one of SLT's files. A change is "OPERATION KEY VALUE SECOND [SEQUENCE]", with - for no value.
func (s *site) part(name string, changes ...string) {
	lines := []string{"ID,TIMESTAMP,__operation_type,__timestamp,__sequence_number"}
	for _, change := range changes {
		c := append(strings.Fields(change), "")
		lines = append(lines, fmt.Sprintf("%s,%s,%s,2021-10-20 13:50:%02s.5,%s", c[1], strings.Trim(c[2], "-"), c[0], c[3], c[4]))
	}
	s.write("T/"+name+".csv", lines...)
}

func (s *site) initial(changes ...string) spec.Replication {
	s.part("initial/part-1", changes...)
	s.write("T/initial/_SUCCESS")
	s.write("T/initial/.sap.partfile.metadata", "{}")
	return s.define("source_system: slt", "source_table: T", "key_fields: ID")
}

func TestThePitfallsOfAMerge(t *testing.T) {
	for name, c := range map[string]struct {
		// Each file is applied by a run of its own, on top of the row A|0 of second 10.
		files [][]string
		want  string
		ties  int
	}{
		"two rows with one time, key present": {files: [][]string{{"U A 1 20", "U A 2 20"}}, want: "A|2"},
		"two rows with one time, key absent":  {files: [][]string{{"U B 1 20", "U B 2 20"}}, want: "A|0 B|2"},
		"insert and delete, then an older":    {files: [][]string{{"I B 1 20", "X B - 21"}, {"U B 2 19"}}, want: "A|0"},
		"a delete twice":                      {files: [][]string{{"X A - 20"}, {"X A - 20"}}, want: ""},
		"an older update after a delete":      {files: [][]string{{"X A - 30"}, {"U A 1 20"}}, want: ""},
		"an insert after a delete":            {files: [][]string{{"X A - 20"}, {"A A 1 30"}}, want: "A|1"},
		"an equal time in a later file":       {files: [][]string{{"U A 1 20"}, {"U A 2 20"}}, want: "A|2", ties: 1},
		"B and D remove":                      {files: [][]string{{"B A 0 20", "U B 1 20"}, {"D B 1 21"}}, want: ""},
		"M keeps the values":                  {files: [][]string{{"M A - 20"}}, want: "A|0"},
		"older changes against a live row":    {files: [][]string{{"U A 1 30"}, {"U A 2 20", "X A - 21"}}, want: "A|1"},
		"exact duplicates":                    {files: [][]string{{"U A 1 20", "U A 1 20"}, {"U A 1 20"}}, want: "A|1"},
		"a delta before the initial row":      {files: [][]string{{"U A 1 5"}}, want: "A|1"},
		"sequence numbers decide":             {files: [][]string{{"U A 1 20 10"}, {"U A 2 30 9"}}, want: "A|1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			def := s.initial("L A 0 10")
			result := s.run(def, "1L")
			for i, changes := range c.files {
				s.part(fmt.Sprint("delta/20211020/part-", i), changes...)
				var err error
				result, err = s.try(def)
				require.NoError(t, err)
			}
			assert.Equal(t, c.want, strings.Join(s.read("lake", "T"), " "))
			assert.Equal(t, c.ties, result.Ties)
			assert.Zero(t, s.run(def, "").Read)
		})
	}
}

func TestTheOrderInWhichFilesArriveDoesNotMatter(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, random := newSite(t), rand.New(rand.NewPCG(seed, 1))
			def := s.initial("L K0 i 10", "L K1 i 10", "L K2 i 10")
			def.MaxRows = int(seed % 3)
			type last struct {
				second int
				row    string
			}
			files, latest := make([][]string, 6), map[int]last{0: {0, "K0|i"}, 1: {0, "K1|i"}, 2: {0, "K2|i"}}
			for i := range 30 {
				key, second, operation := random.IntN(6), 9+random.IntN(4), "UUAIXBDM"[random.IntN(8)]
				files[i/5] = append(files[i/5], fmt.Sprintf("%c K%d %d %d", operation, key, i, second))
				if operation != 'M' && second >= latest[key].second {
					latest[key] = (last{second, fmt.Sprintf("K%d|%d", key, i)})
					if strings.ContainsRune("XBD", rune(operation)) {
						latest[key] = last{second: second}
					}
				}
			}
			for arrived, i := range random.Perm(len(files)) {
				s.part(fmt.Sprint("delta/part-", i), files[i]...)
				for again, final := random.IntN(2) == 0, arrived == len(files)-1; again || final; {
					result, err := s.try(def)
					require.NoError(t, err)
					again, final = false, final && result.More
				}
			}
			var want []string
			for key := range 6 {
				want = append(want, latest[key].row)
			}
			assert.Equal(t, strings.Join(slices.DeleteFunc(want, func(row string) bool { return row == "" }), " "), strings.Join(s.read("lake", "T"), " "))
		})
	}
}

func TestAChangeLogIsNotAppliedInPart(t *testing.T) {
	s := newSite(t)
	def := s.initial("L A 0 10")
	require.NoError(t, os.Remove(filepath.Join(s.slt, "T/initial/_SUCCESS")))
	s.refused(def, "there is no initial/_SUCCESS yet")
	s.write("T/initial/_SUCCESS")
	s.part("delta/part-1", "U B 1 20", "Q A 1 20")
	s.refused(def, `file T/delta/part-1.csv, row 2: __operation_type is "Q"`)
	s.write("T/delta/part-1.csv", "ID,__operation_type,__timestamp", "A,U,2021-10-20T13:50:20Z")
	s.refused(def, "lacks the column TIMESTAMP")
	s.write("T/delta/part-1.json", "{}")
	s.refused(def, "neither Parquet nor CSV")
	assert.NoDirExists(t, filepath.Join(s.lake, "T"))

	require.NoError(t, os.RemoveAll(filepath.Join(s.slt, "T/delta")))
	_, err := system.ReadAll(t.Context(), s.env.Systems(), spec.Source{System: "slt", Table: "T"})
	assert.ErrorContains(t, err, "the folder holds a log of changes, not a table")
}

func TestAnInitialLoadThatIsDoneAgainBeginsANewGeneration(t *testing.T) {
	s := newSite(t)
	def := s.initial("L A 0 10", "L B 0 10")
	def.Archived = spec.ArchivedRemove
	s.part("delta/part-1", "U A 1 20", "U C 1 20")
	s.run(def, "3L")
	s.initial("L A 0 10", "L B 0 10")
	assert.Zero(t, s.run(def, "").Read, "a copy is no new load")

	s.part("delta/part-2", "U D 1 25")
	s.initial("L A 2 30", "L B 2 30")
	s.part("delta/part-3", "M B - 40")
	s.run(def, "1U 2D")
	assert.Equal(t, []string{"A|2"}, s.read("lake", "T"))
	def.Reset = true
	s.run(def, "")
	require.NoError(t, os.Remove(filepath.Join(s.slt, "T/delta/part-3.csv")))
	s.refused(def, "some of its files are gone")
}

func TestANewInitialLoadKeepsTheDeltasThatAreNewer(t *testing.T) {
	s := newSite(t)
	def := s.initial("L A 0 10")
	s.part("delta/part-1", "U A 1 20", "U B 2 40")
	s.run(def, "2L")
	s.initial("L A 3 30", "L B 3 30")
	s.run(def, "1U")
	assert.Equal(t, []string{"A|3", "B|2"}, s.read("lake", "T"))
}

func TestWhatHasNoCertainOrderStopsTheRun(t *testing.T) {
	s := newSite(t)
	def := s.initial("L A 0 10")
	s.part("delta/part-1", "U A 1 20 7")
	s.run(def, "1L")
	s.part("initial/part-2", "L B 0 10")
	s.write("T/initial/_SUCCESS", "again")
	s.refused(def, "If they complete the old load, run with reset")
	def.Reset = true
	s.run(def, "1I")
	assert.Equal(t, []string{"A|1", "B|0"}, s.read("lake", "T"))

	def.Reset = false
	s.part("delta/part-2", "X A - 30")
	s.refused(def, "row 1: some deltas have a __sequence_number and some have none")
}

func TestParquetAndCSVMeetInTheDictionarysTypes(t *testing.T) {
	s := newSite(t)
	s.write("ZITEMS/initial/_SUCCESS")
	e, err := duck.Open(t.Context(), "")
	require.NoError(t, err)
	defer e.Close()
	require.NoError(t, e.Exec(t.Context(), `COPY (SELECT '100' MANDT, id ID, '01' POS, 12.5::DECIMAL(23,2) NET, DATE '2024-02-29' ERDAT, 49833000000 AEZET,
		'L' __operation_type, TIMESTAMP '2021-10-20 13:50:33' __timestamp, NULL::BIGINT __sequence_number FROM unnest(['A', 'B', 'C']) t(id))
		TO `+duck.Text(filepath.Join(s.slt, "ZITEMS/initial/part-1.parquet"))))
	s.write("ZITEMS/delta/part-2.csv", "MANDT;ID;POS;NET;ERDAT;AEZET;__operation_type;__timestamp",
		"100;B;1;-3.00;2024-03-01;01:02:03;U;2021-10-20T15:50:34+02:00", "100;C;01;1;2023-01-01;;U;2021-10-20T13:50:34Z")
	s.run(s.define("source_system: slt", "dictionary_system: ecc", "layout: cortex", "source_filters: ERDAT >= '20240101'"), "2L")
	assert.Equal(t, []string{"A|01|12.50|2024-02-29|13:50:33", "B|01|-3.00|2024-03-01|01:02:03"}, s.query("SELECT id, pos, net, erdat, aezet FROM @zitems/current ORDER BY 1"))
}
