package odata

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

var (
	dateV2      = regexp.MustCompile(`^/Date\((-?\d{1,15})\)/$`)
	timestampV2 = regexp.MustCompile(`^/Date\((-?\d{1,15})(?:\+0000)?\)/$`)
	decimalText = regexp.MustCompile(`^-?(\d+)(?:\.(\d+))?$`)
)

// payload is an entity that the caller has sent, with its values as the tables store them, but with real amounts.
type payload struct {
	set      *apiSet
	values   []pin
	children []payload
}

func (p payload) value(of property) (string, bool) {
	if at := slices.IndexFunc(p.values, func(v pin) bool { return v.name == of.name }); at >= 0 {
		return p.values[at].value, true
	}
	return "", false
}

// decoder reads one request's body.
type decoder struct {
	Gateway
	// asStrings is set if decimals come in quotes.
	asStrings bool
}

// decode reads an entity. It adds the navigations that it meets to the answer's shape.
func (d decoder) decode(body object, answer *shape) (payload, error) {
	set := answer.set
	decoded, known := payload{set: set, values: make([]pin, 0, len(body)+len(set.inherited))}, 0
	for _, p := range set.properties {
		if sent, found := body[p.name]; found {
			value, err := d.value(p, sent)
			if err != nil {
				return decoded, err
			}
			decoded.values, known = append(decoded.values, pin{p, value}), known+1
		}
	}
	for _, child := range set.children {
		if sent, found := body[child.navigation]; found {
			children, err := d.children(child, sent, answer)
			if err != nil {
				return decoded, err
			}
			decoded.children, known = append(decoded.children, children...), known+1
		}
	}
	if known == len(body) {
		return decoded, nil
	}
	for _, name := range slices.Sorted(maps.Keys(body)) {
		isAnnotation := (d.isV4 && strings.HasPrefix(name, "@")) || (!d.isV4 && name == "__metadata")
		if _, err := set.property(name); err != nil && set.child(name) == nil && !isAnnotation {
			return decoded, badRequest("Property '%s' is invalid", name)
		}
	}
	return decoded, nil
}

func (d decoder) children(set *apiSet, sent any, answer *shape) ([]payload, error) {
	wrapper, isObject := sent.(map[string]any)
	if (sent == nil && !set.isMany) || (!d.isV4 && wrapper["__deferred"] != nil) {
		return nil, nil
	}
	if isObject && set.isMany && !d.isV4 && len(wrapper) == 1 {
		sent = wrapper["results"]
	}
	items, isList := sent.([]any)
	if isList != set.isMany {
		return nil, malformed(set.navigation)
	} else if !isList {
		items = []any{sent}
	}
	inner, err := d.expandOne(answer, set.navigation)
	if err != nil {
		return nil, err
	}
	children := make([]payload, len(items))
	for i, item := range items {
		body, isObject := item.(map[string]any)
		if !isObject {
			return nil, malformed(set.navigation)
		}
		children[i], err = d.decode(body, inner)
		if err != nil {
			return nil, err
		}
	}
	return children, nil
}

func malformed(navigation string) error {
	return badRequest("The value of the navigation property '%s' does not fit its multiplicity", navigation)
}

func (d decoder) value(p property, sent any) (string, error) {
	kind := d.edmType(p)
	if sent == nil && !p.Key && (!d.isV4 || kind == "Date" || kind == timestamp) {
		return p.Initial(), nil
	}
	text, isValid := sent.(string)
	switch kind {
	case boolean:
		var flag bool
		flag, isValid = sent.(bool)
		text = strconv.FormatBool(flag)
	case "Decimal":
		if !d.asStrings {
			var number json.Number
			number, isValid = sent.(json.Number)
			text = number.String()
		}
		isValid = isValid && p.holdsDecimal(text)
	case "Date", "DateTime", timestamp:
		text, isValid = d.moment(kind, text)
	case "String":
		isValid = isValid && ddic.Width(text) <= p.maxLength() && (p.Type != ddic.Digits || text == "" || ddic.AllDigits(text))
		if p.isUpper {
			text = strings.ToUpper(text)
		}
	}
	if !isValid {
		shown, _ := json.Marshal(sent) // it came as JSON
		return "", &refusal{
			status: http.StatusBadRequest, code: "/IWCOR/CX_DS_EDM_FACET_ERROR",
			text: "Property '" + p.name + "' of type Edm." + kind + " has the invalid value " + string(shown),
		}
	}
	return d.stored(p, text)
}

// holdsDecimal checks an amount's precision and scale, as $metadata gives them. The field itself checks any other number.
func (p property) holdsDecimal(text string) bool {
	parts := decimalText.FindStringSubmatch(text)
	if parts == nil || !p.isAmount() {
		return parts != nil
	}
	precision, scale := p.Length+1, 3
	if p.scale > 0 {
		precision, scale = p.size, p.scale
	}
	return len(strings.TrimRight(parts[2], "0")) <= scale && len(strings.TrimLeft(parts[1], "0")+strings.TrimRight(parts[2], "0")) <= precision
}

// moment returns a date or a timestamp as it is stored. A date must have no time of day.
func (d decoder) moment(kind, text string) (string, bool) {
	sentAs, form, storedAs := time.DateOnly, dateV2, "20060102"
	if kind == timestamp {
		sentAs, form, storedAs = time.RFC3339, timestampV2, storedTimestamp
	}
	moment, err := time.Parse(sentAs, text)
	if !d.isV4 {
		parts := form.FindStringSubmatch(text)
		if parts == nil {
			return "", false
		}
		var milliseconds int64
		milliseconds, err = strconv.ParseInt(parts[1], 10, 64)
		moment = time.UnixMilli(milliseconds)
	}
	stored := moment.UTC().Format(storedAs)
	kept, _ := time.Parse(storedAs, stored) // the zero time if the year has no four digits
	return stored, err == nil && kept.Equal(moment)
}
