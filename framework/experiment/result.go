package experiment

import (
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/judge/attribution"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Result is everything that a backtest found. Its lists have an entry for each model, in the summary's order.
type Result struct {
	Config      *config.Config
	Market      *framework.Market
	Summary     result.Summary
	Predictions Predictions
	// Scores is what was evaluated.
	Scores *Scores
	// Accounts has each model's simulation, which runs from the step First to the end of the calendar.
	Accounts framework.Named[*portfolio.Result]
	First    int
	// StrategyAccounts has the account of each of the summary's Strategies.
	StrategyAccounts []stats.Account
	// Trading is the config's simulation, but for its scores. A search may change it for a model: see TradingOf.
	Trading  portfolio.Setup
	tradings []*portfolio.Setup
	// Calls has each model's calls, in order of time.
	Calls [][]Call
	// Universe is the symbols held in equal weights, and Benchmark too unless the market has its own.
	Benchmark, Universe portfolio.Benchmark
	Repairs             []market.Repair
	// TooGood says why values from the user's files cannot be believed, for each model that rests on such.
	TooGood     map[string]string
	Diagnostics []Diagnostics
}

// Diagnostics is what was measured of a model's scores, and is too large for its summary.
type Diagnostics struct {
	// AUC is on the labels, and TradedAUC on the returns that the fills earn.
	AUC, TradedAUC stats.Estimate
	// Skill is the foresight that the scores have of those returns.
	Skill stats.Estimate
	// TimingAUC is that of each date's mean score, and PickingAUC that of pairs within one date.
	TimingAUC, PickingAUC result.Figure
	Bands                 []result.Band
	// RankICs has a value for each of RankICSteps.
	RankICs     []float64
	RankICSteps []int32
	// Parts has each source's share of each of the account's returns. Risk is nil unless it was forecast.
	Parts framework.Named[[]float64]
	Risk  *attribution.Forecasts
}

// Predictions is each model's test scores, beside the outcomes.
type Predictions struct {
	Grid   *dataset.Grid
	Labels *dataset.Labels
	Folds  []PredictionFold
	Scores framework.Named[signal.Column]
}

// PredictionFold is the grid rows that some model scored in one fold.
type PredictionFold struct {
	Rows     []int32
	Boundary float64
}

// Call is a score that passed its threshold, or a position that a ranking strategy took.
type Call struct {
	// Row is on the grid of the predictions.
	Row  int32
	Side int8
	// Right is 1 or 0, or -1 for a call with no label.
	Right int8
	// Earned is its signed return before costs, or NaN if it could not be traded.
	Earned float64
}

// NewCall works out what a call on a row earns.
func NewCall(trading *portfolio.Setup, grid *dataset.Grid, row int, side int8) Call {
	earned := float64(side) * trading.Earned(int(grid.Symbols[row]), int(grid.Bars[row]), side)
	return Call{Row: int32(row), Side: side, Earned: earned}
}

// Outcomes sets a model's scores in some tested steps beside their labels. Models are numbered as in the summary.
func (r *Result) Outcomes(model int, steps dataset.Range) *stats.Outcomes {
	p := r.Predictions
	scores := p.Scores[model].Value.Within(p.Grid.Rows(steps))
	return joinFolds(p.Grid, p.Labels, scores, r.Scores.Models[model].Output, r.Scores.Folds).Outcomes
}

// TradingOf is how a model was simulated, but for its scores.
func (r *Result) TradingOf(model int) *portfolio.Setup {
	if model >= len(r.tradings) {
		return &r.Trading
	}
	return r.tradings[model]
}

// Earned returns the signed return of each of a model's calls in some steps, in basis points, with its step.
func (r *Result) Earned(model int, steps dataset.Range) (bps []float64, at []int32) {
	return earned(r.Calls[model], steps, r.Predictions.Grid)
}

func earned(calls []Call, steps dataset.Range, grid *dataset.Grid) (bps []float64, at []int32) {
	for _, call := range calls {
		if step := grid.Steps[call.Row]; int(step) >= steps.From && int(step) < steps.To && !math.IsNaN(call.Earned) {
			bps, at = append(bps, 1e4*call.Earned), append(at, step)
		}
	}
	return bps, at
}
