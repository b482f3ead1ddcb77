package large

import (
	"math"
	"os"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/mem"
)

// FreeMemory is how many more bytes this machine, this container, or BT_MEMORY can give.
func FreeMemory() int64 {
	free := int64(math.MaxInt64)
	if system, err := mem.VirtualMemory(); err == nil {
		free = int64(system.Available)
	}
	// A container's own count of what is used includes files that it could drop, so only ours is taken off.
	var own runtime.MemStats
	runtime.ReadMemStats(&own)
	used := int64(own.Sys - own.HeapReleased)
	if limit, err := memlimit.FromCgroup(); err == nil {
		free = min(free, int64(limit)-used)
	}
	if limit, err := humanize.ParseBytes(os.Getenv("BT_MEMORY")); err == nil {
		free = min(free, int64(min(limit, math.MaxInt64))-used)
	}
	return max(0, free)
}
