// Package python holds the Python SDK, for `bt plugin new` to copy.
package python

import "embed"

// Code from a protoc later than 25 refuses every protobuf runtime older than itself, so use protoc 21 to 25.
//go:generate protoc -Icandlebench=../../runner/protocol --python_out=. --pyi_out=. candlebench/plugin.proto

// Files holds the package, in candlebench, and a new plugin's files, in template and its
// folder for each kind. Those are text/template files named FILE.tmpl, in which .Name is the family's name.
//
//go:embed candlebench/*.py candlebench/client/*.py candlebench/*.pyi candlebench/py.typed template
var Files embed.FS
