package odata

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

const (
	// A V2 service that pages has pages of this size. RAP has its default page without $top, and up to its maximum with it.
	maxPageSize    = 1000
	rapDefaultPage = 100
	rapMaxPage     = 5000
	// maxClassicRows is what a service that does not page can hold in memory.
	maxClassicRows = 10_000
)

var (
	viewCall       = regexp.MustCompile(`^` + viewName + `\(` + viewParameter + `=([^()]*)\)/(\w+)$`)
	pagePreference = regexp.MustCompile(`odata\.maxpagesize=([1-9]\d{0,8})`)
)

// rows returns what a resource names, in the order of the key.
func (g Gateway) rows(resource string) (entitySet, []ddic.Record, error) {
	name, validOn := resource, ""
	if call := viewCall.FindStringSubmatch(resource); call != nil && call[2] == map[bool]string{false: "Results", true: "Set"}[g.isV4] {
		var err error
		if validOn, err = g.internal(keyDate, call[1]); err != nil {
			return entitySet{}, nil, err
		}
		name = externalName(viewTable)
	} else if strings.HasPrefix(resource, viewName) {
		return entitySet{}, nil, badRequest("The view %s is read through its parameter %s", viewName, viewParameter)
	}
	sets := g.sets()
	at := slices.IndexFunc(sets, func(set entitySet) bool { return set.name == name })
	if at < 0 || (validOn != "" && !sets[at].table.Has(viewField)) {
		return entitySet{}, nil, refuse(http.StatusNotFound, "Resource not found for the segment '%s'", resource)
	} else if g.system.Denies(sets[at].table.Name) {
		return entitySet{}, nil, refuse(http.StatusForbidden, "No authorization to read '%s'", name)
	}
	rows := slices.DeleteFunc(g.system.DB.Rows(sets[at].table.Name), func(row ddic.Record) bool { return validOn != "" && row.Get(viewField) > validOn })
	return sets[at], rows, nil
}

// result is what the query options have made of an entity set.
type result struct {
	rows       []ddic.Record
	properties []property
	counted    bool
	// numbers holds $skip, $top and $skiptoken.
	numbers map[string]int
}

func (g Gateway) apply(set entitySet, r *result, option, value string) error {
	switch {
	case option == "$filter":
		filter, err := g.parseFilter(set, value)
		if err != nil {
			return err
		}
		r.rows = slices.DeleteFunc(r.rows, func(row ddic.Record) bool { return !filter.holds(row) })
	case option == "$select" || option == "$orderby":
		var listed []property
		for name := range strings.SplitSeq(value, ",") {
			p, err := set.property(name)
			if err != nil {
				return err
			}
			listed = append(listed, p)
		}
		if option == "$select" {
			r.properties = listed
		} else if len(listed) > len(set.properties) || !slices.Equal(listed, set.properties[:len(listed)]) || !listed[len(listed)-1].Key {
			return refuse(http.StatusNotImplemented, "Only the order of the key is simulated")
		}
	case option == "$skip" || option == "$top" || option == "$skiptoken":
		number, err := strconv.ParseUint(value, 10, 31)
		r.numbers[option] = int(number)
		if err != nil {
			return badRequest("Invalid value '%s' for %s", value, option)
		}
	case (g.isV4 && option == "$count" && value == "true") || (!g.isV4 && option == "$inlinecount" && value == "allpages"):
		r.counted = true
	case strings.HasPrefix(option, "$") && (option != "$format" || value != "json"):
		return badRequest("Invalid system query option %s=%s", option, value)
	}
	return nil
}

// selected applies a query's options to a resource.
func (g Gateway) selected(resource, query string) (entitySet, result, error) {
	set, rows, err := g.rows(resource)
	if err != nil {
		return set, result{}, err
	}
	options, err := url.ParseQuery(query)
	if err != nil {
		return set, result{}, badRequest("The query is malformed")
	}
	r := result{rows: rows, properties: set.properties, numbers: map[string]int{"$top": len(rows)}}
	for option, values := range options {
		if len(values) > 1 {
			return set, r, badRequest("The option %s is given twice", option)
		} else if err := g.apply(set, &r, option, values[0]); err != nil {
			return set, r, err
		}
	}
	return set, r, nil
}

func (g Gateway) pageSize(answer, request http.Header, hasTop bool) int {
	limit := maxPageSize
	switch {
	case g.root == ClassicPath:
		return math.MaxInt32
	case g.isV4 && hasTop:
		limit = rapMaxPage
	case g.isV4:
		limit = rapDefaultPage
	}
	preferred := pagePreference.FindStringSubmatch(request.Get("Prefer"))
	if preferred == nil {
		return limit
	}
	size, _ := strconv.Atoi(preferred[1]) // nine digits
	answer.Set("Preference-Applied", fmt.Sprint("odata.maxpagesize=", min(size, limit)))
	return min(size, limit)
}

func (g Gateway) feed(header http.Header, request *http.Request, resource string) (object, error) {
	set, r, err := g.selected(resource, request.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	options := request.URL.Query()
	size := g.pageSize(header, request.Header, options.Has("$top"))
	// The token is an offset, as in Gateway, so a change between two pages moves the rows.
	end := min(len(r.rows), r.numbers["$skip"]+r.numbers["$top"])
	from := min(end, r.numbers["$skip"]+r.numbers["$skiptoken"])
	if g.root == ClassicPath && end-from > maxClassicRows {
		return nil, dump("TSV_TNEW_PAGE_ALLOC_FAILED")
	}
	entities, err := g.entities(r.rows[from:min(end, from+size)], r.properties, request)
	if err != nil {
		return nil, err
	}
	var next string
	if from+size < end {
		next = nextLink(strings.TrimPrefix(request.URL.EscapedPath(), g.root+"/"), options, r.numbers["$skiptoken"]+size)
	}
	return g.envelope(request, set, r, entities, next), nil
}

func nextLink(path string, options url.Values, skipToken int) string {
	options.Set("$skiptoken", strconv.Itoa(skipToken))
	options.Del("sap-client")
	return path + "?" + strings.ReplaceAll(options.Encode(), "+", "%20")
}

func (g Gateway) wantsStrings(request http.Header) bool {
	return !g.isV4 || strings.Contains(request.Get("Accept"), "IEEE754Compatible=true")
}

func (g Gateway) entities(rows []ddic.Record, properties []property, request *http.Request) ([]object, error) {
	entities := make([]object, len(rows))
	for i, row := range rows {
		entities[i] = object{}
		for _, p := range properties {
			var err error
			if entities[i][p.name], err = g.external(p, row, g.wantsStrings(request.Header)); err != nil {
				return nil, err
			}
		}
	}
	return entities, nil
}

// envelope writes the link to the next page in full for V2, and relative for V4.
func (g Gateway) envelope(request *http.Request, set entitySet, r result, entities []object, next string) object {
	body, countName, nextName, base := object{"results": entities}, "__count", "__next", "http://"+request.Host+g.root+"/"
	if g.isV4 {
		body, countName, nextName, base = object{"@odata.context": "$metadata#" + set.name, "value": entities}, "@odata.count", "@odata.nextLink", ""
	}
	if r.counted && g.wantsStrings(request.Header) {
		body[countName] = strconv.Itoa(len(r.rows))
	} else if r.counted {
		body[countName] = len(r.rows)
	}
	if next != "" {
		body[nextName] = base + next
	}
	if g.isV4 {
		return body
	}
	return object{"d": body}
}
