package faulttest

import (
	"net/http"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

// point is a place in the protocol that can be seen from outside a worker.
type point int

const (
	// The simulator sees these. For a function that commits by itself, the call is also the commit.
	searchInDryRun point = iota
	searchBeforeSending
	call
	commit
	searchToSettle
	searchToReconcile

	// The trigger in the ledger sees the commits of these transactions.
	recordClaim
	recordSending
	recordCommitting
	recordLoaded
)

// recordedStates holds the state that a document enters at each point in the ledger. Its first claim makes it pending.
var recordedStates = map[point]ledger.State{
	recordClaim: ledger.Pending, recordSending: ledger.Sending, recordCommitting: ledger.Committing, recordLoaded: ledger.Loaded,
}

// kind is a fault that waits for one document to reach a point.
type kind struct {
	name string
	at   point
	// after delays act until the server has done the work. The worker does not have the answer yet.
	after bool
	// act breaks something. It reports false if that cannot be done now, and then the fault is assigned again.
	act func(*round, victim) bool
	// inSAP is what goes wrong with the call in SAP.
	inSAP func(*round, *document) sim.Fault
	// only, if set, picks the shapes to which the fault can happen.
	only func(shape) bool
	// inBucket marks a fault that needs the store to be a bucket.
	inBucket bool
}

// victim is a document and the worker that has brought it to a point.
type victim struct {
	document *document
	worker   *node
}

func (k *kind) String() string { return k.name }

func (k *kind) inLedger() bool { return recordedStates[k.at] != "" }

// possible reports whether the back ends of this test run allow the fault.
func (k *kind) possible() bool {
	return (!k.inLedger() || backendtest.Uses("postgres")) && (!k.inBucket || backendtest.Uses("s3"))
}

func (k *kind) suits(s shape) bool {
	switch {
	case !k.possible():
		return false
	case k.at == searchInDryRun || k.at == searchBeforeSending:
		return s.searchable()
	case k.at == searchToSettle:
		return s.findable()
	}
	return k.only == nil || k.only(s)
}

func hasSeparateCommit(s shape) bool { return !s.commitsItself() }

// mayShowLateCopy is false where keys are kept, because the database refuses the later of two commits.
// A repeatable definition would rightly refuse to change an object with such a copy, so its rounds could not end.
func mayShowLateCopy(s shape) bool { return s.findable() && s.assignsNumbers() && !s.repeatable }

func mayReuseNumber(s shape) bool { return hasSeparateCommit(s) && s.assignsNumbers() }

func always(fault sim.Fault) func(*round, *document) sim.Fault {
	return func(*round, *document) sim.Fault { return fault }
}

var (
	dropRequest = always(sim.Fault{DropRequest: true})
	dropAnswer  = always(sim.Fault{DropAnswer: true})
	// rollBack ends the session without an answer, which frees its number at once.
	rollBack = always(sim.Fault{Dump: "SYSTEM_CANCELED", DropAnswer: true})
)

// saveInTime picks any moment up to shortly before the wait for the commit ends.
func saveInTime(r *round, d *document) sim.Fault {
	return sim.Fault{LandAfter: time.Millisecond + time.Duration(d.chance*float64(r.answerTime()+settleTime/2))}
}

// saveTooLate holds the update back until the document has been sent again and saved.
func saveTooLate(_ *round, d *document) sim.Fault { return sim.Fault{LandWhen: d.saved} }

// serverError is one of the statuses with which a proxy gives up.
func serverError(d *document) int {
	statuses := []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	return statuses[int(d.chance*float64(len(statuses)))]
}

func errorBefore(_ *round, d *document) sim.Fault { return sim.Fault{Status: serverError(d)} }

func errorAfter(_ *round, d *document) sim.Fault { return sim.Fault{StatusAfter: serverError(d)} }

// expireTokens lets this request pass, and turns away the next one of every worker.
func expireTokens(r *round, _ *document) sim.Fault {
	r.s4.ExpireTokens()
	return sim.Fault{}
}

// The final check has special rules for these three.
var (
	forcedLate   = &kind{name: "Commit is saved after the settle time", at: commit, inSAP: saveTooLate, only: mayShowLateCopy}
	failedUpdate = &kind{name: "Update fails", at: commit, inSAP: always(sim.Fault{FailUpdate: true})}
	reusedNumber = &kind{name: "Commit lost, and its number goes to another document", at: commit, inSAP: rollBack, only: mayReuseNumber}
)

var kinds = []*kind{
	{name: "Call lost", at: call, inSAP: dropRequest},
	{name: "Answer to the call lost", at: call, inSAP: dropAnswer},
	{name: "Commit lost", at: commit, inSAP: dropRequest, only: hasSeparateCommit},
	{name: "Answer to the commit lost", at: commit, inSAP: dropAnswer, only: hasSeparateCommit},
	{name: "Commit is saved late, within the settle time", at: commit, inSAP: saveInTime},
	forcedLate, failedUpdate, reusedNumber,

	{name: "HTTP 5xx before the POST has run", at: commit, inSAP: errorBefore, only: shape.isService},
	{name: "HTTP 5xx after the POST has run", at: commit, inSAP: errorAfter, only: shape.isService},
	{name: "A proxy's page with HTTP 200 after the POST has run", at: commit, inSAP: always(sim.Fault{StatusAfter: http.StatusOK}), only: shape.isService},
	{name: "The service dumps", at: commit, inSAP: always(sim.Fault{Dump: "MESSAGE_TYPE_X"}), only: shape.isService},
	{name: "HTTP 429", at: commit, inSAP: always(sim.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Second}), only: shape.isService},
	{name: "All tokens and sessions expire", at: commit, inSAP: expireTokens, only: shape.isService},

	{name: "SIGKILL in the dry run", at: searchInDryRun, act: (*round).kill},
	{name: "SIGKILL before the claim is recorded", at: recordClaim, act: (*round).kill},
	{name: "SIGKILL after the claim is recorded", at: recordClaim, after: true, act: (*round).kill},
	{name: "SIGKILL in the search before sending", at: searchBeforeSending, act: (*round).kill},
	{name: "SIGKILL before `sending` is recorded", at: recordSending, act: (*round).kill},
	{name: "SIGKILL after `sending` is recorded", at: recordSending, after: true, act: (*round).kill},
	{name: "SIGKILL before the call runs", at: call, act: (*round).kill},
	{name: "SIGKILL after the call has run", at: call, after: true, act: (*round).kill},
	{name: "SIGKILL before `committing` is recorded", at: recordCommitting, act: (*round).kill},
	{name: "SIGKILL after `committing` is recorded", at: recordCommitting, after: true, act: (*round).kill},
	{name: "SIGKILL, and the commit is lost", at: commit, act: (*round).kill, inSAP: dropRequest},
	{name: "SIGKILL, and the commit is saved late", at: commit, act: (*round).kill, inSAP: saveInTime},
	{name: "SIGKILL after the commit has run", at: commit, after: true, act: (*round).kill},
	{name: "SIGKILL before `loaded` is recorded", at: recordLoaded, act: (*round).kill},
	{name: "SIGKILL after `loaded` is recorded", at: recordLoaded, after: true, act: (*round).kill},
	{name: "SIGKILL while settling", at: searchToSettle, act: (*round).kill},
	{name: "SIGKILL while reconciling", at: searchToReconcile, act: (*round).kill, only: hasSeparateCommit},

	{name: "SIGSTOP after the call has run", at: call, after: true, act: (*round).freeze},
	{name: "SIGSTOP within the transaction that records `committing`", at: recordCommitting, act: (*round).freeze},
	{name: "SIGSTOP after `committing` is recorded", at: recordCommitting, after: true, act: (*round).freeze},
	{name: "SIGSTOP after the commit has run", at: commit, after: true, act: (*round).freeze},

	{name: "Temporal is killed and restarted", at: commit, after: true, act: (*round).killTemporal},
	{name: "SAP cannot be reached for a time", at: commit, after: true, act: (*round).stopSAP},
	{name: "The ledger cannot be reached for a time", at: commit, after: true, act: (*round).stopLedger},
	{name: "The ledger's answer to `committing` is lost", at: recordCommitting, after: true, act: (*round).cutLedger},
	{name: "The store cannot be reached for a time", at: call, after: true, act: (*round).stopStore, inBucket: true},
	{name: "The ledger's disk is full", at: commit, after: true, act: (*round).fillDisk},

	{name: "Cancel", at: commit, after: true, act: (*round).cancel},
	{name: "Terminate", at: commit, after: true, act: (*round).terminate},
	{name: "Reset", at: commit, after: true, act: (*round).reset},
	{name: "Rerun with other batches while the old attempt still runs", at: call, after: true, act: (*round).rerunInOtherBatches},
	{name: "Rerun with changed data while the old attempt still runs", at: commit, after: true, act: (*round).rerunWithChangedData},
}
