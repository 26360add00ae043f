package faulttest

import (
	"context"
	"net"
	"net/url"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

// writes are the ways to put object A into the state `sending`. Objects A and B are pending before.
var writes = map[string]func(context.Context, *pgx.Conn) error{
	"one row without a transaction": func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "UPDATE objects SET state = $1 WHERE key = $2", "sending", "A")
		return err
	},
	"several rows without parameters": func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "UPDATE objects SET state = 'sending'")
		return err
	},
	"an explicit transaction": func(ctx context.Context, conn *pgx.Conn) error {
		return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "UPDATE objects SET state = $1 WHERE key = ANY($2)", "sending", []string{"A", "B"})
			return err
		})
	},
	"a batch of statements": func(ctx context.Context, conn *pgx.Conn) error {
		var batch pgx.Batch
		batch.Queue("UPDATE objects SET state = $1 WHERE key = $2", "sending", "A")
		batch.Queue("UPDATE objects SET state = $1 WHERE key = $2", "sending", "B")
		return conn.SendBatch(ctx, &batch).Close()
	},
	"COPY": func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.CopyFrom(ctx, pgx.Identifier{"objects"}, []string{"book", "key", "generation", "state", "unsettled", "entry"},
			pgx.CopyFromRows([][]any{{2, "A", 1, "sending", false, "{}"}, {2, "B", 1, "sending", false, "{}"}}))
		return err
	},
}

// tappedLedger is a ledger whose trigger holds the write of `sending` for object A.
type tappedLedger struct {
	t       *testing.T
	trigger trigger
}

func newTappedLedger(t *testing.T) tappedLedger {
	l := tappedLedger{t, trigger{backendtest.Database(t)}}
	require.NoError(t, l.trigger.install(t.Context()))
	require.NoError(t, l.trigger.hold(t.Context(), "A", ledger.Sending))
	require.NoError(t, l.trigger.exec(t.Context(), `INSERT INTO objects (book, key, generation, state, unsettled, entry)
		VALUES (1, 'A', 1, 'pending', FALSE, '{}'), (1, 'B', 1, 'pending', FALSE, '{}')`))
	return l
}

// connect returns a connection that goes through a tap.
func (l tappedLedger) connect(onHeld func(heldWrite) (func(), bool)) *pgx.Conn {
	address, err := url.Parse(l.trigger.ledgerURL)
	require.NoError(l.t, err)
	address.Host = startRelay(l.t, address.Host, func(client, server net.Conn) {
		(&tap{trigger: l.trigger, onHeld: onHeld}).pump(client, server)
	}).address()
	conn, err := pgx.Connect(l.t.Context(), address.String())
	require.NoError(l.t, err)
	return conn
}

// isSaved reports whether other sessions see the write. It first runs the given statements.
func (l tappedLedger) isSaved(first ...string) (saved bool) {
	ctx := l.t.Context()
	conn, err := pgx.Connect(ctx, l.trigger.ledgerURL)
	if err == nil {
		defer conn.Close(ctx)
	}
	for i := 0; i < len(first) && err == nil; i++ {
		_, err = conn.Exec(ctx, first[i])
	}
	if err == nil {
		err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM objects WHERE key = 'A' AND state = 'sending')").Scan(&saved)
	}
	// The tap calls this from its own goroutine, where require would not stop the test.
	assert.NoError(l.t, err)
	return saved
}

func TestATapActsJustBeforeAndAfterTheCommitOfAnyWrite(t *testing.T) {
	for name, write := range writes {
		t.Run(name, func(t *testing.T) {
			l := newTappedLedger(t)
			saved := make(chan bool, 4)
			conn := l.connect(func(held heldWrite) (func(), bool) {
				assert.Equal(t, heldWrite{Key: "A", State: ledger.Sending}, held)
				saved <- l.isSaved()
				return func() { saved <- l.isSaved() }, true
			})
			require.NoError(t, write(t.Context(), conn))
			require.Len(t, saved, 2, "the tap acts twice before the client has its answer")
			assert.False(t, <-saved, "saved before the commit")
			assert.True(t, <-saved, "saved before the answer")
		})
	}
}

func TestATapCanLoseTheCommitOfAnyWrite(t *testing.T) {
	for name, write := range writes {
		t.Run(name, func(t *testing.T) {
			l := newTappedLedger(t)
			conn := l.connect(func(heldWrite) (func(), bool) { return nil, false })
			require.Error(t, write(t.Context(), conn))
			// The lock is granted only when the held transaction has ended.
			assert.False(t, l.isSaved("SET lock_timeout = '1min'", "BEGIN", "LOCK objects"))
		})
	}
}
