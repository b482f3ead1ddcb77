package cache

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
)

// Plugins is a Runner that can tell when a family's code, or anything that it loads, has changed. host.Host documents
// the methods.
type Plugins interface {
	framework.Runner
	Fingerprint(ctx context.Context, family string) (string, error)
	Reads(family string) []string
	Loaded(family string) ([]watch.Fact, error)
	Unchanged(family string, facts []watch.Fact) bool
}

// Runner runs only the jobs whose results its store lacks, and stores each as soon as it ends. A result that
// is reused took no Seconds. A store that cannot be written costs a warning and nothing else.
type Runner struct {
	Plugins
	store Store
	warn  func(string)

	// listing lets one list of jobs be keyed at a time.
	listing sync.Mutex
	keys    keyer
	reuse   Reuse

	// saved has the lists of facts that this run stored, checked whether each list holds, and uncached the families
	// that were warned of.
	saved, checked, uncached sync.Map
	// relied has each reliance of the results so far.
	relied sync.Map

	failure sync.Once
	written atomic.Int64
}

// Reuse counts the fits that were asked for, and those that the store had.
type Reuse struct{ Fits, Reused int }

// NewRunner is told of the back end: anything besides a job and its plugin's code that can change a result.
func NewRunner(plugins Plugins, store Store, backEnd string, warn func(string)) *Runner {
	return &Runner{
		Plugins: plugins,
		store:   store,
		warn:    warn,
		keys:    keyer{plugins: plugins, backEnd: backEnd, models: map[[3]string]modelHash{}},
	}
}

// Close prunes the store to its limit, if anything was added.
func (r *Runner) Close() Reuse {
	if r.written.Load() > 0 {
		r.prune()
	}
	return r.reuse
}

func (r *Runner) prune() {
	r.written.Store(0)
	_, err := r.store.Prune(r.store.Limit)
	r.note(err)
}

func (r *Runner) note(err error) {
	if err != nil {
		r.failure.Do(func() { r.warn(fmt.Sprintf("Some results will not be cached: %v.", err)) })
	}
}

func sizeOf(pieces [][]byte) (bytes int64) {
	for _, piece := range pieces {
		bytes += int64(len(piece))
	}
	return bytes
}

func (r *Runner) put(key string, pieces ...[]byte) {
	r.note(r.store.Put(key, pieces...))
	// One long run must not outgrow the limit by much either.
	if r.written.Add(sizeOf(pieces)+1) > max(r.store.Limit/4, 1<<20) {
		r.prune()
	}
}

// kind is what differs between fitting and scoring.
type kind[Job, Result any] struct {
	inputs func(Job) (framework.ModelRef, *framework.Table)
	key    func(xxh3.Uint128, Job) string
	decode func([]byte) (Result, bool)
	// saving returns the job, made to save its result if it succeeds.
	saving func(job Job, save func([]byte)) Job
	run    func(context.Context, []Job, framework.Progress) []Result
}

// run takes what results it can from the store, and runs the other jobs. It also returns how many were reused.
func run[Job, Result any](
	ctx context.Context, r *Runner, k kind[Job, Result], jobs []Job, progress framework.Progress,
) ([]Result, int) {
	results := make([]Result, len(jobs))
	keys := make([]string, len(jobs))
	found := make([]bool, len(jobs))
	models := make([]modelHash, len(jobs))
	tables := make([]*framework.Table, len(jobs))
	r.listing.Lock()
	for i, job := range jobs {
		var ref framework.ModelRef
		ref, tables[i] = k.inputs(job)
		models[i] = r.keys.model(ctx, ref)
		if ctx.Err() == nil {
			r.note(models[i].err)
		}
	}
	r.keys.prepare(tables)
	parallel.Each(len(jobs), func(i int) {
		if models[i].err != nil || ctx.Err() != nil {
			return
		}
		keys[i] = k.key(models[i].sum, jobs[i])
		data, ok := r.lookUp(models[i].family, keys[i])
		if ok {
			results[i], found[i] = k.decode(data)
		}
	})
	r.keys.views.Clear()
	r.listing.Unlock()

	var missing []Job
	var places []int
	for i, job := range jobs {
		if found[i] {
			progress(i, 1)
			continue
		}
		if keys[i] != "" {
			job = k.saving(job, func(data []byte) { r.save(models[i].family, keys[i], data) })
		}
		missing = append(missing, job)
		places = append(places, i)
	}
	report := func(job int, done float64) { progress(places[job], done) }
	for i, result := range k.run(ctx, missing, report) {
		results[places[i]] = result
	}
	return results, len(jobs) - len(missing)
}

// Fit implements framework.Runner. The jobs' own Done is not called.
func (r *Runner) Fit(ctx context.Context, jobs []framework.FitJob, progress framework.Progress) []framework.FitResult {
	fits := kind[framework.FitJob, framework.FitResult]{
		inputs: func(job framework.FitJob) (framework.ModelRef, *framework.Table) {
			return job.Model, job.Data.Train.Table
		},
		key: r.keys.fit,
		run: r.Plugins.Fit,
		decode: func(data []byte) (result framework.FitResult, ok bool) {
			err := gob.NewDecoder(bytes.NewReader(data)).Decode(&result.Fitted)
			return result, err == nil
		},
		saving: func(job framework.FitJob, save func([]byte)) framework.FitJob {
			job.Done = func(result framework.FitResult) {
				var data bytes.Buffer
				if result.Err == nil && gob.NewEncoder(&data).Encode(result.Fitted) == nil {
					save(data.Bytes())
				}
			}
			return job
		},
	}
	results, reused := run(ctx, r, fits, jobs, progress)
	r.listing.Lock()
	defer r.listing.Unlock()
	r.reuse.Fits += len(jobs)
	r.reuse.Reused += reused
	return results
}

// Score implements framework.Runner. The jobs' own Done is not called.
func (r *Runner) Score(
	ctx context.Context, jobs []framework.ScoreJob, progress framework.Progress,
) []framework.ScoreResult {
	scorings := kind[framework.ScoreJob, framework.ScoreResult]{
		inputs: func(job framework.ScoreJob) (framework.ModelRef, *framework.Table) {
			return job.Model, job.Samples.Table
		},
		key: r.keys.score,
		run: r.Plugins.Score,
		decode: func(data []byte) (framework.ScoreResult, bool) {
			scores := make([]float64, len(data)/8)
			copy(large.Bytes(scores), data)
			return framework.ScoreResult{Scores: scores}, true
		},
		saving: func(job framework.ScoreJob, save func([]byte)) framework.ScoreJob {
			job.Done = func(result framework.ScoreResult) {
				if result.Err == nil {
					save(large.Bytes(result.Scores))
				}
			}
			return job
		},
	}
	results, _ := run(ctx, r, scorings, jobs, progress)
	return results
}
