package faulttest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

var keyOrNumber = regexp.MustCompile(`D\d{7}|\d{10}`)

// document is what the suite has planned for a source object, and what SAP has seen of it.
type document struct {
	key   string
	fault *kind
	// chance, in [0, 1), comes from the seed and decides the fault's details.
	chance float64
	// saved is closed when the first copy is in the database.
	saved chan struct{}

	// spent says that the fault has had its turn: it has struck, was passed on, or is for the next round.
	spent, struck, passedOn bool
	// calledAt is when the latest call was sent. The deadline of its commit is answerTime later, or more.
	calledAt, seenAt time.Time
	// numbers holds the number that each commit has carried.
	numbers []string
	commits int
	copies  int
	// overdue counts the copies that were saved when the product may have stopped waiting for them.
	overdue int
}

// watch follows a round's documents through the servers.
type watch struct {
	documents []*document
	// approved tells the searches of the load from those of the dry run.
	approved atomic.Bool

	watchMu sync.Mutex
	// named finds a document by its key, or by the number that it was given last.
	named map[string]*document
	// unsaved counts the documents that have no copy yet.
	unsaved int
}

func newWatch() *watch { return &watch{named: map[string]*document{}} }

func (w *watch) add(key string, chance float64) *document {
	d := &document{key: key, chance: chance, saved: make(chan struct{})}
	w.documents, w.named[key] = append(w.documents, d), d
	w.unsaved++
	return d
}

func (w *watch) seenSince(d *document, since time.Time) bool {
	w.watchMu.Lock()
	defer w.watchMu.Unlock()
	return d.seenAt.After(since)
}

// take reports whether a document's fault waits at one of these points, and does so only once. The caller holds watchMu.
func (d *document) take(points ...point) bool {
	if d == nil || d.fault == nil || d.spent || !slices.Contains(points, d.fault.at) {
		return false
	}
	d.spent = true
	return true
}

// strike may take long, so the caller must not hold watchMu.
func (r *round) strike(v victim) bool {
	struck := v.document.fault.act == nil || v.document.fault.act(r, v)
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	v.document.struck = struck
	if struck {
		r.t.Logf("%s %s", time.Now().Format(time.TimeOnly), v.document)
	} else {
		r.passOn(v.document)
	}
	return struck
}

// passOn gives a fault that could not strike to a document that is still to be sent.
// A fault in the ledger waits for the next round instead, because the trigger is set up when a round begins.
func (w *watch) passOn(from *document) {
	if from.fault.inLedger() {
		return
	}
	for _, d := range slices.Backward(w.documents) {
		if d.fault == nil && d.calledAt.IsZero() {
			d.fault, from.passedOn = from.fault, true
			return
		}
	}
}

// onCall is the simulator's hook.
func (r *round) onCall(c sim.Call) sim.Fault {
	worker := r.workerAt(c.Host)
	hit, fault := r.observe(c, worker.sentAt())
	if hit == nil {
		return fault
	}
	v, saved := victim{hit, worker}, fault.Saved
	if hit.fault.after {
		fault.BeforeAnswer = func() { r.strike(v) }
	} else if r.strike(v) && hit.fault.inSAP != nil {
		fault = hit.fault.inSAP(r, hit)
		fault.Saved = saved
	}
	return fault
}

// observe notes a call, and returns the document whose fault is due, if any.
func (r *round) observe(c sim.Call, sentAt time.Time) (hit *document, fault sim.Fault) {
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	var carried []*document
	points := []point{commit}
	if c.Function == commitFunction {
		for _, row := range c.Queued(r.form.table) {
			if d, number := r.named[row[r.form.sourceKey]], row[r.form.number]; d != nil {
				carried, d.numbers, r.named[number] = append(carried, d), append(d.numbers, number), d
			}
		}
	} else if sent := c.Table(r.form.sentParameter); len(sent) > 0 {
		calledAt := time.Now()
		points = []point{call}
		if r.commitsItself() {
			calledAt, points = sentAt, []point{call, commit}
		}
		for _, row := range sent {
			if d := r.named[row[r.form.sentField]]; d != nil {
				carried, d.calledAt = append(carried, d), calledAt
			}
		}
	} else {
		return r.observeSearch(c), fault
	}
	for _, d := range carried {
		d.seenAt = time.Now()
		if slices.Contains(points, commit) {
			d.commits++
			fault.Saved = r.noteSaved(carried, d.calledAt)
			// There is something to settle only after a lost answer.
			fault.DropAnswer = fault.DropAnswer || (d.commits == 1 && d.fault != nil && d.fault.at == searchToSettle)
		}
		if hit == nil && d.take(points...) {
			hit = d
		}
	}
	return hit, fault
}

func (r *round) noteSaved(carried []*document, calledAt time.Time) func() {
	return func() {
		r.watchMu.Lock()
		defer r.watchMu.Unlock()
		for _, d := range carried {
			if time.Since(calledAt) > r.answerTime()+settleTime {
				d.overdue++
			}
			d.copies++
			if d.copies == 1 {
				r.unsaved--
				close(d.saved)
			}
		}
	}
}

func (r *round) observeSearch(c sim.Call) (hit *document) {
	var condition strings.Builder
	for _, line := range c.Table("OPTIONS") {
		condition.WriteString(line["TEXT"] + " ")
	}
	for _, option := range c.Table("$filter") {
		condition.WriteString(option["$filter"] + " ")
	}
	for _, name := range keyOrNumber.FindAllString(condition.String(), -1) {
		d := r.named[name]
		if d == nil {
			continue
		}
		at := searchBeforeSending
		switch {
		case !r.approved.Load():
			at = searchInDryRun
		case d.commits > 0 && r.unsaved == 0 && (d.fault == nil || d.fault.at != searchToSettle):
			at = searchToReconcile
		case d.commits > 0:
			at = searchToSettle
		}
		if at != searchInDryRun {
			d.seenAt = time.Now()
		}
		if hit == nil && d.take(at) {
			hit = d
		}
	}
	return hit
}

// onHeldWrite is the hook of the tap in front of PostgreSQL.
func (r *round) onHeldWrite(worker *node, write heldWrite) (beforeAnswer func(), commit bool) {
	r.watchMu.Lock()
	d := r.named[write.Key]
	due := d != nil && d.fault != nil && recordedStates[d.fault.at] == write.State && d.take(d.fault.at)
	r.watchMu.Unlock()
	if !due {
		return nil, true
	}
	v := victim{d, worker}
	if d.fault.after {
		return func() { r.strike(v) }, true
	}
	// The transaction of a killed worker is rolled back. That of a frozen worker commits when the worker wakes.
	pid := worker.pid()
	r.strike(v)
	return nil, worker.awaitAwake() && worker.pid() == pid
}
