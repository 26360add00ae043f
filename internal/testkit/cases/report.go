package cases

import (
	"io"

	"github.com/sapmigrate/sapmigrate/internal/present/report"
)

type readReport struct {
	ID      string `yaml:"report"`
	expects `yaml:",inline"`
}

func (s readReport) do(c *runner) (any, error) {
	l, err := c.Env.Ledger(c.T.Context())
	if err != nil {
		return nil, err
	}
	r, err := report.Read(c.T.Context(), l, report.Request{ID: s.ID})
	if err != nil {
		return nil, err
	}
	return *r, r.WriteHTML(io.Discard)
}
