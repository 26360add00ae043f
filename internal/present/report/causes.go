package report

import (
	"cmp"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const examplesPerCause = 5

// cause is what two messages must share to be the same error. The text is left out, because it may quote a value.
type cause struct{ code, field string }

func causeOf(message spec.Message) cause { return cause{message.Code, message.Field} }

// distinct returns the first message of each cause.
func distinct(messages []spec.Message) []spec.Message {
	var first []spec.Message
	for _, message := range messages {
		if !slices.ContainsFunc(first, func(m spec.Message) bool { return causeOf(m) == causeOf(message) }) {
			first = append(first, message)
		}
	}
	return first
}

// grouping counts objects by cause.
type grouping struct {
	groups []spec.RejectGroup
	index  map[cause]int
}

func (g *grouping) add(key system.Key, message spec.Message) {
	at, known := g.index[causeOf(message)]
	if !known {
		if g.index == nil {
			g.index = map[cause]int{}
		}
		at, g.groups = len(g.groups), append(g.groups, spec.RejectGroup{Code: message.Code, Field: message.Field})
		g.index[causeOf(message)] = at
	}
	group := &g.groups[at]
	group.Count++
	if len(group.Examples) < examplesPerCause {
		group.Examples = append(group.Examples, spec.Example{Key: string(key), Text: message.Text})
	}
}

func (g *grouping) largestFirst() []spec.RejectGroup {
	return slices.SortedStableFunc(slices.Values(g.groups), func(a, b spec.RejectGroup) int { return cmp.Compare(b.Count, a.Count) })
}
