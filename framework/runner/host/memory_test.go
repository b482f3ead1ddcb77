package host

import (
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
)

func TestWorkersFitTheMemory(t *testing.T) {
	table := &framework.Table{
		Layout: framework.Layout{Window: 20, Channels: make([]string, 4)},
		Values: make([]float32, 4<<20),
	}
	job := footprint(framework.ModelInfo{}, table, 1<<20, false)
	if job != (64+32+32+192)<<20 || large.FreeMemory() < job {
		t.Fatalf("a million samples need %d of the %d bytes that are free", job, large.FreeMemory())
	}
	for free, want := range map[int64]int{-1: 1, 100 << 20: 1, 1 << 30: 2, 1 << 40: 16} {
		if got := affordable(16, free, job); got != want {
			t.Errorf("%d free bytes allow %d workers, want %d", free, got, want)
		}
	}
}

func TestTheLastJobTakesTheCoresThatAreLeft(t *testing.T) {
	cores := &coreBudget{cores: 2, slots: 2, waiting: 3}
	first, releaseFirst := cores.acquire()
	second, releaseSecond := cores.acquire()
	releaseFirst()
	releaseSecond()
	releaseSecond()
	if third, _ := cores.acquire(); first != 1 || second != 1 || third != 2 {
		t.Errorf("the jobs got %d, %d and %d threads", first, second, third)
	}
}
