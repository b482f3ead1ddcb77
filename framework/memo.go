package framework

import "context"

// Memo keeps the results of work between runs. It may forget any of them.
type Memo interface {
	// Recall returns what was kept for some work, if neither this program nor its models have changed since.
	// The bytes are aligned for any number.
	Recall(ctx context.Context, work Work) ([]byte, bool)
	// Keep stores the pieces end to end.
	Keep(ctx context.Context, work Work, pieces ...[]byte)
}

// Work identifies a result.
type Work struct {
	Kind WorkKind
	// Inputs names everything that the result depends on, besides the program and the Models.
	Inputs string
	// Models are those that it came from, and Fits is how many of their fits it stands for.
	Models []ModelRef
	Fits   int
}

// WorkKind is a kind of result.
type WorkKind string

// The kinds of result.
const (
	CleanPrices WorkKind = "prices"
	Channel     WorkKind = "channel"
	Predictions WorkKind = "predictions"
	Measures    WorkKind = "measures"
)

// WorkKinds lists them all.
var WorkKinds = []WorkKind{CleanPrices, Channel, Predictions, Measures}
