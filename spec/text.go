package spec

import "strconv"

// Excerpt shortens a value or message for a status document, which has to fit a Temporal payload.
func Excerpt(text string) string {
	const longest = 300
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// Plural counts a regular noun: "1 object", "2 objects".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}
