package alike

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// role is what a field says about who or what an object is.
type role int

const (
	noRole role = iota
	// name is a part of a name. Many objects may rightly have one name.
	name
	// description is a text that should be unique by itself, as that of a material.
	description
	street
	postalCode
	city
	// registration is a number of which an object has only one, so that two different ones prove two objects.
	registration
	// contact is a value of which an object may have several.
	contact
	language
)

// roles goes by a field's name or data element, in capitals and without _. The first pattern that fits decides.
var roles = []struct {
	role    role
	pattern *regexp.Regexp
}{
	{description, regexp.MustCompile(`^(MAKTX|(PRODUCT|MATERIAL|ARTICLE)(DESCRIPTION|TEXT|NAME))$`)},
	{name, regexp.MustCompile(`^(NAME[1-4]?(GP)?|(BU)?NAME?ORG?[1-4]|ADNAME[1-4]|ORGANIZATIONBPNAME[1-4]|NAME(FIRST|LAST)|BANKA|EQKTX|FIRMA|` +
		`(FIRST|LAST|FULL|COMPANY|CUSTOMER|SUPPLIER|VENDOR|PARTNER|BANK)NAME[1-4]?)$`)},
	{street, regexp.MustCompile(`^(STRAS(GP)?|STRASSE|(AD)?STREET|STREETNAME|ADDRESS(LINE)?1?|HOUSE(NUM1|NUMBER|NO)|ADHSNM1|HAUSNUMMER)$`)},
	{postalCode, regexp.MustCompile(`^(PSTLZ|PLZ|POST(AL)?CODE1?|ADPSTCD1|ZIP(CODE)?)$`)},
	{city, regexp.MustCompile(`^(ORT(01(GP)?)?|(AD)?CITY1?|CITYNAME|TOWN)$`)},
	{registration, regexp.MustCompile(`^(STCEG|STCD[1-5]|USTID(NR)?|EAN(11)?|GTIN|PRODUCTSTANDARDID|MFRPN|SERGE|DUNS|(VAT|TAX)(ID|NO|NUMBER|REGISTRATION)|VAT)$`)},
	// TAXNUM holds numbers of several categories.
	{contact, regexp.MustCompile(`^(TAXNUM|BPTAXNUM(BER)?|IBAN|SMTPADDR|ADSMTPADR|EMAIL(ADDRESS)?)$`)},
	{language, regexp.MustCompile(`^(SPRAS|LANGU|LANGUAGE)$`)},
}

func roleOf(field spec.Field) role {
	if abap.IsNumber(field.Type) {
		return noRole
	}
	for _, word := range []string{field.Name, field.DataElement} {
		word = strings.ReplaceAll(strings.ToUpper(word), "_", "")
		for _, known := range roles {
			if known.pattern.MatchString(word) {
				return known.role
			}
		}
	}
	return noRole
}

// with returns the part's fields that have one of the roles, in the order of the roles.
func (p Part) with(wanted ...role) (names []string) {
	for _, r := range wanted {
		for _, field := range p.Fields {
			if roleOf(field) == r {
				names = append(names, field.Name)
			}
		}
	}
	return names
}

// holdsTexts reports whether a child has its object's texts, as MAKT does. The items of an order also
// have descriptions, but those are of other objects.
func (p Part) holdsTexts() bool {
	return len(p.with(description)) > 0 && slices.ContainsFunc(p.Fields, func(f spec.Field) bool { return roleOf(f) == language })
}
