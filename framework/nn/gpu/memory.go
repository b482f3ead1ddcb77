package gpu

import (
	"errors"
	"fmt"
	"unsafe"
	"weak"

	"github.com/dustin/go-humanize"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/cuda"
)

// reserve is left free for the driver, which needs some for each kernel that it loads.
const reserve = 256 << 20

// memory puts what jobs have in common on the card once.
type memory struct {
	device *cuda.Device
	// A table stays for later jobs until it is garbage or its room is needed. Its values must not change.
	tables map[weak.Pointer[framework.Table]]*resident
	// A list of examples stays while it is used.
	lists map[listKey]*resident
}

type resident struct {
	at    cuda.Pointer
	users int
}

// listKey tells one list of examples from another by where it lies.
type listKey struct {
	rows                  *int32
	shift, scale, weights *float32
	classes               *uint8
	n, window             int
}

// example is an Example of samples.cuh.
type example struct {
	start        int32
	shift, scale float32
	// label is the example's weight, negated if its class is down.
	label float32
}

func newMemory(device *cuda.Device) memory {
	return memory{device, map[weak.Pointer[framework.Table]]*resident{}, map[listKey]*resident{}}
}

// allocate gives an error that is cuda.ErrOutOfMemory if there is no room.
func (m *memory) allocate(size uint64) (cuda.Pointer, error) {
	free, total, err := m.device.Memory()
	if err == nil && size+reserve > free {
		m.dropTables(true)
		free, total, err = m.device.Memory()
	}
	if err != nil {
		return 0, err
	}
	at, err := cuda.Pointer(0), cuda.ErrOutOfMemory
	if size+reserve <= free {
		at, err = m.device.Allocate(size)
	}
	if errors.Is(err, cuda.ErrOutOfMemory) {
		err = framework.Inputf("%w: the job needs %s more, and %s for the driver, but %s of %s is free; "+
			"close other programs that use it, or use fewer features, a smaller net or train_samples",
			cuda.ErrOutOfMemory, humanize.Bytes(size), humanize.Bytes(reserve),
			humanize.Bytes(free), humanize.Bytes(total))
	}
	return at, err
}

// dropTables frees the tables that are garbage, or all that no job is using.
func (m *memory) dropTables(unused bool) {
	for table, r := range m.tables {
		if r.users == 0 && (unused || table.Value() == nil) {
			m.device.Free(r.at)
			delete(m.tables, table)
		}
	}
}

// lease is the memory that one job holds. Like a bufio.Writer, it keeps its first error and then does nothing.
type lease struct {
	*memory
	releases []func()
	err      error
}

func (l *lease) release() {
	for _, release := range l.releases {
		release()
	}
	l.releases = nil
}

// room returns memory of the job's own, which starts with some values. The rest is zeros.
func room[T any](l *lease, size int, start []T) cuda.Pointer {
	at := put(l, size, start)
	if at != 0 {
		l.releases = append(l.releases, func() { l.device.Free(at) })
	}
	return at
}

// put is room that the caller must free, unless it is zero.
func put[T any](l *lease, size int, start []T) (at cuda.Pointer) {
	if l.err != nil || size == 0 {
		return 0
	}
	at, l.err = l.allocate(cuda.SizeOf[T](size))
	if l.err != nil {
		return 0
	}
	l.err = cuda.Upload(l.device, at, start)
	if l.err == nil && size > len(start) {
		l.err = l.device.Clear(after[T](at, len(start)), cuda.SizeOf[T](size-len(start)))
	}
	if l.err != nil {
		l.device.Free(at)
		return 0
	}
	return at
}

// after is the address that follows some values.
func after[T any](at cuda.Pointer, n int) cuda.Pointer { return at + cuda.Pointer(cuda.SizeOf[T](n)) }

// share uses what is on the card under a key, or puts it there. Unless it is to be kept, its last user frees it.
func share[Key comparable, T any](
	l *lease, residents map[Key]*resident, key Key, keep bool, values func() []T,
) cuda.Pointer {
	r := residents[key]
	if r == nil && l.err == nil {
		made := values()
		r = &resident{at: put(l, len(made), made)}
	}
	if l.err != nil {
		return 0
	}
	residents[key] = r
	r.users++
	l.releases = append(l.releases, func() {
		r.users--
		if r.users == 0 && !keep {
			l.device.Free(r.at)
			delete(residents, key)
		}
	})
	return r.at
}

func (l *lease) table(table *framework.Table) cuda.Pointer {
	l.dropTables(false)
	return share(l, l.tables, weak.Make(table), true, func() []float32 { return table.Values })
}

// examples may have no classes. The kernel reads no part of a table but their windows.
func (l *lease) examples(e framework.Examples) cuda.Pointer {
	if e.Len() == 0 {
		return 0
	}
	key := listKey{&e.Rows[0], &e.Shift[0], &e.Scale[0], unsafe.SliceData(e.Weights), nil, e.Len(), e.Window}
	if len(e.Classes) > 0 {
		key.classes = &e.Classes[0]
	}
	return share(l, l.lists, key, false, func() []example {
		packed := make([]example, e.Len())
		window := int32(e.Window)
		rows := len(e.Values) / len(e.Channels)
		for i, row := range e.Rows {
			if row+1 < window || int(row) >= rows {
				l.err = fmt.Errorf("a table of %d rows has no window of %d that ends at row %d", rows, window, row)
			}
			packed[i] = example{start: row + 1 - window, shift: e.Shift[i], scale: e.Scale[i]}
		}
		for i, class := range e.Classes {
			packed[i].label = float32(e.Weight(i)) * (2*float32(class) - 1)
		}
		return packed
	})
}
