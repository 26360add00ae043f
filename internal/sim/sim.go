// Package sim simulates an SAP ECC or S/4HANA system behind the SOAP RFC service and SAP Gateway.
//
// The product's tests are judged by it, so it shares no code with the product. It refuses
// what SAP refuses, and silently accepts what SAP silently accepts.
// docs/reference/simulator.md describes it.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/bapi"
	"github.com/sapmigrate/sapmigrate/internal/sim/basis"
	"github.com/sapmigrate/sapmigrate/internal/sim/content"
	"github.com/sapmigrate/sapmigrate/internal/sim/dataset"
	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/odata"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// Where the services are, and the one logon that they accept.
const (
	Path             = "/sap/bc/soap/rfc"
	ODataV2Path      = odata.V2Path
	ODataV4Path      = odata.V4Path
	ODPPath          = odata.ODPPath
	ODataClassicPath = odata.ClassicPath
	PartnerPath      = odata.PartnerPath
	PartnerV4Path    = odata.PartnerV4Path
	ProductPath      = odata.ProductPath
	SalesOrderPath   = odata.SalesOrderPath
	TokenPath        = "/sap/bc/sec/oauth2/token"
	Client           = db.Client
	User             = "demo"
	Password         = "demo"
)

const (
	defaultWorkProcesses  = 64
	defaultSessionTimeout = 30 * time.Second
)

var systemID = regexp.MustCompile(`^[A-Z][A-Z0-9]{2}$`)

// Options configure a simulator. Only Kind is required.
type Options struct {
	// Kind is "ecc" or "s4".
	Kind string
	// Generate is the number of objects of each kind to generate. Equal seeds give equal data.
	Generate int
	Seed     uint64
	// DataDir holds TABLE.csv files, and DD03L.csv for further tables.
	DataDir string
	// Latency is added to each call.
	Latency time.Duration
	// WorkProcesses is the number of calls served at once; 0 means 64.
	WorkProcesses int
	// Reader is the generation of RFC_READ_TABLE: "classic" (the default for ECC), "early" or "current".
	Reader string
	// Collation is the database's order of text: "binary" (the default) or "linguistic".
	Collation string
	// Denied names the tables that the user may not read and the functions that the user may not call.
	Denied []string
	// Stateless ignores session_mode, as a default SAP system does.
	Stateless bool
	// SessionTimeout ends an idle session; 0 means 30 seconds.
	SessionTimeout time.Duration
	// SystemID is ECC or S4H unless set.
	SystemID string
	// Idempotent makes the Gateway accept idempotent requests.
	Idempotent bool
	// NoRFC turns the SOAP service off, as in S/4HANA Cloud.
	NoRFC bool
}

func (o Options) withDefaults() (Options, error) {
	switch ddic.Release(o.Kind) {
	case ddic.ECC:
		o.SystemID, o.Reader = cmp.Or(o.SystemID, "ECC"), cmp.Or(o.Reader, string(basis.Classic))
	case ddic.S4:
		o.SystemID, o.Reader = cmp.Or(o.SystemID, "S4H"), cmp.Or(o.Reader, string(basis.Current))
	default:
		return o, fmt.Errorf("the kind of system %q is unknown: use ecc or s4", o.Kind)
	}
	o.Collation = cmp.Or(o.Collation, string(db.Binary))
	switch reader := basis.Generation(o.Reader); {
	case reader != basis.Classic && reader != basis.Early && reader != basis.Current:
		return o, fmt.Errorf("the reader %q is unknown: use classic, early or current", o.Reader)
	case o.Collation != string(db.Binary) && o.Collation != string(db.Linguistic):
		return o, fmt.Errorf("the collation %q is unknown: use binary or linguistic", o.Collation)
	case !systemID.MatchString(o.SystemID):
		return o, fmt.Errorf("the system id %q is not valid. Use three upper-case letters or digits, and begin with a letter", o.SystemID)
	case o.Generate < 0 || o.WorkProcesses < 0 || o.Latency < 0 || o.SessionTimeout < 0:
		return o, errors.New("the number of objects, the work processes, the latency and the session timeout cannot be negative")
	}
	o.WorkProcesses = cmp.Or(o.WorkProcesses, defaultWorkProcesses)
	o.SessionTimeout = cmp.Or(o.SessionTimeout, defaultSessionTimeout)
	return o, nil
}

// Server is one simulated system. It is an http.Handler, and safe for concurrent use.
type Server struct {
	options       Options
	system        *rfc.System
	sessions      *sessions
	workProcesses chan struct{}
	catalog       *odata.Catalog
	idempotent    idempotentRequests
	jobs          *content.Jobs

	mu           sync.Mutex
	calls        map[string]int
	failedLogons int
	security     security
	hook         func(Call) Fault
}

// New returns a system with its customizing and the data that the options ask for.
func New(options Options) (*Server, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	system, err := rfc.NewSystem(options.SystemID, ddic.Release(options.Kind), db.Collation(options.Collation))
	if err != nil {
		return nil, err
	}
	system.Denied = slices.Clone(options.Denied)
	s := &Server{
		options: options, system: system, sessions: newSessions(system, options.SessionTimeout),
		workProcesses: make(chan struct{}, options.WorkProcesses), calls: map[string]int{},
		catalog: odata.NewCatalog(system), idempotent: idempotentRequests{answers: map[string]*keptAnswer{}}, security: newSecurity(),
	}
	if err := s.setUp(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) setUp() (err error) {
	if s.jobs, err = content.Install(s.system); err != nil {
		return err
	}
	basis.ShowDictionary(s.system)
	functions := append(basis.Functions(basis.Generation(s.options.Reader)), bapi.Functions()...)
	for _, table := range s.system.Dictionary.Tables() {
		functions = append(functions, loaders(table.Name)...)
	}
	if err := s.system.Install(functions...); err != nil {
		return err
	}
	if err := dataset.Customize(s.system.DB, s.system.Release); err != nil {
		return err
	}
	if err := dataset.Generate(s.system.DB, s.system.Release, s.options.Generate, s.options.Seed); err != nil {
		return err
	}
	if s.options.DataDir == "" {
		return nil
	}
	return s.loadDir(s.options.DataDir)
}

// loaders returns the function that loads a table, if it is a custom table.
func loaders(table string) []*rfc.Function {
	if !strings.HasPrefix(table, "Z") {
		return nil
	}
	return []*rfc.Function{bapi.Loader(table)}
}

// Close ends all sessions, ends delays early and drops updates that have not been saved.
func (s *Server) Close() {
	s.system.Stop()
	s.sessions.close()
}

// Calls counts the requests for a function that have arrived with a valid logon.
func (s *Server) Calls(function string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[function]
}

// RowsRead counts the rows of a table that the read functions have sent. A row counts each time that any of its fields is sent.
func (s *Server) RowsRead(table string) int { return s.system.RowsRead(table) }

// FailedLogons counts the requests with a wrong user, password or client.
func (s *Server) FailedLogons() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failedLogons
}

// Sessions counts the stateful sessions that are open.
func (s *Server) Sessions() int { return s.sessions.count() }

// HoldLock locks an object as another user would, for a duration or until release
// is called. The table is the object's header table, such as MARA or VBAK, and the key is in
// internal form, its fields joined by blanks. It fails if the object is locked already.
func (s *Server) HoldLock(table, key string, duration time.Duration) (release func(), err error) {
	holder := s.system.NewUnit()
	if !holder.Lock(rfc.Object{Table: table, Key: key}) {
		return nil, fmt.Errorf("%s %s is locked already", table, key)
	}
	unlock := sync.OnceFunc(holder.Rollback)
	timer := time.AfterFunc(duration, unlock)
	return func() {
		timer.Stop()
		unlock()
	}, nil
}
