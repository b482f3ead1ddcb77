package backtest

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/cuda"
	"github.com/candlebench/candlebench/framework/nn/simd"
	"github.com/candlebench/candlebench/framework/runner/cache"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
)

// OpenStore finds the cache, by BT_CACHE and BT_CACHE_LIMIT.
func OpenStore() (store cache.Store, err error) {
	store.Dir = os.Getenv("BT_CACHE")
	if store.Dir == "" {
		// With no home there is no such folder, and the cache goes beside the runs.
		user, _ := os.UserCacheDir()
		store.Dir = filepath.Join(cmp.Or(user, "runs"), "candlebench")
	}
	store.Limit, err = ParseSize("BT_CACHE_LIMIT", cmp.Or(os.Getenv("BT_CACHE_LIMIT"), "5GB"))
	return store, err
}

// ScratchDir is where large tables go. The temporary folder is often in memory, and so would be no help.
func ScratchDir(cacheDir string) string { return filepath.Join(cacheDir, watch.ScratchFolder) }

// checkMemoryLimit refuses a BT_MEMORY that cannot be what was meant.
func checkMemoryLimit() error {
	text := cmp.Or(os.Getenv("BT_MEMORY"), "1GB")
	size, err := ParseSize("BT_MEMORY", text)
	if err == nil && size < 1e6 {
		return framework.Inputf("BT_MEMORY is %q, which is under 1MB; give it a unit, as in 8GB", text)
	}
	return err
}

// ParseSize reads a number of bytes. Its error names the source of the text.
func ParseSize(source, text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || decimalComma.MatchString(text) {
		return 0, framework.Inputf("%s is %q; write a size such as 500MB or 20GB", source, text)
	}
	return int64(min(size, math.MaxInt64)), nil
}

// BackEnd is what can change a result besides a job and its plugin's code: the kernels, and the environment
// variables that plugins are given.
func BackEnd() (kernels string, settings []string) {
	// These say where work is done or kept. BT_SIMD shows in the name of the kernels.
	harmless := []string{"BT_CACHE", "BT_CLUSTER", "BT_MEMORY=", "BT_RECORD=", "BT_SIMD=", cuda.LibrariesVariable + "="}
	settings = slices.DeleteFunc(host.Settings(), func(entry string) bool {
		return slices.ContainsFunc(harmless, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	return runtime.GOARCH + " " + simd.Name(), settings
}

// decimalComma would be taken for a separator of thousands.
var decimalComma = regexp.MustCompile(`,\d{1,2}(\D|$)`)
