package sdk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// scoreBatch is the most samples that an independent model scores at once, between reports of progress.
const scoreBatch = 1 << 16

// scoring is one job, for as long as its call lasts.
type scoring struct {
	load   func() (Scorer, error)
	scorer Scorer
	// windows holds each symbol's latest window when scoring date by date.
	windows  framework.Table
	glossary protocol.Glossary
}

func (s *server) score(
	ctx context.Context, stream *protocol.Stream, request *protocol.LoadRequest, payload *protocol.Payload,
) error {
	runtime.GOMAXPROCS(int(request.Threads))
	jobs := make([]scoring, len(request.Jobs))
	for i, job := range request.Jobs {
		state := protocol.View[uint8](payload, job.State)
		jobs[i].load = func() (Scorer, error) {
			model, _, err := s.build(job.Model)
			if err != nil {
				return nil, err
			}
			return model.Load(state)
		}
	}
	err := payload.Err()
	for err == nil {
		err = s.answer(ctx, stream, jobs)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// answer replies to the next request for scores.
func (s *server) answer(ctx context.Context, stream *protocol.Stream, jobs []scoring) error {
	frame, payload, err := stream.Receive()
	if err != nil {
		return err
	}
	request := frame.GetScore()
	dated := frame.GetAdvance() != nil
	if dated {
		request = frame.GetAdvance()
	}
	if len(request.GetJobs()) != len(jobs) {
		return fmt.Errorf("expected samples for %d jobs, and got %T with %d",
			len(jobs), frame.Header, len(request.GetJobs()))
	}
	tables := s.tables(payload, request.GetTables())
	for i, sent := range request.GetJobs() {
		samples := payload.Samples(sent, tables, &jobs[i].glossary)
		fresh := protocol.View[int32](payload, sent.Fresh)
		batch := scoreBatch
		if err := payload.Err(); err != nil {
			return err
		}
		if dated {
			samples.Table = jobs[i].advance(samples, fresh)
			batch = samples.Len()
		}
		scores := make([]float64, samples.Len())
		seconds, err := supervise(func() error {
			return jobs[i].score(ctx, samples, scores, batch, reporter(stream, i))
		})
		var outgoing protocol.PayloadBuilder
		result := &protocol.Result{
			Job:     uint32(i),
			Seconds: seconds,
			Scores:  protocol.Put(&outgoing, scores),
			Failure: protocol.NewFailure(err),
		}
		if err := sendResult(stream, result, outgoing); err != nil {
			return err
		}
	}
	return nil
}

// advance pushes the new rows, which are all that the samples' table holds, into the symbols' windows.
func (s *scoring) advance(samples Samples, fresh []int32) *framework.Table {
	values := samples.Values
	channels := len(samples.Channels)
	s.windows.Layout = samples.Layout
	samples.Table = &s.windows
	for i, rows := range fresh {
		if missing := (int(samples.Rows[i])+1)*channels - len(s.windows.Values); missing > 0 {
			s.windows.Values = append(s.windows.Values, make([]float32, missing)...)
		}
		window := samples.Raw(i)
		kept := copy(window, window[int(rows)*channels:])
		values = values[copy(window[kept:], values):]
	}
	return &s.windows
}

func (s *scoring) score(
	ctx context.Context, samples Samples, into []float64, batch int, progress func(float64),
) (err error) {
	if s.scorer == nil {
		s.scorer, err = s.load()
		if err != nil {
			return err
		}
	}
	for from := 0; from < samples.Len(); from += batch {
		asked := samples.Slice(from, min(from+batch, samples.Len()))
		scores, err := s.scorer.Score(ctx, asked)
		if err != nil {
			return err
		}
		if len(scores) != asked.Len() {
			return protocol.CountError(len(scores), asked)
		}
		copy(into[from:], scores)
		progress(float64(from+len(scores)) / float64(samples.Len()))
	}
	return nil
}
