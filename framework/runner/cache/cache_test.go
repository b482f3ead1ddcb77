package cache

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
)

// counting fits a job to its seed, fails the seed 13, and scores by the state.
type counting struct {
	framework.Runner
	code string
	ran  int
}

func (c *counting) Fingerprint(context.Context, string) (string, error) { return c.code, nil }

func (*counting) Reads(string) []string { return nil }

func (*counting) Loaded(string) ([]watch.Fact, error) { return nil, nil }

func (*counting) Unchanged(string, []watch.Fact) bool { return true }

func (*counting) Models(context.Context, string) ([]framework.ModelInfo, error) {
	files := framework.Param{Name: "files", Kind: framework.List, Elem: &framework.Param{Kind: framework.Path}}
	return []framework.ModelInfo{{Spec: framework.Spec{Name: "m", Params: []framework.Param{files}}}}, nil
}

func (c *counting) Fit(
	_ context.Context, jobs []framework.FitJob, _ framework.Progress,
) (results []framework.FitResult) {
	for _, job := range jobs {
		result := framework.FitResult{
			Fitted: framework.Fitted{
				State:  []byte{byte(job.Data.Seed)},
				Epochs: []framework.Epoch{{ValidationLoss: math.NaN()}},
			},
			Seconds: 1,
		}
		c.ran++
		if job.Data.Seed == 13 {
			result.Err = errors.New("unlucky")
		}
		results = append(results, result)
		if job.Done != nil {
			job.Done(result)
		}
	}
	return results
}

func (c *counting) Score(
	_ context.Context, jobs []framework.ScoreJob, _ framework.Progress,
) (results []framework.ScoreResult) {
	for _, job := range jobs {
		c.ran++
		results = append(results, framework.ScoreResult{Scores: []float64{float64(job.State[0]), 0.1}})
		job.Done(results[len(results)-1])
	}
	return results
}

// newJob has two samples of two rows, after some rows that no sample uses.
func newJob(unused int) framework.FitJob {
	table := &framework.Table{
		Layout:  framework.Layout{Channels: []string{"close"}, Window: 2},
		Values:  append(make([]float32, unused), 1, 2, 3, 99),
		Scaling: &framework.Scaling{Centre: []float32{0}, Scale: []float32{1}, Limit: 5},
	}
	examples := func(row int) framework.Examples {
		samples := framework.Samples{
			Table:   table,
			Rows:    []int32{int32(unused + row)},
			Shift:   []float32{0},
			Scale:   []float32{1},
			Times:   []framework.Time{5},
			Symbols: []int32{0},
			Names:   []string{"A"},
			Extras:  []framework.Extra{{Name: "sector", Categories: []string{"oil", "gas"}, Values: []float64{0}}},
		}
		return framework.Examples{Samples: samples, Classes: []uint8{1}, Returns: []float32{0.1}, Weights: []float32{1}}
	}
	return framework.FitJob{
		Model: framework.ModelRef{Use: "f/m", Params: []byte(`{}`)},
		Data:  framework.Training{Train: examples(1), Validation: examples(2), Seed: 7},
	}
}

type world struct {
	store         Store
	code, backEnd string
	warnings      []string
}

func newWorld(t *testing.T) *world { return &world{store: Store{t.TempDir(), 1 << 30}} }

// runs reports how many jobs a new process would have to run.
func (w *world) runs(t *testing.T, jobs ...framework.FitJob) int {
	plugins := &counting{code: w.code}
	runner := NewRunner(plugins, w.store, w.backEnd, func(warning string) { w.warnings = append(w.warnings, warning) })
	defer runner.Close()
	for i, result := range runner.Fit(t.Context(), jobs, func(int, float64) {}) {
		if seed := jobs[i].Data.Seed; !slices.Equal(result.State, []byte{byte(seed)}) ||
			(result.Err != nil) != (seed == 13) || !math.IsNaN(result.Epochs[0].ValidationLoss) {
			t.Errorf("job %d gave %+v", i, result)
		}
	}
	return plugins.ran
}

func TestTheKeyCoversEveryInputAndNothingElse(t *testing.T) {
	for name, change := range map[string]func(*world, *framework.FitJob){
		"code":       func(w *world, _ *framework.FitJob) { w.code = "new" },
		"back end":   func(w *world, _ *framework.FitJob) { w.backEnd = "new" },
		"model":      func(_ *world, j *framework.FitJob) { j.Model.Use = "f/n" },
		"parameter":  func(_ *world, j *framework.FitJob) { j.Model.Params = []byte(`{"a":1}`) },
		"seed":       func(_ *world, j *framework.FitJob) { j.Data.Seed++ },
		"boundary":   func(_ *world, j *framework.FitJob) { j.Data.Boundary = 1e-12 },
		"old price":  func(_ *world, j *framework.FitJob) { j.Data.Train.Values[0]++ },
		"last price": func(_ *world, j *framework.FitJob) { j.Data.Train.Values[2]++ },
		"channel":    func(_ *world, j *framework.FitJob) { j.Data.Train.Channels[0] = "open" },
		"shift":      func(_ *world, j *framework.FitJob) { j.Data.Train.Shift[0]++ },
		"scale":      func(_ *world, j *framework.FitJob) { j.Data.Validation.Scale[0]++ },
		"time":       func(_ *world, j *framework.FitJob) { j.Data.Train.Times[0]++ },
		"symbol":     func(_ *world, j *framework.FitJob) { j.Data.Train.Symbols[0]++ },
		"class":      func(_ *world, j *framework.FitJob) { j.Data.Validation.Classes[0] = 0 },
		"return":     func(_ *world, j *framework.FitJob) { j.Data.Train.Returns[0]++ },
		"weight":     func(_ *world, j *framework.FitJob) { j.Data.Train.Weights[0]++ },
		"name":       func(_ *world, j *framework.FitJob) { j.Data.Train.Names[0] = "B" },
		"extra":      func(_ *world, j *framework.FitJob) { j.Data.Train.Extras[0].Name = "industry" },
		"its value":  func(_ *world, j *framework.FitJob) { j.Data.Train.Extras[0].Values[0] = math.NaN() },
		"category":   func(_ *world, j *framework.FitJob) { j.Data.Train.Extras[0].Categories[0] = "tin" },
		"centre":     func(_ *world, j *framework.FitJob) { j.Data.Train.Scaling.Centre[0] = 1e-9 },
		"fill":       func(_ *world, j *framework.FitJob) { j.Data.Train.Scaling.Fill = true },
	} {
		w := newWorld(t)
		job := newJob(0)
		moved := newJob(3)
		moved.Data.Train.Values[6]++
		moved.Data.Train.Names = []string{"A", "listed later"}
		moved.Data.Train.Extras[0].Categories = []string{"oil", "known later"}
		if first, again := w.runs(t, job), w.runs(t, moved); first != 1 || again != 0 {
			t.Fatalf("ran %d jobs, then %d with the rows moved and a later one changed", first, again)
		}
		change(w, &job)
		if w.runs(t, job) != 1 {
			t.Errorf("a changed %s gave a stale result", name)
		}
	}
}

func TestJobsOnTheSameSamplesDifferByTheirScaling(t *testing.T) {
	w := newWorld(t)
	job := newJob(0)
	other := job
	other.Data.Train.Table = &framework.Table{Layout: job.Data.Train.Layout, Values: job.Data.Train.Values}
	if first, second := w.runs(t, job), w.runs(t, job, other); first != 1 || second != 1 {
		t.Errorf("ran %d jobs, then %d", first, second)
	}
}

func TestAFileThatAParameterNamesIsAnInput(t *testing.T) {
	w := newWorld(t)
	job := newJob(0)
	path := filepath.Join(t.TempDir(), "weights")
	job.Model.Params = fmt.Appendf(nil, `{"files": [%q]}`, path)
	var runs []int
	for _, text := range []string{"a", "a", "b"} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		runs = append(runs, w.runs(t, job))
	}
	if !slices.Equal(runs, []int{1, 0, 1}) {
		t.Errorf("ran %v", runs)
	}
}

func seeded(seeds ...uint64) (jobs []framework.FitJob) {
	for _, seed := range seeds {
		jobs = append(jobs, newJob(0))
		jobs[len(jobs)-1].Data.Seed = seed
	}
	return jobs
}

func TestOnlyWhatIsMissingOrDamagedRuns(t *testing.T) {
	w := newWorld(t)
	if first, second := w.runs(t, seeded(1, 13, 2)...), w.runs(t, seeded(3, 2, 13, 1)...); first != 3 || second != 2 {
		t.Errorf("ran %d, then %d", first, second)
	}
	files, _ := filepath.Glob(filepath.Join(w.store.entries(), "*"))
	if err := errors.Join(os.Truncate(files[0], 5), os.Rename(files[1], files[2])); err != nil {
		t.Fatal(err)
	}
	if damaged, mended := w.runs(t, seeded(1, 2, 3)...), w.runs(t, seeded(1, 2, 3)...); damaged != 3 || mended != 0 ||
		len(w.warnings) > 0 {
		t.Errorf("ran %d, then %d; %q", damaged, mended, w.warnings)
	}
}

func TestScoresDependOnTheState(t *testing.T) {
	plugins, fit := new(counting), newJob(0)
	runner := NewRunner(plugins, newWorld(t).store, "", nil)
	for _, state := range []byte{1, 1, 2} {
		got := runner.Score(t.Context(),
			[]framework.ScoreJob{{Model: fit.Model, State: []byte{state}, Samples: fit.Data.Train.Samples}},
			func(int, float64) {})
		if !slices.Equal(got[0].Scores, []float64{float64(state), 0.1}) {
			t.Errorf("got %v", got)
		}
	}
	if plugins.ran != 2 {
		t.Errorf("ran %d", plugins.ran)
	}
}

func TestAStoreThatCannotBeWrittenCostsOneWarning(t *testing.T) {
	w := newWorld(t)
	if err := os.WriteFile(w.store.entries(), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if ran := w.runs(t, seeded(1, 2)...); ran != 2 || len(w.warnings) != 1 {
		t.Errorf("ran %d; %q", ran, w.warnings)
	}
}

func TestRunsAtOnceWhilePruning(t *testing.T) {
	store := Store{t.TempDir(), 600}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			w := &world{store: store}
			for range 20 {
				w.runs(t, seeded(1, 2, 3, 4, 5, 6)...)
			}
			if len(w.warnings) > 0 {
				t.Error(w.warnings)
			}
		})
	}
	group.Wait()
}

func TestPruningTakesTheLeastRecentlyUsedAndOnlyOurs(t *testing.T) {
	store := newWorld(t).store
	key := func(n int) string { return fmt.Sprintf("fit-%032d", n) }
	for i, name := range []string{key(1), key(2), key(3), key(4) + ".123", "notes"} {
		then := time.Now().Add(time.Duration(i-10) * time.Hour)
		if err := errors.Join(store.Put(name, make([]byte, 84)),
			os.Chtimes(filepath.Join(store.entries(), name), then, then)); err != nil {
			t.Fatal(err)
		}
	}
	store.Get(key(1))
	usage, err := store.Prune(300)
	left, _ := os.ReadDir(store.entries())
	if err != nil || usage != (Usage{Fits: 3, Bytes: 300}) || len(left) != 4 {
		t.Fatalf("%+v, %v, %v", usage, left, err)
	}
	_, err = store.Prune(250)
	if _, kept := store.Get(key(2)); kept || err != nil {
		t.Error("the oldest entry was kept", err)
	}
}
