package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cache"
)

const (
	// batchSize bounds a workflow's history, to which a bundle adds at most a dozen events.
	batchSize     = 100
	batchesAtOnce = 10
	// tidyLimit is how long clearing up may take after an interruption.
	tidyLimit = 10 * time.Second
)

// Client is a connection to a cluster. Close it when done.
type Client struct {
	// AnyWorker accepts workers that may give other numbers than this machine would. Their results must not be cached.
	AnyWorker bool

	options Options
	server  client.Client
	files   store
	session string
	// listener runs the activities by which workflows reach this process.
	listener worker.Worker
	inboxes  sync.Map // from a workflow's ID to its inbox
	tables   uploadedTables
	lists    atomic.Int64
	loads    workerLoads

	warn   func(string)
	warned sync.Map
	// active is when a worker was last seen at one of the jobs.
	active atomic.Pointer[time.Time]
}

// Dial connects to the server and the store.
func Dial(ctx context.Context, options Options, warn func(string)) (*Client, error) {
	server, files, err := options.connect(ctx, slog.DiscardHandler)
	if err != nil {
		return nil, err
	}
	c := &Client{options: options, server: server, files: files, session: "bt-" + rand.Text() + "-", warn: warn}
	c.listener = worker.New(server, c.session, worker.Options{
		DisableWorkflowWorker:        true,
		MaxHeartbeatThrottleInterval: 2 * heartbeat,
	})
	c.listener.RegisterActivityWithOptions(c.attend, activity.RegisterOptions{Name: attendActivity})
	c.listener.RegisterActivityWithOptions(c.deliver, activity.RegisterOptions{Name: deliverActivity})
	if err := c.listener.Start(); err != nil {
		server.Close()
		return nil, options.cannotListen(err)
	}
	return c, nil
}

// Close removes the client's files from the store.
func (c *Client) Close() {
	c.discard(context.Background(), c.session)
	c.listener.Stop()
	c.server.Close()
}

// discard leaves what it has no time for to a later sweep.
func (c *Client) discard(ctx context.Context, prefix string) {
	ctx, cancel := context.WithTimeout(ctx, tidyLimit)
	defer cancel()
	if err := c.files.discard(ctx, prefix); err != nil && ctx.Err() == nil {
		c.warnOnce(fmt.Sprintf("Some files are left in the store %s: %v.", c.files.url, err))
	}
}

func (c *Client) warnOnce(message string) {
	_, repeated := c.warned.LoadOrStore(message, true)
	if !repeated {
		c.warn(message)
	}
}

// Runner runs jobs on the cluster. This machine's plugins describe and check the models, and say what code a worker
// must have. It is also a framework.Prober, of the workers' GPUs.
func (c *Client) Runner(local cache.Plugins) cache.Plugins { return runner{local, c} }

type runner struct {
	cache.Plugins
	client *Client
}

// task is a job that has yet to be stored.
type task struct {
	job
	samples    framework.Examples
	validation framework.Examples
	progress   func(done float64)
	// end is called once.
	end func(result, error)
}

func (r runner) Fit(ctx context.Context, jobs []framework.FitJob, progress framework.Progress) []framework.FitResult {
	results := make([]framework.FitResult, len(jobs))
	tasks := make([]task, len(jobs))
	for i, j := range jobs {
		tasks[i] = task{
			job:        job{Kind: fitting, Model: j.Model, Boundary: j.Data.Boundary, Seed: j.Data.Seed},
			samples:    j.Data.Train,
			validation: j.Data.Validation,
		}
		tasks[i].end = func(got result, err error) {
			results[i] = framework.FitResult{Fitted: got.Fitted, Seconds: got.Seconds, Err: err}
			if j.Done != nil {
				j.Done(results[i])
			}
		}
	}
	r.run(ctx, tasks, progress)
	return results
}

func (r runner) Score(
	ctx context.Context, jobs []framework.ScoreJob, progress framework.Progress,
) []framework.ScoreResult {
	results := make([]framework.ScoreResult, len(jobs))
	tasks := make([]task, len(jobs))
	for i, j := range jobs {
		tasks[i] = task{
			job:     job{Kind: scoring, Model: j.Model, State: j.State},
			samples: framework.Examples{Samples: j.Samples},
		}
		tasks[i].end = func(got result, err error) {
			results[i] = framework.ScoreResult{Scores: got.Scores, Seconds: got.Seconds, Err: err}
			if j.Done != nil {
				j.Done(results[i])
			}
		}
	}
	r.run(ctx, tasks, progress)
	return results
}

// run starts the largest jobs first, so that none is left running alone at the end.
func (r runner) run(ctx context.Context, tasks []task, progress framework.Progress) {
	if len(tasks) == 0 {
		return
	}
	for i := range tasks {
		tasks[i].progress = func(done float64) {
			if progress != nil {
				progress(i, done)
			}
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.samples.Len(), a.samples.Len()) })
	up := &uploader{runner: r, prefix: fmt.Sprintf("%s%d-", r.client.session, r.client.lists.Add(1))}
	var queues sync.WaitGroup
	onCPU, onGPU := bundle(tasks)
	queues.Go(func() { r.client.runQueue(ctx, r.client.options.Queue, up, onCPU) })
	queues.Go(func() { r.client.runQueue(ctx, r.client.options.gpuQueue(), up, onGPU) })
	queues.Wait()
	r.client.discard(ctx, up.prefix)
}

func (c *Client) runQueue(ctx context.Context, queue string, up *uploader, bundles [][]task) {
	var group errgroup.Group
	group.SetLimit(batchesAtOnce)
	for some := range slices.Chunk(bundles, batchSize) {
		stored := up.store(ctx, some)
		if len(stored) > 0 {
			group.Go(func() error {
				c.runBatch(ctx, queue, stored)
				return nil
			})
		}
	}
	_ = group.Wait() // Failures are in the results.
}

func (t task) finish(got result, err error) {
	t.end(got, cmp.Or(err, got.Failure.Err()))
	t.progress(1)
}
