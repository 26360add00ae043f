package cdr

import (
	"regexp"
	"strconv"
	"strings"
)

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
