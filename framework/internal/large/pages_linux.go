package large

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useLargePages is only advice, so a refusal does no harm.
func useLargePages(memory []byte) {
	toPage := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(memory[toPage:], unix.MADV_HUGEPAGE)
}

// noReserve lets a file that is larger than memory be mapped for changes that are never made.
const noReserve = unix.MAP_NORESERVE

func reserve(file *os.File, bytes int64) error {
	err := unix.Fallocate(int(file.Fd()), 0, 0, bytes)
	if errors.Is(err, errors.ErrUnsupported) {
		return fill(file, bytes)
	}
	return err
}
