package cuda

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/candlebench/candlebench/framework"
)

// status is a CUresult.
type status int32

const (
	outOfMemory status = 2
	inUse       status = 46
	noDevice    status = 100
)

// ErrOutOfMemory is in the error of any call that the card had too little memory for.
var ErrOutOfMemory error = framework.CrowdedError{Err: errors.New("the GPU is out of memory")}

// driver has the functions of cuda.h that are used.
type driver struct {
	init         func(flags uint32) status
	version      func(*int32) status
	errorText    func(status, **byte) status
	device       func(device *int32, ordinal int32) status
	name         func(name *byte, size, device int32) status
	attribute    func(value *int32, attribute, device int32) status
	retain       func(context *uintptr, device int32) status
	setCurrent   func(context uintptr) status
	synchronise  func() status
	memory       func(free, total *uint64) status
	allocate     func(*Pointer, uint64) status
	free         func(Pointer) status
	clear        func(at Pointer, value byte, size uint64) status
	upload       func(Pointer, unsafe.Pointer, uint64) status
	download     func(unsafe.Pointer, Pointer, uint64) status
	module       func(module *uintptr, image *byte) status
	function     func(function *uintptr, module uintptr, name string) status
	setAttribute func(function uintptr, attribute, value int32) status
	occupancy    func(blocks *int32, function uintptr, threads int32, shared uint64) status
	stream       func(stream *uintptr, flags uint32) status
	launch       func(
		function uintptr,
		x, y, z, threadsX, threadsY, threadsZ, shared uint32,
		stream uintptr,
		arguments *unsafe.Pointer,
		extra uintptr,
	) status
	cooperate func(
		function uintptr,
		x, y, z, threadsX, threadsY, threadsZ, shared uint32,
		stream uintptr,
		arguments *unsafe.Pointer,
	) status
}

func (d *driver) load() error {
	return load("libcuda.so.1", functions{
		"cuInit": &d.init, "cuDriverGetVersion": &d.version, "cuGetErrorString": &d.errorText,
		"cuDeviceGet": &d.device, "cuDeviceGetName": &d.name, "cuDeviceGetAttribute": &d.attribute,
		"cuDevicePrimaryCtxRetain": &d.retain, "cuCtxSetCurrent": &d.setCurrent, "cuCtxSynchronize": &d.synchronise,
		"cuMemGetInfo_v2": &d.memory, "cuMemAlloc_v2": &d.allocate, "cuMemFree_v2": &d.free, "cuMemsetD8_v2": &d.clear,
		"cuMemcpyHtoD_v2": &d.upload, "cuMemcpyDtoH_v2": &d.download,
		"cuModuleLoadData": &d.module, "cuModuleGetFunction": &d.function, "cuFuncSetAttribute": &d.setAttribute,
		"cuOccupancyMaxActiveBlocksPerMultiprocessor": &d.occupancy,
		"cuStreamCreate": &d.stream, "cuLaunchKernel": &d.launch, "cuLaunchCooperativeKernel": &d.cooperate,
	})
}

// failure is nil for success.
func (d *driver) failure(doing string, s status) error {
	switch s {
	case 0:
		return nil
	case outOfMemory:
		return fmt.Errorf("cannot %s: %w", doing, ErrOutOfMemory)
	case inUse:
		return framework.CrowdedError{
			Err: fmt.Errorf("cannot %s: another process has sole use of it; see what nvidia-smi says", doing),
		}
	}
	var text *byte
	d.errorText(s, &text) // An unknown status leaves it nil.
	return fmt.Errorf("cannot %s: %s (CUDA error %d)", doing, goString(text), s)
}

func goString(text *byte) string {
	n := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

// Limits are what a card says of itself.
type Limits struct {
	Name string
	// Capability is ten times the compute capability, and Release the latest major version of CUDA that the driver
	// runs.
	Capability, Release int
	Processors          int
	// SharedBytes is the most shared memory that a block can have.
	SharedBytes int
	// Cooperative says that a launch can be sure that all its blocks run at once.
	Cooperative bool
}

// Device is the first card that CUDA_VISIBLE_DEVICES allows.
// Any goroutine may use it, and it lasts as long as the process.
type Device struct {
	Limits
	driver  driver
	context uintptr
	streams streams
}

// Open loads the driver and takes the card.
func Open() (*Device, error) {
	if !Supported {
		return nil, errors.New("this build has no GPU back end, which needs Linux or WSL, and no nocuda tag")
	}
	d := new(Device)
	if err := d.driver.load(); err != nil {
		return nil, fmt.Errorf("there is no NVIDIA driver: %w", err)
	}
	started := d.driver.init(0)
	if started == noDevice {
		return nil, errors.New("the NVIDIA driver finds no GPU; see what nvidia-smi and CUDA_VISIBLE_DEVICES say")
	}
	var device, version int32
	started = cmp.Or(started, d.driver.version(&version), d.driver.device(&device, 0))
	if err := d.driver.failure("start the NVIDIA driver", started); err != nil {
		return nil, err
	}
	name := make([]byte, 256)
	asked := d.driver.name(&name[0], int32(len(name)-1), device)
	ask := func(attribute int32) int {
		var value int32
		asked = cmp.Or(asked, d.driver.attribute(&value, attribute, device))
		return int(value)
	}
	const processors, major, minor, cooperative, sharedBytes = 16, 75, 76, 95, 97
	name, _, _ = bytes.Cut(name, []byte{0})
	d.Limits = Limits{
		Name:        string(name),
		Capability:  10*ask(major) + ask(minor),
		Release:     int(version) / 1000,
		Processors:  ask(processors),
		SharedBytes: ask(sharedBytes),
		Cooperative: ask(cooperative) != 0,
	}
	opened := cmp.Or(asked, d.driver.retain(&d.context, device))
	if err := d.driver.failure("open the GPU", opened); err != nil {
		return nil, err
	}
	return d, nil
}

// call lends the context to whichever thread the goroutine is on.
func (d *Device) call(doing string, work func() status) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s := d.driver.setCurrent(d.context)
	if s == 0 {
		s = work()
	}
	return d.driver.failure(doing, s)
}
