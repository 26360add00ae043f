package snapshot

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// memo keeps what the engine has said about SQL on empty tables. Every step of a run asks
// the same questions, and opening an engine takes longer than all else that a small step does.
type memo[T any] struct {
	mutex   sync.Mutex
	answers map[question]T
}

type question [sha256.Size]byte

// description is what the engine adds to a model.
type description struct {
	parts    []part
	schemas  []system.Schema
	warnings []string
}

var (
	descriptions       memo[description]
	expressionWarnings memo[[]string]
)

// question covers all that the engine sees of a model, and the expressions that it is to check.
func (m *Model) question(selections []Selection) question {
	text := fmt.Appendf(nil, "%#v %#v %#v %#v", m.parts, m.aliases, m.keyFields, selections)
	for _, table := range m.Tables {
		text = fmt.Appendf(text, " %q %q %#v", table.Table, table.Query.Fields, table.Query.Schema)
	}
	return sha256.Sum256(text)
}

// get returns the known answer, or asks for it. Errors are not kept.
func (m *memo[T]) get(q question, ask func() (T, error)) (T, error) {
	const mostAnswers = 256
	m.mutex.Lock()
	answer, known := m.answers[q]
	m.mutex.Unlock()
	if known {
		return answer, nil
	}
	answer, err := ask()
	if err != nil {
		return answer, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.answers == nil || len(m.answers) >= mostAnswers {
		m.answers = map[question]T{}
	}
	m.answers[q] = answer
	return answer, nil
}
