package faulttest

import (
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

// point is a place in the protocol that can be seen from outside a worker.
type point int

const (
	// The simulator sees these. For a function that commits by itself, the call is also the commit.
	lookInDryRun point = iota
	lookBeforeSending
	call
	commit
	lookToSettle
	lookToReconcile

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
	// after makes act wait until the server has done its part. The worker has no answer yet.
	after bool
	// act breaks something. It reports false if that cannot be done now, and the fault is dealt again.
	act func(*round, victim) bool
	// wire is what goes wrong with the call in SAP.
	wire func(*round, *document) sim.Fault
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
	case k.at == lookInDryRun || k.at == lookBeforeSending:
		return s.reference
	case k.at == lookToSettle:
		return s.findable()
	}
	return k.only == nil || k.only(s)
}

func commitsApart(s shape) bool { return !s.commitsItself }

func always(fault sim.Fault) func(*round, *document) sim.Fault {
	return func(*round, *document) sim.Fault { return fault }
}

var (
	dropRequest = always(sim.Fault{DropRequest: true})
	dropAnswer  = always(sim.Fault{DropAnswer: true})
	// rollBack ends the session without a word, which frees its number at once.
	rollBack = always(sim.Fault{Dump: "SYSTEM_CANCELED", DropAnswer: true})
)

// landInTime picks any moment up to shortly before the wait for the commit ends.
func landInTime(_ *round, d *document) sim.Fault {
	return sim.Fault{LandAfter: time.Millisecond + time.Duration(d.chance*float64(commitTimeout+settleTime/2))}
}

// landTooLate holds the update back until the document has been sent again and saved.
func landTooLate(_ *round, d *document) sim.Fault { return sim.Fault{LandWhen: d.saved} }

// The judge treats these three in a way of their own.
var (
	forcedLate   = &kind{name: "Commit lands after the settle time", at: commit, wire: landTooLate, only: shape.findable}
	failedUpdate = &kind{name: "Update fails", at: commit, wire: always(sim.Fault{FailUpdate: true})}
	reusedNumber = &kind{name: "Commit lost, and its number goes to another document", at: commit, wire: rollBack, only: commitsApart}
)

var kinds = []*kind{
	{name: "Call lost", at: call, wire: dropRequest},
	{name: "Answer to the call lost", at: call, wire: dropAnswer},
	{name: "Commit lost", at: commit, wire: dropRequest, only: commitsApart},
	{name: "Answer to the commit lost", at: commit, wire: dropAnswer, only: commitsApart},
	{name: "Commit lands late, within the settle time", at: commit, wire: landInTime},
	forcedLate, failedUpdate, reusedNumber,

	{name: "SIGKILL in the dry run", at: lookInDryRun, act: (*round).kill},
	{name: "SIGKILL before the claim is recorded", at: recordClaim, act: (*round).kill},
	{name: "SIGKILL after the claim is recorded", at: recordClaim, after: true, act: (*round).kill},
	{name: "SIGKILL in the look before sending", at: lookBeforeSending, act: (*round).kill},
	{name: "SIGKILL before `sending` is recorded", at: recordSending, act: (*round).kill},
	{name: "SIGKILL after `sending` is recorded", at: recordSending, after: true, act: (*round).kill},
	{name: "SIGKILL before the call runs", at: call, act: (*round).kill},
	{name: "SIGKILL after the call has run", at: call, after: true, act: (*round).kill},
	{name: "SIGKILL before `committing` is recorded", at: recordCommitting, act: (*round).kill},
	{name: "SIGKILL after `committing` is recorded", at: recordCommitting, after: true, act: (*round).kill},
	{name: "SIGKILL, and the commit is lost", at: commit, act: (*round).kill, wire: dropRequest},
	{name: "SIGKILL, and the commit lands late", at: commit, act: (*round).kill, wire: landInTime},
	{name: "SIGKILL after the commit has run", at: commit, after: true, act: (*round).kill},
	{name: "SIGKILL before `loaded` is recorded", at: recordLoaded, act: (*round).kill},
	{name: "SIGKILL after `loaded` is recorded", at: recordLoaded, after: true, act: (*round).kill},
	{name: "SIGKILL while settling", at: lookToSettle, act: (*round).kill},
	{name: "SIGKILL while reconciling", at: lookToReconcile, act: (*round).kill, only: commitsApart},

	{name: "SIGSTOP after the call has run", at: call, after: true, act: (*round).freeze},
	{name: "SIGSTOP within the transaction that records `committing`", at: recordCommitting, act: (*round).freeze},
	{name: "SIGSTOP after `committing` is recorded", at: recordCommitting, after: true, act: (*round).freeze},
	{name: "SIGSTOP after the commit has run", at: commit, after: true, act: (*round).freeze},

	{name: "Temporal is killed and comes back", at: commit, after: true, act: (*round).killTemporal},
	{name: "SAP goes away and comes back", at: commit, after: true, act: (*round).stopSAP},
	{name: "The ledger goes away and comes back", at: commit, after: true, act: (*round).stopLedger},
	{name: "The ledger's answer to `committing` is lost", at: recordCommitting, after: true, act: (*round).cutLedger},
	{name: "The store goes away and comes back", at: call, after: true, act: (*round).stopStore, inBucket: true},
	{name: "The ledger's disk is full", at: commit, after: true, act: (*round).fillDisk},

	{name: "Cancel", at: commit, after: true, act: (*round).cancel},
	{name: "Terminate", at: commit, after: true, act: (*round).terminate},
	{name: "Reset", at: commit, after: true, act: (*round).reset},
	{name: "Rerun with other batches while the old attempt lives", at: call, after: true, act: (*round).rerunInOtherBatches},
	{name: "Rerun with changed data while the old attempt lives", at: commit, after: true, act: (*round).rerunWithChangedData},
}
