// Package integration shows how other systems use sapmigrate. Its examples and
// tests run against a real Temporal server, a worker and two simulators.
//
// They are not in package starter because `go mod tidy` follows the tests of
// what a program imports, and would fetch the Temporal server for every caller.
package integration
