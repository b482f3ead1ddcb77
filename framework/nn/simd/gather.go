package simd

import "unsafe"

// View is a run of a table's values that begins at Start, each taken as (value - Shift) * Scale.
// The assembly knows its layout.
type View struct {
	Start        int64
	Shift, Scale float32
}

// Gather writes width values of each view into dst, one view after another.
func Gather(dst, table []float32, views []View, width int) {
	dst = dst[:len(views)*width]
	for _, view := range views {
		if view.Start < 0 || view.Start > int64(len(table)-width) {
			panic("simd: a view is outside its table")
		}
	}
	if active.gather != nil && width >= Lanes && len(views) > 0 {
		active.gather(&dst[0], &table[0], (*byte)(unsafe.Pointer(&views[0])), width, len(views))
		return
	}
	for i, view := range views {
		row := dst[i*width:][:width]
		for j, v := range table[view.Start:][:width] {
			row[j] = (v - view.Shift) * view.Scale
		}
	}
}

// Prefetch starts to bring into cache what Gather will read.
func Prefetch(table []float32, views []View, width int) {
	if active.prefetch != nil && len(views) > 0 {
		active.prefetch(&table[0], (*byte)(unsafe.Pointer(&views[0])), width, len(views))
	}
}
