package content

import (
	"context"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// Search implements system.Searcher, for tables, views and remote-enabled functions.
func (s *Source) Search(ctx context.Context, pattern string) (found []system.Found, err error) {
	where := filter.AllOf(filter.Glob("TABNAME", pattern), is("AS4LOCAL", "A"), filter.Compare("TABCLASS", filter.In, "TRANSP", "POOL", "CLUSTER", "VIEW"))
	tables, err := s.lookUp(ctx, "DD02L", where, "TABNAME", "TABCLASS")
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		kind := "table"
		if table[1] == "VIEW" {
			kind = "view"
		}
		found = append(found, system.Found{Name: table[0], Kind: kind})
	}
	search, err := s.expect(ctx, "RFC_FUNCTION_SEARCH", "FUNCNAME", "FUNCTIONS-FUNCNAME")
	if err != nil {
		return nil, err
	}
	out, err := s.call(ctx, s.Pool, search, with(sap.Record{"FUNCNAME": strings.ToUpper(pattern)}))
	if sap.Raised(err, "NO_FUNCTION_FOUND") {
		return found, nil
	}
	for _, function := range out.Tables["FUNCTIONS"] {
		found = append(found, system.Found{Name: function["FUNCNAME"], Kind: "function"})
	}
	return found, err
}
