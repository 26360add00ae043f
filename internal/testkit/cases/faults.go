package cases

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
)

func (c *runner) function(text string) (*simtest.System, string, error) {
	system, name, err := c.simulatorAnd(text, "SYSTEM FUNCTION")
	if err == nil && !system.HasFunction(name) {
		err = fmt.Errorf("the simulator has no function %s", name)
	}
	return system, name, err
}

type countCalls struct {
	Function string `yaml:"calls"`
	expects  `yaml:",inline"`
}

func (s countCalls) do(c *runner) (any, error) {
	system, name, err := c.function(s.Function)
	if err != nil {
		return nil, err
	}
	return struct {
		Count int `json:"count"`
	}{system.Calls(name)}, nil
}

// addFault makes calls of a function go wrong from now on.
type addFault struct {
	Function string `yaml:"fault"`
	// When selects calls by their inputs, given as PARAMETER or PARAMETER-FIELD, or for OData as a top-level property.
	When map[string]string `yaml:"when"`
	// Call and FromCall count the selected calls from 1. Without them, every selected call goes wrong.
	Call     int `yaml:"call"`
	FromCall int `yaml:"from_call"`

	Effect string `yaml:"effect"`
	Dump   string `yaml:"dump"`
	// Status and StatusAfter are HTTP statuses that come in place of running the call, and after it.
	Status      int `yaml:"status"`
	StatusAfter int `yaml:"status_after"`
	Message     *struct {
		Type, ID, Number, Text string
	} `yaml:"message"`
	// Then holds steps that run before the worker learns what has happened to the call.
	Then []step `yaml:"then"`
}

// activeFault is a fault that a step has added.
type activeFault struct {
	addFault
	system *simtest.System
	name   string
	fault  sim.Fault
	// late is closed to let the simulator save a late commit.
	late chan struct{}

	selected, struck int
	err              error
}

func (s addFault) do(c *runner) (any, error) {
	system, name, err := c.function(s.Function)
	if err != nil {
		return nil, err
	}
	f := &activeFault{addFault: s, system: system, name: name, fault: sim.Fault{Dump: s.Dump, Status: s.Status, StatusAfter: s.StatusAfter}}
	if m := s.Message; m != nil {
		f.fault.Return = &sim.Message{Type: m.Type, ID: m.ID, Number: m.Number, Text: m.Text}
	}
	switch {
	case s.Effect == "drop_request":
		f.fault.DropRequest = true
	case s.Effect == "drop_answer":
		f.fault.DropAnswer = true
	case s.Effect == "fail_update":
		f.fault.FailUpdate = true
	case s.Effect == "late_commit":
		f.late = make(chan struct{})
		f.fault.LandWhen = f.late
	case s.Effect != "" || (s.Dump == "" && s.Message == nil && s.Status == 0 && s.StatusAfter == 0):
		return nil, errors.New("a fault needs a message, a dump, a status or one of these effects: drop_request, drop_answer, fail_update, late_commit")
	}
	for _, then := range s.Then {
		switch then.action.(type) {
		case *insertRows, *updateRows, *deleteRows:
		default:
			return nil, fmt.Errorf("line %d: only insert, update and delete can be steps under then", then.line)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, f)
	return nil, nil
}

func (f *activeFault) selects(call sim.Call) bool {
	for input, value := range f.When {
		parameter, field, _ := strings.Cut(input, "-")
		if len(harness.Where(call.Table(parameter), sim.Row{cmp.Or(field, parameter): value})) == 0 {
			return false
		}
	}
	return true
}

// faultFor counts a call for each fault that selects it, and returns the first fault that is due.
func (c *runner) faultFor(system *simtest.System, call sim.Call) sim.Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	var due *activeFault
	for _, f := range c.faults {
		if f.system != system || f.name != call.Function || !f.selects(call) {
			continue
		}
		f.selected++
		if due == nil && f.selected >= f.FromCall && (f.Call == 0 || f.Call == f.selected) {
			due = f
		}
	}
	if due == nil {
		return sim.Fault{}
	}
	due.struck++
	fault := due.fault
	if fault.DropRequest || fault.Status != 0 {
		due.runThen(c)
	} else {
		fault.BeforeAnswer = func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			due.runThen(c)
		}
	}
	return fault
}

func (f *activeFault) runThen(c *runner) {
	for _, then := range f.Then {
		if _, err := then.do(c); err != nil {
			f.err = cmp.Or(f.err, fmt.Errorf("line %d (%s): %w", then.line, then.title, err))
		}
	}
}

// checkFaults finds the faults that have not done what the case says.
func (c *runner) checkFaults() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var problems []error
	for _, f := range c.faults {
		problems = append(problems, f.err)
		if f.struck == 0 {
			problems = append(problems, fmt.Errorf("the fault of %s has never happened. It has selected %d calls", f.Function, f.selected))
		}
	}
	return errors.Join(problems...)
}

// saveLateCommit lets a simulator save the commit that the effect late_commit holds back, and waits for a new row in a table.
type saveLateCommit struct {
	Table string `yaml:"save_late_commit"`
}

func (s saveLateCommit) do(c *runner) (any, error) {
	t, err := c.table(s.Table)
	if err != nil {
		return nil, err
	}
	before := t.system.Count(t.name)
	if !c.releaseLateCommit(t.system) {
		return nil, errors.New("no commit is being held back. Add a fault with the effect late_commit before the run")
	}
	for deadline := time.Now().Add(time.Minute); t.system.Count(t.name) == before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("the commit has added no row to %s", t.name)
		}
	}
	return nil, nil
}

func (c *runner) releaseLateCommit(system *simtest.System) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.faults, func(f *activeFault) bool { return f.system == system && f.late != nil && f.struck > 0 })
	if at >= 0 {
		close(c.faults[at].late)
		c.faults[at].late = nil
	}
	return at >= 0
}

// holdLock locks an object for the rest of the case, as another user would.
type holdLock struct {
	Table string `yaml:"lock"`
	Key   string `yaml:"key"`
}

func (s holdLock) do(c *runner) (any, error) {
	t, err := c.table(s.Table)
	if err != nil {
		return nil, err
	}
	if s.Key == "" {
		return nil, errors.New("the step needs the key of the object to lock")
	}
	_, err = t.system.HoldLock(t.name, s.Key, time.Hour)
	return nil, err
}
