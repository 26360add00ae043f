// Package modeltest holds the model test. It runs migrations through random sequences of edits, slips,
// refreshes and repairs, and judges each run by the simulators' tables alone.
// docs/explanation/fault-tests.md gives the method and its limits.
package modeltest
