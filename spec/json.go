package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// asJSON returns text without its byte order mark, and whether it is JSON. JSON is
// nearly YAML, but YAML refuses surrogate pairs, which Python and others write for
// every character beyond U+FFFF, and some characters that JSON leaves bare.
func asJSON(text []byte) ([]byte, bool) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	return text, utf8.Valid(text) && json.Valid(text)
}

// jsonTree turns valid JSON into the tree that the same definition has in YAML.
func jsonTree(text []byte) (*yaml.Node, error) {
	r := jsonReader{text: text, tokens: json.NewDecoder(bytes.NewReader(text)), line: 1}
	r.tokens.UseNumber() // 1.10 stays as typed
	return r.node()
}

type jsonReader struct {
	text   []byte
	tokens *json.Decoder
	// offset is where the last token ended, and line is the line number there.
	line   int
	offset int64
}

// jsonEscape matches each escape in turn. Its group holds a surrogate that is not one of a pair.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)

func (r *jsonReader) next() (json.Token, error) {
	token, err := r.tokens.Token()
	read := r.text[r.offset:r.tokens.InputOffset()]
	r.offset += int64(len(read))
	r.line += bytes.Count(read, []byte("\n"))
	for _, escape := range jsonEscape.FindAllSubmatch(read, -1) {
		// The decoder would put U+FFFD in its place, and report no error.
		if half := escape[1]; half != nil {
			return nil, fmt.Errorf("line %d: %s is half of a character: the other half of its pair is missing. Write the character itself", r.line, half)
		}
	}
	return token, err
}

func (r *jsonReader) node() (*yaml.Node, error) {
	token, err := r.next()
	if err != nil {
		return nil, err
	}
	var node *yaml.Node
	switch value := token.(type) {
	case json.Delim:
		return r.collection(value)
	case string:
		node = tagged("!!str", value)
	case json.Number:
		node = tagged("!!str", value.String())
	case bool:
		node = tagged("!!bool", strconv.FormatBool(value))
	default:
		node = tagged("!!null", "null")
	}
	node.Line = r.line
	return node, nil
}

func (r *jsonReader) collection(opening json.Delim) (*yaml.Node, error) {
	collection := &yaml.Node{Kind: yaml.SequenceNode, Line: r.line}
	if opening == '{' {
		collection.Kind = yaml.MappingNode
	}
	for r.tokens.More() {
		item, err := r.node()
		if err != nil {
			return nil, err
		}
		collection.Content = append(collection.Content, item)
	}
	_, err := r.next()
	return collection, err
}
