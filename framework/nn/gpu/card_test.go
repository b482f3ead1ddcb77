package gpu

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/cuda"
	"github.com/candlebench/candlebench/framework/nn/cuda/cudatest"
)

// cacheDir lets the tests share one compilation.
var cacheDir string

func TestMain(m *testing.M) {
	cacheDir = must(os.MkdirTemp("", "bt-kernels"))
	defer os.RemoveAll(cacheDir)
	defer cudatest.Remove()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// emulate returns a function that counts the lines of the emulator's log that start with some text.
func emulate(t *testing.T) (count func(string) int) {
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv(cuda.LibrariesVariable, cudatest.Emulator(t))
	t.Setenv("CUDA_EMULATED_LOG", log)
	return func(start string) int {
		text, _ := os.ReadFile(log)
		return strings.Count("\n"+string(text), "\n"+start)
	}
}

var tiny = Net{
	Layout: framework.Layout{Window: 1, Channels: make([]string, 1)},
	Layers: []Layer{{Linear, 1, 2, 0}},
	Batch:  16,
}

// examples are a few, on a table of some bytes.
func examples(bytes int) framework.Examples {
	const n = 40
	table := &framework.Table{Layout: tiny.Layout, Values: make([]float32, bytes/4)}
	return framework.Examples{
		Samples: framework.Samples{
			Table: table,
			Rows:  make([]int32, n),
			Shift: make([]float32, n),
			Scale: make([]float32, n),
		},
		Classes: make([]uint8, n),
	}
}

// trainAll runs three epochs on each list, all at once.
func trainAll(t *testing.T, k *Kernel, lists ...framework.Examples) []error {
	var group sync.WaitGroup
	errs := make([]error, len(lists))
	// The card is held until all have arrived, so that the rounds are the same each time.
	k.card.queue.served = true
	for i, list := range lists {
		epochs := 0
		job := Job{
			Weights:      make([]float32, k.Weights),
			Learned:      make([]bool, k.Weights),
			Batch:        16,
			LearningRate: 0.1,
			Epochs:       3,
			Data:         framework.Training{Train: list, Progress: func(float64) {}},
			Ended: func(framework.Epoch, State) (bool, error) {
				epochs++
				return epochs < 3, nil
			},
		}
		group.Go(func() { errs[i] = k.Train(t.Context(), job) })
	}
	for arrived := 0; arrived < len(lists); runtime.Gosched() {
		k.card.queue.mutex.Lock()
		arrived = len(k.card.queue.arrived)
		k.card.queue.mutex.Unlock()
	}
	k.card.serve()
	group.Wait()
	return errs
}

func TestJobsShareLaunchesTablesAndExamples(t *testing.T) {
	count, card := emulate(t), must(Open())
	k := must(card.Kernel(tiny, cacheDir))
	list := examples(1 << 20)
	free, _, _ := card.device.Memory()
	for range 2 {
		if err := errors.Join(trainAll(t, k, slices.Repeat([]framework.Examples{list}, 7)...)...); err != nil {
			t.Fatal(err)
		}
	}
	must(k.Margins(t.Context(), make([]float32, k.Weights), list.Samples))
	if tables, lists, launches := count(fmt.Sprint("upload ",
		1<<20)), count("upload 640 "), count("launch 7 1"); tables != 1 || lists != 3 || launches != 6 {
		t.Errorf("%d tables and %d lists were sent, and there were %d launches of all the jobs; want 1, 3 and 6",
			tables, lists, launches)
	}
	// The first table is now garbage.
	runtime.GC()
	must(k.Margins(t.Context(), make([]float32, k.Weights), examples(16).Samples))
	if left, _, _ := card.device.Memory(); left != free-16 {
		t.Errorf("%d bytes are still taken, and the table has 16", free-left)
	}
}

func TestTeamsOfDifferentSizesRunSideBySide(t *testing.T) {
	count, card := emulate(t), must(Open())
	k := must(card.Kernel(tiny, cacheDir))
	var fits []*fit
	for _, batch := range []int{16, 32} {
		data := framework.Training{Train: examples(16)}
		f := &fit{kernel: k, Job: Job{Weights: make([]float32, k.Weights), Batch: batch, Data: data}}
		if err := f.admit(); err != nil {
			t.Fatal(err)
		}
		fits = append(fits, f)
	}
	launches, _ := assignBlocks(fits, card.Processors)
	for range 3 {
		if err := card.round(launches...); err != nil {
			t.Fatal(err)
		}
	}
	if count("launch 1 1") != 3 || count("launch 1 2") != 3 {
		t.Fatal("each round should launch a team of one and a team of two")
	}
	if count("queued") != 0 || count("stream") != 2 {
		t.Errorf("%d launches were queued, in %d streams; want none, in 2", count("queued"), count("stream"))
	}
}

func TestJobsWaitForMemory(t *testing.T) {
	count, card := emulate(t), must(Open())
	k := must(card.Kernel(tiny, cacheDir))
	free, total, _ := card.device.Memory()
	t.Setenv("CUDA_EMULATED_MEMORY", fmt.Sprint(total-free+reserve+5<<20))
	errs := trainAll(t, k, examples(2<<20), examples(2<<20), examples(6<<20), examples(2<<20), examples(2<<20))
	if !errors.Is(errs[2], cuda.ErrOutOfMemory) || !framework.IsInput(errs[2]) ||
		!strings.Contains(errs[2].Error(), "needs 6.3 MB more") {
		t.Errorf("the job that cannot fit gave %v", errs[2])
	}
	if err := errors.Join(slices.Delete(errs, 2, 3)...); err != nil || count("launch 3") > 0 {
		t.Errorf("the others gave %v, or three ran at once", err)
	}
}

func TestAJobDoesWithoutATeamRatherThanFail(t *testing.T) {
	emulate(t)
	card := must(Open())
	k := must(card.Kernel(tiny, cacheDir))
	list := examples(16)
	free, total, _ := card.device.Memory()
	for gradients, want := range map[int]int{1: 1, 3: 3} {
		t.Setenv("CUDA_EMULATED_MEMORY",
			fmt.Sprint(total-free+reserve+16+640+cuda.SizeOf[float32]((3+gradients)*k.Weights)))
		f := &fit{
			kernel: k,
			Job:    Job{Weights: make([]float32, k.Weights), Batch: 40, Data: framework.Training{Train: list}},
		}
		if err := f.admit(); err != nil || f.team != want {
			t.Errorf("with room for %d gradients the team is %d, and the error %v", gradients, f.team, err)
		}
		f.lease.release()
	}
}

func TestACrashEndsEveryJob(t *testing.T) {
	emulate(t)
	k := must(must(Open()).Kernel(tiny, cacheDir))
	t.Setenv("CUDA_EMULATED_FAULT", "2")
	for _, err := range trainAll(t, k, examples(16), examples(16)) {
		if err == nil ||
			err.Error() != "cannot run a kernel: an illegal memory access was encountered (CUDA error 700)" {
			t.Errorf("got %v", err)
		}
	}
}

func TestKernelsAreCached(t *testing.T) {
	count, dir := emulate(t), t.TempDir()
	want := func(compilations int, when string) {
		t.Helper()
		card := must(Open())
		if first := must(card.Kernel(tiny, dir)); first != must(card.Kernel(tiny, dir)) ||
			count("compile") != compilations {
			t.Fatalf("%s there have been %d compilations, want %d", when, count("compile"), compilations)
		}
	}
	want(1, "at first")
	want(1, "on the same card")
	if err := os.Truncate(must(filepath.Glob(filepath.Join(dir, "*", "kernel-*")))[0], 100); err != nil {
		t.Fatal(err)
	}
	want(2, "after damage")
	t.Setenv("CUDA_EMULATED_CAPABILITY", "86")
	want(3, "on another card")
	t.Setenv("CUDA_EMULATED_CAPABILITY", "990")
	if _, err := must(Open()).Kernel(tiny, dir); !framework.IsInput(err) ||
		!strings.Contains(err.Error(), "too new for that NVRTC") {
		t.Errorf("on a card of the future, got %v", err)
	}
}

func TestOpenRefuses(t *testing.T) {
	for want, setting := range map[string][2]string{
		"finds no GPU": {"PROCESSORS", "0"},
		"compute capability 7.5, and the kernels need 8.0": {"CAPABILITY", "75"},
		"the GPU is out of memory":                         {"MEMORY", "1000000"},
	} {
		t.Run(want, func(t *testing.T) {
			emulate(t)
			t.Setenv("CUDA_EMULATED_"+setting[0], setting[1])
			if _, err := Open(); !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}
