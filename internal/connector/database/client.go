package database

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	clientDigits = 3
	// allClients in a URL makes the client a column like any other.
	allClients = "all"
)

// isClient goes by the name, as a catalog does not know ABAP's types. CLIENT is a word that others use too.
func (c Column) isClient() bool {
	return slices.Contains([]string{"MANDT", "MANDANT", "RCLNT"}, c.Name) ||
		(slices.Contains([]string{"CLIENT", "CLNT"}, c.Name) && c.Type == spec.Char && c.Length == clientDigits)
}

func (t *Table) findClient() {
	i := slices.IndexFunc(t.Columns, Column.isClient)
	if i < 0 {
		return
	}
	column := &t.Columns[i]
	t.Client = column.Name
	if t.db.client != allClients && (column.Type == spec.Char || column.Type == spec.Strg) {
		column.Type, column.Length = spec.Clnt, clientDigits
	}
}

// HasOneClient reports whether the URL names a client, as writing to a table that has one requires.
func (db *DB) HasOneClient() bool { return db.client != "" && db.client != allClients }

// client returns the client that a statement is confined to, if any. A database
// shows the rows of all clients, which must not mix unless the URL asks for it.
func (s *statement) client() string {
	if s.Client == "" || s.db.client == allClients {
		return ""
	}
	if s.db.client == "" {
		s.err = fault.Permanentf("the table has the column %s, so it can hold the rows of several clients. Add the client to the system's URL, as in &client=100, or &client=%s", s.Client, allClients)
	}
	return s.db.client
}
