package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"
)

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

// appendText checks raw XML text and appends what it stands for. In CDATA, there are no references.
func (s *Scanner) appendText(to, raw []byte, references bool) ([]byte, error) {
	for len(raw) > 0 {
		plain := 0
		for plain < len(raw) && raw[plain] >= ' ' && raw[plain] < utf8.RuneSelf && raw[plain] != '&' && raw[plain] != ']' {
			plain++
		}
		to, raw = append(to, raw[:plain]...), raw[plain:]
		if len(raw) == 0 {
			break
		}
		r, size := utf8.DecodeRune(raw)
		referred := r == '&' && references
		switch {
		case r == utf8.RuneError && size == 1:
			return nil, errors.New("the text is not UTF-8")
		case r == '\r':
			r = '\n'
			if len(raw) > 1 && raw[1] == '\n' {
				size++
			}
		case r == ']' && bytes.HasPrefix(raw, []byte("]]>")):
			return nil, errors.New("]]> stands outside of CDATA")
		case referred:
			if r, size = reference(raw); size == 0 {
				return nil, fmt.Errorf("%.12q is not a reference that XML knows. Write & as &amp;", raw)
			}
		}
		control := r < ' ' && r != '\t' && r != '\n' && r != '\r'
		if !utf8.ValidRune(r) || (control && (!referred || !s.Controls)) || r == 0xFFFE || r == 0xFFFF {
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

// IsSpace reports whether text is empty or white space.
func IsSpace(text []byte) bool {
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
