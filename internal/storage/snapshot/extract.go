package snapshot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
)

// Snapshot is the copy of the source tables that one run works on.
type Snapshot struct {
	Store *store.Store
	RunID string
}

// Folder holds a folder for each run's snapshot.
const Folder = "snapshots"

// Folder is where the store has the snapshot.
func (s Snapshot) Folder() string { return Folder + "/" + s.RunID }

// Discard deletes the snapshot. The plan keeps what is needed of it.
func (s Snapshot) Discard() error {
	if s.RunID == "" || strings.ContainsAny(s.RunID, `./\`) {
		return fault.Permanentf("%q is not the id of a run", s.RunID)
	}
	return s.Store.RemoveAll(s.Folder())
}

// split is one table's partitions. Its files are named by its hash, so that an
// attempt that has outlived its time cannot mix its ranges with those of the next.
type split struct {
	Hash       store.Hash         `json:"hash"`
	Partitions []system.Partition `json:"partitions"`
	// At comes before any row is read.
	At time.Time `json:"at,omitzero"`
}

func (s Snapshot) splitFile(table int) string {
	return fmt.Sprintf("%s/table-%d.json", s.Folder(), table)
}

func (s Snapshot) partitionFile(table int, by split, partition int) string {
	return fmt.Sprintf("%s/table-%d-%.12s-%d.parquet", s.Folder(), table, by.Hash, partition)
}

func (s Snapshot) readSplit(table int) (split, error) {
	var known split
	content, err := s.Store.Read(s.splitFile(table))
	if err != nil {
		return known, err
	}
	return known, json.Unmarshal(content, &known)
}

// ReadAt returns when the extraction began. It is zero for a snapshot of the first release.
func (s Snapshot) ReadAt() (time.Time, error) {
	first, err := s.readSplit(0)
	return first.At, err
}

// Extract reads the model's tables. Called again, it reads only the partitions that are missing.
func (s Snapshot) Extract(ctx context.Context, m *Model, systems system.Directory) error {
	for t, table := range m.Tables {
		source, err := systems.Source(table.System)
		if err != nil {
			return err
		}
		if _, err := s.Copy(ctx, t, source, table.Query, m.def.Sessions); err != nil {
			return err
		}
	}
	return nil
}

// Copy reads a query as the snapshot's table of that number, and returns its files in the store.
func (s Snapshot) Copy(ctx context.Context, table int, source system.Source, query system.Query, parallel int) ([]string, error) {
	by, err := s.split(ctx, table, source, query, parallel)
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	files := make([]string, len(by.Partitions))
	for i, partition := range by.Partitions {
		files[i] = s.partitionFile(table, by, i)
		if !s.Store.Has(files[i]) {
			group.Go(func() error {
				return s.Store.Create(files[i], func(path string) error {
					return writeParquet(path, query.Fields, func(write func([]system.Row) error) error { return source.Read(ctx, query, partition, write) })
				})
			})
		}
	}
	return files, group.Wait()
}

// Keep writes rows that cannot be read by partition to a new file, and returns its name in the store.
func (s Snapshot) Keep(fields []string, read func(write func([]system.Row) error) error) (string, error) {
	name := s.Folder() + "/rows-" + rand.Text() + ".parquet"
	return name, s.Store.Create(name, func(path string) error { return writeParquet(path, fields, read) })
}

func (s Snapshot) split(ctx context.Context, table int, source system.Source, query system.Query, parallel int) (split, error) {
	if s.Store.Has(s.splitFile(table)) {
		return s.readSplit(table)
	}
	partitions, err := source.Partitions(ctx, query, parallel)
	if err != nil {
		return split{}, err
	}
	made := split{Partitions: partitions, At: time.Now()}
	if made.Hash, err = store.Seal(s.Store, s.Folder(), partitions); err != nil {
		return split{}, err
	}
	content, err := json.Marshal(made)
	if err != nil {
		return split{}, err
	}
	return made, s.Store.Write(s.splitFile(table), content)
}

// files returns the paths of each table's partitions on this machine. Those of a bucket are copied to scratch.
func (s Snapshot) files(m *Model, scratch string) ([][]string, error) {
	files := make([][]string, len(m.Tables))
	for t := range m.Tables {
		by, err := s.readSplit(t)
		if err != nil {
			return nil, err
		}
		for i := range by.Partitions {
			path, err := s.Store.Local(s.partitionFile(t, by, i), scratch)
			if err != nil {
				return nil, err
			}
			files[t] = append(files[t], path)
		}
	}
	return files, nil
}
