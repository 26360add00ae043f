package spec

// Excerpt shortens a value or message for a status document, which has to fit a Temporal payload.
func Excerpt(text string) string {
	const longest = 300
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
