package upload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/template"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/folder"
	"github.com/sapmigrate/sapmigrate/spec"
)

// valuesKept bounds the rows held in memory, at about 300 MB. Of other files only the keys are kept.
const valuesKept = 10_000_000

// fileIndex indexes the upload files that are in the folder. Every search lists the folder
// again, and reads a file only if it has changed or its rows are asked for.
type fileIndex struct {
	place
	template     *template.Template
	templateName string

	mu    sync.Mutex
	known map[folder.File]*uploadFile
	// recent holds the files whose rows are in memory, the last used last.
	recent []*uploadFile
}

// uploadFile is one state of an upload file.
type uploadFile struct {
	folder.File
	// owners holds the key of each object that has any row in the file.
	owners map[system.Key]bool
	// tables is nil unless the file is recent, and values is their size.
	tables map[string]table
	values int
}

type table struct {
	fields  []string
	byOwner map[system.Key][]system.Row
}

// pick returns a row's values as the fields would store them. A field that the file lacks is empty.
func (t table) pick(row system.Row, fields []spec.Field) system.Row {
	picked := make(system.Row, len(fields))
	for i, field := range fields {
		if at := slices.Index(t.fields, field.Name); at >= 0 {
			picked[i] = row[at]
		}
		picked[i] = abap.Canonical(field, picked[i])
	}
	return picked
}

func (s *fileIndex) structure(name string) (*template.Structure, error) {
	if found := s.template.Structure(name); found != nil {
		return found, nil
	}
	names := make([]string, len(s.template.Structures))
	for i, structure := range s.template.Structures {
		names[i] = structure.Table
	}
	return nil, s.faultIn(s.templateName, "the template has no structure %s. It has %s", name, strings.Join(names, ", "))
}

// list returns the upload files as they are now. A copy that keeps the
// beginning of its name counts, because a user who uploads all files would upload it as well.
func (s *fileIndex) list(ctx context.Context) ([]*uploadFile, error) {
	listed, err := s.folder.List(ctx, s.stem+"-")
	if err != nil {
		return nil, err
	}
	var files []*uploadFile
	known := make(map[folder.File]*uploadFile, len(listed))
	for _, file := range listed {
		if !template.HasExtension(file.Name) || strings.Contains(file.Name, "/") {
			continue
		}
		known[file] = s.known[file]
		if known[file] == nil {
			known[file] = &uploadFile{File: file}
		}
		files = append(files, known[file])
	}
	s.known = known
	for _, file := range files {
		if file.owners == nil {
			if err := s.load(ctx, file); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// load makes a file the most recent.
func (s *fileIndex) load(ctx context.Context, file *uploadFile) error {
	if file.tables == nil {
		parsed, err := s.parse(ctx, file.File)
		if err != nil {
			return err
		}
		s.index(file, parsed)
	}
	s.recent = append(slices.DeleteFunc(s.recent, func(f *uploadFile) bool { return f == file }), file)
	held := 0
	for _, f := range s.recent {
		held += f.values
	}
	for ; held > valuesKept && len(s.recent) > 1; s.recent = s.recent[1:] {
		held, s.recent[0].tables = held-s.recent[0].values, nil
	}
	return nil
}

func (s *fileIndex) index(file *uploadFile, parsed *template.Template) {
	file.owners, file.tables, file.values = map[system.Key]bool{}, map[string]table{}, 0
	for _, structure := range s.template.Structures {
		filled := parsed.Structure(structure.Table)
		if filled == nil {
			continue
		}
		rows, ownerFields := table{fields: filled.Data.Fields, byOwner: map[system.Key][]system.Row{}}, s.template.Owner(structure)
		for _, row := range filled.Data.Rows {
			owner := system.KeyOf(rows.pick(row, ownerFields))
			rows.byOwner[owner], file.owners[owner] = append(rows.byOwner[owner], row), true
			file.values += len(row)
		}
		file.tables[structure.Table] = rows
	}
}

func (s *fileIndex) find(ctx context.Context, query system.Query, tuples []system.Row) ([]system.Row, error) {
	structure, err := s.structure(query.Schema.Table)
	if err != nil {
		return nil, err
	}
	if owner := system.Names(s.template.Owner(structure)); !slices.Equal(query.Fields[:len(tuples[0])], owner) {
		return nil, s.faultIn(s.templateName, "the rows of %s belong to an object by %s, not by %s. Correct target_table or target_join",
			structure.Table, strings.Join(owner, ", "), strings.Join(query.Fields[:len(tuples[0])], ", "))
	}
	fields := make([]spec.Field, len(query.Fields))
	for i, name := range query.Fields {
		var found bool
		if fields[i], found = structure.Field(name); !found {
			return nil, s.faultIn(s.templateName, "structure %s has no field %s", structure.Table, name)
		}
	}
	wanted := make([]system.Key, len(tuples))
	for i, tuple := range tuples {
		wanted[i] = system.KeyOf(tuple)
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)

	s.mu.Lock()
	defer s.mu.Unlock()
	files, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	var found []system.Row
	for _, file := range files {
		if !slices.ContainsFunc(wanted, file.has) {
			continue
		}
		if err := s.load(ctx, file); err != nil {
			return nil, err
		}
		rows := file.tables[structure.Table]
		for _, key := range wanted {
			for _, row := range rows.byOwner[key] {
				found = append(found, rows.pick(row, fields))
			}
		}
	}
	return found, nil
}

func (f *uploadFile) has(owner system.Key) bool { return f.owners[owner] }

// holder returns the name of a file that has rows of one of these objects, if any has.
func (s *fileIndex) holder(ctx context.Context, owners []system.Key) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files, err := s.list(ctx)
	return holderAmong(files, owners), err
}

func holderAmong(files []*uploadFile, owners []system.Key) string {
	if at := slices.IndexFunc(files, func(f *uploadFile) bool { return slices.ContainsFunc(owners, f.has) }); at >= 0 {
		return files[at].Name
	}
	return ""
}

// add writes a file unless another holds one of its objects, and then returns that one's name.
//
// The file takes the number after the highest that was looked through, and only if that name is
// free. So of two writers that both saw an object missing, in whatever process and however late,
// one fails and looks again.
func (s *fileIndex) add(ctx context.Context, content []byte, owners []system.Key) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for tried := ""; ; {
		files, err := s.list(ctx)
		if err != nil {
			return "", err
		}
		if at := slices.IndexFunc(files, func(f *uploadFile) bool { return f.Name == tried }); at >= 0 && slices.ContainsFunc(owners, files[at].has) {
			// A bucket's client may have sent our own request twice.
			if there, err := s.read(ctx, files[at].File); err != nil || bytes.Equal(there, content) {
				return "", err
			}
		}
		if holder := holderAmong(files, owners); holder != "" {
			return holder, nil
		}
		name := s.nextName(files)
		if name == tried {
			return "", fmt.Errorf("system %s: the next upload file must be named %s, but something that is not a file has that name. Move it away", s.system, name)
		}
		tried = name
		err = s.folder.WriteNew(ctx, name, content)
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

func (s *fileIndex) nextName(files []*uploadFile) string {
	highest := 0
	for _, file := range files {
		digits := strings.TrimSuffix(strings.TrimPrefix(file.Name, s.stem+"-"), path.Ext(file.Name))
		if number, err := strconv.ParseInt(digits, 10, 32); err == nil {
			highest = max(highest, int(number))
		}
	}
	return fmt.Sprintf("%s-%04d%s", s.stem, highest+1, strings.ToLower(path.Ext(s.templateName)))
}
