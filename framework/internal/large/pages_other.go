//go:build !linux

package large

func useLargePages([]byte) {}
