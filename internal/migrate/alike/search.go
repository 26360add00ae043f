package alike

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
)

var workTables = []string{"alike_records", "alike_numbers", "alike_shared", "alike_pairs", "alike_members"}

// search writes the statements for one set of objects.
type search struct {
	Objects
	// named is the part that has the names, and names lists their fields.
	named Part
	names []string
	// describes means that the names are descriptions, so that an equal one is evidence by itself.
	describes bool
	compared  []string
}

func newSearch(objects Objects) *search {
	s := &search{Objects: objects, named: objects.Parts[0]}
	s.names = s.named.with(name)
	if len(s.names) == 0 {
		if at := slices.IndexFunc(s.Parts, Part.holdsTexts); at >= 0 {
			s.named = s.Parts[at]
		}
		s.names, s.describes = s.named.with(description), true
	}
	s.compared = slices.Concat(s.names, s.named.with(street, postalCode, city))
	for _, part := range s.Parts {
		for _, field := range part.with(registration, contact) {
			if !slices.Contains(s.compared, field) {
				s.compared = append(s.compared, field)
			}
		}
	}
	return s
}

func text(field string) string { return "coalesce(own." + duck.Name(field) + "::VARCHAR, '')" }

// joined is the filled ones of some fields, with blanks between them.
func joined(fields []string) string {
	if len(fields) == 0 {
		return "''"
	}
	return "concat_ws(' ', " + duck.List(fields, ", ", func(field string) string { return "nullif(" + text(field) + ", '')" }) + ")"
}

func (s *search) shown(fields ...string) string {
	if s.hides(fields...) {
		return duck.Text(mask.Hidden)
	}
	return joined(fields)
}

// namedRows selects each name with its address. The postal code stands for the city, whose name has more spellings.
func (s *search) namedRows() string {
	return fmt.Sprintf("SELECT own.%s AS object, %s AS name, %s AS street, coalesce(nullif(%s, ''), %s) AS town, %s AS shown_name, %s AS shown_address FROM %s own",
		s.Number, joined(s.names), joined(s.named.with(street)), joined(s.named.with(postalCode)), joined(s.named.with(city)),
		s.shown(s.names...), s.shown(s.named.with(street, postalCode, city)...), s.named.Rows)
}

// numberRows selects every identifier that is filled.
func (s *search) numberRows() string {
	selects := []string{"SELECT 0::BIGINT AS object, '' AS field, FALSE AS is_only, '' AS value, '' AS shown WHERE FALSE"}
	for p, part := range s.Parts {
		for _, field := range part.with(registration, contact) {
			isOnly := p == 0 && slices.Contains(part.with(registration), field)
			selects = append(selects, fmt.Sprintf("SELECT own.%s, %s, %t, %s, %s FROM %s own WHERE %[4]s <> ''", s.Number, duck.Text(field), isOnly, text(field), s.shown(field), part.Rows))
		}
	}
	return strings.Join(selects, " UNION ALL ")
}

// records gives each name a place: objects with one place and one name are alike. A name without an address has none.
func (s *search) records() string {
	place := "CASE WHEN street <> '' AND town <> '' THEN alike_street(street) || ' ' || alike_compact(alike_letters(town)) END"
	if s.describes {
		place = "nullif(alike_text(name), '')"
	}
	// Comparing two names takes the square of their length.
	return "CREATE TABLE alike_records AS SELECT object, left(name, 300) AS name, " + place + " AS place FROM (" + s.namedRows() + ") WHERE name <> ''"
}

// identifiers finds the values that several objects share.
func (s *search) identifiers() string {
	return "CREATE TABLE alike_numbers AS SELECT object, field, is_only, alike_number(value) AS value FROM (" + s.numberRows() + `);
		CREATE TABLE alike_shared AS SELECT field, value, count(DISTINCT object) AS records
		FROM alike_numbers SEMI JOIN (SELECT field, value FROM alike_numbers GROUP BY ALL HAVING count(*) > 1) USING (field, value) GROUP BY ALL HAVING records > 1`
}

// pairs compares the objects that share a value. Two whose registration numbers all differ are no pair, whatever else they share.
func (s *search) pairs() string {
	spelling, samePlace, similarName := "alike_name(name)", "same name and address", " and similar name"
	if s.describes {
		spelling, samePlace, similarName = "''", "same "+strings.Join(s.names, ", "), " and similar description"
	}
	return fmt.Sprintf(`CREATE TABLE alike_pairs AS WITH
		sharing AS (SELECT DISTINCT object, field, value FROM alike_numbers SEMI JOIN (FROM alike_shared WHERE records <= %[1]d AND alike_is_real(value)) USING (field, value)),
		named AS (SELECT object, field, value, place, alike_words(name) AS words FROM sharing JOIN alike_records USING (object)),
		by_number AS (
			SELECT a.object AS a, b.object AS b, alike_similar(a.words, b.words) AS is_similar, a.place = b.place AS is_near,
				'same ' || field || CASE WHEN NOT is_similar THEN ' and address' WHEN NOT is_near AND %[5]t THEN %[4]s || ', but another address' ELSE %[4]s END AS reason
			FROM named a JOIN named b USING (field, value) WHERE a.object < b.object),
		neighbours AS (
			SELECT DISTINCT object, place, %[2]s AS spelling FROM alike_records SEMI JOIN (SELECT place FROM alike_records GROUP BY place HAVING count(*) > 1) USING (place)),
		namesakes AS (FROM neighbours SEMI JOIN (SELECT place, spelling FROM neighbours GROUP BY ALL HAVING count(*) BETWEEN 2 AND %[1]d) USING (place, spelling)),
		found AS (
			SELECT a, b, reason FROM by_number WHERE is_similar OR (is_near AND %[5]t)
			UNION SELECT a.object, b.object, %[3]s FROM namesakes a JOIN namesakes b USING (place, spelling) WHERE a.object < b.object AND (spelling <> '' OR NOT %[5]t)),
		registered AS (
			FROM (FROM alike_numbers WHERE is_only AND object IN (SELECT unnest([a, b]) FROM found))
			ANTI JOIN (FROM alike_shared WHERE records > %[1]d) USING (field, value) WHERE alike_is_real(value))
		FROM found ANTI JOIN (
			SELECT a, b FROM found JOIN registered x ON x.object = a JOIN registered y ON y.object = b AND y.field = x.field
			GROUP BY a, b HAVING bool_and(x.value <> y.value)) USING (a, b)`,
		mostSharing, spelling, duck.Text(samePlace), duck.Text(similarName), !s.describes)
}
