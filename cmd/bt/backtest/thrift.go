package backtest

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Thrift makes this program's garbage collector run sooner once the heap is large. By default it lets the heap double,
// and ours is mostly arrays of numbers, which cost it nothing to look through. GOGC turns this off.
func Thrift() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const leastGarbage, leastPercent = 256 << 20, 12
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var tune func(struct{})
	tune = func(struct{}) {
		metrics.Read(live)
		debug.SetGCPercent(int(min(400, max(leastPercent, 100*leastGarbage/(1+live[0].Value.Uint64())))))
		// It is garbage at once, so its cleanup runs after the next collection.
		runtime.AddCleanup(new([32]byte), tune, struct{}{})
	}
	tune(struct{}{})
}
