package simd

import "slices"

// Every arm64 CPU has NEON.
func nativePaths() []path {
	return []path{{
		name: "neon", dense: slices.Concat(denseNEON, denseScalar), sparse: slices.Concat(sparseNEON, sparseScalar),
		pairs: pairsNEON, rectify: rectifyNEON, gate: gateNEON, mark: markNEON, adam: adamNEON,
		gather: gatherNEON, blend: blendNEON, prefetch: prefetchViews, transpose: transposeNEON,
		squash: squashNEON, formulas: formulasNEON,
	}}
}
