package odata

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

const maxFilterBytes = 8000

var (
	filterToken = regexp.MustCompile(`\w*'(?:[^']|'')*'|[\w.:+-]+|\S`)
	// outcomes lists the results of a comparison for which each operator holds.
	outcomes = map[string][]int{"eq": {0}, "ne": {-1, 1}, "lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}}
)

type condition func(ddic.Record) bool

// filterParser keeps its first error and then sees no more tokens.
type filterParser struct {
	Gateway
	set    entitySet
	tokens []string
	err    error
}

func (g Gateway) parseFilter(set entitySet, text string) (condition, error) {
	if len(text) > maxFilterBytes {
		return nil, badRequest("The $filter is too long")
	}
	p := &filterParser{Gateway: g, set: set, tokens: filterToken.FindAllString(text, -1)}
	parsed := p.or()
	p.expect("")
	return parsed, p.err
}

func (p *filterParser) check(err error) {
	if err != nil && p.err == nil {
		p.err, p.tokens = err, nil
	}
}

func (p *filterParser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *filterParser) accept(token string) bool {
	return len(p.tokens) > 0 && p.tokens[0] == token && p.next() != ""
}

func (p *filterParser) expect(token string) {
	if found := p.next(); found != token {
		p.check(badRequest("Invalid token '%s' in $filter", found))
	}
}

func (p *filterParser) or() condition {
	left := p.and()
	if !p.accept("or") {
		return left
	}
	right := p.or()
	return func(row ddic.Record) bool { return left(row) || right(row) }
}

func (p *filterParser) and() condition {
	left := p.term()
	if !p.accept("and") {
		return left
	}
	right := p.and()
	return func(row ddic.Record) bool { return left(row) && right(row) }
}

func (p *filterParser) enclosed() condition {
	inner := p.or()
	p.expect(")")
	return inner
}

func (p *filterParser) term() condition {
	switch {
	case p.accept("not"):
		// It binds more tightly than a comparison does.
		p.expect("(")
		inner := p.enclosed()
		return func(row ddic.Record) bool { return !inner(row) }
	case p.accept("("):
		return p.enclosed()
	case p.accept("startswith"):
		p.expect("(")
		left := p.property()
		p.expect(",")
		prefix := p.literal(left)
		p.expect(")")
		return func(row ddic.Record) bool { return strings.HasPrefix(row.Get(left.Name), prefix) }
	}
	left, operator := p.property(), p.next()
	if outcomes[operator] == nil {
		p.check(badRequest("Invalid token '%s' in $filter", operator))
	}
	right := p.literal(left)
	return func(row ddic.Record) bool {
		switch {
		case left.Type.IsNumber():
			return slices.Contains(outcomes[operator], ddic.Number(p.number(left, row)).Cmp(ddic.Number(right)))
		case left.Type == ddic.Date && !row.Filled(left.Name):
			// Null is neither less nor greater than anything.
			return operator == "ne"
		}
		return slices.Contains(outcomes[operator], strings.Compare(row.Get(left.Name), right))
	}
}

func (p *filterParser) property() property {
	found, err := p.set.property(p.next())
	if err == nil && !found.isComparable() {
		err = badRequest("Property '%s' is not filterable", found.name)
	}
	p.check(err)
	return found
}

func (p *filterParser) literal(of property) string {
	if p.err != nil {
		return ""
	}
	value, err := p.internal(of, p.next())
	p.check(err)
	return value
}
