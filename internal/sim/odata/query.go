package odata

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// shape says which entities of a set an answer has, and what of them.
type shape struct {
	set    *apiSet
	filter condition
	order  []sortKey
	// selected names properties and navigations. It counts only if isNarrowed is set.
	selected   []string
	isNarrowed bool
	// expanded holds the shapes of children, by navigation.
	expanded map[string]*shape

	skip, top, skipToken int
	hasTop, isCounted    bool
}

type sortKey struct {
	property
	descending bool
}

func newShape(set *apiSet) *shape { return &shape{set: set, expanded: map[string]*shape{}} }

func (s *shape) shows(name string) bool {
	return !s.isNarrowed || slices.Contains(s.selected, name) || slices.Contains(s.selected, "*")
}

// expand returns the shape of a child, which it adds if it is new.
func (s *shape) expand(child *apiSet) *shape {
	if s.expanded[child.navigation] == nil {
		s.expanded[child.navigation] = newShape(child)
	}
	return s.expanded[child.navigation]
}

// parseQuery is url.ParseQuery, but for the semicolons that V4 has inside $expand.
func parseQuery(query string) (url.Values, error) {
	options, err := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
	if err != nil {
		return nil, badRequest("The query is malformed")
	}
	return options, nil
}

func (g Gateway) shapeOf(set *apiSet, options url.Values) (*shape, error) {
	s := newShape(set)
	return s, g.applyOptions(s, options)
}

// applyOptions goes by the alphabet, in which $expand comes before the $select that may refer to it.
func (g Gateway) applyOptions(s *shape, options url.Values) error {
	for _, option := range slices.Sorted(maps.Keys(options)) {
		if len(options[option]) > 1 {
			return badRequest("The option %s is given twice", option)
		} else if err := g.applyOption(s, option, options.Get(option)); err != nil {
			return err
		}
	}
	return nil
}

func (g Gateway) applyOption(s *shape, option, value string) (err error) {
	each := func(apply func(*shape, string) error) error {
		for _, item := range splitOutside(value, ',') {
			if err := apply(s, strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
	switch {
	case option == "$filter":
		s.filter, err = g.parseFilter(s.set.entitySet, value)
	case option == "$orderby":
		err = each(addSortKey)
	case option == "$expand" && g.isV4:
		err = each(g.expandV4)
	case option == "$expand":
		err = each(g.expandV2)
	case option == "$select":
		s.isNarrowed = true
		err = each(g.selectPath)
	case option == "$skip":
		s.skip, err = wholeNumber(option, value)
	case option == "$skiptoken":
		s.skipToken, err = wholeNumber(option, value)
	case option == "$top":
		s.hasTop = true
		s.top, err = wholeNumber(option, value)
	case g.isV4 && option == "$count" && (value == "true" || value == "false"):
		s.isCounted = value == "true"
	case !g.isV4 && option == "$inlinecount" && (value == "allpages" || value == "none"):
		s.isCounted = value == "allpages"
	case strings.HasPrefix(option, "$") && (option != "$format" || value != "json"):
		err = badRequest("Invalid system query option %s=%s", option, value)
	}
	return err
}

func wholeNumber(option, value string) (int, error) {
	number, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return 0, badRequest("Invalid value '%s' for %s", value, option)
	}
	return int(number), nil
}

func addSortKey(s *shape, item string) error {
	name, direction, _ := strings.Cut(item, " ")
	if direction != "" && direction != "asc" && direction != "desc" {
		return badRequest("Invalid token '%s' in $orderby", direction)
	}
	p, err := s.set.property(name)
	s.order = append(s.order, sortKey{p, direction == "desc"})
	return err
}

func (g Gateway) expandOne(s *shape, navigation string) (*shape, error) {
	child := s.set.child(navigation)
	if child == nil {
		return nil, badRequest("Navigation property '%s' not found in type '%sType'", navigation, s.set.name)
	}
	return s.expand(child), g.authorize(child)
}

func (g Gateway) expandV2(s *shape, path string) (err error) {
	for navigation := range strings.SplitSeq(path, "/") {
		s, err = g.expandOne(s, navigation)
		if err != nil {
			return err
		}
	}
	return nil
}

func (g Gateway) expandV4(s *shape, item string) error {
	parts := segmentSyntax.FindStringSubmatch(item)
	if parts == nil || s.expanded[parts[1]] != nil {
		return badRequest("Invalid item '%s' in $expand", item)
	}
	child, err := g.expandOne(s, parts[1])
	if err != nil || parts[2] == "" {
		return err
	}
	options := url.Values{}
	for _, option := range splitOutside(parts[2], ';') {
		name, value, _ := strings.Cut(option, "=")
		if !slices.Contains([]string{"$select", "$expand", "$filter", "$orderby"}, name) {
			return refuse(http.StatusNotImplemented, "The option '%s' is not supported inside $expand", name)
		}
		options.Add(name, value)
	}
	return g.applyOptions(child, options)
}

// selectPath selects a property or a navigation. In V2 a path narrows what is expanded, unless that is also selected as a whole.
func (g Gateway) selectPath(s *shape, path string) error {
	name, rest, isLonger := strings.Cut(path, "/")
	child := s.set.child(name)
	if isLonger && (child == nil || g.isV4) {
		return badRequest("Invalid path '%s' in $select", path)
	}
	wasSelected := slices.Contains(s.selected, name)
	s.selected = append(s.selected, name)
	if child == nil {
		if name == "*" {
			return nil
		}
		_, err := s.set.property(name)
		return err
	}
	inner := cmp.Or(s.expanded[name], newShape(child))
	if !isLonger {
		inner.isNarrowed = inner.isNarrowed && g.isV4
		return nil
	}
	if wasSelected && !inner.isNarrowed {
		return g.selectPath(newShape(child), rest)
	}
	inner.isNarrowed = true
	return g.selectPath(inner, rest)
}

// entities returns those that have the values and pass the filter, in the order asked for.
func (s *shape) entities(in tables, pins []pin) []entity {
	var found []entity
	if len(pins) > 0 || s.filter.choices == nil {
		found = s.set.find(in, pins...)
	} else {
		for _, choice := range s.filter.choices {
			found = append(found, s.set.find(in, choice...)...)
		}
		slices.SortFunc(found, byKey)
		found = slices.CompactFunc(found, func(a, b entity) bool { return byKey(a, b) == 0 })
	}
	if s.filter.holds != nil {
		found = slices.DeleteFunc(found, func(e entity) bool { return !s.filter.holds(e.Record) })
	}
	for _, key := range slices.Backward(s.order) {
		slices.SortStableFunc(found, func(a, b entity) int { return key.compare(a.Record, b.Record) })
	}
	return found
}

func (k sortKey) compare(a, b ddic.Record) int {
	if k.descending {
		a, b = b, a
	}
	return k.Order()(a.Get(k.Name), b.Get(k.Name))
}
