package framework

import (
	"cmp"
	"context"
	"encoding/json"
)

// Model is a way to predict, with its parameters set. It holds no fitted state: Fit returns that as bytes
// and Load reads it back, so any process can score what another fitted.
type Model interface {
	// Fit must give the same bytes for the same Training, on any number of threads, and stop soon after ctx ends.
	Fit(ctx context.Context, data Training) (Fitted, error)
	Load(state []byte) (Scorer, error)
}

// Scorer is a fitted model. It is called by one goroutine at a time.
type Scorer interface {
	// Score returns one score a sample: P(up), or a return if the model's Output says so.
	Score(ctx context.Context, samples Samples) ([]float64, error)
}

// Checker is optional: a Model uses it to refuse an input that it cannot work with, before anything is trained.
type Checker interface {
	Check(layout Layout) error
}

// Accelerated is optional: it is what a Model needs in order to declare ModelInfo.GPU.
type Accelerated interface {
	// UseGPU moves Check, Fit and Load to a GPU, and names all about it that decides their numbers. Several models'
	// Fit are then called at once. CacheDir is a folder for compiled code, or empty for none.
	UseGPU(cacheDir string) (gpu string, err error)
}

// Training is all that a model may learn from.
type Training struct {
	Train Examples
	// Validation is later than Train and on the same table. It may be empty.
	Validation Examples
	// Boundary is the return above which an example's class is up.
	Boundary float64
	// Seed is the only source of randomness that a model may use.
	Seed uint64
	// Progress reports the share of the fit that is done. Inside a model it is never nil.
	Progress func(done float64)
}

// Fitted is the result of a fit.
type Fitted struct {
	State []byte
	// Parameters counts the numbers that were learned.
	Parameters int
	// Epochs is the training curve, for models that have one.
	Epochs []Epoch
	// Notes are shown to the user as warnings.
	Notes []string
	// Exhibits are what the model learned, for the report to draw.
	Exhibits []Exhibit
}

// Exhibit is a grid of bars by channels that shows something a model learned.
type Exhibit struct {
	Name string      `json:"name"`
	Kind ExhibitKind `json:"kind"`
	// Channels names the grid's columns, usually as the samples' Layout does.
	Channels []string `json:"channels"`
	// Values holds the grid bar by bar, oldest first. An importance of the channels alone has one bar.
	Values []float64 `json:"values"`
}

// Bars counts the grid's rows.
func (e Exhibit) Bars() int { return len(e.Values) / len(e.Channels) }

// ExhibitKind says what an exhibit's values mean.
type ExhibitKind string

// The kinds of exhibit.
const (
	Filter     ExhibitKind = "filter"     // signed weights
	Importance ExhibitKind = "importance" // sizes, none negative
)

// Epoch is one pass over the training examples.
type Epoch struct {
	TrainLoss float64
	// ValidationLoss is NaN without validation examples.
	ValidationLoss float64
}

// Output says what a score means.
type Output string

// The meanings of a score.
const (
	Probability Output = "probability" // P(up); neutral at 0.5
	Return      Output = "return"      // a predicted return or rank; neutral at 0
)

// Neutral is the score that favours neither side.
func (o Output) Neutral() float64 {
	if o == Return {
		return 0
	}
	return 0.5
}

// ModelInfo is what a plugin says about one of its models.
type ModelInfo struct {
	Spec
	// Output is the meaning of its scores, Probability if empty. A parameter named "output" overrides it.
	Output Output
	// Independent claims that a score depends only on its own sample and the fitted state, and that no job
	// affects another. Such a model gets samples in bulk; any other gets them date by date, in a new process.
	Independent bool
	// GPU says that the model is Accelerated and Independent, and claims that it reads nothing of a table but its
	// own samples' windows. On a GPU the jobs of a run share whole tables, later bars included.
	GPU bool
	// TrainSamples is the default size of the training subsample, for a model whose cost is worse than
	// linear. Zero means all.
	TrainSamples int
	// Unthresholded makes every score that is not neutral a call.
	Unthresholded bool
	// Missing says that the model can take NaN among its inputs. Any other is given 0 in its place.
	Missing bool
	// Weighted says that the model uses Examples.Weights. Any other is given examples that are drawn by their weights.
	Weighted bool
	// WholeDates says that the model looks at a date's samples together. Each date that it is given, to fit or to
	// score, has all its samples, even those with no outcome. Unless it is Independent, it scores one date at a time.
	WholeDates bool
	// Caveat is a sentence on why the model's figures may mislead. Every run that uses the model repeats it.
	Caveat string
}

// OutputWith is the meaning of the model's scores under a JSON object of parameters.
func (m ModelInfo) OutputWith(params json.RawMessage) Output {
	var given map[string]any
	_ = json.Unmarshal(params, &given) // Parameters that cannot be read set nothing; building the model reports them.
	chosen, _ := given["output"].(string)
	for _, p := range m.Params {
		if byDefault, ok := p.Default.(string); ok && p.Name == "output" {
			chosen = cmp.Or(chosen, byDefault)
		}
	}
	return cmp.Or(Output(chosen), m.Output, Probability)
}

// WorkingBytes estimates the memory that a fit on some examples takes, besides their table. A net reads a batch at a
// time. Any other model is taken to keep two bytes for each value, as trees do.
func (m ModelInfo) WorkingBytes(layout Layout, examples int) int64 {
	const perExample = 32
	if m.GPU {
		return int64(examples) * perExample
	}
	return int64(examples) * int64(perExample+2*layout.Width())
}
