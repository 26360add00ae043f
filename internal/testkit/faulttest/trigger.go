package faulttest

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// The SQLSTATE codes of the trigger's notices.
const (
	codeHeld      = "FT001"
	codeStillHeld = "FT002"
)

// holdingTrigger holds a transaction at its commit if it has put a listed object into a listed state.
// It sees rows and not statements, so it does not matter how the ledger writes them.
//
// The commit goes on when the entry in the list is deleted. Closing the connection rolls the
// transaction back, because the server ends a session when it cannot send the next notice.
const holdingTrigger = `
CREATE TABLE held_writes (key TEXT COLLATE "C", state TEXT, PRIMARY KEY (key, state));

CREATE FUNCTION hold_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	IF NEW.state IS DISTINCT FROM OLD.state AND EXISTS (SELECT FROM held_writes WHERE key = NEW.key AND state = NEW.state) THEN
		RAISE NOTICE '%', json_build_object('key', NEW.key, 'state', NEW.state) USING ERRCODE = '` + codeHeld + `';
		WHILE EXISTS (SELECT FROM held_writes WHERE key = NEW.key AND state = NEW.state) LOOP
			PERFORM pg_sleep(0.02);
			RAISE NOTICE 'still held' USING ERRCODE = '` + codeStillHeld + `';
		END LOOP;
	END IF;
	RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER hold_commit AFTER INSERT OR UPDATE ON objects
	DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold_commit()`

// heldWrite is what the trigger reports of a transaction that it holds.
type heldWrite struct {
	Key   string       `json:"key"`
	State ledger.State `json:"state"`
}

// trigger controls holdingTrigger in one ledger on PostgreSQL.
type trigger struct{ ledgerURL string }

// install creates the ledger's tables and adds the trigger to them.
func (t trigger) install(ctx context.Context) error {
	l, err := ledger.Open(ctx, t.ledgerURL)
	if err != nil {
		return err
	}
	return errors.Join(l.Close(), t.exec(ctx, holdingTrigger))
}

// hold makes the trigger hold transactions that put this object into this state, until one is released.
func (t trigger) hold(ctx context.Context, key string, state ledger.State) error {
	return t.exec(ctx, "INSERT INTO held_writes VALUES ($1, $2)", key, state)
}

// release lets a held transaction commit.
func (t trigger) release(ctx context.Context, write heldWrite) error {
	return t.exec(ctx, "DELETE FROM held_writes WHERE key = $1 AND state = $2", write.Key, write.State)
}

// exec opens a new connection each time, because faults restart the server.
func (t trigger) exec(ctx context.Context, statement string, args ...any) error {
	conn, err := pgx.Connect(ctx, t.ledgerURL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement, args...)
	return errors.Join(err, conn.Close(ctx))
}
