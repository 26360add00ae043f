package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// KindWave is the kind of a Wave.
const KindWave = "wave"

const maxMigrations = 100

// Wave is a group of migrations that run in parallel. Each starts when the migrations that it depends on have ended.
type Wave struct {
	Kind string `json:"kind" yaml:"kind"`
	// Name is "wave" by default.
	Name string `json:"name,omitempty" yaml:"name"`
	// Cycle applies to all migrations, and so do DryRun and NewSource if they are set.
	Cycle      string          `json:"cycle,omitempty" yaml:"cycle"`
	DryRun     bool            `json:"dry_run,omitempty" yaml:"dry_run"`
	NewSource  bool            `json:"new_source,omitempty" yaml:"new_source"`
	Migrations []WaveMigration `json:"migrations" yaml:"migrations"`
	// Variables apply to the wave and to all its migrations.
	Variables Variables `json:"variables,omitempty" yaml:"variables"`
	// ValueMaps, and those of the file ValueMapsFrom, can be used by the wave's controls and by all its migrations.
	ValueMaps     ValueMaps `json:"value_maps,omitempty" yaml:"value_maps"`
	ValueMapsFrom string    `json:"value_maps_from,omitempty" yaml:"value_maps_from"`
	// Controls are checked when all migrations have ended.
	Controls []ControlTotal `json:"controls,omitempty" yaml:"controls"`
}

// WaveMigration is one migration of a wave.
type WaveMigration struct {
	// File is relative to the wave's file. Only ReadWave reads it; a workflow needs Definition.
	File       string      `json:"file,omitempty" yaml:"file"`
	Definition *Definition `json:"definition,omitempty" yaml:"definition"`
	// DependsOn names other migrations of the wave, by name or by file.
	DependsOn []string `json:"depends_on,omitempty" yaml:"depends_on"`
}

// WorkflowID is the id of the wave's runs.
func (w Wave) WorkflowID() string { return w.Name + "." + w.Cycle }

// Fingerprint is equal for waves that say the same.
func (w Wave) Fingerprint() string { return fingerprint(w) }

// KindOfFile returns the kind that a definition's file names. It returns KindMigration
// if the file cannot be read. ReadFile then reports the error.
func KindOfFile(path string) string {
	var head struct{ Kind string }
	if readHead(path, &head) == nil && head.Kind != "" {
		return head.Kind
	}
	return KindMigration
}

// ReadWave reads a wave from a YAML or JSON file, with the definitions of the files that it names.
func ReadWave(path string) (Wave, error) {
	text, err := readLimited(path)
	if err != nil {
		return Wave{}, err
	}
	wave, err := parseWave(path, text, surroundings{folder: filepath.Dir(path)})
	if err != nil {
		return Wave{}, err
	}
	// This applies the size limit to the wave with its files inlined.
	return wave.Complete()
}

// ParseWave is Parse for a wave that holds its definitions.
func ParseWave(file string, text []byte) (Wave, error) {
	return parseWave(file, text, surroundings{})
}

// Complete returns a wave that was built in Go as ParseWave would return it.
func (w Wave) Complete() (Wave, error) {
	w.Kind = cmp.Or(w.Kind, KindWave)
	text, err := json.Marshal(w)
	if err != nil {
		return Wave{}, err
	}
	w, err = ParseWave("wave", text)
	return w, withoutLines(err)
}

func parseWave(file string, text []byte, around surroundings) (Wave, error) {
	wave := Wave{Name: KindWave, Cycle: defaults().Cycle}
	shape, problems := decode(text, &wave, around)
	if len(problems) == 0 {
		around.inherited = shape.ofRoot
		problems = wave.complete(around)
		shape.locate(problems)
	}
	if len(problems) > 0 {
		return Wave{}, &DefinitionError{File: file, Problems: problems}
	}
	return wave, nil
}

func (w *Wave) complete(around surroundings) []Problem {
	var c checker
	c.failIf(w.Kind != KindWave, "kind", "must be %s", KindWave)
	c.required("name", w.Name, labelName)
	c.required("cycle", w.Cycle, labelName)
	c.failIf(len(w.Migrations) == 0 || len(w.Migrations) > maxMigrations, "migrations", "must list 1 to %d migrations", maxMigrations)
	normalizeControls(w.Controls, "", "")
	around.maps = c.knownMaps(around, w.ValueMapsFrom, w.ValueMaps)
	w.ValueMaps, w.ValueMapsFrom = nil, ""
	c.putMapsInPlace(Definition{Controls: w.Controls}.MapUses(), around.maps)
	c.controls(w.Controls, true, w.DryRun)
	eachControlFilter(w.Controls, c.dates)
	for i := range w.Migrations {
		if len(c.problems) == 0 {
			w.inline(&c, i, around)
		}
	}
	for _, check := range []func(*checker){w.resolveNames, w.checkAcyclic, w.checkMapsAgree} {
		if len(c.problems) == 0 {
			check(&c)
		}
	}
	return c.problems
}

// migrationIn reads the definition in a file that a wave names.
func (s surroundings) migrationIn(file string) (Definition, error) {
	path, err := s.pathOf(file)
	if err != nil {
		return Definition{}, fmt.Errorf("%w: put the migration itself under the key definition, or start the wave from the command line", err)
	}
	return readFile(path, s)
}

func (w *Wave) inline(c *checker, i int, around surroundings) {
	m, at := &w.Migrations[i], fmt.Sprintf("migrations[%d]", i)
	if m.Definition == nil {
		c.failIf(m.File == "", at, "needs a file or a definition")
		if m.File == "" {
			return
		}
		def, err := around.migrationIn(m.File)
		c.failIf(err != nil, at+".file", "%v", err)
		if err != nil {
			return
		}
		m.Definition = &def
	}
	m.Definition.Cycle, m.Definition.DryRun = w.Cycle, m.Definition.DryRun || w.DryRun
	m.Definition.NewSource = m.Definition.NewSource || w.NewSource
	c.failIf(m.Definition.TakeBack != nil, at, "has take_back, and a wave only loads. To take a wave back, use `sapmigrate undo` with its id")
	problems := m.Definition.resolveMaps(around)
	def, err := m.Definition.Complete()
	if invalid, found := errors.AsType[*DefinitionError](err); found && len(problems) == 0 {
		problems = invalid.Problems
	}
	for _, problem := range problems {
		c.failIf(true, strings.TrimSuffix(at+".definition."+problem.Path, "."), "%s", problem.Message)
	}
	m.Definition = &def
}

// resolveNames leaves only names in DependsOn.
func (w *Wave) resolveNames(c *checker) {
	for i, m := range w.Migrations {
		at, name := fmt.Sprintf("migrations[%d]", i), m.Definition.Name
		c.failIf(w.index(name) < i, at, "%s is in the wave twice", name)
		c.failIf(name == w.Name, at, "%s is also the wave's name, so their runs would have the same id: rename the wave", name)
		for d, wanted := range m.DependsOn {
			found := w.index(wanted)
			if found < 0 {
				found = slices.IndexFunc(w.Migrations, func(other WaveMigration) bool { return other.File == wanted && wanted != "" })
			}
			c.failIf(found < 0, at+".depends_on", "%q is neither the name nor the file of a migration of this wave", wanted)
			if found >= 0 {
				m.DependsOn[d] = w.Migrations[found].Definition.Name
			}
		}
	}
}

func (w *Wave) index(name string) int {
	return slices.IndexFunc(w.Migrations, func(m WaveMigration) bool { return m.Definition.Name == name })
}

func (w *Wave) checkAcyclic(c *checker) {
	cleared := map[string]bool{}
	var visit func(path []string)
	visit = func(path []string) {
		name := path[len(path)-1]
		if first := slices.Index(path, name); first < len(path)-1 {
			c.failIf(true, fmt.Sprintf("migrations[%d].depends_on", w.index(name)), "these migrations depend on each other, so none of them can start: %s. Remove one of these dependencies", strings.Join(path[first:], " -> "))
			return
		}
		for _, next := range w.Migrations[w.index(name)].DependsOn {
			if !cleared[next] && len(c.problems) == 0 {
				visit(append(path, next))
			}
		}
		cleared[name] = true
	}
	for _, m := range w.Migrations {
		visit([]string{m.Definition.Name})
	}
}

// Definitions returns the wave's migrations, and last a definition that has only the wave's own controls, with what any migration masks.
func (w Wave) Definitions() []Definition {
	var defs []Definition
	own := Definition{Name: w.Name, Cycle: w.Cycle, Controls: w.Controls}
	for _, m := range w.Migrations {
		defs, own.Mask = append(defs, *m.Definition), append(own.Mask, m.Definition.maskInTarget()...)
	}
	return append(defs, own)
}
