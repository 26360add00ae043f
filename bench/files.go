package main

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/cdr/cdrtest"
	"github.com/sapmigrate/sapmigrate/internal/replicate/lake"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

func readXML(l *testbed) {
	const rowsPerFile = 50_000
	t := numbered("ZBENCH", 30, 0)
	returned := cdrtest.Table{Name: t.name, Fields: t.fields()}
	var files []string
	var bytes int64
	for ; bytes < int64(l.size(1e9)); t.rows += rowsPerFile {
		files = append(files, l.write("export/"+returned.FileName(len(files)+1), func(w *bufio.Writer) {
			check(returned.Write(w, func(yield func([]string) bool) {
				for row := 0; row < rowsPerFile && yield(t.row(t.rows+row)); row++ {
					continue
				}
			}))
		}))
		bytes += must(os.Stat(files[len(files)-1])).Size()
	}
	l.variables["SAPMIGRATE_EXPORT_URL"] = "file://" + filepath.Dir(files[0])
	ours := l.snapshotOf(must(l.environment().Systems().Source("export")), t.name, runtime.NumCPU(), t.rows)
	tokens := timed(func() {
		for _, name := range files {
			file := must(os.Open(name))
			var err error
			for decoder := xml.NewDecoder(bufio.NewReaderSize(file, 256<<10)); err == nil; {
				_, err = decoder.Token()
			}
			check(file.Close())
			if !errors.Is(err, io.EOF) {
				check(err)
			}
		}
	})
	l.atLeast("times as fast as encoding/xml's tokens", tokens/ours, 1, fmt.Sprintf("%d MB: tokens %.1f s; sapmigrate %.1f s", bytes/1e6, tokens, ours))
}

// merge applies 800,000 updates, 100,000 inserts and 100,000 deletes. Both sides begin with the changes as a source gives them, in text.
func merge(l *testbed) {
	rows, changes := l.size(10_000_000), l.size(1_000_000)
	t := numbered("ZBENCH", 10, 0)
	l.variables["SAPMIGRATE_LAKE_URL"] = "file://" + filepath.Join(l.folder, "lake")
	table := must(l.environment().Systems().Lake("lake")).Table(t.name, spec.LayoutPlain)
	shape := must(table.ShapeOf(spec.Replication{}, t.fields()))
	e := must(duck.Open(l.ctx, l.folder))
	defer e.Close()
	generate := func(name, ids, more string, version int) string {
		path := filepath.Join(l.folder, name)
		check(e.Exec(l.ctx, fmt.Sprintf(`COPY (SELECT '100' MANDT, lpad(i::VARCHAR, 10, '0') ID,
			'Item & part ' || n FIELD00, (20240101 + n %% 28)::VARCHAR FIELD01, n || '.25' FIELD02, lpad((n %% 999)::VARCHAR, 6, '0') FIELD03,
			'Other ' || n %% 5000 FIELD04, (20240201 + n %% 27)::VARCHAR FIELD05, -n || '.50' FIELD06, lpad((n %% 77)::VARCHAR, 6, '0') FIELD07 %s
			FROM (SELECT *, (i * 7919 + %d) %% 1000003 AS n FROM (%s))) TO %s`, more, version, ids, duck.Text(path))))
		return path
	}
	apply := func(base int, file string) spec.Replicated {
		return must(table.Apply(l.ctx, lake.Batch{
			Owner: "bench", RunID: file, Base: base, Shape: shape, Files: []string{file}, Changes: base > 0,
			Describe: func(*spec.Replicated) ([]byte, error) { return []byte("{}"), nil },
		}, l.folder))
	}
	apply(0, generate("first.parquet", fmt.Sprintf("SELECT range AS i FROM range(%d)", rows), "", 0))
	changed := generate("changes.parquet", fmt.Sprintf("SELECT range AS k, range * 10 + if(k %% 10 = 0, %d, 0) AS i FROM range(%d)", rows, changes),
		`, if(k % 10 = 1, 'X', '') "#remove", '' "#order", '' "#file", lpad(k::VARCHAR, 12, '0') "#line"`, 1)

	statement := timed(func() {
		check(e.Exec(l.ctx, fmt.Sprintf(`SET preserve_insertion_order = false; COPY (WITH c AS MATERIALIZED (
			SELECT MANDT, ID, FIELD00, strptime(FIELD01, '%%Y%%m%%d')::DATE, FIELD02::DECIMAL(13,2), FIELD03,
				FIELD04, strptime(FIELD05, '%%Y%%m%%d')::DATE, FIELD06::DECIMAL(13,2), FIELD07, "#remove" FROM %s
			QUALIFY row_number() OVER (PARTITION BY MANDT, ID ORDER BY "#order" DESC, "#file" DESC, "#line" DESC) = 1)
			FROM %s ANTI JOIN c USING (MANDT, ID) UNION ALL SELECT * EXCLUDE ("#remove") FROM c WHERE "#remove" = '') TO %s`,
			duck.Text(changed), duck.Text(filepath.Join(l.folder, "lake/ZBENCH/current/part-00000.parquet")), duck.Text(filepath.Join(l.folder, "merged.parquet")))))
	})
	var result spec.Replicated
	ours := timed(func() { result = apply(1, changed) })
	if result.Rows != rows || result.Written() != changes {
		check(fmt.Errorf("the merge has an unexpected result: %s", result))
	}
	l.atMost("times one DuckDB statement", ours/statement, 1.5, fmt.Sprintf("statement %.1f s; sapmigrate %.1f s", statement, ours))
}
