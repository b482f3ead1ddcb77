// Package cudatest lets tests run kernels with no GPU. It builds stand-ins for NVIDIA's driver and NVRTC, which
// compile a kernel for this CPU, and run its threads in turn and in a different order each time.
//
// The stand-ins are built on NVIDIA's own headers, and pass every kernel through the real NVRTC first. They show
// that a kernel's arithmetic, indices and barriers are right. They say nothing of its speed, nor of a card's caches.
//
// These environment variables change the emulated card:
//
//	CUDA_EMULATED_CAPABILITY, _PROCESSORS, _SHARED, _MEMORY   its limits, the last two in bytes
//	CUDA_EMULATED_FAULT   1 for wrong products, 2 for a kernel that crashes
//	CUDA_EMULATED_LOCK    a file whose lock lets only one process at a time use the card
//	CUDA_EMULATED_LOG     a file that gets a line for each compilation, upload, stream and launch,
//	                      and for each launch that is queued behind another in its stream
package cudatest

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/candlebench/candlebench/framework/nn/cuda"
)

//go:embed emulator
var sources embed.FS

// Toolkit returns $BT_TEST_CUDA: a folder with CUDA's include and lib. Without it the test is skipped, or fails in CI.
func Toolkit(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv("BT_TEST_CUDA")
	switch {
	case !cuda.Supported || runtime.GOARCH != "amd64":
		tb.Skip("kernels are tested without a GPU only on linux/amd64")
	case dir == "" && os.Getenv("CI") != "":
		tb.Fatal("BT_TEST_CUDA must name the folder of CUDA's headers and NVRTC")
	case dir == "":
		tb.Skip("set BT_TEST_CUDA to test kernels without a GPU")
	}
	return dir
}

var built struct {
	sync.Once
	dir string
	err error
}

// Emulator returns the folder of the stand-ins, for cuda.LibrariesVariable. TestMain must call Remove.
func Emulator(tb testing.TB) string {
	tb.Helper()
	toolkit := Toolkit(tb)
	HasCard() // Its answer must be settled before it could find the emulator.
	built.Do(func() {
		//nolint:usetesting // All the tests share it.
		built.dir, built.err = os.MkdirTemp("", "bt-cuda")
		if built.err == nil {
			built.err = errors.Join(os.CopyFS(built.dir, sources),
				compile(toolkit, "libcuda.so.1", "driver.cpp", "blocks.cpp"),
				compile(toolkit, fmt.Sprint("libnvrtc.so.", cuda.LatestRelease), "nvrtc.cpp"))
		}
	})
	if built.err != nil {
		tb.Fatal(built.err)
	}
	return built.dir
}

func compile(toolkit, library string, files ...string) error {
	dir := filepath.Join(built.dir, "emulator")
	cmd := exec.Command("g++", append(files, "-std=c++17", "-O3", "-march=native", "-Wall", "-Werror", "-shared",
		"-fPIC", "-Wl,-Bsymbolic",
		"-I"+filepath.Join(toolkit, "include"), fmt.Sprintf("-DSOURCES=%q", dir),
		fmt.Sprintf("-DREAL=%q", filepath.Join(toolkit, "lib", library)),
		"-o", filepath.Join(built.dir, library))...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the emulator: %w\n%s", err, out)
	}
	return nil
}

// Remove deletes what Emulator built.
func Remove() { _ = os.RemoveAll(built.dir) }

// HasCard says whether this machine has a real GPU that the kernels can run on, and NVRTC.
var HasCard = sync.OnceValue(func() bool {
	device, err := cuda.Open()
	if err == nil {
		_, err = cuda.OpenCompiler(device.Release)
	}
	return err == nil && device.Capability >= cuda.LeastCapability
})

// Libraries returns the value of cuda.LibrariesVariable that gives the real card if there is one, or else the emulator.
func Libraries(tb testing.TB) string {
	tb.Helper()
	if HasCard() {
		return os.Getenv(cuda.LibrariesVariable)
	}
	return Emulator(tb)
}
