package draft

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// parallelReads is how many of a function's structures are described at once.
const parallelReads = 4

const longSuffix = "_LONG"

var (
	testRunName = regexp.MustCompile(`^(I_|IV_|IM_|FL_)?(TEST_?RUN|TEST_?MODE|SIMULATION|SIMULATE|CHECK_ONLY)$`)
	// needless matches the twin of a field that takes the ISO code in place of SAP's own, and a field that SAP only returns.
	needless = regexp.MustCompile(`ISO$|_ISO_|^READ_`)
	lastVerb = regexp.MustCompile(`_(POST|CREATE)$`)
)

// function holds what a function's interface says beyond its inputs for data.
type function struct {
	target bapi.Target
	// testRun and commitFlag name inputs, and checkFunction a function. Each may be empty.
	testRun, checkFunction, commitFlag string
	// reportsFailure means that it has a parameter for messages, or exceptions.
	reportsFailure bool
	// outputs holds the values that it returns, single ones first.
	outputs []*field
	// textLanguage is an input that only says in which language the texts are.
	textLanguage *field
}

func (o *outline) readFunction(ctx context.Context, systems Systems) error {
	tables, err := systems.SAP(o.TargetSystem)
	if err != nil {
		return err
	}
	declared, err := tables.FunctionOn(ctx, parallelReads, o.Function, func(p sap.Param) bool { return p.TypeName != "" })
	if err != nil {
		return err
	}
	f := &function{target: bapi.NewTarget(tables), reportsFailure: len(declared.Exceptions) > 0}
	o.function = f
	flags := map[*sap.Param]bool{}
	for i := range declared.Params {
		flags[bapi.FlagStructure(declared, &declared.Params[i])] = true
	}
	for i := range declared.Params {
		param := &declared.Params[i]
		if bapi.HoldsMessages(param) {
			f.reportsFailure = true
		} else if !flags[param] {
			if err := o.addParameter(ctx, declared, param); err != nil {
				return err
			}
		}
	}
	if len(o.groups) == 0 {
		return fault.Permanentf("system %s: function %s has no inputs for data, so nothing can be loaded with it", o.TargetSystem, o.Function)
	}
	slices.SortStableFunc(f.outputs, func(a, b *field) int { return strings.Count(a.input, "-") - strings.Count(b.input, "-") })
	if f.testRun == "" {
		err = f.findCheckFunction(ctx, declared)
	}
	return err
}

func (o *outline) addParameter(ctx context.Context, declared *sap.Function, param *sap.Param) error {
	f, def := o.function, spec.Definition{TargetBAPI: o.Function}
	meaning, err := f.target.ExplainInput(ctx, def, param.Name)
	if err != nil {
		return err
	}
	g := &group{name: param.Name, description: meaning.Description, many: param.Shape == sap.Table, mandatory: !param.Optional}
	for _, described := range those(param.Fields, isUsable) {
		name := param.Name
		if param.Shape != sap.Scalar {
			name += "-" + described.Name
			if meaning, err = f.target.ExplainInput(ctx, def, name); err != nil {
				return err
			}
		}
		input := newField(described, meaning)
		short, isLong := strings.CutSuffix(name, longSuffix)
		if hasInput(declared, name+longSuffix) {
			input.longTwin = name + longSuffix
		}
		switch isFlag := described.Length == 1 && !g.many; {
		case !param.IsInput():
			g.add(input, name)
		case isFlag && f.testRun == "" && testRunName.MatchString(described.Name):
			f.testRun = name
		case param.Shape == sap.Scalar && bapi.IsCommitFlag(described):
			f.commitFlag = name
		case isLong && hasInput(declared, short), needless.MatchString(described.Name) && len(param.Fields) > 1, param.CheckFlat(described.Name) != nil:
		default:
			g.add(input, name)
		}
	}
	switch {
	case !param.IsInput() && !g.many:
		f.outputs = append(f.outputs, g.inputs...)
	case !param.IsInput() || len(g.inputs) == 0:
	case len(g.inputs) == 1 && g.inputs[0].Type == language && !g.many:
		f.textLanguage = g.inputs[0]
	default:
		g.unfilledFlags = unfilledFlags(bapi.FlagStructure(declared, param), param)
		o.groups = append(o.groups, g)
	}
	return nil
}

func hasInput(declared *sap.Function, name string) bool {
	paramName, fieldName, hasField := strings.Cut(name, "-")
	param := declared.Param(paramName)
	if param == nil || !hasField {
		return param != nil && param.IsInput()
	}
	_, found := param.Field(fieldName)
	return found
}

func unfilledFlags(flags, data *sap.Param) (names []string) {
	if flags == nil {
		return nil
	}
	for _, flag := range those(flags.Fields, isUsable) {
		_, hasData := data.Field(flag.Name)
		_, isBesideKey := data.Field(strings.TrimSuffix(flag.Name, "X"))
		if !hasData && !isBesideKey {
			names = append(names, flags.Name+"-"+flag.Name)
		}
	}
	return names
}

// findCheckFunction looks for the function that SAP names like the one that loads, with CHECK for its verb, and gives the same mandatory inputs.
func (f *function) findCheckFunction(ctx context.Context, loads *sap.Function) error {
	name := lastVerb.ReplaceAllString(loads.Name, "_CHECK")
	if name == loads.Name {
		return nil
	}
	checks, err := f.target.Function(ctx, name, func(sap.Param) bool { return false })
	if fault.IsPermanent(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, param := range loads.Params {
		if twin := checks.Param(param.Name); param.IsInput() && !param.Optional && (twin == nil || twin.TypeName != param.TypeName) {
			return nil
		}
	}
	f.checkFunction = name
	return nil
}

// returns finds the output that holds the value of a key field.
func (f *function) returns(key spec.Field) *field {
	wanted := newField(key, system.Meaning{})
	if at := slices.IndexFunc(f.outputs, func(output *field) bool { return evidence(wanted, output) >= sure }); at >= 0 {
		return f.outputs[at]
	}
	return nil
}
