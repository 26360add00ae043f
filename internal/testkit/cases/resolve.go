package cases

import (
	"github.com/sapmigrate/sapmigrate/internal/migrate/resolve"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// selection holds the arguments and flags of the commands accept, release and adopt.
type selection struct {
	Keys          []system.Key `yaml:"keys"`
	All           string       `yaml:"all"`
	OtherDocument bool         `yaml:"other_document"`
}

func (s selection) resolve(c *runner, action spec.Action, id string) (any, error) {
	status, err := c.plannedRun(id)
	if wave := c.runs[id]; len(wave.Migrations) > 0 {
		status = wave
	} else if err != nil {
		return nil, err
	}
	resolved, err := c.Resolve(status, resolve.Request{Action: action, Keys: s.Keys, Kind: s.All, OtherDocument: s.OtherDocument})
	if err != nil {
		return nil, err
	}
	result := struct {
		Done []string `json:"done"`
		// Refused says why, by key.
		Refused map[string]string `json:"refused"`
		spec.Audit
	}{Refused: map[string]string{}, Audit: resolved.Audit}
	for _, finding := range resolved.Findings {
		result.Done = append(result.Done, finding.Key)
	}
	for _, refusal := range resolved.Refused {
		result.Refused[refusal.Key] = refusal.Text
	}
	return result, nil
}

type accept struct {
	ID        string `yaml:"accept"`
	selection `yaml:",inline"`
	expects   `yaml:",inline"`
}

func (s accept) do(c *runner) (any, error) { return s.resolve(c, spec.ActionAccept, s.ID) }

type release struct {
	ID        string `yaml:"release"`
	selection `yaml:",inline"`
	expects   `yaml:",inline"`
}

func (s release) do(c *runner) (any, error) { return s.resolve(c, spec.ActionRelease, s.ID) }

type adopt struct {
	ID        string `yaml:"adopt"`
	selection `yaml:",inline"`
	expects   `yaml:",inline"`
}

func (s adopt) do(c *runner) (any, error) { return s.resolve(c, spec.ActionAdopt, s.ID) }
