// Package migrationtest tests the six steps together, without Temporal: against
// simulators over HTTP, a SQLite ledger and DuckDB. The tests of several packages
// live here because each test binary that links DuckDB is slow to build.
package migrationtest
