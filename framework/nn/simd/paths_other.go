//go:build !amd64 && !arm64

package simd

func nativePaths() []path { return nil }
