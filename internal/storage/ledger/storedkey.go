package ledger

import (
	"database/sql"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// SAP's text may hold NUL characters, and PostgreSQL's cannot.
var (
	keyEscaper   = strings.NewReplacer(`\`, `\\`, "\x00", `\0`)
	keyUnescaper = strings.NewReplacer(`\\`, `\`, `\0`, "\x00")
)

func stored(key system.Key) string { return keyEscaper.Replace(string(key)) }

// storedKeys returns keys as a JSON array.
func storedKeys(keys []system.Key) string {
	escaped := make([]string, len(keys))
	for i, key := range keys {
		escaped[i] = stored(key)
	}
	return asJSON(escaped)
}

// storedKey reads what stored has written.
type storedKey system.Key

// Scan implements sql.Scanner.
func (k *storedKey) Scan(value any) error {
	var text sql.NullString
	err := text.Scan(value)
	*k = storedKey(keyUnescaper.Replace(text.String))
	return err
}
