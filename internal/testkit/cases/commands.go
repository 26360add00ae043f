package cases

import (
	"errors"
	"fmt"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// plannedRun returns the latest run of an id.
func (c *runner) plannedRun(id string) (spec.Status, error) {
	if c.runs[id].PlanID == "" {
		return spec.Status{}, fmt.Errorf("no run %s has made a plan. Name a run as NAME.CYCLE, such as rates.default", id)
	}
	return c.runs[id], nil
}

func (c *runner) openPlan(id string) (*plan.Plan, *ledger.Section, error) {
	status, err := c.plannedRun(id)
	if err != nil {
		return nil, nil, err
	}
	return c.Env.Plan(c.T.Context(), status.PlanID)
}

type reconcile struct {
	ID      string `yaml:"reconcile"`
	expects `yaml:",inline"`
}

func (s reconcile) do(c *runner) (any, error) {
	status, err := c.plannedRun(s.ID)
	if err != nil {
		return nil, err
	}
	return c.ReconcileAgain(status)
}

type doubts struct {
	ID      string `yaml:"doubts"`
	expects `yaml:",inline"`
}

func (s doubts) do(c *runner) (any, error) {
	_, section, err := c.openPlan(s.ID)
	if err != nil {
		return nil, err
	}
	entries, err := settle.InDoubt(c.T.Context(), section)
	result := struct {
		// Reasons says why each object is in doubt.
		Reasons map[system.Key]string `json:"doubts"`
	}{map[system.Key]string{}}
	for _, entry := range entries {
		result.Reasons[entry.Key] = entry.Messages[0].Text
	}
	return result, err
}

type decide struct {
	ID        string     `yaml:"decide"`
	Key       system.Key `yaml:"key"`
	Loaded    *bool      `yaml:"loaded"`
	TargetKey system.Key `yaml:"target_key"`
	expects   `yaml:",inline"`
}

// do returns the decision as the ledger has it afterwards.
func (s decide) do(c *runner) (any, error) {
	if s.Loaded == nil {
		return nil, errors.New("the step needs the key loaded, with the value true or false")
	}
	_, section, err := c.openPlan(s.ID)
	if err != nil {
		return nil, err
	}
	ruling := ledger.Ruling{Loaded: *s.Loaded, By: harness.Approver, At: time.Now()}
	if err := settle.Decide(c.T.Context(), section, s.Key, ruling, s.TargetKey); err != nil {
		return nil, err
	}
	entries, err := section.Entries(c.T.Context(), []system.Key{s.Key})
	if err != nil {
		return nil, err
	}
	return entries[0].Rulings[len(entries[0].Rulings)-1], nil
}

type keys struct {
	ID      string `yaml:"keys"`
	expects `yaml:",inline"`
}

func (s keys) do(c *runner) (any, error) {
	_, section, err := c.openPlan(s.ID)
	if err != nil {
		return nil, err
	}
	result := struct {
		Keys map[system.Key]system.Key `json:"keys"`
	}{map[system.Key]system.Key{}}
	err = section.KeyMap(c.T.Context(), func(pair ledger.KeyPair) error {
		result.Keys[pair.Source] = system.KeyOf(pair.Target)
		return nil
	})
	return result, err
}
