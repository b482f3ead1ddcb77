// Package configs embeds the starter configs that `bt init` writes.
package configs

import "embed"

// Files holds the configs and the parts that they include.
//
//go:embed *.yaml */*.yaml
var Files embed.FS
