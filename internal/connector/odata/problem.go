package odata

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
)

// problem is the body of an error, in either version.
type problem struct {
	code, text string
	// target is the property at fault, perhaps with a path before it.
	target string
	// contentID names the request of a change set that the message is about, if the service says it.
	contentID string
	details   []problem
}

// messageText is a text, which V2 wraps with its language.
type messageText string

func (m *messageText) UnmarshalJSON(encoded []byte) error {
	var wrapped struct{ Value string }
	if json.Unmarshal(encoded, &wrapped) == nil {
		*m = messageText(wrapped.Value)
		return nil
	}
	return json.Unmarshal(encoded, (*string)(m))
}

// messageCode is a text, which some services write as a number.
type messageCode string

func (m *messageCode) UnmarshalJSON(encoded []byte) error {
	*m = messageCode(strings.Trim(string(encoded), `"`))
	if encoded[0] == '"' {
		return json.Unmarshal(encoded, (*string)(m))
	}
	return nil
}

type jsonProblem struct {
	Code        messageCode
	Message     messageText
	Target      string
	PropertyRef string
	// Severity is V2's. V4 counts it, and has 4 for an error.
	Severity        string
	NumericSeverity int
	ContentID       messageCode
	Details         []jsonProblem
	InnerError      struct{ ErrorDetails []jsonProblem }
}

// UnmarshalJSON reads an annotation by its name without the vocabulary, whose alias each service chooses.
func (j *jsonProblem) UnmarshalJSON(encoded []byte) error {
	type plain jsonProblem
	var members entity
	err := errors.Join(json.Unmarshal(encoded, (*plain)(j)), json.Unmarshal(encoded, &members))
	for name, value := range members {
		// An annotation of another form says nothing, and the message still counts.
		switch path.Ext(name) {
		case ".numericSeverity":
			_ = json.Unmarshal(value, &j.NumericSeverity)
		case ".ContentID":
			_ = json.Unmarshal(value, &j.ContentID)
		}
	}
	return err
}

func (j jsonProblem) isError() bool {
	const errorSeverity = 4
	return (j.Severity == "" || j.Severity == "error" || j.Severity == "abort") && (j.NumericSeverity == 0 || j.NumericSeverity >= errorSeverity)
}

// classAndNumber matches a code of SAP's, such as R1/086.
var classAndNumber = regexp.MustCompile(`^(\S+)/(\d{3})$`)

func (j jsonProblem) problem() problem {
	// A function's messages have a blank there, and rejects are grouped by their code.
	p := problem{code: classAndNumber.ReplaceAllString(string(j.Code), "$1 $2"), text: string(j.Message), target: j.Target, contentID: string(j.ContentID)}
	if p.target == "" {
		p.target = j.PropertyRef
	}
	return p
}

// parseProblem reads an error's body: the JSON of either version, or the XML that SAP sends for $metadata. A proxy's page is none.
func parseProblem(body []byte) (problem, bool) {
	var document struct{ Error *jsonProblem }
	var atom struct {
		XMLName xml.Name `xml:"error"`
		Code    string   `xml:"code"`
		Message string   `xml:"message"`
	}
	switch {
	case json.Unmarshal(body, &document) == nil && document.Error != nil && document.Error.Message != "":
		p := document.Error.problem()
		for _, detail := range slices.Concat(document.Error.Details, document.Error.InnerError.ErrorDetails) {
			if detail.isError() && detail.Message != "" {
				p.details = append(p.details, detail.problem())
			}
		}
		return p, true
	case xml.Unmarshal(body, &atom) == nil && atom.Message != "":
		return jsonProblem{Code: messageCode(atom.Code), Message: messageText(atom.Message)}.problem(), true
	}
	return problem{}, false
}

// causes returns each distinct message, without those that only announce others.
func (p problem) causes() []problem {
	var causes []problem
	for _, said := range append(slices.Clone(p.details), p) {
		announces := strings.HasPrefix(said.code, "/IWBEP/CX_") || strings.HasPrefix(said.code, "SY ") || said.code == "MULTIPLE_ERRORS"
		repeats := slices.ContainsFunc(causes, func(known problem) bool {
			return known.text == said.text && (said.target == "" || (known.target == said.target && (said.contentID == "" || known.contentID == said.contentID)))
		})
		if !announces && !repeats {
			causes = append(causes, said)
		}
	}
	if len(causes) == 0 {
		return []problem{p}
	}
	return causes
}
