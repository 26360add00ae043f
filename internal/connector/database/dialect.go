package database

import (
	"database/sql/driver"

	"github.com/sapmigrate/sapmigrate/spec"
)

// dialect is all that differs between databases.
type dialect struct {
	connector func(config Config, user, password string) (driver.Connector, error)

	// schemas lists each schema with its database's name, and a mark that tells it from schemas of the same name on other servers.
	schemas string
	// tables lists a schema's tables and views.
	tables string
	// columns takes a schema and a table, and gives for each column in order: name, type,
	// length, scale or -1, and as 0 or 1 whether it needs a value and is part of the primary key.
	columns string
	types   map[string]sqlType
	// otherType reads the types that are not listed.
	otherType sqlType

	placeholder func(position int) string
	// bytewise follows a text to have it compared by its bytes, and noEscape a pattern that has no escape character.
	bytewise, noEscape string
	// bulk means that the driver repeats a statement of one row for as many rows as it is given values.
	bulk bool
	// limitWaits begins a transaction that writes, so that it neither waits for a lock nor holds one for ever.
	limitWaits string

	classify func(error) (errorClass, spec.Message)
}

// sqlType says how a column's values get into internal form and back. Dates and times
// are converted by the database, as a time.Time knows neither 24:00:00 nor an empty date.
type sqlType struct {
	as spec.DataType
	// length overrides the catalog's.
	length int
	// read wraps the column and write the placeholder, at %s. Empty means as it is.
	read, write string
	// blankIsNull is set where the type has no value for SAP's initial one.
	blankIsNull bool
	// bytes means that the driver hands over bytes rather than their hex digits.
	bytes bool
}

var boolean = sqlType{
	as: spec.Char, length: 1,
	read:  "CASE WHEN %s = TRUE THEN 'X' ELSE '' END",
	write: "CAST(CASE %s WHEN 'X' THEN 'TRUE' WHEN '' THEN 'FALSE' ELSE 'neither X nor blank' END AS BOOLEAN)",
}

type errorClass int

const (
	// A temporary error, such as a lock or a broken connection, is worth a retry. It leaves the outcome of a commit unknown.
	temporary errorClass = iota
	badData
	// badRequest is a wrong logon, a missing right or a statement that the database cannot run.
	badRequest
)
