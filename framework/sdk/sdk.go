// Package sdk is all that the author of a plugin imports.
package sdk

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/part"
)

// The vocabulary of a model; package framework documents each.
//
//nolint:revive // One comment serves all these aliases.
type (
	Model    = framework.Model
	Scorer   = framework.Scorer
	Training = framework.Training
	Fitted   = framework.Fitted
	Epoch    = framework.Epoch
	Exhibit  = framework.Exhibit
	Samples  = framework.Samples
	Examples = framework.Examples
	Extra    = framework.Extra
	Layout   = framework.Layout
	Output   = framework.Output
	StopBy   = framework.StopBy
)

// The meanings of a score.
const (
	Probability = framework.Probability
	Return      = framework.Return
)

// The kinds of exhibit.
const (
	Filter     = framework.Filter
	Importance = framework.Importance
)

// Parallel calls work for 0 to n-1 on the job's threads, until one call fails or ctx ends.
func Parallel(ctx context.Context, n int, work func(i int) error) error {
	return parallel.Try(ctx, n, work)
}

// ParallelWith is Parallel for work that needs scratch space. Each thread calls newWorker once.
func ParallelWith(ctx context.Context, n int, newWorker func() func(i int) error) error {
	return parallel.TryWith(ctx, n, newWorker)
}

// Definition is a model or a strategy, as a plugin offers it.
type Definition struct {
	// Info has only its Spec for a strategy.
	Info     framework.ModelInfo
	part     part.Part[Model]
	strategy part.Part[Strategy]
}

// Define declares a model. The exported fields of defaults are its parameters, tagged as package part
// describes, and *P must implement Model.
func Define[P any](name, help string, defaults P, options ...Option) Definition {
	p := part.Define[Model](name, help, defaults)
	info := framework.ModelInfo{Spec: p.Spec, Output: Probability}
	for _, option := range options {
		option(&info)
	}
	return Definition{Info: info, part: p}
}

// New builds the model from a JSON object of parameters; those left out keep their defaults.
func (d Definition) New(params []byte) (Model, error) { return d.part.New(params) }

// Option declares something about a model; framework.ModelInfo documents each.
type Option func(*framework.ModelInfo)

// Independent claims that a score depends only on its own sample, and that no job affects another.
func Independent(info *framework.ModelInfo) { info.Independent = true }

// GPU lets `device: cuda` run the model, which must have a method UseGPU, as one that embeds nn.Params does.
// It claims what Independent does, and that the model reads nothing of a table but its own samples' windows.
func GPU(info *framework.ModelInfo) { info.GPU, info.Independent = true, true }

// PredictsReturn makes scores predicted returns or ranks, neutral at zero.
func PredictsReturn(info *framework.ModelInfo) { info.Output = Return }

// Unthresholded makes every score that is not neutral a call.
func Unthresholded(info *framework.ModelInfo) { info.Unthresholded = true }

// Missing says that the model can take NaN among its inputs. Any other is given 0 in its place.
func Missing(info *framework.ModelInfo) { info.Missing = true }

// Weighted says that the model uses Examples.Weights. Any other is given examples that are drawn by their weights.
func Weighted(info *framework.ModelInfo) { info.Weighted = true }

// WholeDates says that the model looks at a date's samples together, and so must be given all of them.
func WholeDates(info *framework.ModelInfo) { info.WholeDates = true }

// TrainSamples sets the default size of the training subsample.
func TrainSamples(n int) Option { return func(info *framework.ModelInfo) { info.TrainSamples = n } }

// Caveat adds a sentence to the caveats of every run that uses the model.
func Caveat(text string) Option { return func(info *framework.ModelInfo) { info.Caveat = text } }
