package odata

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Queue is ODP's delta queue. It keeps what each delta token stood for, so a token can be asked for again.
type Queue struct {
	mu       sync.Mutex
	requests map[string]*request
	tokens   int
}

// request is one extraction, whose pages all come from one moment.
type request struct {
	set entitySet
	// options are those of the subscription's first request.
	options string
	// rows is the table as it was then, and entities what was sent for it.
	rows     []ddic.Record
	entities []object
}

// Expire forgets all tokens, as the queue's clean-up does in time.
func (q *Queue) Expire() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.requests = nil
}

const odpProperties = `<Property Name="ODQ_CHANGEMODE" Type="Edm.String" MaxLength="1" sap:filterable="false" sap:sortable="false"/>` +
	`<Property Name="ODQ_ENTITYCNTR" Type="Edm.Decimal" Precision="19" Scale="0" sap:filterable="false" sap:sortable="false"/>`

// extract serves a full load, a first load that tracks changes, a delta, or a further page of one of them.
func (g Gateway) extract(header http.Header, r *http.Request, resource string) (object, error) {
	g.queue.mu.Lock()
	defer g.queue.mu.Unlock()
	token, offset, continues := strings.Cut(r.URL.Query().Get("$skiptoken"), "_")
	from, _ := strconv.Atoi(offset) // a token that is not ours is refused below
	if !continues {
		made, err := g.newRequest(r, resource)
		if err != nil {
			return nil, err
		}
		g.queue.tokens++
		if g.queue.requests == nil {
			g.queue.requests = map[string]*request{}
		}
		token = fmt.Sprintf("D%014d", g.queue.tokens)
		g.queue.requests[token] = made
	}
	served := g.queue.requests[token]
	if served == nil || from < 0 || from > len(served.entities) {
		return nil, badRequest("The skip token is not known")
	}
	to, link := min(len(served.entities), from+g.pageSize(header, r.Header, false)), "http://"+r.Host+g.root+"/"+resource
	body := object{"results": served.entities[from:to]}
	if to < len(served.entities) {
		body["__next"] = fmt.Sprintf("%s?$skiptoken=%s_%d", link, token, to)
	} else if strings.Contains(r.Header.Get("Prefer"), "odata.track-changes") {
		body["__delta"] = link + "?!deltatoken='" + token + "'"
		header.Add("Preference-Applied", "odata.track-changes")
	}
	return object{"d": body}, nil
}

func (g Gateway) newRequest(r *http.Request, resource string) (*request, error) {
	last := &request{options: r.URL.RawQuery}
	if token := r.URL.Query().Get("!deltatoken"); token != "" {
		last = g.queue.requests[strings.Trim(token, "'")]
		if last == nil {
			return nil, badRequest("Could not open data access via extraction API RODPS_REPL_ODP_OPEN")
		}
	}
	set, selected, err := g.selected(resource, strings.NewReplacer("%2CODQ_CHANGEMODE", "", "%2CODQ_ENTITYCNTR", "").Replace(last.options))
	if err != nil {
		return nil, err
	}
	made := &request{set: set, options: last.options, rows: selected.rows, entities: []object{}}
	send := func(row ddic.Record, mode, count string) error {
		entities, err := g.entities([]ddic.Record{row}, selected.properties, r)
		if err == nil {
			entities[0]["ODQ_CHANGEMODE"], entities[0]["ODQ_ENTITYCNTR"] = mode, count
			made.entities = append(made.entities, entities[0])
		}
		return err
	}
	before := map[string]ddic.Record{}
	for _, row := range last.rows {
		before[fmt.Sprintf("%q", row.Key())] = row
	}
	for _, row := range made.rows {
		old, existed := before[fmt.Sprintf("%q", row.Key())]
		delete(before, fmt.Sprintf("%q", row.Key()))
		if !existed && err == nil {
			err = send(row, "C", "1")
		} else if err == nil && !slices.Equal(old.Values, row.Values) {
			if err = send(old, "U", "-1"); err == nil {
				err = send(row, "U", "1")
			}
		}
	}
	for _, row := range last.rows {
		if _, gone := before[fmt.Sprintf("%q", row.Key())]; gone && err == nil {
			key := row.New()
			copy(key.Values, row.Key())
			err = send(key, "D", "-1")
		}
	}
	return made, err
}
