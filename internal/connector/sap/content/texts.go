package content

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/spec"
)

const textsPerCall = 200

var textKey = []string{"TDOBJECT", "TDNAME", "TDID", "TDSPRAS"}

// texts is a view of the long texts that STXH lists for a text object, whole or by line.
func (s *Source) texts(ctx context.Context, name tablename.Name) (*view, error) {
	v, err := s.derivedFrom(ctx, "STXH", append(slices.Clone(textKey), "TDLDATE", "TDLTIME", "TDTXTLINES")...)
	if err != nil {
		return nil, err
	}
	function, err := s.expect(ctx, "RFC_READ_TEXT", "TEXT_LINES-TDOBJECT", "TEXT_LINES-TDNAME", "TEXT_LINES-TDID", "TEXT_LINES-TDSPRAS",
		"TEXT_LINES-TDFORMAT", "TEXT_LINES-TDLINE", "MESSAGES-TYPE")
	if err != nil {
		return nil, err
	}
	if name.Name != "*" {
		v.where = is("TDOBJECT", name.Name)
	}
	byLine := name.Kind == tablename.TextLines
	if byLine {
		format, _ := function.Param("TEXT_LINES").Field("TDFORMAT")
		line, _ := function.Param("TEXT_LINES").Field("TDLINE")
		format.Key, line.Key = false, false
		v.fields = append(v.fields, spec.Field{Name: "LINE", Type: spec.Numc, Length: 6, Key: true}, format, line)
	} else {
		v.fields = append(v.fields, spec.Field{Name: "TEXT", Type: spec.Strg})
	}
	v.rows = func(ctx context.Context, headers []system.Row, uses func(string) bool, emit func([]system.Row) error) (err error) {
		for chunk := range slices.Chunk(headers, textsPerCall) {
			var lines map[system.Key][]sap.Record
			if byLine || uses("TEXT") {
				if lines, err = s.readTexts(ctx, function, chunk); err != nil {
					return err
				}
			}
			if err := emit(textRows(chunk, lines, byLine)); err != nil {
				return err
			}
		}
		return nil
	}
	return v, nil
}

func textRows(headers []system.Row, lines map[system.Key][]sap.Record, byLine bool) (rows []system.Row) {
	for _, header := range headers {
		own := lines[system.KeyOf(header[:len(textKey)])]
		if !byLine {
			rows = append(rows, append(header, joined(own)))
			continue
		}
		for i, line := range own {
			rows = append(rows, slices.Concat(header, system.Row{fmt.Sprintf("%06d", i+1), line["TDFORMAT"], line["TDLINE"]}))
		}
	}
	return rows
}

func (s *Source) readTexts(ctx context.Context, function *sap.Function, headers []system.Row) (map[system.Key][]sap.Record, error) {
	asked := make([]sap.Record, len(headers))
	for i, header := range headers {
		asked[i] = sap.Record{textKey[0]: header[0], textKey[1]: header[1], textKey[2]: header[2], textKey[3]: header[3]}
	}
	out, err := s.call(ctx, paced{s}, function, sap.Params{Tables: map[string][]sap.Record{"TEXT_LINES": asked}})
	if err != nil {
		return nil, err
	}
	for _, message := range out.Tables["MESSAGES"] {
		if strings.ContainsAny(message["TYPE"], "EAX") {
			return nil, fault.Permanentf("system %s: %s: %s", s.Name(), function.Name, message["MESSAGE"])
		}
	}
	lines := map[system.Key][]sap.Record{}
	for _, line := range out.Tables["TEXT_LINES"] {
		key := system.KeyOf(system.Row{line[textKey[0]], line[textKey[1]], line[textKey[2]], line[textKey[3]]})
		lines[key] = append(lines[key], line)
	}
	for _, header := range headers {
		key := system.KeyOf(header[:len(textKey)])
		// The text may have been edited since its header was read, so this is worth a retry.
		if count, _ := strconv.Atoi(header[len(header)-1]); len(lines[key]) < count {
			return nil, fmt.Errorf("system %s: text %s has %d lines, but %s has sent only %d", s.Name(), key, count, function.Name, len(lines[key]))
		}
	}
	return lines, nil
}

// joined puts lines together as SAPscript does: a blank format continues the line after a space, = continues it without one, and any other begins a new line.
func joined(lines []sap.Record) string {
	var text strings.Builder
	for i, line := range lines {
		switch format := line["TDFORMAT"]; {
		case i == 0 || format == "=":
		case format == "" || format == "(":
			text.WriteString(" ")
		default:
			text.WriteString("\n")
		}
		text.WriteString(line["TDLINE"])
	}
	return text.String()
}
