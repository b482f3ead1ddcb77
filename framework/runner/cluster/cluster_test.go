package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cluster/clustertest"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// sameAsLocal checks that models see on the cluster exactly what they see here.
func sameAsLocal(t *testing.T, f fixture, count int) {
	fits := make([]framework.FitJob, count)
	scorings := []framework.ScoreJob{{Model: fitJob("{}").Model}}
	var done, complete atomic.Int64
	for i := range fits {
		fits[i] = fitJob("{}")
		fits[i].Data = framework.Training{
			Train:      examples(1, 5+i%9),
			Validation: examples(20, 20+i%3),
			Seed:       uint64(i),
			Boundary:   0.125,
		}
	}
	want := f.local.Fit(t.Context(), fits, nil)
	for i := range fits {
		fits[i].Done = func(framework.FitResult) { done.Add(1) }
	}
	for i, got := range f.Fit(t.Context(), fits, func(_ int, share float64) { complete.Add(int64(share)) }) {
		if got.Err != nil || got.Seconds <= 0 || !reflect.DeepEqual(got.Fitted, want[i].Fitted) {
			t.Fatalf("fit %d: got %+v, want %+v", i, got, want[i])
		}
		if i < 3 {
			scorings = append(scorings, framework.ScoreJob{
				Model:   fits[i].Model,
				State:   got.State,
				Samples: examples(30, 35+i).Samples,
			})
		}
	}
	wantScores := f.local.Score(t.Context(), scorings, nil)
	for i, got := range f.Score(t.Context(), scorings, nil) {
		if got.Err != nil || len(got.Scores) != scorings[i].Samples.Len() ||
			!slices.Equal(got.Scores, wantScores[i].Scores) {
			t.Errorf("scoring %d: got %+v, want %+v", i, got, wantScores[i])
		}
	}
	if done.Load() != int64(count) || complete.Load() != int64(count) {
		t.Errorf("of %d fits, %d were announced and %d completed", count, done.Load(), complete.Load())
	}
	if left := f.stored(t); left != 1 {
		t.Errorf("%d files are left, want the table", left)
	}
	f.discard(t.Context(), f.session)
	if f.stored(t) != 0 {
		t.Error("files are left")
	}
}

func TestManyJobsGiveLocalResultsInSmallHistories(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	serve(t, Worker{Options: options})
	f := dial(t, options)
	sameAsLocal(t, f, batchSize+10)
	eventually(t, "three workflows that have ended", func() bool {
		listed, err := f.server.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
			Query: fmt.Sprintf("TaskQueue = %q AND ExecutionStatus != 'Running'", options.Queue),
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range listed.Executions {
			if run.HistoryLength > 13*batchSize || run.HistorySizeBytes > 1<<20 {
				t.Fatalf("a history has %d events in %d bytes", run.HistoryLength, run.HistorySizeBytes)
			}
		}
		return len(listed.Executions) == 3
	})
}

func TestBucket(t *testing.T) {
	options := ownQueue(t)
	bucket := clustertest.Bucket(t)
	keys := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", keys)
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN", "AWS_PROFILE", "AWS_REGION"} {
		t.Setenv(name, "")
	}
	_, err := openStore(t.Context(), bucket)
	wantInput(t, err, "needs keys")
	write(t, keys,
		"[default]\naws_access_key_id = "+clustertest.AccessKey+"\naws_secret_access_key = "+clustertest.SecretKey+"\n")
	_, err = openStore(t.Context(), bucket+"-not")
	wantInput(t, err, "has no bucket")

	options.Store = bucket + "/some/prefix/"
	serve(t, Worker{Options: options})
	sameAsLocal(t, dial(t, options), 4)

	t.Setenv("AWS_ACCESS_KEY_ID", clustertest.AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
	if _, err := openStore(t.Context(), bucket); err == nil || strings.Contains(err.Error(), "mistyped") {
		t.Errorf("a wrong key gave %v", err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAModelsFailureIsNotRetriedAndStopsNoOther(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	log, _ := serve(t, Worker{Options: options})
	results := dial(t, options).Fit(t.Context(), []framework.FitJob{fitJob(`{"do": "fail"}`), fitJob("{}")}, nil)
	wantInput(t, results[0].Err, "no good")
	if results[1].Err != nil || strings.Count(log.String(), "Started") != 2 {
		t.Errorf("the other gave %v, and the worker said %s", results[1].Err, log)
	}
}

func TestWaitingProgressHandingOverAndCancelling(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	f, events := dial(t, options), new(transcript)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	quick := fitJob("{}")
	quick.Done = func(result framework.FitResult) { fmt.Fprintln(events, "done", result.Err) }
	ended := make(chan []framework.FitResult, 1)
	go func() {
		ended <- f.Fit(ctx, []framework.FitJob{fitJob(`{"do": "hang"}`), quick}, func(job int, done float64) {
			fmt.Fprintln(events, job, done)
		})
	}()
	f.warnings.await(t, "No worker is free")

	_, stop := serve(t, Worker{Options: options})
	events.await(t, "0 0.25")
	events.await(t, "done <nil>")
	stop()
	log, _ := serve(t, Worker{Options: options})
	log.await(t, "Started")

	cancel()
	if results := <-ended; !errors.Is(results[0].Err, context.Canceled) || results[1].Err != nil {
		t.Errorf("got %v and %v", results[0].Err, results[1].Err)
	}
	log.await(t, "Stopped")
}

func TestAWorkerWithAnotherStoreSaysSo(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	f := dial(t, options)
	options.Store = t.TempDir()
	serve(t, Worker{Options: options})
	if err := f.fit(t.Context(), "{}"); err == nil || !strings.Contains(err.Error(), "need the same --store") {
		t.Error(err)
	}
}

func TestAnUnlikeWorkerRefuses(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*Worker){
		`has no plugin "test"`:   func(w *Worker) { w.Host.Plugins = map[string]framework.Plugin{} },
		"is not the client's":    func(w *Worker) { w.Host.Plugins = plugins("other") },
		"its kernels are narrow": func(w *Worker) { w.BackEnd.Kernels = "narrow" },
		"BT_MODE=quick":          func(w *Worker) { w.BackEnd.Settings = []string{"BT_MODE=quick"} },
	} {
		w := Worker{Options: ownQueue(t)}
		f := dial(t, w.Options)
		change(&w)
		log, _ := serve(t, w)
		wantInput(t, f.fit(t.Context(), "{}"), want)
		if strings.Contains(log.String(), "Started") {
			t.Errorf("%s: the job ran", want)
		}
		f.AnyWorker = true
		if err := f.fit(t.Context(), "{}"); (err != nil) != strings.Contains(want, "no plugin") {
			t.Errorf("%s: with any worker, got %v", want, err)
		}
	}
}

func TestAWorkerNoticesThatItsPluginWasEdited(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	script := filepath.Join(t.TempDir(), "model.py")
	write(t, script, "first")
	serve(t, Worker{Options: options, Host: host.Options{Plugins: plugins(script)}})
	before, after := dial(t, options), dial(t, options)
	before.AnyWorker, after.AnyWorker = true, true
	if err := before.fit(t.Context(), "{}"); err != nil {
		t.Fatal(err)
	}
	write(t, script, "second")
	wantInput(t, after.fit(t.Context(), "{}"), "restart the worker")
}

func TestAJobNamesOnlyAllowedFiles(t *testing.T) {
	t.Parallel()
	options, dir := ownQueue(t), t.TempDir()
	allowed := filepath.Join(dir, "public")
	if err := os.Mkdir(allowed, 0o700); err != nil {
		t.Fatal(err)
	}
	inside := filepath.Join(allowed, "weights")
	outside := filepath.Join(dir, "public-not")
	write(t, inside, "1")
	write(t, outside, "2")
	f := dial(t, options)
	naming := func(path string) error { return f.fit(t.Context(), fmt.Sprintf(`{"file": %q}`, path)) }

	edited := make(chan error, 1)
	go func() { edited <- naming(inside) }()
	eventually(t, "a job with its table and samples", func() bool { return f.stored(t) == 4 })
	write(t, inside, "3")
	serve(t, Worker{Options: options, Allowed: []string{allowed}})
	wantInput(t, <-edited, "copy it again")

	if err := naming(inside); err != nil {
		t.Error(err)
	}
	refused := []string{outside, allowed + "/../public-not"}
	if link := filepath.Join(allowed, "link"); os.Symlink(outside, link) == nil {
		refused = append(refused, link)
	}
	for _, path := range refused {
		wantInput(t, naming(path), "--allow-path")
	}
}

func TestAWorkerWithAnotherCardRefusesOnlyThoseJobs(t *testing.T) {
	t.Parallel()
	options := ownQueue(t)
	trial := framework.Probe{Model: fitJob("{}").Model, Layout: table.Layout}
	serve(t, Worker{Options: options, GPUTrial: &trial})
	f := dial(t, options)
	probed := f.Runner.(framework.Prober).Probe(t.Context(), []framework.Probe{trial})[0]
	fits := []framework.FitJob{fitJob("{}"), fitJob("{}")}
	fits[0].Model.GPU = "older card"
	fits[1].Model.GPU = probed.GPU
	results := f.Fit(t.Context(), fits, nil)
	wantInput(t, results[0].Err, "its GPU is the pretend card and the run began on the older card")
	if probed.GPU != "pretend card" || results[1].Err != nil || len(results[1].State) == 0 {
		t.Errorf("the probe gave %+v, and the other job %+v", probed, results[1])
	}
}
