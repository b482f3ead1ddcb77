package portfolio

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// Result is what happened to the account, from Setup.First to the last bar.
type Result struct {
	stats.Account
	Steps []Step
	// Costs is what was paid to each of Setup.Costs, FillCosts the part of it all that was on orders,
	// and Interest what cash earned.
	Costs     []float64
	FillCosts float64
	Interest  float64
	// Dividends is what longs were paid, less what shorts were charged.
	Dividends float64
	Suspect   Suspect
	Stopped   Stopped
	Idle      Idle
	// AtRepeatedOpens is the money traded at opens that repeat the close before.
	AtRepeatedOpens float64
	// ReadAccount says that the strategy looked at its holdings or its money.
	ReadAccount bool
	// TrustedOpens is Setup.TrustsOpens.
	TrustedOpens bool
	// Entered lists the positions that the strategy took, if Setup.KeepEntries was set.
	Entered []Entry
	// Unfilled counts those of the Entries that waited in vain for their symbol to have a bar.
	Entries, Unfilled int
	// Ruined says that equity fell to zero or below. Unless Additive, positions were then only closed.
	Ruined bool

	// decisions has what the strategy answered at each time, if that can be replayed.
	decisions map[framework.Time][]framework.Weight
	// trades is kept in blocks, because growing one slice to millions would cost more than simulating.
	trades [][]Trade
	latest []Trade
}

// Step is one bar of the account. Shares are of equity, or of the starting capital if it is Additive.
type Step struct {
	// Gross, Net and Largest are the shares held once the bar's calls are entered. Largest leaves out the hedge.
	Gross, Net, Largest float64
	// Turnover is the share bought and sold.
	Turnover float64
	// Profit is the money made before costs, by Long, Short and Hedge.
	Profit [3]float64
}

// The sides of Step.Profit.
const (
	Long = iota
	Short
	Hedge
)

// Place is the symbol and step at which the most was at stake.
type Place struct {
	Symbol, Step int
	AtStake      float64
}

func (p *Place) offer(other Place) {
	if other.AtStake >= p.AtStake {
		*p = other
	}
}

// Entry is a position that was decided on at a step, and had a bar to be entered in.
type Entry struct {
	Step, Symbol int32
	Side         int8
}

// Trade is a fill, in as-traded shares and prices. A sale has negative shares.
type Trade struct {
	Step, Symbol        int32
	Shares, Price, Cost float64
}

// Trades yields the fills in order, if Setup.KeepTrades was set.
func (r *Result) Trades(yield func(Trade) bool) {
	for _, block := range r.TradeBlocks() {
		for _, trade := range block {
			if !yield(trade) {
				return
			}
		}
	}
}

// TradeBlocks has the same fills, in runs that can be read side by side.
func (r *Result) TradeBlocks() [][]Trade { return append(slices.Clip(r.trades), r.latest) }

// DropTrades frees the memory of the fills.
func (r *Result) DropTrades() { r.trades, r.latest = nil, nil }

// nextTrade returns room for one more, to be filled in where it lies.
func (r *Result) nextTrade() *Trade {
	if len(r.latest) == cap(r.latest) {
		r.trades = append(r.trades, r.latest)
		r.latest = make([]Trade, 0, min(1<<16, 2*cap(r.latest)+64))
	}
	r.latest = r.latest[:len(r.latest)+1]
	return &r.latest[len(r.latest)-1]
}

// Sum adds a figure over the steps.
func (r *Result) Sum(figure func(Step) float64) float64 {
	sum := 0.0
	for _, step := range r.Steps {
		sum += figure(step)
	}
	return sum
}

// Turnover is the sum of the shares bought and sold.
func (r *Result) Turnover() float64 { return r.Sum(func(s Step) float64 { return s.Turnover }) }

// Contributions gives one side's part in each of Returns, before costs.
func (r *Result) Contributions(side int) []float64 {
	returns := r.Returns()
	for i := range returns {
		base := r.Capital
		if i > 0 && !r.Additive {
			base = r.Equity[i]
		}
		returns[i] = r.Steps[i+1].Profit[side] / base
	}
	return returns
}

// GrossReturns gives each of Returns before costs and interest.
func (r *Result) GrossReturns() []float64 {
	gross := r.Contributions(Long)
	floats.Add(gross, r.Contributions(Short))
	floats.Add(gross, r.Contributions(Hedge))
	return gross
}

// MaxExposure is the greatest gross share held.
func (r *Result) MaxExposure() float64 {
	most := 0.0
	for _, step := range r.Steps {
		most = max(most, step.Gross)
	}
	return most
}

// Shorted reports whether the account was ever short.
func (r *Result) Shorted() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Gross-s.Net > 1e-9 })
}

// Suspect is what rode on suspect jumps, with the one on which most did.
type Suspect struct {
	result.Suspect
	Costliest Place
}

// Stopped is what rode on symbols whose prices stop, with the one on which most did.
type Stopped struct {
	result.Stopped
	Costliest Place
}
