// Package odata is the simulator's SAP Gateway. It serves every table for reading, and SAP's
// APIs for partners, products and sales orders for reading and writing, in OData V2 and V4.
package odata

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// The roots of the services that serve the tables. ODPPath serves each as an extractor of ODP, and ClassicPath does not page.
const (
	V2Path      = "/sap/opu/odata/sap/ZTABLES_SRV"
	V4Path      = "/sap/opu/odata4/sap/ztables/srvd/sap/ztables/0001"
	ODPPath     = "/sap/opu/odata/sap/ZODP_SRV"
	ClassicPath = "/sap/opu/odata/sap/ZCLASSIC_SRV"
)

// The roots of the writable services, which only S/4HANA has.
const (
	PartnerPath    = "/sap/opu/odata/sap/API_BUSINESS_PARTNER"
	PartnerV4Path  = "/sap/opu/odata4/sap/zbusiness_partner/srvd_a2x/sap/zbusiness_partner/0001"
	ProductPath    = "/sap/opu/odata/sap/API_PRODUCT_SRV"
	SalesOrderPath = "/sap/opu/odata/sap/API_SALES_ORDER_SRV"
)

type endpoint struct {
	root, namespace string
	isV4            bool
	// model names the file that describes a writable service.
	model string
}

var endpoints = []endpoint{
	{root: V2Path, namespace: "ZTABLES_SRV"},
	{root: V4Path, namespace: "com.sap.gateway.srvd.ztables.v0001", isV4: true},
	{root: ODPPath, namespace: "ZTABLES_SRV"},
	{root: ClassicPath, namespace: "ZCLASSIC_SRV"},
	{root: PartnerPath, namespace: "API_BUSINESS_PARTNER", model: "partner"},
	{root: PartnerV4Path, namespace: "com.sap.gateway.srvd_a2x.zbusiness_partner.v0001", isV4: true, model: "partner"},
	{root: ProductPath, namespace: "API_PRODUCT_SRV", model: "product"},
	{root: SalesOrderPath, namespace: "API_SALES_ORDER_SRV", model: "salesorder"},
}

// Catalog holds the services of one system.
type Catalog struct {
	// Queue is ODP's.
	Queue Queue

	system *rfc.System
	// models are read at their first use, after the system's own tables have been defined.
	models map[string]func() (*service, error)
}

// NewCatalog returns the services that a system's release has.
func NewCatalog(system *rfc.System) *Catalog {
	c := &Catalog{system: system, models: map[string]func() (*service, error){}}
	for _, e := range endpoints {
		if e.model != "" && system.Release == ddic.S4 {
			c.models[e.model] = sync.OnceValues(func() (*service, error) { return readService(e.model, system.Dictionary) })
		}
	}
	return c
}

// Gateway is one of the services.
type Gateway struct {
	endpoint
	system *rfc.System
	// queue is set for ODP, and service for a writable service.
	queue   *Queue
	service *service
	// language is the logon language as SAP stores it, and host is the address that the caller has used.
	language, host string
}

// At returns the service that a path lies in. A service whose tables have been replaced by others is not there.
func (c *Catalog) At(path string) (Gateway, bool) {
	at := slices.IndexFunc(endpoints, func(e endpoint) bool { return path == e.root || strings.HasPrefix(path, e.root+"/") })
	if at < 0 {
		return Gateway{}, false
	}
	g := Gateway{endpoint: endpoints[at], system: c.system}
	if g.root == ODPPath {
		g.queue = &c.Queue
	}
	if g.model == "" {
		return g, true
	}
	if read := c.models[g.model]; read != nil {
		g.service, _ = read() // nil on an error
	}
	return g, g.service != nil
}

// Knows reports whether a request can have this Function.
func (c *Catalog) Knows(function string) bool {
	method, resource, _ := strings.Cut(function, " ")
	for _, e := range endpoints {
		g, found := c.At(e.root)
		switch {
		case !found:
		case resource == batchResource:
			return method == http.MethodGet || method == http.MethodPost
		case resource == metadataResource || resource == serviceDocument:
			return method == http.MethodGet || method == http.MethodHead
		case g.service != nil && g.service.set(resource) != nil:
			return method == http.MethodGet || slices.Contains(changingMethods, method)
		case g.service == nil && slices.ContainsFunc(g.sets(), func(set entitySet) bool { return set.name == resource }):
			return method == http.MethodGet
		}
	}
	return false
}

// Answer is what a request gets.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
	// Committed is set if the request has handed a change to the update task.
	Committed bool
}

func answerWith(status int, mediaType string, body []byte) Answer {
	return Answer{Status: status, Header: http.Header{"Content-Type": {mediaType}}, Body: body}
}

// object is a JSON object.
type object map[string]any

func jsonAnswer(status int, body object) Answer {
	text, _ := json.Marshal(body) // only texts and numbers
	return answerWith(status, "application/json", text)
}

// serveTables answers a request to one of the services that serve the tables.
func (g Gateway) serveTables(r *http.Request) (Answer, error) {
	read, header := g.feed, http.Header{}
	if g.queue != nil {
		read = g.extract
	}
	body, err := read(header, r, strings.TrimPrefix(r.URL.Path, g.root+"/"))
	if err != nil {
		return Answer{}, err
	}
	answer := jsonAnswer(http.StatusOK, body)
	maps.Copy(answer.Header, header)
	return answer, nil
}

func (g Gateway) serviceDocument() Answer {
	var names []string
	if g.service == nil {
		for _, set := range g.sets() {
			names = append(names, set.name)
		}
	} else {
		for _, set := range g.service.sets {
			names = append(names, set.name)
		}
	}
	if !g.isV4 {
		return jsonAnswer(http.StatusOK, object{"d": object{"EntitySets": names}})
	}
	var sets []object
	for _, name := range names {
		sets = append(sets, object{"name": name, "url": name})
	}
	return jsonAnswer(http.StatusOK, object{"@odata.context": metadataResource, "value": sets})
}

func (g Gateway) base() string { return "http://" + g.host + g.root + "/" }
