// Package alike finds objects that are likely duplicates of each other. It compares only objects
// that share an identifier, an address or a description, so its work grows with their number and not with its square.
package alike

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// mostSharing is how many objects may share a value that counts as evidence. More make it a placeholder, or the number of a whole group of companies.
	mostSharing = 10
	mostIgnored = 10
)

// Objects says where an engine has the objects to compare.
type Objects struct {
	// Parts holds the root, and then any children.
	Parts []Part
	// Number is the quoted column, in every part, that ties a row to its object.
	Number string
	// Key names the root's key fields, and Mask the fields whose values must not be shown.
	Key, Mask []string
}

// Part is a table with the rows of the root or of a child.
type Part struct {
	Rows   string
	Fields []spec.Field
}

// Find returns at most so many groups, and counts all. It keeps its work in the engine, which spills it to disk.
func Find(ctx context.Context, e *duck.Engine, objects Objects, most int) (result profile.Duplicates, err error) {
	s := newSearch(objects)
	if len(s.names) == 0 {
		return profile.Duplicates{}, nil
	}
	defer func() {
		err = errors.Join(err, e.Exec(context.WithoutCancel(ctx), duck.List(workTables, "; ", func(table string) string { return "DROP TABLE IF EXISTS " + table })))
	}()
	for _, statement := range []string{macros, s.records(), s.identifiers(), s.pairs()} {
		if err := e.Exec(ctx, statement); err != nil {
			return profile.Duplicates{}, fmt.Errorf("looking for duplicates: %w", err)
		}
	}
	if err := joinPairs(ctx, e); err != nil {
		return profile.Duplicates{}, err
	}
	result.Compared, result.KeyFields = s.compared, len(objects.Key)
	if result.Objects, err = e.Count(ctx, "SELECT count(*) FROM alike_members"); err != nil {
		return profile.Duplicates{}, err
	}
	if result.Count, err = e.Count(ctx, "SELECT count(DISTINCT leader) FROM alike_members"); err != nil {
		return profile.Duplicates{}, err
	}
	if result.Groups, err = s.groups(ctx, e, most); err != nil {
		return profile.Duplicates{}, err
	}
	result.Ignored, err = s.ignored(ctx, e)
	return result, err
}

// joinPairs gives each object of a pair the lowest object that a chain of pairs leads to.
func joinPairs(ctx context.Context, e *duck.Engine) error {
	err := e.Exec(ctx, "CREATE TABLE alike_members AS SELECT object, min(a) AS leader FROM (SELECT unnest([a, b]) AS object, a FROM alike_pairs) GROUP BY object")
	for changed := 1; changed > 0 && err == nil; {
		// Taking the leader's leader too halves a long chain in each round.
		changed, err = e.Count(ctx, `UPDATE alike_members SET leader = lower.leader FROM (
			SELECT links.object, min(other.leader) AS leader
			FROM (SELECT a AS object, b AS linked FROM alike_pairs UNION ALL SELECT b, a FROM alike_pairs UNION ALL SELECT object, leader FROM alike_members) links
			JOIN alike_members other ON other.object = links.linked GROUP BY links.object) lower
			WHERE lower.object = alike_members.object AND lower.leader < alike_members.leader`)
	}
	return err
}

func (s *search) groups(ctx context.Context, e *duck.Engine, most int) (groups []profile.Duplicate, err error) {
	query := fmt.Sprintf(`WITH listed AS (FROM alike_members WHERE leader IN (SELECT DISTINCT leader FROM alike_members ORDER BY leader LIMIT %d)),
		reasons AS (SELECT leader, string_agg(DISTINCT reason, '; ' ORDER BY reason) AS reason FROM alike_pairs JOIN listed ON object = a GROUP BY leader),
		texts AS (SELECT object, min(shown_name) AS name, min(shown_address) AS address FROM (%s) SEMI JOIN listed USING (object) GROUP BY object),
		numbers AS (SELECT object, string_agg(DISTINCT field || ' ' || shown, ', ' ORDER BY field || ' ' || shown) AS numbers FROM (%s) SEMI JOIN listed USING (object) GROUP BY object)
		SELECT listed.leader::VARCHAR, reasons.reason, coalesce(texts.name, ''), coalesce(texts.address, ''), coalesce(numbers.numbers, ''), %s
		FROM listed JOIN reasons USING (leader) LEFT JOIN texts USING (object) LEFT JOIN numbers USING (object) JOIN %s own ON own.%s = listed.object ORDER BY listed.leader, listed.object`,
		most, s.namedRows(), s.numberRows(), duck.List(s.Key, ", ", text), s.Parts[0].Rows, s.Number)
	leader := ""
	err = e.Each(ctx, func(cells []*string) error {
		row := make(system.Row, len(cells))
		for i, cell := range cells {
			row[i] = *cell
		}
		if row[0] != leader {
			leader, groups = row[0], append(groups, profile.Duplicate{Reason: row[1]})
		}
		group := &groups[len(groups)-1]
		group.Members = append(group.Members, profile.Member{Key: system.KeyOf(row[5:]), Name: spec.Excerpt(row[2]), Address: spec.Excerpt(row[3]), Identifiers: row[4]})
		return nil
	}, query)
	return groups, err
}

func (s *search) ignored(ctx context.Context, e *duck.Engine) (ignored []profile.Placeholder, err error) {
	err = e.Each(ctx, func(cells []*string) error {
		objects, _ := strconv.Atoi(*cells[2]) // a count
		value := profile.Placeholder{Field: *cells[0], Value: *cells[1], Objects: objects}
		if s.hides(value.Field) {
			value.Value = mask.Hidden
		}
		ignored = append(ignored, value)
		return nil
	}, fmt.Sprintf("SELECT field, value, records::VARCHAR FROM alike_shared WHERE records > %d ORDER BY alike_shared.records DESC, field, value LIMIT %d", mostSharing, mostIgnored))
	return ignored, err
}

func (s *search) hides(fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(s.Mask, field) })
}
