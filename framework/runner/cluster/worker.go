package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync/atomic"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// Worker runs a cluster's jobs on this machine.
type Worker struct {
	Options
	// Host has the plugins that jobs may use, the number of jobs to run at once, and the folders for large tables and
	// compiled kernels.
	Host host.Options
	// GPUTrial, if not nil, makes the worker take jobs for a GPU too. Its card must first pass this probe.
	GPUTrial *framework.Probe
	// Allowed lists the folders in which a model's parameters may name files.
	Allowed []string
	// Log is given a line for each job.
	Log io.Writer
}

// service is a Worker at work.
type service struct {
	Worker
	name   string
	files  store
	gate   *gate
	tables tableCache
	cores  corePool
	// hosts lends each job on the CPU a host of one process.
	hosts chan *host.Host
	// gpuHost is nil if the worker uses no GPU.
	gpuHost *host.Host
}

// Serve works until ctx ends. The jobs that it is running then go to other workers.
func (w Worker) Serve(ctx context.Context) error {
	gate, err := newGate(w)
	if err != nil {
		return err
	}
	server, files, err := w.connect(ctx, warningHandler{w.Log})
	if err != nil {
		return err
	}
	defer server.Close()
	machine, _ := os.Hostname() // It is only for messages.
	slots := cmp.Or(w.Host.Workers, runtime.GOMAXPROCS(0))
	s := &service{
		Worker: w,
		name:   fmt.Sprintf("%d@%s", os.Getpid(), machine),
		files:  files,
		gate:   gate,
		cores:  corePool{cores: max(slots, runtime.GOMAXPROCS(0)), slots: slots},
		tables: tableCache{scratchDir: w.Host.ScratchDir},
		hosts:  make(chan *host.Host, slots),
	}
	options := w.Host
	options.Watch = true
	options.Workers = 1
	for range slots {
		h := host.New(options)
		defer h.Close()
		s.hosts <- h
	}
	queues := map[string]int{w.Queue: slots}
	onGPU := ""
	if w.GPUTrial != nil {
		options.Workers = slots
		s.gpuHost = host.New(options)
		defer s.gpuHost.Close()
		trial := s.gpuHost.Probe(ctx, []framework.Probe{*w.GPUTrial})[0]
		if trial.Err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("--gpu: %w", trial.Err))
		}
		// A card runs one bundle at a time, so any others are left for other workers.
		queues[w.gpuQueue()] = 1
		onGPU = ", and jobs for its " + trial.GPU
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for queue, atOnce := range queues {
		listener := s.newListener(ctx, server, queue, atOnce, stop)
		if err := listener.Start(); err != nil {
			return w.cannotListen(err)
		}
		defer listener.Stop()
	}
	fmt.Fprintf(w.Log, "Worker %s (%s) takes jobs from the queue %q, %d at once%s\n",
		s.name, w.BackEnd.Kernels, w.Queue, slots, onGPU)
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return w.cannotListen(err)
	}
	return nil
}

func (s *service) newListener(
	ctx context.Context, server client.Client, queue string, atOnce int, onFatalError func(error),
) worker.Worker {
	listener := worker.New(server, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: atOnce,
		MaxHeartbeatThrottleInterval:       heartbeat,
		StickyScheduleToStartTimeout:       2 * heartbeat,
		BackgroundActivityContext:          ctx,
		WorkerStopTimeout:                  heartbeat,
		DeadlockDetectionTimeout:           lostAfter,
		OnFatalError:                       onFatalError,
	})
	listener.RegisterWorkflowWithOptions(runBatch, workflow.RegisterOptions{Name: batchWorkflow})
	listener.RegisterActivityWithOptions(s.run, activity.RegisterOptions{Name: jobActivity})
	listener.RegisterActivityWithOptions(s.files.discard, activity.RegisterOptions{Name: discardActivity})
	return listener
}

// run is the activity. It takes the name of a bundle's file, and gives that of its results.
func (s *service) run(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var done atomic.Pointer[float64]
	done.Store(new(0.0))
	go sendHeartbeats(ctx, func() float64 { return *done.Load() })

	got, err := s.work(ctx, name, func(share float64) { done.Store(&share) })
	if ctx.Err() != nil {
		return "", fmt.Errorf("the job was stopped on worker %s", s.name)
	}
	var data []byte
	if err == nil {
		data, err = encode(got)
	}
	name = nameOf(prefixOf(name), data)
	if err == nil {
		err = s.files.put(ctx, name, data)
	}
	if err != nil {
		return "", fmt.Errorf("worker %s: %w", s.name, err)
	}
	return name, nil
}

// warningHandler prints Temporal's warnings, but for the failed heartbeat by which a job learns that it is cancelled.
type warningHandler struct{ io.Writer }

func (warningHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}
func (t warningHandler) WithAttrs([]slog.Attr) slog.Handler { return t }
func (t warningHandler) WithGroup(string) slog.Handler      { return t }

func (t warningHandler) Handle(_ context.Context, record slog.Record) error {
	if strings.HasPrefix(record.Message, "RecordActivityHeartbeat") {
		return nil
	}
	line := "Temporal: " + record.Message
	for attr := range record.Attrs {
		if attr.Key == "Error" {
			line += " " + attr.Value.String()
		}
	}
	_, err := fmt.Fprintln(t, line)
	return err
}
