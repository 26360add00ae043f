package cases

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// findings holds the messages of the failed checks, by the name of the check.
type findings struct {
	Errors   map[string]string `json:"errors"`
	Warnings map[string]string `json:"warnings"`
}

func findingsOf(validation *spec.Validation) findings {
	f := findings{Errors: map[string]string{}, Warnings: map[string]string{}}
	for _, check := range cmp.Or(validation, &spec.Validation{}).Checks {
		messages := f.Errors
		if check.Severity == spec.SeverityWarning {
			messages = f.Warnings
		}
		if !check.Passed {
			messages[check.Name] = strings.TrimSpace(messages[check.Name] + "\n" + check.Message)
		}
	}
	return f
}

// runResult is a run's status, with shorter forms of its findings and rejects.
type runResult struct {
	spec.Status
	findings
	Causes map[string]string `json:"causes"`
}

// noteRun keeps a workflow for later steps that name it, and returns its result.
func (c *runner) noteRun(w *harness.Workflow) runResult {
	status := w.Status
	for _, s := range append([]spec.Status{status}, status.Migrations...) {
		c.runs[s.ID] = s
	}
	delete(c.waiting, status.ID)
	if w.Waits() {
		c.waiting[status.ID] = w
	}
	groups := status.Rejects
	if status.Load == nil && status.Preview != nil {
		groups = status.Preview.Rejects
	}
	return runResult{Status: status, findings: findingsOf(status.Validation), Causes: harness.Causes(groups)}
}

// definitionOptions is part of every step that reads a definition.
type definitionOptions struct {
	// With holds keys that replace those of the file.
	With yaml.Node `yaml:"with"`
}

// definitionPath finds a file of the case or, for a name that begins with examples/, a copy of a shipped definition.
func (c *runner) definitionPath(file string) (string, error) {
	if !strings.HasPrefix(file, "examples/") {
		return filepath.Join(c.folder, file), nil
	}
	copied := filepath.Join(c.scratch, "examples")
	if _, err := os.Stat(copied); os.IsNotExist(err) {
		if err := os.CopyFS(copied, examples.Files); err != nil {
			return "", err
		}
	}
	return filepath.Join(c.scratch, file), nil
}

// readNamed reads a definition by the name that a step gives it.
func (o definitionOptions) readNamed(c *runner, file string) (spec.Definition, error) {
	path, err := c.definitionPath(file)
	if err != nil {
		return spec.Definition{}, err
	}
	return o.read(path)
}

func (o definitionOptions) read(path string) (spec.Definition, error) {
	if o.With.IsZero() {
		return spec.ReadFile(path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return spec.Definition{}, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return spec.Parse(filepath.Base(path), text)
	}
	if text, err = yaml.Marshal(merge(document.Content[0], &o.With)); err != nil {
		return spec.Definition{}, err
	}
	if !bytes.Contains(text, []byte("variables_from")) && !bytes.Contains(text, []byte("value_maps_from")) {
		return spec.Parse(filepath.Base(path)+" with the step's changes", text)
	}
	// Only a file beside the others can take their variables and value maps.
	changed := strings.TrimSuffix(path, ".yaml") + "-with-changes.yaml"
	if err := os.WriteFile(changed, text, 0o600); err != nil {
		return spec.Definition{}, err
	}
	return spec.ReadFile(changed)
}

// merge applies changes to a YAML value. Maps are merged key by key, and anything else is replaced.
func merge(value, changes *yaml.Node) *yaml.Node {
	if changes.Kind == yaml.AliasNode {
		changes = changes.Alias
	}
	if value.Kind != yaml.MappingNode || changes.Kind != yaml.MappingNode {
		return changes
	}
	for pair := range slices.Chunk(changes.Content, 2) {
		if old := valueOf(value, pair[0].Value); old != nil {
			*old = *merge(old, pair[1])
		} else {
			value.Content = append(value.Content, pair...)
		}
	}
	return value
}

type validate struct {
	File              string `yaml:"validate"`
	definitionOptions `yaml:",inline"`
	expects           `yaml:",inline"`
}

func (s validate) do(c *runner) (any, error) {
	def, err := s.readNamed(c, s.File)
	if err != nil {
		return nil, err
	}
	inspection, err := c.Inspect(def)
	return struct {
		spec.Inspection
		findings
	}{inspection, findingsOf(&inspection.Validation)}, err
}

// runOptions are the flags of the commands run and start.
type runOptions struct {
	definitionOptions `yaml:",inline"`
	Cycle             string `yaml:"cycle"`
	DryRun            bool   `yaml:"dry_run"`
	Corrections       string `yaml:"corrections"`
}

func (o runOptions) startMigration(c *runner, path string) (*harness.Workflow, error) {
	def, err := o.read(path)
	if err != nil {
		return nil, err
	}
	def.Cycle, def.DryRun = cmp.Or(o.Cycle, def.Cycle), def.DryRun || o.DryRun
	if c.waiting[def.WorkflowID()] != nil {
		return nil, fmt.Errorf("run %s still awaits approval. Approve or reject it before you start it again", def.WorkflowID())
	}
	if o.Corrections != "" {
		corrections, err := rejects.ReadFile(filepath.Join(c.scratch, o.Corrections), c.Env.Store, def.Name)
		if err != nil {
			return nil, err
		}
		def = c.Correct(def, corrections[def.Name]...)
	}
	return c.Start(def), nil
}

func (o runOptions) startWave(c *runner, path string) (*harness.Workflow, error) {
	if !o.With.IsZero() || o.Corrections != "" {
		return nil, fmt.Errorf("%s is a wave, and a case cannot use the keys with and corrections for a wave", filepath.Base(path))
	}
	wave, err := spec.ReadWave(path)
	if err != nil {
		return nil, err
	}
	wave.Cycle, wave.DryRun = cmp.Or(o.Cycle, wave.Cycle), wave.DryRun || o.DryRun
	return c.StartWave(wave), nil
}

// run approves every plan, and returns when the migration or the wave has ended.
type run struct {
	File       string `yaml:"run"`
	runOptions `yaml:",inline"`
	expects    `yaml:",inline"`
}

func (s run) do(c *runner) (any, error) {
	path, err := c.definitionPath(s.File)
	if err != nil {
		return nil, err
	}
	begin := s.startMigration
	if spec.KindOfFile(path) == spec.KindWave {
		begin = s.startWave
	}
	w, err := begin(c, path)
	if err != nil {
		return nil, err
	}
	for w.Waits() {
		w.Approve()
	}
	return c.noteRun(w), nil
}

// start returns when the migration awaits approval.
type start struct {
	File       string `yaml:"start"`
	runOptions `yaml:",inline"`
	expects    `yaml:",inline"`
}

func (s start) do(c *runner) (any, error) {
	path, err := c.definitionPath(s.File)
	if err != nil {
		return nil, err
	}
	w, err := s.startMigration(c, path)
	if err != nil {
		return nil, err
	}
	return c.noteRun(w), nil
}

func (c *runner) answer(id string, decision func(*harness.Workflow)) (any, error) {
	w := c.waiting[id]
	if w == nil {
		return nil, fmt.Errorf("no run %s awaits approval. Start it with the step start, and name it as NAME.CYCLE", id)
	}
	decision(w)
	return c.noteRun(w), nil
}

type approve struct {
	ID      string `yaml:"approve"`
	expects `yaml:",inline"`
}

func (s approve) do(c *runner) (any, error) { return c.answer(s.ID, (*harness.Workflow).Approve) }

type reject struct {
	ID      string `yaml:"reject"`
	expects `yaml:",inline"`
}

func (s reject) do(c *runner) (any, error) { return c.answer(s.ID, (*harness.Workflow).Reject) }
