package content

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
)

// inputName is PARAMETER, PARAMETER-FIELD or PARAMETER[ROW]-FIELD.
var inputName = regexp.MustCompile(`^([^\[-]+)(?:\[(\d+)\])?-?(.*)$`)

// function is a view of one of a function's results. Describing it calls nothing.
func (s *Source) function(ctx context.Context, name tablename.Name) (*view, error) {
	if err := s.allow(s.allowed.Functions, "FUNCTIONS", name.Name); err != nil {
		return nil, err
	}
	bare, err := s.Function(ctx, name.Name, func(sap.Param) bool { return false })
	if err != nil {
		return nil, err
	}
	if name.Result, err = resultOf(bare, name.Result); err != nil {
		return nil, fault.Permanent(err)
	}
	wanted := []string{name.Result}
	for input := range name.Arguments {
		wanted = append(wanted, inputName.FindStringSubmatch(input)[1])
	}
	function, err := s.Function(ctx, name.Name, func(p sap.Param) bool { return slices.Contains(wanted, p.Name) || bapi.MayHoldMessages(p) })
	if err != nil {
		return nil, err
	}
	in, err := inputsOf(function, name.Arguments)
	if err != nil {
		return nil, fault.Permanent(err)
	}
	result := function.Param(name.Result)
	return &view{fields: result.Fields, rows: func(ctx context.Context, _ []system.Row, _ func(string) bool, emit func([]system.Row) error) error {
		session, err := s.Lease(ctx)
		if err != nil {
			return err
		}
		// Ending the session discards whatever the function has left uncommitted.
		defer session.Discard()
		out, err := s.call(ctx, session, function, in)
		if err != nil {
			return err
		}
		if err := emit(rowsOf(result, out)); err != nil || name.Kind != tablename.Committed {
			return err
		}
		return commit(ctx, session)
	}}, nil
}

func resultOf(function *sap.Function, named string) (string, error) {
	var results []string
	for _, p := range function.Params {
		if p.IsOutput() && p.Name == named {
			return named, nil
		} else if p.IsOutput() && !bapi.MayHoldMessages(p) {
			results = append(results, p.Name)
		}
	}
	if named == "" && len(results) == 1 {
		return results[0], nil
	}
	return "", fmt.Errorf("the function has the results %v. Name one of them after a dot", results)
}

func inputsOf(function *sap.Function, arguments map[string]string) (sap.Params, error) {
	in := sap.NewParams()
	for name, value := range arguments {
		parts := inputName.FindStringSubmatch(name)
		p, field := function.Param(parts[1]), parts[3]
		switch row, _ := strconv.Atoi(parts[2]); {
		case p == nil || !p.IsInput():
			return in, fmt.Errorf("the function has no input %s", parts[1])
		case (p.Shape == sap.Scalar) != (field == "") || (p.Shape != sap.Table && row > 0):
			return in, fmt.Errorf("%s does not fit the kind of the parameter. Write VALUE, STRUCTURE-FIELD or TABLE[ROW]-FIELD", name)
		case p.Shape == sap.Scalar:
			in.Values[p.Name] = value
		case p.Shape == sap.Structure && in.Structures[p.Name] == nil:
			in.Structures[p.Name] = sap.Record{field: value}
		case p.Shape == sap.Structure:
			in.Structures[p.Name][field] = value
		default:
			for len(in.Tables[p.Name]) < max(row, 1) {
				in.Tables[p.Name] = append(in.Tables[p.Name], sap.Record{})
			}
			in.Tables[p.Name][max(row, 1)-1][field] = value
		}
	}
	for _, p := range function.Params {
		if _, given := in.Values[p.Name]; p.Class == sap.Import && !p.Optional && !given && in.Structures[p.Name] == nil && in.Tables[p.Name] == nil {
			return in, fmt.Errorf("the input %s is mandatory, but has no value", p.Name)
		} else if gap := slices.IndexFunc(in.Tables[p.Name], func(r sap.Record) bool { return len(r) == 0 }); gap >= 0 {
			return in, fmt.Errorf("row %d of %s is missing", gap+1, p.Name)
		}
	}
	return in, function.Check(in)
}

func rowsOf(result *sap.Param, out sap.Params) []system.Row {
	records := map[sap.Shape][]sap.Record{
		sap.Scalar: {out.Values}, sap.Structure: {out.Structures[result.Name]}, sap.Table: out.Tables[result.Name],
	}[result.Shape]
	rows := make([]system.Row, len(records))
	for i, record := range records {
		for _, field := range result.Fields {
			rows[i] = append(rows[i], abap.Canonical(field, record[field.Name]))
		}
	}
	return rows
}

// commit's errors are all permanent, because a retry would call the function again.
func commit(ctx context.Context, session *sap.Lease) error {
	out, err := session.Call(ctx, sap.Commit, sap.Params{Values: sap.Record{"WAIT": "X"}})
	if err != nil {
		return fault.Permanentf("the commit got no answer (%w), so the function's work may have been saved. Check that in SAP before you run it again", err)
	} else if answer := out.Structures["RETURN"]; strings.ContainsAny(answer["TYPE"], "EAX") {
		return fault.Permanentf("the commit has failed: %s", answer["MESSAGE"])
	}
	return nil
}
