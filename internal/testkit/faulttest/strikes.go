package faulttest

import (
	"context"
	"database/sql"
	"os/exec"
	"strconv"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite" // the driver
)

const (
	// shortestFreeze is longer than every timeout of the frozen attempt.
	shortestFreeze = max(heartbeat, commitTimeout+settleTime) + time.Second
	// longestFreeze ends a freeze during which no other worker can take over, because the frozen one holds a lock in the ledger.
	longestFreeze = 15 * time.Second
)

// outageLength ranges from less than any timeout to more than all of them.
func outageLength(v victim) time.Duration {
	return time.Second + time.Duration(v.document.chance*float64(shortestFreeze))
}

func (*round) kill(v victim) bool { return v.worker.kill() }

// freeze wakes the worker once another has taken up its document.
func (r *round) freeze(v victim) bool {
	thaw, began := v.worker.freeze(), time.Now()
	if thaw == nil {
		return false
	}
	r.schedule(repair{do: thaw, due: func() bool {
		return time.Since(began) > longestFreeze || (time.Since(began) > shortestFreeze && r.seenSince(v.document, began))
	}})
	return true
}

// killTemporal leaves the restart to maintain. The outage only keeps two kills apart, so that the server can start between them.
func (r *round) killTemporal(victim) bool {
	return r.outage("temporal", shortestFreeze, func() func() {
		if !r.server.kill() {
			return nil
		}
		return func() {}
	})
}

func (r *round) stopSAP(v victim) bool {
	return r.outage("sap", outageLength(v), func() func() {
		for _, worker := range r.workers {
			worker.sap.cut()
		}
		return func() {
			r.s4.EndSessions()
			for _, worker := range r.workers {
				worker.sap.restore()
			}
		}
	})
}

func (r *round) stopLedger(v victim) bool {
	return r.outage("ledger", outageLength(v), func() func() {
		if r.postgres == nil {
			return r.lockSQLite()
		}
		r.postgres.Crash()
		return func() { require.NoError(r.t, r.postgres.Start()) }
	})
}

// lockSQLite stands in for an outage of a ledger that is a file: another program holds the write lock.
func (r *round) lockSQLite() (unlock func()) {
	db, err := sql.Open("sqlite", "file:"+r.ledgerURL+"?_txlock=immediate&_pragma=busy_timeout(1000)")
	if err != nil {
		r.t.Error(err)
		return nil
	}
	tx, err := db.BeginTx(context.Background(), nil)
	if err != nil {
		// A frozen worker holds the lock.
		assert.NoError(r.t, db.Close())
		return nil
	}
	return func() {
		require.NoError(r.t, tx.Rollback())
		require.NoError(r.t, db.Close())
	}
}

func (*round) cutLedger(v victim) bool {
	v.worker.ledger.cut()
	// The relay closes the connection on another goroutine, and that must happen before the answer is passed on.
	time.Sleep(poll)
	v.worker.ledger.restore()
	return true
}

func (r *round) stopStore(v victim) bool {
	return r.outage("store", outageLength(v), func() func() {
		r.bucket.Crash()
		return func() { require.NoError(r.t, r.bucket.Start()) }
	})
}

// fillDisk fails every write of the processes that write the ledger's files, by RLIMIT_FSIZE.
func (r *round) fillDisk(v victim) bool {
	return r.outage("ledger", outageLength(v), func() func() {
		if r.postgres != nil {
			if r.postgres.FailWrites() != nil {
				return nil
			}
			// If the server was idle, it has not failed yet. Without a restart it would fail later.
			return func() {
				r.postgres.Crash()
				require.NoError(r.t, r.postgres.Start())
			}
		}
		if !r.limitFiles("0") {
			return nil
		}
		return func() { r.limitFiles("unlimited") }
	})
}

// limitFiles reports whether it has reached any worker: another fault may just have killed one.
func (r *round) limitFiles(size string) (limited bool) {
	for _, worker := range r.workers {
		if pid := worker.pid(); pid != 0 && exec.Command("prlimit", "--pid", strconv.Itoa(pid), "--fsize="+size+":").Run() == nil {
			limited = true
		}
	}
	return limited
}
