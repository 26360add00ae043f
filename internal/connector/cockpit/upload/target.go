// Package upload is a folder of files for the Migration Cockpit, as a target. The user puts the
// downloaded template there; each unit of work adds one filled copy that holds whole objects.
package upload

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit"
	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/template"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/folder"
	"github.com/sapmigrate/sapmigrate/spec"
)

// DefaultLimit is the size of the largest file that every release of the cockpit takes.
const DefaultLimit = 100_000_000

type target struct {
	cockpit.WholeRows
	place
	limit int64

	mu    sync.Mutex
	files *fileIndex
}

// NewTarget returns the files of a definition's target_object. None will be larger
// than limitBytes, or DefaultLimit if that is zero. It reaches nothing yet.
func NewTarget(f *folder.Folder, def spec.Definition, limitBytes int64) system.Target {
	if limitBytes <= 0 {
		limitBytes = DefaultLimit
	}
	return &target{
		place: place{folder: f, system: def.TargetSystem, stem: strings.ReplaceAll(def.TargetObject, "/", "_")},
		limit: min(limitBytes, template.MaxBytes),
	}
}

// open reads the template once, so that a step sees one state of it.
func (t *target) open(ctx context.Context) (*fileIndex, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files != nil {
		return t.files, nil
	}
	file, err := t.findTemplate(ctx)
	if err != nil {
		return nil, err
	}
	parsed, err := t.parse(ctx, file)
	if err != nil {
		return nil, err
	}
	for _, s := range parsed.Structures {
		if len(s.Data.Rows) > 0 {
			return nil, t.faultIn(file.Name, "structure %s has rows of data, which the upload files would not have. Use an empty template", s.Table)
		}
	}
	t.files = &fileIndex{place: t.place, template: parsed, templateName: file.Name}
	return t.files, nil
}

func (t *target) Identity(context.Context) (spec.Identity, error) { return t.folder.Identity(), nil }

func (t *target) Describe(ctx context.Context, structure string) (system.Schema, error) {
	files, err := t.open(ctx)
	if err != nil {
		return system.Schema{}, err
	}
	s, err := files.structure(structure)
	if err != nil {
		return system.Schema{}, err
	}
	return system.Schema{Table: s.Table, Fields: slices.Clone(s.Fields)}, nil
}

func (t *target) Find(ctx context.Context, query system.Query, tuples []system.Row) ([]system.Row, error) {
	if len(tuples) == 0 {
		return nil, nil
	}
	files, err := t.open(ctx)
	if err != nil {
		return nil, err
	}
	return files.find(ctx, query, tuples)
}

func (t *target) Prepare(ctx context.Context, def spec.Definition, layout *system.Layout) (system.Writer, error) {
	files, err := t.open(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkDefinition(def, layout, files); err != nil {
		return nil, err
	}
	return &writer{files: files, layout: layout, limit: t.limit}, nil
}

// place is where an object's files lie: STEM.xml or STEM.zip is the template, and STEM-0001.xml and so on are for upload.
type place struct {
	folder       *folder.Folder
	system, stem string
}

func (p place) faultIn(file, format string, args ...any) error {
	return fault.Permanentf("system %s, file %s: "+format, append([]any{p.system, file}, args...)...)
}

func (p place) findTemplate(ctx context.Context) (folder.File, error) {
	files, err := p.folder.List(ctx, "")
	if err != nil {
		return folder.File{}, err
	}
	files = slices.DeleteFunc(files, func(f folder.File) bool {
		return !template.HasExtension(f.Name) || !strings.EqualFold(strings.TrimSuffix(f.Name, path.Ext(f.Name)), p.stem)
	})
	switch len(files) {
	case 0:
		return folder.File{}, fault.Permanentf("system %s has no template for %s. Download it in the Migration Cockpit, and save it in its folder as %[2]s.xml, or %[2]s.zip for CSV",
			p.system, p.stem)
	case 1:
		return files[0], nil
	}
	return folder.File{}, fault.Permanentf("system %s has two templates, %s and %s. Remove one", p.system, files[0].Name, files[1].Name)
}

func (p place) read(ctx context.Context, file folder.File) ([]byte, error) {
	if file.Size > template.MaxBytes {
		return nil, p.faultIn(file.Name, "the file is larger than the limit of %d MiB", template.MaxBytes>>20)
	}
	content := make([]byte, file.Size)
	return content, p.folder.Read(ctx, file, func(r io.ReaderAt) error {
		_, err := io.ReadFull(io.NewSectionReader(r, 0, file.Size), content)
		return err
	})
}

func (p place) parse(ctx context.Context, file folder.File) (*template.Template, error) {
	content, err := p.read(ctx, file)
	if err != nil {
		return nil, err
	}
	parsed, err := template.Parse(file.Name, content)
	if err != nil {
		return nil, p.faultIn(file.Name, "%w", err)
	}
	return parsed, nil
}
