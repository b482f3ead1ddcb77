package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// work runs a bundle. An error is the store's or this machine's, and the bundle may be tried again.
func (s *service) work(ctx context.Context, name string, progress func(done float64)) ([]result, error) {
	var jobs []job
	if err := s.files.decode(ctx, name, &jobs); err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	h := s.gpuHost
	if !jobs[0].usesGPU() {
		h = <-s.hosts
		defer func() { s.hosts <- h }()
		cores, release := s.cores.acquire()
		defer release()
		h.SetCores(cores)
	}
	if h == nil {
		return nil, errors.New("it has no GPU; a worker's --queue must not be another queue's name with -gpu added")
	}

	results := make([]result, len(jobs))
	var admitted []job
	var places []int
	for i, refusal := range s.refusals(ctx, sessionOf(name), jobs, h) {
		if refusal != nil {
			fmt.Fprintf(s.Log, "Refused %q: %q\n", jobs[i].Model.Use, refusal)
			results[i] = failed(fmt.Errorf("worker %s refused the job: %w", s.name, refusal))
			continue
		}
		admitted = append(admitted, jobs[i])
		places = append(places, i)
	}
	if len(admitted) == 0 {
		return results, nil
	}
	got, err := s.perform(ctx, admitted, h, meanProgress(len(admitted), progress))
	for i := range got {
		got[i].noteLoaded(h, admitted[i].Model)
		results[places[i]] = got[i]
	}
	return results, err
}

// refusals has nil for each job that the worker will run.
func (s *service) refusals(ctx context.Context, session string, jobs []job, h *host.Host) []error {
	refusals := make([]error, len(jobs))
	// A bundle's jobs are mostly the seeds and folds of a few models.
	var verdicts sync.Map
	for i, j := range jobs {
		_, refusals[i] = once(&verdicts, fmt.Sprint(j.Model, j.Layout), func() (struct{}, error) {
			err := s.gate.admit(ctx, session, j, h)
			if err == nil {
				err = admitCard(ctx, j, h)
			}
			return struct{}{}, err
		})
	}
	return refusals
}

// perform runs jobs that are all of one kind, and logs them.
func (s *service) perform(
	ctx context.Context, jobs []job, h *host.Host, progress framework.Progress,
) ([]result, error) {
	if jobs[0].Kind == probing {
		return probeAll(ctx, jobs, h), nil
	}
	in := inputs{files: s.files, cache: &s.tables}
	defer in.release()
	data := make([]framework.Training, len(jobs))
	for i, j := range jobs {
		var err error
		data[i], err = in.read(ctx, j)
		if err != nil {
			return nil, err
		}
	}
	began := time.Now()
	for _, j := range jobs {
		fmt.Fprintf(s.Log, "Started %s\n", j.Model.Use)
	}
	runAll := fitAll
	if jobs[0].Kind == scoring {
		runAll = scoreAll
	}
	results := runAll(ctx, jobs, data, h, progress)
	for i, got := range results {
		outcome := "Finished"
		if ctx.Err() != nil {
			outcome = "Stopped"
		} else if got.Failure != nil {
			outcome = "Failed"
		}
		fmt.Fprintf(s.Log, "%s %s after %v\n", outcome, jobs[i].Model.Use, time.Since(began).Round(time.Millisecond))
	}
	return results, nil
}

func fitAll(
	ctx context.Context, jobs []job, data []framework.Training, h *host.Host, progress framework.Progress,
) (results []result) {
	fits := make([]framework.FitJob, len(jobs))
	for i, j := range jobs {
		fits[i] = framework.FitJob{Model: j.Model, Data: data[i]}
	}
	for _, r := range h.Fit(ctx, fits, progress) {
		results = append(results, result{Fitted: r.Fitted, Seconds: r.Seconds, Failure: protocol.NewFailure(r.Err)})
	}
	return results
}

func scoreAll(
	ctx context.Context, jobs []job, data []framework.Training, h *host.Host, progress framework.Progress,
) (results []result) {
	scorings := make([]framework.ScoreJob, len(jobs))
	for i, j := range jobs {
		scorings[i] = framework.ScoreJob{Model: j.Model, State: j.State, Samples: data[i].Train.Samples}
	}
	for _, r := range h.Score(ctx, scorings, progress) {
		results = append(results, result{Scores: r.Scores, Seconds: r.Seconds, Failure: protocol.NewFailure(r.Err)})
	}
	return results
}

func probeAll(ctx context.Context, jobs []job, h *host.Host) (results []result) {
	probes := make([]framework.Probe, len(jobs))
	for i, j := range jobs {
		probes[i] = framework.Probe{Model: j.Model, Layout: j.Layout}
	}
	for _, r := range h.Probe(ctx, probes) {
		results = append(results, result{GPU: r.GPU, Failure: protocol.NewFailure(r.Err)})
	}
	return results
}

// meanProgress reports the mean of several jobs' progress.
func meanProgress(jobs int, report func(done float64)) framework.Progress {
	var mutex sync.Mutex
	shares := make([]float64, jobs)
	sum := 0.0
	return func(job int, done float64) {
		mutex.Lock()
		defer mutex.Unlock()
		sum += done - shares[job]
		shares[job] = done
		report(sum / float64(jobs))
	}
}
