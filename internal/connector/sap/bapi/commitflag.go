package bapi

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	commitWord   = regexp.MustCompile(`(^|_)COMMIT(_|$)`)
	negatingWord = regexp.MustCompile(`(^|_)(NO|NOT|DONT|WO|WITHOUT|SKIP|SUPPRESS|AVOID|OMIT|DISABLE|EXTERNAL)(_|$)`)
)

// IsCommitFlag reports whether a single-valued parameter tells the function to save by itself.
func IsCommitFlag(param spec.Field) bool {
	return param.Length == 1 && commitWord.MatchString(param.Name) && !negatingWord.MatchString(param.Name)
}

// checkCommitFlag refuses a flag such as FL_COMMIT_AND_WAIT where the definition relies on a
// separate commit. The object would be saved before the ledger knows, and a crash would load it twice.
func (c *call) checkCommitFlag(def spec.Definition) error {
	if def.BAPI.CommitsItself {
		return nil
	}
	set := slices.DeleteFunc(slices.Clone(c.fixed), func(in input) bool { return in.value(c.fixedRow) != "X" })
	for _, in := range slices.Concat(append(slices.Clone(c.parts), set)...) {
		if in.param.Shape == sap.Scalar && IsCommitFlag(in.field) {
			return fmt.Errorf("%s makes the function save by itself. Set bapi.commits_itself, or leave the parameter out", in.param.Name)
		}
	}
	return nil
}
