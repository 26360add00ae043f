// Package examples holds the definitions that `sapmigrate init` writes.
package examples

import "embed"

// Files holds OBJECT.yaml for each object, and env.example, and samples/OBJECT for those of the cockpit.
//
//go:embed *.yaml env.example samples
var Files embed.FS

// Objects lists the definitions in load order: each comes after the objects that it refers to.
var Objects = []string{"material", "business-partner", "sales-order", "purchase-order", "accounting-document", "sales-order-change", "rates"}

// ForCockpit lists the definitions that feed the Migration Cockpit.
var ForCockpit = []string{"profit-center", "gl-account", "customer"}

// InWave lists the definitions that wave.yaml names.
var InWave = Objects[:5]
