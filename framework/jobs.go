package framework

import (
	"context"
	"encoding/json"
)

// ModelRef names a model and sets its parameters.
type ModelRef struct {
	// Use is FAMILY/MODEL.
	Use string
	// Params is a JSON object that holds every parameter with a value.
	Params json.RawMessage
	// GPU is empty for the CPU, or else what a Prober has called the GPU that is to run the model.
	GPU string
}

// Probe asks whether a model can run on the GPU, with some layout of input.
type Probe struct {
	Model  ModelRef
	Layout Layout
}

// ProbeResult has the GPU's name, or why it cannot be used.
type ProbeResult struct {
	GPU string
	Err error
}

// Prober tries models that declare ModelInfo.GPU. Results are in the order of the probes.
type Prober interface {
	Probe(ctx context.Context, probes []Probe) []ProbeResult
}

// FitJob is one fit. Its samples may view a larger table; on the CPU, a Runner shows the model only the rows they need.
type FitJob struct {
	Model ModelRef
	// Data.Progress is ignored.
	Data Training
	// Done, if not nil, is called as soon as the job ends, from any goroutine.
	Done func(FitResult)
}

// FitResult is how a FitJob ended.
type FitResult struct {
	Fitted
	Seconds float64
	Err     error
}

// ScoreJob scores samples with a fitted model.
type ScoreJob struct {
	Model   ModelRef
	State   []byte
	Samples Samples
	// Done, if not nil, is called as soon as the job ends, from any goroutine.
	Done func(ScoreResult)
}

// ScoreResult is how a ScoreJob ended.
type ScoreResult struct {
	Scores  []float64
	Seconds float64
	Err     error
}

// Progress reports the share of a job that is done, and 1 when it ends. It is called from several goroutines.
type Progress func(job int, done float64)

// Runner runs lists of jobs. Results are in the order of the jobs, and one job's failure stops no other.
type Runner interface {
	// Models describes a family's models.
	Models(ctx context.Context, family string) ([]ModelInfo, error)
	// Check returns the model's objection to its parameters or to the layout, as an InputError.
	Check(ctx context.Context, model ModelRef, layout Layout) error
	Fit(ctx context.Context, jobs []FitJob, progress Progress) []FitResult
	Score(ctx context.Context, jobs []ScoreJob, progress Progress) []ScoreResult
}
