package cdr

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

// appendText checks raw XML text and appends what it stands for. In CDATA, there are no references.
func appendText(to, raw []byte, references bool) ([]byte, error) {
	for len(raw) > 0 {
		plain := 0
		for plain < len(raw) && raw[plain] >= ' ' && raw[plain] < utf8.RuneSelf && raw[plain] != '&' && raw[plain] != ']' {
			plain++
		}
		if to, raw = append(to, raw[:plain]...), raw[plain:]; len(raw) == 0 {
			break
		}
		r, size := utf8.DecodeRune(raw)
		switch {
		case r == utf8.RuneError && size == 1:
			return nil, errors.New("the text is not UTF-8")
		case r == '\r':
			if r = '\n'; len(raw) > 1 && raw[1] == '\n' {
				size++
			}
		case r == ']' && bytes.HasPrefix(raw, []byte("]]>")):
			return nil, errors.New("]]> stands outside of CDATA")
		case r == '&' && references:
			if r, size = reference(raw); size == 0 {
				return nil, fmt.Errorf("%.12q is no reference that XML knows: & is written &amp;", raw)
			}
		}
		if !utf8.ValidRune(r) || (r < ' ' && r != '\t' && r != '\n' && r != '\r') || r == 0xFFFE || r == 0xFFFF {
			return nil, fmt.Errorf("the character %U is not allowed in XML", r)
		}
		to, raw = utf8.AppendRune(to, r), raw[size:]
	}
	return to, nil
}

// reference reads the reference that raw begins with. Its size is zero if there is none.
func reference(raw []byte) (r rune, size int) {
	name, _, ended := bytes.Cut(raw[1:], []byte(";"))
	r, known := entities[string(name)]
	if digits, numeric := bytes.CutPrefix(name, []byte("#")); numeric {
		base := 10
		if digits, numeric = bytes.CutPrefix(digits, []byte("x")); numeric {
			base = 16
		}
		code, err := strconv.ParseUint(string(digits), base, 21)
		r, known = rune(code), err == nil
	}
	if !ended || !known {
		return 0, 0
	}
	return r, len(name) + len("&;")
}

func isSpace(text []byte) bool {
	for _, b := range text {
		if b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return false
		}
	}
	return true
}

// qualifiedName finds the name that a tag begins with: where it starts without its prefix, and where it ends.
func qualifiedName(tag []byte) (local, end int) {
	for ; end < len(tag); end++ {
		b := tag[end]
		switch {
		case (b >= 'A' && b <= 'Z') || (b >= 'a' && b <= 'z') || b == '_':
		case end > local && ((b >= '0' && b <= '9') || b == '-' || b == '.'):
		case b == ':' && local == 0 && end > 0:
			local = end + 1
		case end == local:
			return 0, 0
		default:
			return local, end
		}
	}
	if end == local {
		return 0, 0
	}
	return local, end
}

var escape = regexp.MustCompile(`_--[0-9A-Fa-f]{2}|_-`)

// abapName undoes the escapes of an element's name: "_-" is a slash, and "_--" is followed by a character's code.
func abapName(element []byte) string {
	name := string(element)
	// A name that would begin with "xml" gets a hyphen after the x.
	if len(name) >= 4 && strings.EqualFold(name[:4], "x-ml") {
		name = name[:1] + name[2:]
	}
	return strings.ToUpper(escape.ReplaceAllStringFunc(name, func(found string) string {
		if code, err := strconv.ParseUint(strings.TrimPrefix(found, "_--"), 16, 8); err == nil {
			return string(rune(code))
		}
		return "/"
	}))
}
