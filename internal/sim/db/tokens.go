package db

import (
	"errors"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

const maxLiteral = 255

type token struct {
	// text is a literal's value, or a word or punctuation mark in upper case.
	text   string
	quoted bool
	// spaced says that a blank stands before the token.
	spaced bool
}

// Glue joins the rows of a dynamic condition, without their comments. Each row
// counts with its full width, so only a row that is exactly full runs on into the next.
func Glue(rows []string, width int) string {
	var clause strings.Builder
	inLiteral := false
	for _, row := range rows {
		if !inLiteral && strings.HasPrefix(row, "*") {
			row = ""
		}
		for i := 0; i < len(row); i++ {
			if row[i] == '\'' {
				inLiteral = !inLiteral
			} else if row[i] == '"' && !inLiteral {
				row = row[:i]
			}
		}
		clause.WriteString(row)
		clause.WriteString(strings.Repeat(" ", width-ddic.Width(row)))
	}
	return clause.String()
}

func tokenize(clause string) ([]token, error) {
	var tokens []token
	afterPunctuation := true
	for {
		rest := strings.TrimLeft(clause, " ")
		if rest == "" {
			return tokens, nil
		}
		next := token{spaced: len(rest) < len(clause) || len(tokens) == 0}
		end := strings.IndexAny(rest, " '(),")
		if end < 0 {
			end = len(rest)
		}
		punctuation := end == 0 && rest[0] != '\''
		switch {
		case !next.spaced && !punctuation && !afterPunctuation:
			return nil, errors.New("a blank is missing before " + ddic.Cut(rest, 20))
		case punctuation:
			next.text, clause = rest[:1], rest[1:]
		case end > 0:
			next.text, clause = strings.ToUpper(rest[:end]), rest[end:]
		default:
			var err error
			if next.text, clause, err = cutLiteral(rest); err != nil {
				return nil, err
			}
			next.quoted = true
		}
		tokens, afterPunctuation = append(tokens, next), punctuation
	}
}

func cutLiteral(text string) (value, rest string, err error) {
	for i := 1; i < len(text); i++ {
		if text[i] != '\'' {
			continue
		}
		if strings.HasPrefix(text[i:], "''") {
			i++
			continue
		}
		value = strings.ReplaceAll(text[1:i], "''", "'")
		if ddic.Width(value) > maxLiteral {
			return "", "", errors.New("a literal is longer than 255 characters")
		}
		return value, text[i+1:], nil
	}
	return "", "", errors.New("a literal is not closed")
}
