package database

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sapmigrate/sapmigrate/spec"
)

var postgres = &dialect{
	connector: connectPostgres,
	schemas:   `SELECT nspname, current_database(), system_identifier::text FROM pg_namespace, pg_control_system()`,
	tables: `SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE nspname = $1 AND relkind IN ('r', 'p', 'v', 'm', 'f')`,
	columns: `SELECT attname, base.typname,
			COALESCE(information_schema._pg_char_max_length(base.oid, modifier), information_schema._pg_numeric_precision(base.oid, modifier), 0),
			COALESCE(information_schema._pg_numeric_scale(base.oid, modifier), -1),
			(attnotnull AND NOT atthasdef AND attidentity = '')::int,
			EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND attnum = ANY (conkey))::int
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
		JOIN pg_type t ON t.oid = atttypid
		JOIN pg_type base ON base.oid = information_schema._pg_truetypid(a.*, t.*),
		LATERAL information_schema._pg_truetypmod(a.*, t.*) modifier
		WHERE nspname = $1 AND relname = $2 ORDER BY attnum`,
	types: map[string]sqlType{
		"varchar": {as: spec.Char},
		"bpchar":  {as: spec.Char},
		"text":    {as: spec.Strg},
		"numeric": {as: spec.Dec},
		"int2":    {as: spec.Int2, length: 5},
		"int4":    {as: spec.Int4, length: 10},
		"int8":    {as: spec.Int8, length: 19},
		"float4":  {as: spec.Fltp, length: 16, read: "%s::text::float8"},
		"float8":  {as: spec.Fltp, length: 16},
		"bool":    boolean,
		"bytea":   {as: spec.Rstr, read: "upper(encode(%s, 'hex'))", write: "decode(%s, 'hex')"},
		// Unlike to_char, a cast keeps infinity, BC and fractions of a second, so that they are refused.
		"date": {as: spec.Dats, length: 8, read: "replace(%s::text, '-', '')", blankIsNull: true},
		"time": {as: spec.Tims, length: 6, read: "replace(%s::text, ':', '')"},
	},
	otherType:   sqlType{as: spec.Strg, read: "%s::text", blankIsNull: true},
	placeholder: func(position int) string { return "$" + strconv.Itoa(position) },
	bytewise:    ` COLLATE "C"`,
	noEscape:    ` ESCAPE ''`,
	limitWaits:  "SET LOCAL idle_in_transaction_session_timeout = '2min'",
	classify:    classifyPostgres,
}

func connectPostgres(config Config, user, password string) (driver.Connector, error) {
	address := url.URL{
		Scheme: "postgres", Host: net.JoinHostPort(config.Address.Hostname(), cmp.Or(config.Address.Port(), "5432")),
		Path: config.Address.Path, RawQuery: "sslmode=disable",
	}
	own, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, err
	}
	own.User, own.Password, own.TLSConfig = user, password, config.TLS
	// Nothing is prepared, so nothing goes stale when the cockpit creates a table again.
	own.DefaultQueryExecMode = pgx.QueryExecModeExec
	own.RuntimeParams = map[string]string{
		"application_name": "sapmigrate", "client_encoding": "UTF8", "DateStyle": "ISO", "TimeZone": "UTC",
		"extra_float_digits": "3", "lock_timeout": "30s",
		// Compiling a look-up of many keys takes far longer than running it.
		"jit": "off",
	}
	return stdlib.GetConnector(*own), nil
}

func classifyPostgres(err error) (errorClass, spec.Message) {
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		// The driver has no type for this.
		if strings.Contains(err.Error(), "server refused TLS connection") {
			return badRequest, spec.Message{}
		}
		return temporary, spec.Message{}
	}
	message := spec.Message{Code: "SQL " + refusal.Code, Text: refusal.Message}
	switch refusal.Code {
	case "25006", "55000": // a read-only transaction, a view that cannot be read or written
		return badRequest, message
	}
	switch refusal.Code[:min(2, len(refusal.Code))] {
	case "22", "23", "44", "P0": // data, constraint, a view's check, a trigger
		return badData, message
	case "0A", "21", "28", "3D", "3F", "42", "54": // unsupported, a subquery, logon, database, schema, names and rights, limits
		return badRequest, message
	}
	return temporary, message
}
