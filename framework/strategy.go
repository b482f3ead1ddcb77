package framework

import (
	"context"
	"encoding/json"
	"math"
)

// Strategy turns one step's scores into weights. The simulator owns timing, limits and overlapping horizons.
// Each simulation builds its own Strategy and calls it once a step, in order.
type Strategy interface {
	// Weights appends the positions wanted to dst, which is empty, naming each symbol at most once.
	Weights(day *Decision, dst []Weight) ([]Weight, error)
}

// Additive is optional. It marks a Strategy whose weights are shares of the starting capital, whatever has been
// won or lost since. Such an account has no default cap on weights, and goes on trading after it is ruined.
type Additive interface {
	Additive()
}

// Ranking is optional. It marks a Strategy that ranks the scores, whatever the threshold. It is asked only on
// dates that have scores, and its positions are held until then. Results describe those in place of the calls.
type Ranking interface {
	Ranking()
}

// Traits say how a Strategy is to be run. Their zero value suits one that follows the calls.
type Traits struct {
	// Additive and Ranking are as the interfaces.
	Additive, Ranking bool
	// Whole says that each decision is the whole portfolio, and not one of several that overlap for the label's
	// horizon. A holding that it gives the very weight that it has keeps its shares.
	Whole bool
	// LongOnly says that it never shorts, so that to be neutral is to match the universe.
	LongOnly bool
	// Literal says that the scores are weights, and so are not probabilities unless the config says so.
	Literal bool
	// MaxWeight raises the default cap on a name to what the strategy means to hold.
	MaxWeight float64
	// Slow says that a simulation takes seconds, so that fewer are spent on precision.
	Slow bool
	// Groups asks for the config's features.groups among Decision.Inputs.
	Groups bool
	// Formulas are what it reads through Decision.Input, by name.
	Formulas Named[string]
}

// Declarer is optional: a Strategy uses it to give its traits, which may depend on its parameters.
type Declarer interface {
	Traits() Traits
}

// TraitsOf gathers what a strategy says of itself.
func TraitsOf(strategy Strategy) (traits Traits) {
	if declarer, declares := strategy.(Declarer); declares {
		traits = declarer.Traits()
	}
	_, additive := strategy.(Additive)
	_, ranks := strategy.(Ranking)
	traits.Additive = traits.Additive || additive
	traits.Ranking = traits.Ranking || ranks
	return traits
}

// Process is optional: a Strategy that holds something for the length of a simulation, such as a plugin's process,
// is started before its first decision and closed after its last.
type Process interface {
	Start(ctx context.Context) error
	Close() error
}

// StrategyHost knows the strategies that plugins serve.
type StrategyHost interface {
	// Strategies describes a family's strategies.
	Strategies(ctx context.Context, family string) ([]Spec, error)
	// Strategy builds one of them, which has no process until it is started.
	Strategy(ctx context.Context, family, name string, params json.RawMessage) (Strategy, error)
}

// Decision is what is known at the close of one step. Its slices must not be changed or kept.
type Decision struct {
	Time Time
	// Scores has every symbol scored at this step, in order of name.
	Scores []Score
	// Neutral is what was taken from each score.
	Neutral float64
	// Holdings returns the open positions at this close, and Account their worth. A strategy that calls neither
	// is asked only once, and its weights are used again under other costs.
	Holdings func() []Weight
	Account  func() Account
	History  History
	// Inputs are the groups and formulas that its Traits ask for.
	Inputs Named[Input]
}

// Account is money at a decision's close. Cash includes the proceeds of shorts.
type Account struct{ Equity, Cash float64 }

// Input returns one of Inputs. It panics if there is none of that name, which is a fault in the strategy.
func (d *Decision) Input(name string) Input {
	input, found := d.Inputs.Get(name)
	if !found {
		panic("the strategy reads " + name + ", which its traits do not ask for")
	}
	return input
}

// Input is a formula or a group, as it is known at a decision.
type Input struct {
	field   Field
	history History
	// latest, if not nil, has each symbol's value in place of those.
	latest *Extra
}

// Input shows a field as it was known then.
func (h History) Input(field Field) Input { return Input{field: field, history: h} }

// LatestInput shows one value for each symbol, which is all that a plugin is sent.
func LatestInput(values *Extra) Input { return Input{latest: values} }

// Value is that of the symbol's latest bar, or NaN. Symbols of one group have the same number.
func (in Input) Value(symbol int) float64 {
	if in.latest != nil {
		return in.latest.Values[symbol]
	}
	bars := len(in.history.Bars(symbol, math.MaxInt32))
	if bars == 0 {
		return math.NaN()
	}
	return in.field.Values[symbol][bars-1]
}

// IsText reports whether the values stand for texts.
func (in Input) IsText() bool { return in.categories() != nil }

func (in Input) categories() Categories {
	if in.latest != nil {
		return in.latest.Categories
	}
	return in.field.Categories
}

// Text is what Value stands for, or "" if it is missing or only a number.
func (in Input) Text(symbol int) string {
	if value := in.Value(symbol); in.IsText() && !math.IsNaN(value) {
		return in.categories()[int(value)]
	}
	return ""
}

// Score is a model's view of one symbol.
type Score struct {
	Symbol int
	// Value is the score less its neutral value, so positive favours a rise.
	Value float64
	// Call is 1 or -1 if the score passed the threshold, and 0 if not.
	Call int8
}

// Weight is a position as a share of equity, negative when short.
type Weight struct {
	Symbol int
	Weight float64
}
