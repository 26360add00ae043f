// Package odata serves the simulator's tables as SAP Gateway would: read-only, as an OData V2 and a V4 service.
package odata

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// The roots of the services. The last is V2, and serves each table as an extractor of ODP.
const (
	V2Path  = "/sap/opu/odata/sap/ZTABLES_SRV"
	V4Path  = "/sap/opu/odata4/sap/ztables/srvd/sap/ztables/0001"
	ODPPath = "/sap/opu/odata/sap/ZODP_SRV"
)

// Gateway is one of the services. The caller has checked the logon.
type Gateway struct {
	system *rfc.System
	root   string
	isV4   bool
	// queue is set for ODP.
	queue *Queue
}

// At returns the service that a path lies in.
func At(system *rfc.System, queue *Queue, path string) (Gateway, bool) {
	if strings.HasPrefix(path, ODPPath+"/") {
		return Gateway{system: system, root: ODPPath, queue: queue}, true
	}
	for _, root := range []string{V2Path, V4Path} {
		if strings.HasPrefix(path, root+"/") {
			return Gateway{system: system, root: root, isV4: root == V4Path}, true
		}
	}
	return Gateway{}, false
}

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

// object is a JSON object.
type object map[string]any

func (g Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body object
	var err error
	switch resource := strings.TrimPrefix(r.URL.Path, g.root+"/"); {
	case r.Method != http.MethodGet:
		err = refuse(http.StatusMethodNotAllowed, "The service is read-only")
	case resource == "$metadata":
		w.Header().Set("Content-Type", "application/xml")
		fmt.Fprint(w, g.metadata())
		return
	case !g.isV4 && !strings.Contains(r.Header.Get("Accept"), "json") && r.URL.Query().Get("$format") != "json":
		err = refuse(http.StatusNotAcceptable, "Atom is not simulated: ask for JSON")
	case g.queue != nil:
		body, err = g.extract(w.Header(), r, resource)
	default:
		body, err = g.feed(w.Header(), r, resource)
	}
	w.Header().Set("Content-Type", "application/json")
	if refused, found := errors.AsType[*refusal](err); found {
		w.WriteHeader(refused.status)
		detail := object{"code": "/IWBEP/CM_MGW_RT/020", "message": object{"lang": "en", "value": refused.text}}
		if g.isV4 {
			detail = object{"code": "/IWBEP/CM_V4_RUNTIME/000", "message": refused.text}
		}
		body = object{"error": detail}
	}
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}
