package portfolio

import (
	"context"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// Benchmark is what a strategy is compared with: held without costs, from a capital of 1.
type Benchmark struct {
	Name string
	// First is the step of Equity[0].
	First int
	stats.Account
	// missing is true for each of Returns that ends at a step where it has no price. It may be nil.
	missing []bool
}

// UniverseName is the name of the benchmark that needs no data of its own.
const UniverseName = "equal-weighted universe"

// NewUniverse holds equal weights in the universe, without costs. It is traded when the setup's strategy would be, and
// at the same prices, so that whatever those prices give away goes to both.
func NewUniverse(ctx context.Context, like Setup) (Benchmark, error) {
	result, err := holdUniverse(ctx, like, func(int) float64 { return 1 })
	if err != nil {
		return Benchmark{}, err
	}
	return Benchmark{Name: UniverseName, First: like.First, Account: result.Account}, nil
}

// TimedUniverse holds the universe at the net exposure that an account had at each step: its timing, without its picks.
func TimedUniverse(ctx context.Context, like Setup, account *Result) (*Result, error) {
	enter, _ := like.Timing.Points(1)
	like.Horizon, like.Rebalance = 1, 1
	like.Changes = nil
	return holdUniverse(ctx, like, func(step int) float64 {
		return account.Steps[min(step-like.First+enter.Ahead, len(account.Steps)-1)].Net
	})
}

func holdUniverse(ctx context.Context, like Setup, exposure func(step int) float64) (*Result, error) {
	setup := Setup{
		Market: like.Market, First: like.First, Horizon: like.Horizon, Limits: DefaultLimits, Reading: AsCleaned,
		Scores: make([][]framework.Score, len(like.Market.Calendar)-like.First),
		Execution: Execution{
			Timing: like.Timing, Capital: 1, CashRate: like.CashRate, MaxVolumeShare: new(0.0),
			PriceLimit: like.PriceLimit, DelistingReturn: like.DelistingReturn,
		},
	}
	setup.Rebalance = like.Rebalance
	setup.Watch = like.Watch
	setup.MaxWeight = new(math.Inf(1))
	members := NewMembers(like.Market)
	setup.NewStrategy = func() (framework.Strategy, error) { return everyMember{members, exposure}, nil }
	for _, theirs := range like.Changes {
		change := setup.ChangeAt(theirs.Step)
		change.Horizon, change.Rebalance = theirs.Horizon, theirs.Rebalance
		setup.Changes = append(setup.Changes, change)
	}
	return Simulate(ctx, setup)
}

type everyMember struct {
	members  Members
	exposure func(step int) float64
}

func (e everyMember) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	step := e.members.market.StepAt(day.Time)
	for symbol, member := range e.members.At(step) {
		if member {
			dst = append(dst, framework.Weight{Symbol: symbol})
		}
	}
	each := e.exposure(step) / float64(len(dst))
	for i := range dst {
		dst[i].Weight = each
	}
	return dst, nil
}

// Members says which symbols are in the universe at each step.
type Members struct {
	market *framework.Market
	inside []bool // by step and then symbol
}

// NewMembers lists a market's universe.
func NewMembers(market *framework.Market) Members {
	m := Members{market, make([]bool, len(market.Calendar)*len(market.Series))}
	for symbol, series := range market.Series {
		for i := range series.Bars {
			m.At(int(series.Bars[i].Step))[symbol] = !series.Bars[i].Excluded
		}
	}
	return m
}

// At is true for each symbol that has a bar in the universe at a step.
func (m Members) At(step int) []bool {
	return m.inside[step*len(m.market.Series):][:len(m.market.Series)]
}

// leastOverlap is the fewest bars of a longer test that a benchmark must cover to say anything.
const leastOverlap = 40

// NewBenchmark holds the market's benchmark through the test, for as long as it has prices. It reports false if
// there is none, or if it covers too little.
func NewBenchmark(setup Setup) (Benchmark, bool) {
	market, own := setup.Market, setup.Market.Benchmark
	if own == nil {
		return Benchmark{}, false
	}
	from, _ := own.Search(setup.First)
	bars := own.Bars[from:]
	if len(bars) < max(2, min(leastOverlap, (len(market.Calendar)-setup.First)/2)) {
		return Benchmark{}, false
	}
	b := Benchmark{Name: own.Symbol, First: int(bars[0].Step)}
	b.Account = stats.Account{Capital: 1, Equity: []float64{1}, BarsPerYear: market.BarsPerYear}
	for i := 1; i < len(bars); i++ {
		for step := int(bars[i-1].Step) + 1; step <= int(bars[i].Step); step++ {
			missing, equity := step < int(bars[i].Step), b.Final()
			if !missing {
				equity *= 1 + bars[i].ReturnFrom(&bars[i-1])
			}
			riskFree, _ := setup.rates(step)
			b.Equity = append(b.Equity, equity)
			b.RiskFree = append(b.RiskFree, riskFree)
			b.missing = append(b.missing, missing)
		}
	}
	return b, true
}

// Align gives an account's excess returns, which start from a step, and the benchmark's, from each date that both
// have to the next. To take a missing price for no move would hide a beta, and pass it off as alpha.
func (b Benchmark) Align(returns []float64, first int) (ours, theirs []float64) {
	ours = returns[min(len(returns), b.First-first):]
	theirs = b.Excess()
	n := min(len(ours), len(theirs))
	return b.compound(ours[:n]), b.compound(theirs[:n])
}

func (b Benchmark) compound(returns []float64) []float64 {
	if !slices.Contains(b.missing, true) {
		return returns
	}
	var compounded []float64
	sofar := 0.0
	for i, r := range returns {
		sofar += r + sofar*r
		if !b.missing[i] {
			compounded = append(compounded, sofar)
			sofar = 0
		}
	}
	return compounded
}

// AlignedPerYear is the number of Align's returns in a year.
func (b Benchmark) AlignedPerYear() float64 {
	returns := b.Returns()
	return b.BarsPerYear * float64(len(b.compound(returns))) / float64(max(1, len(returns)))
}

// returnsByStep gives a missing bar the return 0, and the next bar the whole move.
func returnsByStep(bars []framework.Bar, steps int) []float64 {
	returns := make([]float64, steps)
	for i := 1; i < len(bars); i++ {
		returns[bars[i].Step] = bars[i].ReturnFrom(&bars[i-1])
	}
	return returns
}
