// Package candlebench holds the framework's source, which `bt plugin new` copies because the module is not published.
package candlebench

import "embed"

// Source is go.mod, go.sum and the framework. A pattern cannot leave files out, so the tests are avoided by
// matching every other way in which a name can end.
//
//go:embed go.mod go.sum framework/*/*/*.s framework/nn/gpu/kernels
//go:embed framework/*[^t].go framework/*[^_]???t.go framework/???t.go
//go:embed framework/*/*[^t].go framework/*/*[^_]???t.go framework/*/???t.go framework/*/??t.go
//go:embed framework/*/*/*[^t].go framework/*/*/*[^_]???t.go framework/*/*/??t.go
var Source embed.FS
