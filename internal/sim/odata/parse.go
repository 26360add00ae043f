package odata

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// parseObject returns nil unless the text is one JSON object in UTF-8, in which no name is given twice.
func parseObject(text []byte) object {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text))
	value, err := parseValue(tokens)
	if _, after := tokens.ReadToken(); err != nil || !errors.Is(after, io.EOF) {
		return nil
	}
	parsed, _ := value.(map[string]any)
	return parsed
}

// parseValue keeps a number as it is written, which the library's own reader of untyped values cannot do.
func parseValue(tokens *jsontext.Decoder) (any, error) {
	token, err := tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return parseMembers(tokens)
	case '[':
		items := []any{}
		for tokens.PeekKind() != ']' {
			item, err := parseValue(tokens)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = tokens.ReadToken()
		return items, err
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func parseMembers(tokens *jsontext.Decoder) (map[string]any, error) {
	const usualMembers = 16
	members := make(map[string]any, usualMembers)
	for {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		name := token.String()
		if members[name], err = parseValue(tokens); err != nil {
			return nil, err
		}
	}
}
