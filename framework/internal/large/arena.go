package large

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"github.com/candlebench/candlebench/framework"
	"github.com/shirou/gopsutil/v4/disk"
)

// Scratch says which arrays live in files, and where. With its zero value none does.
type Scratch struct {
	Dir string
	// Least is the size in bytes from which one does.
	Least int64
}

// Takes reports whether an array of some bytes goes in a file.
func (s Scratch) Takes(bytes int64) bool { return s.Dir != "" && canMap && bytes >= max(1, s.Least) }

// Explain gives an error of writing some bytes there its cure.
func (s Scratch) Explain(bytes int64, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return framework.Inputf("the disk of %s has no room for %s of tables; free some, "+
			"or set BT_CACHE to a folder on a larger disk", s.Dir, framework.Size(bytes))
	}
	return fmt.Errorf("%s of tables must go in files: %w; set BT_CACHE to a folder that you can write to",
		framework.Size(bytes), err)
}

// CheckSpace refuses to start what would fill the disk. A disk that cannot be asked is given its chance.
func (s Scratch) CheckSpace(bytes int64) error {
	if bytes == 0 {
		return nil
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return s.Explain(bytes, err)
	}
	if usage, err := disk.Usage(s.Dir); err == nil && usage.Free < uint64(bytes) {
		return s.Explain(bytes, syscall.ENOSPC)
	}
	return nil
}

// Arena is arrays that are freed together. A nil one keeps all its arrays in memory.
type Arena struct {
	scratch Scratch
	mutex   sync.Mutex
	files   []*os.File
}

// NewArena returns an empty one.
func (s Scratch) NewArena() *Arena { return &Arena{scratch: s} }

// Try makes an array of zeros, of a type that holds no pointers. It fails only if the array needs a file.
func Try[T any](a *Arena, n int) ([]T, error) {
	bytes := int64(n) * int64(unsafe.Sizeof(*new(T)))
	if a == nil || !a.scratch.Takes(bytes) {
		return Make[T](n), nil
	}
	file, data, err := mapNew(a.scratch.Dir, bytes)
	if err != nil {
		return nil, a.scratch.Explain(bytes, err)
	}
	mapped.Store(uintptr(unsafe.Pointer(&data[0])), true)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.files = append(a.files, file)
	return View[T](data), nil
}

// In is Try for an array that memory can hold if the disk cannot.
func In[T any](a *Arena, n int) []T {
	if values, err := Try[T](a, n); err == nil {
		return values
	}
	return Make[T](n)
}

// Free gives back the files' space. Their arrays must not be used again. The addresses stay taken, since runners know
// a table by its address.
func (a *Arena) Free() {
	if a == nil {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, file := range a.files {
		// If these fail, the space comes back when the program ends.
		_ = file.Truncate(0)
		_ = file.Close()
	}
	a.files = nil
}

// mapped has the address of every array that has been in a file.
var mapped sync.Map

// InFile reports whether an array starts at an address that the garbage collector does not know.
func InFile[T any](values []T) bool {
	_, found := mapped.Load(uintptr(unsafe.Pointer(unsafe.SliceData(values))))
	return found
}
