package printable

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextEscapesControlCharactersAndKeepsAllElse(t *testing.T) {
	assert.Equal(t, `a\x1b[2J\r\tb\u202ec`, Text("a\x1b[2J\r\tb\u202ec"))
	assert.Equal(t, "Müller's \"螺丝\"\nC:\\data", Text("Müller's \"螺丝\"\nC:\\data"))
}
