package host

import (
	"context"
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// Score runs the jobs. Progress may be nil.
func (h *Host) Score(
	ctx context.Context, jobs []framework.ScoreJob, progress framework.Progress,
) []framework.ScoreResult {
	size := func(job framework.ScoreJob) int64 {
		// Scoring keeps nothing of a sample, as a net's training does not.
		return footprint(framework.ModelInfo{GPU: true}, job.Samples.Table, job.Samples.Len(), false)
	}
	total := 0
	for _, job := range jobs {
		total += job.Samples.Len()
	}
	score := func(ctx context.Context, job framework.ScoreJob, t task) framework.ScoreResult {
		// A job that has most of the samples will outlast the others, so it takes their cores from the start.
		share := float64(job.Samples.Len()) / float64(max(1, total))
		t.threads = max(t.threads, int32(math.Round(share*float64(h.workers))))
		return h.score(ctx, job, t)
	}
	return runAll(ctx, h, jobs, progress, size, score, gpuScoring)
}

func (h *Host) score(ctx context.Context, job framework.ScoreJob, t task) (ended framework.ScoreResult) {
	defer callDone(job.Done, &ended)
	if job.Samples.Len() == 0 {
		return framework.ScoreResult{}
	}
	if err := checkWindows(job.Samples.Table, job.Samples); err != nil {
		return framework.ScoreResult{Err: err}
	}
	var s scoring
	err := h.run(ctx, job.Model, t, func(m model, c call) error {
		var outgoing protocol.PayloadBuilder
		load := &protocol.LoadRequest{
			Threads: t.threads,
			Jobs:    []*protocol.LoadJob{{Model: m.request, State: protocol.Put(&outgoing, job.State)}},
		}
		if err := c.send(&protocol.Frame{Header: &protocol.Frame_Load{Load: load}}, outgoing); err != nil {
			return err
		}
		s = scoring{call: c, output: m.output}
		if m.independent {
			return s.inBulk(job.Samples)
		}
		return s.byDate(job.Samples)
	})
	if err != nil {
		s.scores = nil
	}
	return framework.ScoreResult{Scores: s.scores, Seconds: s.seconds, Err: err}
}

// scoring gathers a job's scores from a model that has been loaded.
type scoring struct {
	call
	output  framework.Output
	scores  []float64
	seconds float64
}

func (s *scoring) inBulk(samples framework.Samples) (err error) {
	var outgoing protocol.PayloadBuilder
	runs, rows := compact(samples.Table, samples.Rows)
	table := outgoing.PutTable(samples.Table, runs)
	request := scoreRequest(table, outgoing.PutSamples(samples, rows[0], new(protocol.Glossary)))
	s.scores, err = s.scoresOf(samples, &protocol.Frame{Header: &protocol.Frame_Score{Score: request}}, outgoing)
	return err
}

// byDate sends a date only when the scores of the one before are back, so that none can depend on a later bar.
func (s *scoring) byDate(samples framework.Samples) error {
	s.scores = make([]float64, 0, samples.Len())
	windows := rollingWindows{slots: map[int32]*slot{}, time: math.MinInt64}
	var sent protocol.Glossary
	for from, to := range samples.Dates {
		date := samples.Slice(from, to)
		if err := windows.advance(date); err != nil {
			return err
		}
		var outgoing protocol.PayloadBuilder
		table := outgoing.PutTable(date.Table, [][]float32{windows.values})
		request := scoreRequest(table, outgoing.PutSamples(date, windows.rows, &sent))
		request.Jobs[0].Fresh = protocol.Put(&outgoing, windows.fresh)
		scores, err := s.scoresOf(date, &protocol.Frame{Header: &protocol.Frame_Advance{Advance: request}}, outgoing)
		if err != nil {
			return fmt.Errorf("scoring %s: %w", date.Times[0], err)
		}
		s.scores = append(s.scores, scores...)
		s.progress(0, float64(to)/float64(samples.Len()))
	}
	return nil
}

func scoreRequest(table *protocol.Table, samples *protocol.Samples) *protocol.ScoreRequest {
	return &protocol.ScoreRequest{Tables: []*protocol.Table{table}, Jobs: []*protocol.Samples{samples}}
}

func (s *scoring) scoresOf(
	samples framework.Samples, request *protocol.Frame, outgoing protocol.PayloadBuilder,
) ([]float64, error) {
	var scores []float64
	seconds, err := s.ask(request, outgoing, func(reply *protocol.Result, payload *protocol.Payload) {
		scores = protocol.View[float64](payload, reply.Scores)
	})
	s.seconds += seconds
	if err != nil {
		return nil, err
	}
	return scores, checkScores(scores, samples, s.output)
}

func checkScores(scores []float64, samples framework.Samples, output framework.Output) error {
	if len(scores) != samples.Len() {
		return protocol.CountError(len(scores), samples)
	}
	for i, score := range scores {
		if math.IsNaN(score) || math.IsInf(score, 0) {
			return fmt.Errorf("the model gave %v for a sample of %s; a score must be finite", score, samples.Times[i])
		}
		if output != framework.Return && (score < 0 || score > 1) {
			return fmt.Errorf("the model gave %v for a sample of %s; a probability lies between 0 and 1, "+
				"and a model that predicts returns must declare so", score, samples.Times[i])
		}
	}
	return nil
}
