package spec

import _ "embed" // for Schema

// Schema is the JSON Schema of migrations, waves and replications. It covers keys, types and
// ranges. Parse also checks the rules that involve several keys.
//
//go:embed schema.json
var Schema string
