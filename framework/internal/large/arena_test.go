//go:build unix

package large

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/candlebench/candlebench/framework"
)

func TestOnlyALargeArrayGoesInAFileAndNoneIsLeft(t *testing.T) {
	scratch := Scratch{Dir: t.TempDir(), Least: 8000}
	arena := scratch.NewArena()
	defer arena.Free()
	for n, want := range map[int]bool{0: false, 999: false, 1000: true, 1 << 20: true} {
		values, err := Try[float64](arena, n)
		if err != nil || len(values) != n || InFile(values) != want {
			t.Fatalf("%d values: got %d, in a file: %v; %v", n, len(values), InFile(values), err)
		}
		if slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
			t.Errorf("%d values do not start as zeros", n)
		}
	}
	if left, _ := os.ReadDir(scratch.Dir); len(left) > 0 {
		t.Errorf("a kill would leave %v", left)
	}
}

func TestAFullDiskIsAnErrorWithACure(t *testing.T) {
	var before unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Setrlimit(unix.RLIMIT_FSIZE, &before) }()
	scratch := Scratch{Dir: t.TempDir()}
	_, tooLarge := Try[byte](scratch.NewArena(), 2<<20)
	for _, err := range []error{tooLarge, scratch.CheckSpace(1 << 60)} {
		if !framework.IsInput(err) || !strings.Contains(err.Error(), scratch.Dir+" has no room") ||
			!strings.Contains(err.Error(), "BT_CACHE") {
			t.Errorf("got %v", err)
		}
	}
	if values := In[byte](scratch.NewArena(), 2<<20); len(values) != 2<<20 || InFile(values) {
		t.Error("what memory can hold was not put there")
	}
}
