// Package large makes arrays of many megabytes: in memory, or in files that the system pages in and out.
package large

import (
	"io"
	"os"
	"unsafe"
)

// Make is make, but asks the system for large pages. With small ones, the first writing of a large table takes
// as long as computing it.
func Make[T any](n int) []T {
	values := make([]T, n)
	const least = 4 << 20
	if size := n * int(unsafe.Sizeof(*new(T))); size >= least {
		useLargePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}

// Bytes views values that hold no pointers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// View reverses Bytes. The bytes must be aligned for a T.
func View[T any](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(*new(T))))
}

// ReadFile reads a whole file into an array from Make, which is aligned for any number.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := Bytes(Make[uint64](int(info.Size()+7) / 8))[:info.Size()]
	_, err = io.ReadFull(file, data)
	return data, err
}
