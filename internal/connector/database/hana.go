package database

import (
	"database/sql/driver"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	hdb "github.com/SAP/go-hdb/driver"

	"github.com/sapmigrate/sapmigrate/spec"
)

// readTimeout leaves a calculation view time for its first row.
const readTimeout = time.Hour

var (
	hanaText      = sqlType{as: spec.Char}
	hanaBinary    = sqlType{as: spec.Rstr, read: "BINTOHEX(%s)", write: "HEXTOBIN(%s)"}
	hanaTimestamp = sqlType{as: spec.Char, length: 27, read: "TO_VARCHAR(%s)", write: "TO_TIMESTAMP(%s)", blankIsNull: true}
)

var hana = &dialect{
	connector: connectHANA,
	schemas: `SELECT s.SCHEMA_NAME, d.DATABASE_NAME, d.SYSTEM_ID || COALESCE(TO_VARCHAR(s.CREATE_TIME), '')
		FROM SYS.SCHEMAS s, SYS.M_DATABASE d`,
	tables: `SELECT OBJECT_NAME FROM SYS.OBJECTS WHERE SCHEMA_NAME = ? AND OBJECT_TYPE IN ('TABLE', 'VIEW')`,
	columns: `SELECT c.COLUMN_NAME, c.DATA_TYPE_NAME, c.LENGTH, COALESCE(c.SCALE, -1),
			CASE WHEN c.IS_NULLABLE = 'FALSE' AND c.DEFAULT_VALUE IS NULL AND c.GENERATION_TYPE IS NULL THEN 1 ELSE 0 END,
			CASE WHEN k.COLUMN_NAME IS NULL THEN 0 ELSE 1 END
		FROM (
			SELECT SCHEMA_NAME, TABLE_NAME, COLUMN_NAME, POSITION, DATA_TYPE_NAME, LENGTH, SCALE, IS_NULLABLE, DEFAULT_VALUE, GENERATION_TYPE
			FROM SYS.TABLE_COLUMNS
			UNION ALL
			SELECT SCHEMA_NAME, VIEW_NAME, COLUMN_NAME, POSITION, DATA_TYPE_NAME, LENGTH, SCALE, IS_NULLABLE, DEFAULT_VALUE, NULL
			FROM SYS.VIEW_COLUMNS
		) c LEFT JOIN SYS.CONSTRAINTS k ON k.SCHEMA_NAME = c.SCHEMA_NAME AND k.TABLE_NAME = c.TABLE_NAME
			AND k.COLUMN_NAME = c.COLUMN_NAME AND k.IS_PRIMARY_KEY = 'TRUE'
		WHERE c.SCHEMA_NAME = ? AND c.TABLE_NAME = ? ORDER BY c.POSITION`,
	types: map[string]sqlType{
		"NVARCHAR": hanaText, "VARCHAR": hanaText, "NCHAR": hanaText, "CHAR": hanaText, "SHORTTEXT": hanaText, "ALPHANUM": hanaText,
		"NCLOB": {as: spec.Strg}, "CLOB": {as: spec.Strg}, "TEXT": {as: spec.Strg},
		"DECIMAL": {as: spec.Dec}, "SMALLDECIMAL": {as: spec.Dec},
		"TINYINT":  {as: spec.Int1, length: 3},
		"SMALLINT": {as: spec.Int2, length: 5},
		"INTEGER":  {as: spec.Int4, length: 10},
		"BIGINT":   {as: spec.Int8, length: 19},
		"REAL":     {as: spec.Fltp, length: 16},
		"DOUBLE":   {as: spec.Fltp, length: 16},
		"BOOLEAN":  boolean,
		"BLOB":     {as: spec.Rstr, write: "HEXTOBIN(%s)", bytes: true},
		"DATE":     {as: spec.Dats, length: 8, read: "TO_VARCHAR(%s, 'YYYYMMDD')", write: "TO_DATE(%s, 'YYYYMMDD')", blankIsNull: true},
		"TIME":     {as: spec.Tims, length: 6, read: "TO_VARCHAR(%s, 'HH24MISS')", write: "TO_TIME(%s, 'HH24MISS')"},

		"VARBINARY": hanaBinary, "BINARY": hanaBinary, "TIMESTAMP": hanaTimestamp, "SECONDDATE": hanaTimestamp,
	},
	otherType:   sqlType{as: spec.Strg, read: "TO_NVARCHAR(%s)", blankIsNull: true},
	placeholder: func(int) string { return "?" },
	bulk:        true,
	limitWaits:  "SET TRANSACTION LOCK WAIT TIMEOUT 30000",
	classify:    classifyHANA,
}

func connectHANA(config Config, user, password string) (driver.Connector, error) {
	own := hdb.NewBasicAuthConnector(config.Address.Host, user, password)
	own.SetApplicationName("sapmigrate")
	own.SetLogger(slog.New(slog.DiscardHandler)) // it would repeat on standard error what it returns
	own.SetFetchSize(pageRows)
	own.SetTimeout(readTimeout)
	if config.TLS != nil {
		own.SetTLSConfig(config.TLS)
	}
	if tenant := strings.Trim(config.Address.Path, "/"); tenant != "" {
		return own.WithDatabase(tenant), nil
	}
	return own, nil
}

func classifyHANA(err error) (errorClass, spec.Message) {
	refusal, answered := errors.AsType[hdb.DBError](err)
	if !answered {
		return temporary, spec.Message{}
	}
	message := spec.Message{Code: "SQL " + strconv.Itoa(refusal.Code()), Text: refusal.Text()}
	switch refusal.Code() {
	case 274, 287, 301, 303, 304, 314, 339, 359, 461, 462, 677: // too large, NULL, unique, date, division, overflow, number, too long, foreign key, check
		return badData, message
	case 7, 10, 257, 258, 259, 260, 264, 266, 362, 414, 415, 416: // unsupported, logon, syntax, rights, names, types, a barred user
		return badRequest, message
	}
	return temporary, message
}
