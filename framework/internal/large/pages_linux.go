package large

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useLargePages is only advice, so a refusal does no harm.
func useLargePages(memory []byte) {
	toPage := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(memory[toPage:], unix.MADV_HUGEPAGE)
}
