package reader

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	defaultFunction = "RFC_READ_TABLE"
	classicWidth    = 512
	// outPrefix, followed by a width, names a table in which RFC_READ_TABLE2 returns rows.
	outPrefix = "TBLOUT"
)

// Features is what a system's read function can do.
type Features struct {
	Function string `json:"function"`
	// Generation is classic, early, current or table2, or "early or current" if the
	// system does not tell. It is for people: reading never depends on it.
	Generation string `json:"generation"`
	// Sorted says that there is GET_SORTED.
	Sorted bool `json:"sorted"`
	// Strings says that there is ET_DATA.
	Strings bool `json:"strings"`
	// RowWidth is the most characters in a row of fixed slots.
	RowWidth int `json:"row_width"`
}

// readFunction is the function with the features that its interface shows. They cannot be told from the system's release.
type readFunction struct {
	*sap.Function
	sorted, strings bool
	rowWidth        int
	// outputs are the tables in which rows of fixed slots can come.
	outputs []string
	// optionField is the column of OPTIONS.
	optionField string
}

// output names the table that holds an answer's rows of fixed slots.
func (f readFunction) output(out sap.Params) string {
	for _, name := range f.outputs {
		if len(out.Tables[name]) > 0 {
			return name
		}
	}
	return cmp.Or(out.Values["OUT_TABLE"], f.outputs[0])
}

func (r *Reader) readFunction(ctx context.Context) (readFunction, error) {
	// SAP would ignore a condition in a column of the wrong name, and return every row.
	ownOptions := func(param sap.Param) bool { return param.Name == "OPTIONS" && param.TypeName != "RFC_DB_OPT" }
	function, err := r.Function(ctx, cmp.Or(r.FunctionName, defaultFunction), ownOptions)
	if err != nil {
		return readFunction{}, err
	}
	has := func(name string) bool { return function.Param(name) != nil }
	f := readFunction{
		Function: function, optionField: "TEXT",
		sorted: has("GET_SORTED"), strings: has("ET_DATA") && has("USE_ET_DATA_4_RETURN"),
	}
	if f.strings {
		// As a string, a line keeps its trailing blanks.
		function.Param("ET_DATA").Fields = []spec.Field{{Name: "LINE", Type: spec.Strg}}
	}
	if has("DATA") {
		f.rowWidth, f.outputs = classicWidth, []string{"DATA"}
	} else if has("OUT_TABLE") {
		for _, param := range function.Params {
			digits, isOutput := strings.CutPrefix(param.Name, outPrefix)
			if width, err := strconv.Atoi(digits); isOutput && err == nil {
				f.rowWidth, f.outputs = max(f.rowWidth, width), append(f.outputs, param.Name)
			}
		}
	}
	needed := []string{"QUERY_TABLE", "DELIMITER", "ROWCOUNT", "OPTIONS", "FIELDS"}
	if len(f.outputs) == 0 {
		needed = append(needed, "DATA")
	}
	if missing := slices.DeleteFunc(needed, has); len(missing) > 0 {
		return readFunction{}, fault.Permanentf("system %s: %s cannot read tables, as it lacks %s. Name a function with the interface of %s",
			r.Name(), function.Name, strings.Join(missing, ", "), defaultFunction)
	}
	if own := function.Param("OPTIONS").Fields; len(own) > 0 {
		f.optionField = own[0].Name
	}
	return f, nil
}

// Features probes the read function. It reads no row.
func (r *Reader) Features(ctx context.Context) (Features, error) {
	f, err := r.readFunction(ctx)
	if err != nil {
		return Features{}, err
	}
	features := Features{Function: f.Name, Generation: "classic", Sorted: f.sorted, Strings: f.strings, RowWidth: f.rowWidth}
	switch {
	case f.outputs[0] != "DATA":
		features.Generation = "table2"
	case f.sorted || f.strings:
		features.Generation = r.newerGeneration(ctx, f)
	}
	return features, nil
}

// newerGeneration tells the two generations with one interface apart: asked for
// two columns in reverse, the early one puts them back in the dictionary's order.
func (r *Reader) newerGeneration(ctx context.Context, f readFunction) string {
	out, err := r.Call(ctx, f.Function, sap.Params{
		Values: sap.Record{"QUERY_TABLE": "TCURX", "NO_DATA": "X"},
		Tables: map[string][]sap.Record{"FIELDS": column("FIELDNAME", []string{"CURRDEC", "CURRKEY"}), "DATA": nil},
	})
	switch fields := out.Tables["FIELDS"]; {
	case err != nil || len(fields) != 2:
		return "early or current"
	case fields[0]["FIELDNAME"] == "CURRKEY":
		return "early"
	}
	return "current"
}
