package dataset

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

//go:embed codenames.txt
var codeNames string

// nameCodes fills the text tables. The list of regions is that of their names.
func (w *writer) nameCodes() {
	for line := range strings.Lines(strings.ReplaceAll(codeNames, "\n  ", " ")) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(words) < 3 || words[0] == "#" {
			continue
		}
		table, language := words[0], words[1]
		for entry := range strings.SplitSeq(words[2], "; ") {
			key, text, _ := strings.Cut(entry, " ")
			if table == "T005U" {
				w.addCodes("T005S", key)
			}
			w.nameCode(table, language, strings.Split(key, ":"), text)
		}
	}
}

// nameCode passes over a code that the release does not have.
func (w *writer) nameCode(table, language string, key []string, text string) {
	row, found := w.database.Get(table, append([]string{language}, key...)...)
	if !found {
		row = w.database.NewRow(table)
		copy(row.Values[row.KeyLength-len(key)-1:], append([]string{language}, key...))
	}
	if w.database.Exists(row.ForeignKey(row.Fields[row.KeyLength-1].Name).CheckTable, key...) {
		field := slices.IndexFunc(row.Fields, func(f ddic.Field) bool { return f.Meaning().LowerCase })
		w.change(row, ddic.Row{row.Fields[field].Name: text})
	}
}
