package host

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// task is the threads that a job may use, and where it reports its progress.
type task struct {
	threads  int32
	progress func(done float64)
}

// nearlyDone is the progress past which a job's cores can be promised to the next.
const nearlyDone = 0.8

// coreBudget shares out cores, so that the last jobs of a list use those that the others have left.
type coreBudget struct {
	mutex                 sync.Mutex
	cores, slots, waiting int
}

func (b *coreBudget) acquire() (threads int, release func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	threads = max(1, b.cores/min(b.waiting, b.slots))
	b.cores -= threads
	b.slots--
	b.waiting--
	return threads, sync.OnceFunc(func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.cores += threads
		b.slots++
	})
}

// runAll runs jobs in parallel, the largest first so that none is left running alone at the end.
func runAll[Job, Result any](
	ctx context.Context, h *Host, jobs []Job, progress framework.Progress,
	size func(Job) int64, run func(context.Context, Job, task) Result, forGPU func(Job, *Result) gpuJob,
) []Result {
	if progress == nil {
		progress = func(int, float64) {}
	}
	order := make([]int, len(jobs))
	sizes := make([]int64, len(jobs))
	for i := range order {
		order[i] = i
		sizes[i] = size(jobs[i])
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	results := make([]Result, len(jobs))
	var gpuJobs []gpuJob
	var onCPU []int
	for _, i := range order {
		job := forGPU(jobs[i], &results[i])
		if job.ref.GPU != "" {
			job.progress = func(done float64) { progress(i, done) }
			gpuJobs = append(gpuJobs, job)
		} else {
			onCPU = append(onCPU, i)
		}
	}
	var onGPU sync.WaitGroup
	defer onGPU.Wait()
	onGPU.Go(func() { h.runOnGPU(ctx, gpuJobs) })

	var group errgroup.Group
	running := min(h.workers, len(onCPU))
	if running > 1 && h.autoWorkers {
		running = min(running, affordable(h.workers, large.FreeMemory(), sizes[onCPU[0]]))
	}
	group.SetLimit(running)
	cores := &coreBudget{cores: h.workers, slots: running, waiting: len(onCPU)}
	for _, i := range onCPU {
		group.Go(func() error {
			threads, release := cores.acquire()
			defer release()
			report := func(done float64) {
				if done > nearlyDone {
					release()
				}
				if done >= 0 && done < 1 {
					progress(i, done)
				}
			}
			results[i] = run(ctx, jobs[i], task{int32(threads), report})
			progress(i, 1)
			return nil
		})
	}
	_ = group.Wait() // Failures are in the results.
	if ctx.Err() != nil {
		h.pool.stopIdle()
	}
	return results
}

// run gives a job a process that its model may use, and a call to it.
func (h *Host) run(ctx context.Context, ref framework.ModelRef, t task, talk func(model, call) error) error {
	m, err := h.find(ctx, ref)
	if err != nil {
		return err
	}
	how := alone
	if m.independent {
		how = shared
	}
	return h.use(ctx, m.family, how, func(p *process) error {
		progress := func(_ int, done float64) { t.progress(done) }
		return p.withCall(1, progress, func(c call) error { return talk(m, c) })
	})
}

// Fit runs the jobs. Progress may be nil.
func (h *Host) Fit(ctx context.Context, jobs []framework.FitJob, progress framework.Progress) []framework.FitResult {
	files := h.newPayloadFiles(jobs)
	defer files.close()
	size := func(job framework.FitJob) int64 {
		table, n := job.Data.Train.Table, job.Data.Train.Len()+job.Data.Validation.Len()
		var m model
		family, _, _ := strings.Cut(job.Model.Use, "/")
		if _, described := h.models.Load(family); described {
			m, _ = h.find(ctx, job.Model) // The job reports any error.
		}
		_, maps := h.mappers.Load(family)
		return footprint(m.info, table, n, maps && table != nil && files.scratch.Takes(tableBytes(table, n)))
	}
	fit := func(ctx context.Context, job framework.FitJob, t task) framework.FitResult {
		defer files.release(job.Data)
		return h.fit(ctx, job, t, files)
	}
	return runAll(ctx, h, jobs, progress, size, fit, gpuFit)
}

func (h *Host) fit(
	ctx context.Context, job framework.FitJob, t task, files payloadFiles,
) (result framework.FitResult) {
	defer callDone(job.Done, &result)
	train, validation := job.Data.Train, job.Data.Validation
	result.Err = checkWindows(train.Table, train.Samples, validation.Samples)
	if result.Err != nil {
		return result
	}
	result.Err = h.run(ctx, job.Model, t, func(m model, c call) (err error) {
		frame, outgoing := fitRequest(m, job.Data, t.threads)
		if c.process.mapsFiles && files.scratch.Takes(int64(outgoing.Size())) {
			c.process.spent = true
			frame.File, err = files.pathOf(job.Data, &outgoing)
			if err != nil {
				return err
			}
		}
		result.Seconds, err = c.ask(frame, outgoing, func(reply *protocol.Result, payload *protocol.Payload) {
			result.Fitted = payload.Fitted(reply)
		})
		return err
	})
	return result
}

// fitRequest shows a model only the rows that its examples need.
func fitRequest(m model, data framework.Training, threads int32) (_ *protocol.Frame, outgoing protocol.PayloadBuilder) {
	runs, rows := compact(data.Train.Table, data.Train.Rows, data.Validation.Rows)
	request := &protocol.FitRequest{
		Threads: threads,
		Tables:  []*protocol.Table{outgoing.PutTable(data.Train.Table, runs)},
		Jobs:    []*protocol.FitJob{putFit(&outgoing, m, data, rows[0], rows[1])},
	}
	return &protocol.Frame{Header: &protocol.Frame_Fit{Fit: request}}, outgoing
}

// putFit is given the rows at which the examples end in the table that is sent.
func putFit(
	outgoing *protocol.PayloadBuilder, m model, data framework.Training, train, validation []int32,
) *protocol.FitJob {
	return &protocol.FitJob{
		Model:      m.request,
		Train:      outgoing.PutExamples(data.Train, train),
		Validation: outgoing.PutExamples(data.Validation, validation),
		Boundary:   data.Boundary,
		Seed:       data.Seed,
	}
}

// callDone hands a job's result to its Done, if it has one.
func callDone[Result any](done func(Result), result *Result) {
	if done != nil {
		done(*result)
	}
}
