package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"unsafe"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cache"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// job is a fit or a scoring, as the store holds it.
type job struct {
	Model   framework.ModelRef
	Layout  framework.Layout
	Scaling *framework.Scaling
	// Values, Samples and Validation name files, which many jobs share. Only a fit has Validation.
	Values, Samples, Validation string
	Boundary                    float64
	Seed                        uint64
	State                       []byte
	// Needs is nil if any worker will do.
	Needs *needs
}

// needs are what a worker must have in common with the client in order to give the client's numbers.
type needs struct {
	BackEnd
	// Code is the plugin's fingerprint, and Files a hash of those that the parameters name.
	Code, Files string
}

// result is how a job ended. A model's failure is a result like any other, so that it is not retried.
type result struct {
	Fitted  framework.Fitted
	Scores  []float64
	Seconds float64
	Failure *protocol.Failure
	// Loaded is what the worker's plugin depended on, unless Unwatched says why that is not known.
	Loaded    []watch.Fact
	Unwatched string
}

func failed(err error) result { return result{Failure: protocol.NewFailure(err)} }

func hashFiles(paths []string) (string, error) {
	hash := sha256.New()
	err := cache.HashFiles(hash, paths)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// recast views a table's values as bytes, or the reverse. Every supported machine is little-endian.
func recast[To, From byte | float32](values []From) []To {
	length := uintptr(len(values)) * unsafe.Sizeof(From(0)) / unsafe.Sizeof(To(0))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), length)
}

// perform reads a job's samples and runs it. An error is the store's, and the job may be tried again.
func (j job) perform(
	ctx context.Context, files store, values []float32, runner framework.Runner, progress framework.Progress,
) (result, error) {
	var samples, validation framework.Examples
	if err := files.decode(ctx, j.Samples, &samples); err != nil {
		return result{}, err
	}
	samples.Table = &framework.Table{Layout: j.Layout, Values: values, Scaling: j.Scaling}
	if j.Validation == "" {
		scoring := framework.ScoreJob{Model: j.Model, State: j.State, Samples: samples.Samples}
		r := runner.Score(ctx, []framework.ScoreJob{scoring}, progress)[0]
		return result{Scores: r.Scores, Seconds: r.Seconds, Failure: protocol.NewFailure(r.Err)}, nil
	}
	if err := files.decode(ctx, j.Validation, &validation); err != nil {
		return result{}, err
	}
	validation.Table = samples.Table
	data := framework.Training{Train: samples, Validation: validation, Boundary: j.Boundary, Seed: j.Seed}
	r := runner.Fit(ctx, []framework.FitJob{{Model: j.Model, Data: data}}, progress)[0]
	return result{Fitted: r.Fitted, Seconds: r.Seconds, Failure: protocol.NewFailure(r.Err)}, nil
}
