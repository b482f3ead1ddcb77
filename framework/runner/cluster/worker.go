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
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/candlebench/candlebench/framework/runner/host"
)

// Worker runs a cluster's jobs on this machine.
type Worker struct {
	Options
	// Host has the plugins that jobs may use, and the number of jobs to run at once.
	Host host.Options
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
	// hosts lends each job a host of one process, which therefore uses one thread.
	hosts chan *host.Host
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
		hosts:  make(chan *host.Host, slots),
	}
	for range slots {
		h := host.New(host.Options{
			Workers: 1, Plugins: w.Host.Plugins, Log: w.Host.Log, Watch: true, BuiltIn: w.Host.BuiltIn,
		})
		defer h.Close()
		s.hosts <- h
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	listener := worker.New(server, w.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: slots,
		MaxHeartbeatThrottleInterval:       heartbeat,
		StickyScheduleToStartTimeout:       2 * heartbeat,
		BackgroundActivityContext:          ctx,
		WorkerStopTimeout:                  heartbeat,
		DeadlockDetectionTimeout:           lostAfter,
		OnFatalError:                       stop,
	})
	listener.RegisterWorkflowWithOptions(runBatch, workflow.RegisterOptions{Name: batchWorkflow})
	listener.RegisterActivityWithOptions(s.run, activity.RegisterOptions{Name: jobActivity})
	listener.RegisterActivityWithOptions(files.discard, activity.RegisterOptions{Name: discardActivity})
	if err := listener.Start(); err != nil {
		return w.cannotListen(err)
	}
	defer listener.Stop()
	fmt.Fprintf(w.Log, "Worker %s (%s) takes jobs from the queue %q, %d at once\n",
		s.name, w.BackEnd.Kernels, w.Queue, slots)
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return w.cannotListen(err)
	}
	return nil
}

// run is the activity. It takes the name of a job's file, and gives that of its result.
func (s *service) run(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var done atomic.Pointer[float64]
	done.Store(new(0.0))
	go sendHeartbeats(ctx, func() float64 { return *done.Load() })

	got, err := s.work(ctx, name, func(_ int, share float64) { done.Store(&share) })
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

func (s *service) work(ctx context.Context, name string, progress func(int, float64)) (result, error) {
	var j job
	if err := s.files.decode(ctx, name, &j); err != nil {
		return result{}, err
	}
	h := <-s.hosts
	defer func() { s.hosts <- h }()
	if err := s.gate.admit(ctx, j, h); err != nil {
		fmt.Fprintf(s.Log, "Refused %q: %q\n", j.Model.Use, err)
		return failed(fmt.Errorf("worker %s refused the job: %w", s.name, err)), nil
	}
	values, release, err := s.tables.borrow(j.Values, func() ([]byte, error) { return s.files.get(ctx, j.Values) })
	if err != nil {
		return result{}, err
	}
	defer release()
	began := time.Now()
	fmt.Fprintf(s.Log, "Started %s\n", j.Model.Use)
	got, err := j.perform(ctx, s.files, values, h, progress)
	got.noteLoaded(h, j.Model)
	outcome := "Finished"
	if ctx.Err() != nil {
		outcome = "Stopped"
	} else if err != nil || got.Failure != nil {
		outcome = "Failed"
	}
	fmt.Fprintf(s.Log, "%s %s after %v\n", outcome, j.Model.Use, time.Since(began).Round(time.Millisecond))
	return got, err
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
