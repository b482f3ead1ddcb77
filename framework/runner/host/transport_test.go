package host_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// sentAndMapped runs a test on a host that sends fits their examples, and on one that puts them all in files.
func sentAndMapped(t *testing.T, workers int, test func(*testing.T, *host.Host)) {
	t.Run("sent", func(t *testing.T) { test(t, start(t, host.Options{Workers: workers})) })
	t.Run("mapped", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("files are not mapped on Windows")
		}
		t.Setenv("BT_MEMORY", "1")
		scratch := filepath.Join(t.TempDir(), "scratch")
		test(t, start(t, host.Options{Workers: workers, ScratchDir: scratch}))
		if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
			t.Errorf("the folder of files was never made, or still holds %v: %v", left, err)
		}
	})
}

func TestEverySampleReadsTheSameInThePlugin(t *testing.T) { sentAndMapped(t, 2, checkEverySample) }

func checkEverySample(t *testing.T, h *host.Host) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		lives := make([]int, 1+random.IntN(6))
		for i := range lives {
			lives[i] = 1 + random.IntN(40)
		}
		share := random.Float64()
		s := market(lives, 1+random.IntN(6), 1+random.IntN(5), func(int, int) bool { return random.Float64() < share })
		want := digests(s)
		for _, mode := range modes {
			if got := score(t, h, ref(mode, ""), s); !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s: got %v, want %v", seed, mode, got, want)
			}
		}

		cut, all := random.IntN(s.Len()+1), labelled(s)
		data := framework.Training{
			Train:      labelled(s.Slice(0, cut)),
			Validation: labelled(s.Slice(cut, s.Len())),
			Boundary:   share,
			Seed:       ^seed,
		}
		got := fit(t, h, framework.FitJob{Model: ref("bulk", ""), Data: data})[0]
		if !slices.Equal(got.Digests, want) || !slices.Equal(got.Classes, all.Classes) ||
			!slices.Equal(got.Returns, all.Returns) ||
			got.Boundary != share || got.Seed != ^seed {
			t.Fatalf("seed %d: the fit saw other samples, outcomes or settings", seed)
		}
		needed := map[int]bool{}
		for _, row := range s.Rows {
			for back := range s.Window {
				needed[int(row)-back] = true
			}
		}
		if got.Table != len(needed)*len(s.Channels) {
			t.Fatalf("seed %d: the fit saw %d values for %d rows", seed, got.Table, len(needed))
		}
	}
}

func TestACheatFindsNoLaterBar(t *testing.T) { sentAndMapped(t, 1, checkForLaterBars) }

func checkForLaterBars(t *testing.T, h *host.Host) {
	s := market([]int{60, 25, 60}, 4, 2, func(_, day int) bool { return day <= 30 })
	for _, mode := range modes {
		if latest := fit(t, h, fitJob(ref(mode, ""), s))[0].Latest; int(latest) != 30 {
			t.Errorf("%s: a fit to day 30 saw day %v", mode, latest)
		}
	}
	if latest := slices.Max(score(t, h, ref("bulk", "peek"), s)); int(latest) != 30 {
		t.Errorf("scoring to day 30 in bulk saw day %v", latest)
	}
	for i, latest := range score(t, h, ref("dated", "peek"), s) {
		if day(int(latest)) != s.Times[i] {
			t.Fatalf("scoring %s saw %s", s.Times[i], day(int(latest)))
		}
	}
}

func TestRowsAndTableSizeHideHowLongASymbolLives(t *testing.T) {
	h := start(t, host.Options{})
	const samplesToDay11 = 3 * 10
	short := score(t, h, ref("dated", "shape"), market([]int{12, 40, 13}, 3, 2, everything))
	long := score(t, h, ref("dated", "shape"), market([]int{90, 12, 70}, 3, 2, everything))
	if diff := cmp.Diff(short[:samplesToDay11], long[:samplesToDay11]); diff != "" {
		t.Error(diff)
	}
}

func TestOneScorerLivesThroughAJob(t *testing.T) {
	got := score(t, start(t, host.Options{}), ref("dated", "calls"), small().Slice(0, 6))
	if want := []float64{1, 1, 2, 2, 3, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyIndependentModelsShareProcesses(t *testing.T) {
	bulk := fitJob(ref("bulk", ""), small())
	dated := fitJob(ref("dated", ""), small())
	got := fit(t, start(t, host.Options{Workers: 1}), bulk, bulk, dated, dated, bulk)
	pids := []int{got[0].Pid, got[1].Pid, got[2].Pid, got[3].Pid, got[4].Pid}
	if pids[0] != pids[1] || len(slices.Compact(slices.Sorted(slices.Values(pids)))) != 4 {
		t.Errorf("processes %v: only the first two should be the same", pids)
	}
}

func TestSpareWorkersBecomeThreads(t *testing.T) {
	h := start(t, host.Options{Workers: 4})
	for jobs, threads := range map[int]int{1: 4, 2: 2, 3: 1, 9: 1} {
		pids, fewest := map[int]bool{}, 4
		for _, got := range fit(t, h, slices.Repeat([]framework.FitJob{fitJob(ref("bulk", ""), small())}, jobs)...) {
			pids[got.Pid], fewest = true, min(fewest, got.Threads)
		}
		// The last jobs of a list may get more, from those that have ended.
		if fewest != threads || len(pids) > 4 {
			t.Errorf("%d jobs: %d threads in %d processes, want %d in at most 4", jobs, fewest, len(pids), threads)
		}
	}
}

func TestAJobWithMostOfTheSamplesScoresOnAllTheCores(t *testing.T) {
	h := start(t, host.Options{Workers: 2})
	jobs := []framework.ScoreJob{
		{Model: ref("bulk", "threads"), Samples: small()},
		{Model: ref("bulk", "threads"), Samples: market([]int{500}, 3, 2, everything)},
	}
	if large := h.Score(t.Context(), jobs, nil)[1]; large.Err != nil || large.Scores[0] != 2 {
		t.Errorf("got %v", large)
	}
}

func TestLongestJobsGoFirstAndReportProgress(t *testing.T) {
	var jobs []framework.FitJob
	for _, n := range []int{4, 12, 8} {
		jobs = append(jobs, fitJob(ref("bulk", ""), small().Slice(0, n)))
	}
	var reports [][2]float64
	results := start(t, host.Options{Workers: 1}).Fit(t.Context(), jobs, func(job int, done float64) {
		reports = append(reports, [2]float64{float64(job), done})
	})
	if diff := cmp.Diff([][2]float64{{1, 0.5}, {1, 1}, {2, 0.5}, {2, 1}, {0, 0.5}, {0, 1}}, reports); diff != "" {
		t.Error(diff)
	}
	if r := results[0]; r.Parameters != 3 || r.Notes[0] != "a note" || r.Epochs[0].TrainLoss != 0.7 ||
		!math.IsNaN(r.Epochs[0].ValidationLoss) || r.Seconds <= 0 {
		t.Errorf("got %+v", r)
	}
}

func TestWorkersChangeNoNumber(t *testing.T) {
	run := func(workers int) (scores []float64) {
		h := start(t, host.Options{Workers: workers})
		var fits []framework.FitJob
		for i := range 6 {
			fits = append(fits, fitJob(ref(modes[i%2], "random"), small().Slice(0, 4+i)))
			fits[i].Data.Seed = uint64(7 + i)
		}
		var jobs []framework.ScoreJob
		for i, result := range h.Fit(t.Context(), fits, nil) {
			jobs = append(jobs, framework.ScoreJob{
				Model:   fits[i].Model,
				State:   result.State,
				Samples: small().Slice(i, i+1),
			})
		}
		for _, result := range h.Score(t.Context(), jobs, nil) {
			scores = append(scores, result.Scores...)
		}
		return scores
	}
	one, four := run(1), run(4)
	if !slices.Equal(one, four) || len(slices.Compact(one)) != 6 {
		t.Errorf("one worker gave %v, and four %v", one, four)
	}
}

func TestFiftyMegabytesGoAndTenComeBack(t *testing.T) {
	s := market(slices.Repeat([]int{2520}, 500), 1, 10, everything)
	got := score(t, start(t, host.Options{}), ref("bulk", ""), s)
	if len(s.Values)*4 != 50_400_000 || len(got)*8 != 10_080_000 {
		t.Fatalf("%d values gave %d scores", len(s.Values), len(got))
	}
	for i := len(got) - 1; i >= 0; i -= 101 {
		if got[i] != digests(s.Slice(i, i+1))[0] {
			t.Fatalf("sample %d was misread", i)
		}
	}
}

func BenchmarkScore(b *testing.B) {
	s := market(slices.Repeat([]int{2769 + 19}, 500), 20, 4, everything)
	for _, mode := range modes {
		b.Run(mode, func(b *testing.B) {
			h := start(b, host.Options{Workers: 1})
			for b.Loop() {
				score(b, h, ref(mode, "nothing"), s)
			}
		})
	}
}

func BenchmarkFit(b *testing.B) {
	h := start(b, host.Options{Workers: 1})
	jobs := []framework.FitJob{
		fitJob(ref("bulk", "nothing"), market(slices.Repeat([]int{2200}, 500), 20, 4, everything)),
	}
	b.ReportAllocs()
	for b.Loop() {
		if err := h.Fit(b.Context(), jobs, nil)[0].Err; err != nil {
			b.Fatal(err)
		}
	}
}
