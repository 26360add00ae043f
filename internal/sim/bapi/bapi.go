// Package bapi holds the simulator's business functions.
package bapi

import "github.com/sapmigrate/sapmigrate/internal/sim/rfc"

// Functions returns the standard BAPIs.
func Functions() []*rfc.Function {
	return nil
}
