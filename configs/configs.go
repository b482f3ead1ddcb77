// Package configs embeds the starter configs that `bt init` writes.
package configs

import "embed"

// Files holds the configs, the parts that they include, and a list of symbols to fetch.
//
//go:embed *.txt *.yaml */*.yaml
var Files embed.FS
