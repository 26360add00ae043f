package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/mapbook"
	"github.com/sapmigrate/sapmigrate/internal/connector/files/sheet"
	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/migrate/survey"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

const valueMapsFolder = "value-maps"

// MapEntries implements system.Directory.
func (s *Systems) MapEntries(contents string) ([]spec.MapEntry, error) {
	return store.Unseal[[]spec.MapEntry](s.environment.Store, valueMapsFolder, store.Hash(contents))
}

// FreezeMaps puts the entries of the value maps that are in files into the store, and makes the definitions name them
// by their hash in place of a path. What happens to the files after that changes no run. Only the command line may call it.
func (e *Environment) FreezeMaps(ctx context.Context, defs ...spec.Definition) error {
	return e.newFreezer().freeze(ctx, defs)
}

// ValueMaps is FreezeMaps that returns all value maps of some definitions, as valuemap.Gather joins them. Those from files have their descriptions and open entries.
func (e *Environment) ValueMaps(ctx context.Context, defs ...spec.Definition) (all []spec.MapContents, err error) {
	f := e.newFreezer()
	if err := f.freeze(ctx, defs); err != nil {
		return nil, err
	}
	for _, def := range defs {
		maps, err := lookup.ValueMaps(def.MapUses(), lookup.WithMapFiles(ctx, def, e.Systems(), f.entries))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", def.Name, err)
		}
		all = valuemap.Gather(all, def.Name, maps)
	}
	return all, nil
}

// SurveyMaps finds what people need to fill in the named value maps of some definitions, whose files need not exist yet.
func (e *Environment) SurveyMaps(ctx context.Context, defs []spec.Definition) (survey.Result, error) {
	f, today, systems := e.newFreezer(), time.Now(), e.Systems()
	f.mayBeAbsent = true
	var dated []spec.Definition
	for _, def := range defs {
		dated = append(dated, def.OnDay(today))
	}
	if err := f.freeze(ctx, dated); err != nil {
		return survey.Result{}, SettingError{err}
	}
	found, err := survey.Maps(ctx, dated, systems)
	for _, s := range found.Surveys {
		if err == nil && !s.Masked {
			s.Entries, err = lookup.EntriesOf(s.Map, lookup.WithMapFiles(ctx, spec.Definition{}, systems, f.entries))
		}
		s.Map.File = cmp.Or(f.paths[s.Map.Name], s.Map.File)
	}
	return found, err
}

type freezer struct {
	store *store.Store
	// mayBeAbsent makes a map empty if its file or its sheet does not exist yet.
	mayBeAbsent bool
	files       map[string]*mapbook.File
	// frozen, paths and entries go by the map's name.
	frozen  spec.ValueMaps
	paths   map[string]string
	entries map[string][]spec.MapEntry
}

func (e *Environment) newFreezer() *freezer {
	return &freezer{store: e.Store, files: map[string]*mapbook.File{}, frozen: spec.ValueMaps{}, paths: map[string]string{}, entries: map[string][]spec.MapEntry{}}
}

func (f *freezer) freeze(ctx context.Context, defs []spec.Definition) error {
	var uses []spec.MapUse
	for _, def := range defs {
		uses = append(uses, def.MapUses()...)
	}
	uses = slices.DeleteFunc(uses, func(use spec.MapUse) bool {
		m := use.Config.Map
		return m == nil || m.File == "" || m.Contents != ""
	})
	for _, use := range uses {
		m := use.Config.Map
		if _, done := f.frozen[m.Name]; !done {
			err := f.seal(ctx, *m)
			if slices.ContainsFunc(uses, func(other spec.MapUse) bool { return other.Masked && other.Config.Map.Name == m.Name }) {
				err = mask.Quoted(err)
			}
			if err != nil {
				return err
			}
		}
		*m = f.frozen[m.Name]
	}
	return nil
}

func (f *freezer) seal(ctx context.Context, m spec.ValueMap) error {
	entries, err := f.read(ctx, m)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, sheet.ErrNoSheet) {
		err = fmt.Errorf("%w. Check the map's file and sheet, or write the sheet with `sapmigrate maps`", err)
		if f.mayBeAbsent {
			err = nil
		}
	}
	if err != nil {
		return fmt.Errorf("value map %s: %w", m.Name, err)
	}
	hash, err := store.Seal(f.store, valueMapsFolder, valuemap.Essence(entries))
	if mapbook.IsWorkbook(m.File) {
		m.Sheet = mapbook.SheetOf(m)
	}
	f.paths[m.Name] = m.File
	m.File, m.Contents = filepath.Base(m.File), string(hash)
	f.frozen[m.Name], f.entries[m.Name] = m, entries
	return err
}

func (f *freezer) read(ctx context.Context, m spec.ValueMap) ([]spec.MapEntry, error) {
	if f.files[m.File] == nil {
		file, err := mapbook.Open(m.File)
		if err != nil {
			return nil, err
		}
		f.files[m.File] = file
	}
	return f.files[m.File].Entries(ctx, m)
}
