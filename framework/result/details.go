package result

import "github.com/candlebench/candlebench/framework"

// MostFeatured is the number of models whose accounts the details follow.
const MostFeatured = 6

// Details is what a run's figures need beyond its summary, thinned so that it stays small.
type Details struct {
	Timing   framework.Timing `json:"timing"`
	Strategy string           `json:"strategy"`
	Beside   string           `json:"beside,omitempty"`
	// Dates has a time for each value of every Series: the last of the bars that the value stands for.
	Dates []framework.Time `json:"dates"`
	// Bars counts the bars that each date stands for. It is empty unless the test was thinned.
	Bars []int `json:"bars,omitempty"`
	// RollingBars is the window of the rolling series.
	RollingBars int `json:"rolling_bars"`
	// RiskBars is that of the series of risk.
	RiskBars int `json:"risk_bars,omitempty"`
	// Benchmark is its equity, from 1, and BenchmarkDrawdown its fall from the peak.
	Benchmark         Series `json:"benchmark"`
	BenchmarkDrawdown Series `json:"benchmark_drawdown"`
	// BenchmarkDrawdowns is as a Featured model's Drawdowns.
	BenchmarkDrawdowns []Drawdown `json:"benchmark_drawdowns,omitempty"`
	// Featured has the verdict's model first. A comparison's subject, any ensemble, and the models with the highest
	// Sharpe ratios follow in the config's order.
	Featured []Featured `json:"featured"`
	// Strategies has the equity of the verdict's model under each, if there are several.
	Strategies framework.Named[Series] `json:"strategies,omitempty"`
	// LastFits has an entry for each model. Its key is the one that existing run folders have.
	LastFits []LastFit `json:"lessons"`
	Repairs  Repairs   `json:"repairs"`
}

// Featured is one model through the test.
type Featured struct {
	Name string `json:"name"`
	// Equity is a multiple of the starting capital, and Profit the sum of the calls' returns before costs.
	Equity Series `json:"equity"`
	Profit Series `json:"profit"`
	// Drawdown, Buys and Sells are the greatest among a value's bars. Buys and Sells count calls.
	Drawdown Series `json:"drawdown"`
	Buys     Series `json:"buys"`
	Sells    Series `json:"sells"`
	// Gross, Net and Turnover are means over a value's bars.
	Gross    Series `json:"gross"`
	Net      Series `json:"net"`
	Turnover Series `json:"turnover"`
	// Sharpe and RankIC are rolling.
	Sharpe Series `json:"sharpe"`
	RankIC Series `json:"rank_ic"`
	// Parts has the running sum of the returns of each part of the attribution.
	Parts framework.Named[Series] `json:"parts,omitempty"`
	// ForecastRisk and RealisedRisk are rolling yearly volatilities, if risk was forecast.
	ForecastRisk Series  `json:"forecast_risk,omitempty"`
	RealisedRisk Series  `json:"realised_risk,omitempty"`
	Months       []Month `json:"months"`
	Bands        []Band  `json:"bands"`
	// Best and Worst are its calls that made and lost most.
	Best  []Episode `json:"best"`
	Worst []Episode `json:"worst"`
	// Drawdowns has the deepest first. Older folders lack it, and CostBPS.
	Drawdowns []Drawdown `json:"drawdowns,omitempty"`
	// CostBPS is all the costs paid, in basis points of the value traded. It is nil if nothing was traded.
	CostBPS *Figure `json:"cost_bps,omitempty"`
}

// Drawdown is one spell below an account's highest close so far.
type Drawdown struct {
	// Depth is the fall from the peak to the trough, as a share of the peak.
	Depth  Figure         `json:"depth"`
	Peak   framework.Time `json:"peak"`
	Trough framework.Time `json:"trough"`
	// Recovery is the first close back at the peak, or nil if the test ended before that.
	Recovery *framework.Time `json:"recovery"`
	// Bars runs from the peak to the recovery, or to the end of the test.
	Bars int `json:"bars"`
}

// Month is the account's return in a calendar month, after costs.
type Month struct {
	Start  framework.Time `json:"start"`
	Return Figure         `json:"return"`
}

// Repairs sums up repairs.csv.
type Repairs struct {
	Counts []RepairCount `json:"counts"`
	First  []Repair      `json:"first"`
}

// RepairCount is how often one kind of fault had one outcome.
type RepairCount struct {
	Kind  string `json:"kind"`
	Done  string `json:"done"`
	Count int    `json:"count"`
}

// Repair is a row of repairs.csv, less its source: a report is passed around, and must not give away the user's paths.
type Repair struct {
	Symbol   string         `json:"symbol"`
	Time     framework.Time `json:"date"`
	Kind     string         `json:"kind"`
	Done     string         `json:"done"`
	Detail   string         `json:"detail"`
	Overrule string         `json:"overrule,omitempty"`
	Settle   string         `json:"settle,omitempty"`
}

// Series has a value, to six significant figures, for each of the details' dates.
type Series []Figure

// Episode is one call among its candles.
type Episode struct {
	Symbol string         `json:"symbol"`
	Date   framework.Time `json:"date"`
	Side   int8           `json:"side"`
	// Return is signed, and before costs.
	Return Figure `json:"return"`
	// Candles has adjusted open, high, low and close, with the signal's close at 100. Over a long horizon, each
	// stands for several bars.
	Candles [][4]Figure `json:"candles"`
	// Held is where the position was entered and left, with the middle of the first candle at 0.
	Held [2]float64 `json:"held"`
}

// LastFit is how one model's last fit went, and what it learned.
type LastFit struct {
	Name string `json:"name"`
	// Epochs has the number of the pass, and its training and validation losses.
	Epochs   [][3]Figure         `json:"epochs"`
	Exhibits []framework.Exhibit `json:"exhibits"`
	// Trimmed says that some exhibits, bars or channels were left out.
	Trimmed bool `json:"trimmed,omitempty"`
}
