// Package large makes arrays of many megabytes.
package large

import "unsafe"

// Make is make, but asks the system for large pages. With small ones, the first writing of a large table takes
// as long as computing it.
func Make[T float32 | float64](n int) []T {
	values := make([]T, n)
	const least = 4 << 20
	if size := n * int(unsafe.Sizeof(T(0))); size >= least {
		useLargePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}
