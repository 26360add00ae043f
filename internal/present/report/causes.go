package report

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/spec"
)

const examplesPerCause = 5

// distinct returns the first message of each cause.
func distinct(messages []spec.Message) []spec.Message {
	var first []spec.Message
	for _, message := range messages {
		if !slices.ContainsFunc(first, func(m spec.Message) bool { return cause.Of(m) == cause.Of(message) }) {
			first = append(first, message)
		}
	}
	return first
}
