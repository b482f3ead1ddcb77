package simd

import (
	"slices"

	"golang.org/x/sys/cpu"
)

func nativePaths() []path {
	if x := cpu.X86; !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 {
		return nil
	}
	avx2 := path{
		name:          "avx2",
		dense:         slices.Concat(denseAVX2, denseScalar),
		sparse:        slices.Concat(sparseAVX2, sparseScalar),
		pairs:         pairsAVX2,
		rectify:       rectifyAVX2,
		gate:          gateAVX2,
		mark:          markAVX2,
		adam:          adamAVX2,
		gather:        gatherAVX2,
		blend:         blendAVX2,
		prefetch:      prefetchViews,
		transpose:     transposeAVX2,
		transposeBits: transposeBitsAVX2,
		squash:        squashAVX2,
		exp:           expAVX2,
		sift:          siftAVX2,
		formulas:      formulasAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []path{avx2}
	}
	avx512 := path{
		name:          "avx512",
		dense:         slices.Concat(denseAVX512, avx2.dense),
		sparse:        slices.Concat(sparseAVX512, avx2.sparse),
		pairs:         pairsAVX2,
		rectify:       rectifyAVX512,
		gate:          gateAVX512,
		mark:          markAVX512,
		adam:          adamAVX512,
		gather:        gatherAVX512,
		blend:         blendAVX512,
		prefetch:      prefetchViews,
		transpose:     transposeAVX2,
		transposeBits: transposeBitsAVX2,
		squash:        squashAVX512,
		exp:           expAVX2,
		sift:          siftAVX2,
		formulas:      formulasAVX512,
	}
	return []path{avx512, avx2}
}
