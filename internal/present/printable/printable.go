// Package printable makes text from other systems safe to show, in a terminal or on a page.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Text replaces each control character with its escape sequence, and keeps line breaks.
// Such a character could move a terminal's cursor, or hide or reverse the text around it.
func Text(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
