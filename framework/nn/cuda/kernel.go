package cuda

import (
	"runtime"
	"sync"
	"unsafe"
)

// Kernel is a function on the card.
type Kernel struct {
	// Occupancy is how many of its blocks a processor holds at once.
	Occupancy int

	device          *Device
	function        uintptr
	threads, shared uint32
}

// Load finds a function in what Compile gave, for blocks of some threads and bytes of shared memory.
func (d *Device) Load(image []byte, name string, threads, shared int) (*Kernel, error) {
	const mostShared = 8 // the attribute that lifts a block's limit from 48 KB
	k := &Kernel{device: d, threads: uint32(threads), shared: uint32(shared)}
	var module uintptr
	var occupancy int32
	steps := []func() status{
		func() status { return d.driver.module(&module, &image[0]) },
		func() status { return d.driver.function(&k.function, module, name) },
		func() status { return d.driver.setAttribute(k.function, mostShared, int32(shared)) },
		func() status { return d.driver.occupancy(&occupancy, k.function, int32(threads), uint64(shared)) },
	}
	for _, step := range steps {
		if err := d.call("load a kernel", step); err != nil {
			return nil, err
		}
	}
	k.Occupancy = int(occupancy)
	return k, nil
}

// Launch starts some blocks, all at once if they are to cooperate. They may run beside the others since the last Wait.
// An argument of under 64 bits is read from the low ones.
func (k *Kernel) Launch(blocks int, cooperative bool, arguments ...uint64) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pointers := make([]unsafe.Pointer, len(arguments))
	for i := range arguments {
		pointers[i] = unsafe.Pointer(&arguments[i])
		pinner.Pin(pointers[i])
	}
	stream, err := k.device.idleStream()
	if err != nil {
		return err
	}
	driver, grid := &k.device.driver, uint32(blocks)
	return k.device.call("launch a kernel", func() status {
		if cooperative {
			return driver.cooperate(k.function, grid, 1, 1, k.threads, 1, 1, k.shared, stream, &pointers[0])
		}
		return driver.launch(k.function, grid, 1, 1, k.threads, 1, 1, k.shared, stream, &pointers[0], 0)
	})
}

// streams has a stream for each launch that is under way, since launches in one stream run one after another.
type streams struct {
	mutex sync.Mutex
	all   []uintptr
	// The first busy of them have been launched in since the last Wait.
	busy int
}

func (d *Device) idleStream() (uintptr, error) {
	s := &d.streams
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.busy == len(s.all) {
		var stream uintptr
		// With no flags a stream keeps its order with the copies.
		if err := d.call("make a stream", func() status { return d.driver.stream(&stream, 0) }); err != nil {
			return 0, err
		}
		s.all = append(s.all, stream)
	}
	s.busy++
	return s.all[s.busy-1], nil
}

// Wait returns when all the kernels that were launched have ended.
func (d *Device) Wait() error {
	d.streams.mutex.Lock()
	defer d.streams.mutex.Unlock()
	d.streams.busy = 0
	return d.call("run a kernel", d.driver.synchronise)
}
