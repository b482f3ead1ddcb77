//go:build !amd64

package simd

func nativePaths() []path { return nil }
