package spec

import _ "embed" // for Schema

// Schema is the JSON Schema of definitions and waves. It knows keys, shapes and
// ranges; Parse also checks what several keys say together.
//
//go:embed schema.json
var Schema string
