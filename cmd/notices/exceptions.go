package main

import _ "embed"

// exception has what a module's own licence files leave out.
type exception struct {
	// more matches other files of the module that must go with it.
	more string
	// note goes before its files. A module that has no licence file needs one.
	note string
}

//go:embed liblinear.txt
var liblinearLicence string

const sameAsGonum = "It is an earlier home of Gonum, and has the licence that is given for gonum.org/v1/gonum."

var exceptions = map[string]exception{
	// Some systems' packages of Go move its licence elsewhere.
	goItself: {note: "Go's runtime and standard library have the same licence as golang.org/x/sys."},

	"github.com/golang/freetype": {
		more: "licenses/ftl.txt",
		note: "It is used under the FreeType License. This software is based in part on the work of the FreeType Team.",
	},
	"gonum.org/v1/gonum":             {more: "THIRD_PARTY_LICENSES/*"},
	"github.com/gonum/blas":          {note: sameAsGonum},
	"github.com/gonum/lapack":        {note: sameAsGonum},
	"github.com/gonum/matrix":        {note: sameAsGonum},
	"github.com/sjwhitworth/golearn": {note: "It includes LIBLINEAR, under this licence:\n" + liblinearLicence},

	"github.com/nexus-rpc/nexus-proto-annotations": {
		note: "This version states no licence. It is generated code that Temporal's API imports.",
	},
}
