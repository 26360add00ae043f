// Package examples holds the definitions that `sapmigrate init` writes.
package examples

import "embed"

// Files holds OBJECT.yaml for each object, and env.example.
//
//go:embed *.yaml env.example
var Files embed.FS

// Objects lists the definitions in an order in which each finds loaded what it refers to.
var Objects = []string{"material", "business-partner", "sales-order", "purchase-order", "accounting-document", "sales-order-change", "rates"}

// InWave lists the definitions that wave.yaml names.
var InWave = Objects[:5]
