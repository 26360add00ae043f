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
	// shortestFreeze is past every timeout of the frozen attempt.
	shortestFreeze = max(heartbeat, commitTimeout+settleTime) + time.Second
	// longestFreeze ends one that keeps the others from taking over, as a holder of SQLite's write lock does.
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

// killTemporal leaves the restart to tend. The outage only spaces the kills, so that the server has come up between them.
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
				worker.sap.mend()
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

// lockSQLite is the nearest that a file comes to going away: another program holds its write lock.
func (r *round) lockSQLite() (unlock func()) {
	db, err := sql.Open("sqlite", "file:"+r.ledgerURL+"?_txlock=immediate&_pragma=busy_timeout(1000)")
	if err != nil {
		r.t.Error(err)
		return nil
	}
	tx, err := db.BeginTx(context.Background(), nil)
	if err != nil {
		// A frozen worker has it.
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
	// The relay hangs up on a goroutine of its own, which must come before the answer.
	time.Sleep(poll)
	v.worker.ledger.mend()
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
			// It may have been idle, and would else fail at some later time.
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
