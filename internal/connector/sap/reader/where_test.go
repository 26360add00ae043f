package reader

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
)

const cases = 300

// values favours the lengths at which a literal fills a line.
var values = rapid.Custom(func(t *rapid.T) string {
	text := rapid.StringOfN(rapid.RuneFrom([]rune(`a ,'"*()钢𠮷`)), 0, 12, -1).Draw(t, "text")
	if rapid.Bool().Draw(t, "long") {
		text += strings.Repeat("x", rapid.IntRange(lineWidth-8, lineWidth).Draw(t, "width")-abap.Length(literal(text)))
	}
	return strings.TrimRight(text, " ")
})

func conditions(depth int) *rapid.Generator[filter.Expr] {
	return rapid.Custom(func(t *rapid.T) filter.Expr {
		field := rapid.StringMatching(`F_[A-Z]{0,28}`).Draw(t, "field")
		ops := []filter.Op{filter.Equal, filter.LessEqual, filter.Like, filter.In, filter.IsNull}
		if depth > 0 {
			ops = append(ops, filter.And, filter.Or, filter.Not)
		}
		switch op := rapid.SampledFrom(ops).Draw(t, "op"); op {
		case filter.And, filter.Or:
			return filter.Expr{Op: op, Operands: rapid.SliceOfN(conditions(depth-1), 2, 4).Draw(t, "operands")}
		case filter.Not:
			return filter.Expr{Op: op, Operands: []filter.Expr{conditions(depth-1).Draw(t, "operand")}}
		case filter.In:
			return filter.Compare(field, op, rapid.SliceOfN(values, 1, 8).Draw(t, "values")...)
		case filter.IsNull:
			return filter.Compare(field, op)
		default:
			return filter.Compare(field, op, values.Draw(t, "value"))
		}
	})
}

func TestLinesKeepTheConditionHoweverSAPJoinsThem(t *testing.T) {
	// SAP needs a blank between two tokens.
	wholeTokens := regexp.MustCompile(`^( *('([^']|'')*'|[^ ']+) +)*$`)
	for seed := range cases {
		condition := conditions(3).Example(seed)
		lines, err := optionLines(condition)
		require.NoError(t, err)
		var padded strings.Builder
		for _, line := range lines {
			require.LessOrEqual(t, abap.Length(line), lineWidth)
			require.Regexp(t, wholeTokens, line+" ", "no literal spans two lines")
			require.NotEqual(t, byte('*'), line[0], "that would be a comment")
			padded.WriteString(line + strings.Repeat(" ", lineWidth-abap.Length(line)))
		}
		for _, joined := range []string{padded.String(), strings.Join(lines, " ")} {
			require.Regexp(t, wholeTokens, joined+" ")
			parsed, err := filter.Parse(joined)
			require.NoError(t, err)
			require.Equal(t, condition, parsed, "seed %d", seed)
		}
	}
}

func TestLiteralThatFitsNoLineIsRefused(t *testing.T) {
	_, err := optionLines(filter.Compare("NAME", filter.Equal, strings.Repeat("'", 36)))
	assert.ErrorContains(t, err, "longer than the 70 characters")
}
