// Package portfolio simulates an account of cash and positions that follows a strategy and pays costs.
package portfolio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Execution is the config's execution section: the account, and the market's rules.
type Execution struct {
	Timing          framework.Timing `json:"timing" choices:"next-open,open-to-close,next-close,same-close" help:"the prices at which calls are entered and left"`
	Hold            *int             `json:"hold" min:"1" max:"5000" help:"bars for which a decision's positions are held; by default label.horizon"`
	Capital         float64          `json:"capital" above:"0" max:"1e15" help:"starting cash"`
	CashRate        *float64         `json:"cash_rate" min:"-0.1" max:"1" help:"yearly interest on free cash, as a fraction; by default market.risk_free"`
	LotSize         float64          `json:"lot_size" min:"0" help:"orders are multiples of this many shares; 0 for fractions"`
	MaxVolumeShare  *float64         `json:"max_volume_share" min:"0" max:"1" help:"the most of a bar's volume that orders may take; 0.1, and 0 for no cap"`
	PriceLimit      *float64         `json:"price_limit" above:"0" max:"1" help:"nothing is bought after a rise, or sold after a fall, of this share of the last close"`
	StopSlippage    float64          `json:"stop_slippage" min:"0" max:"1" help:"how far a stop-loss fills from its level towards the bar's worst price"`
	DelistingReturn float64          `json:"delisting_return" min:"-1" max:"10" help:"return from the last close of a symbol that ends early, unless the actions file gives a price"`
	ShortBans       []ShortBan       `json:"short_bans" help:"when no short may be opened"`
}

// DefaultExecution trades at the first price that follows a signal.
var DefaultExecution = Execution{Timing: framework.NextOpen, Capital: 1e6, StopSlippage: 0.1}

// VolumeShare is the most of a bar's volume that a strategy's orders may take, or 0 for no cap.
func (e Execution) VolumeShare(additive bool) float64 {
	switch {
	case e.MaxVolumeShare != nil:
		return *e.MaxVolumeShare
	case additive:
		return 0
	}
	return 0.1
}

// Validate implements part.Validator.
func (e Execution) Validate() error {
	for i, ban := range e.ShortBans {
		if err := ban.Validate(); err != nil {
			return fmt.Errorf("short_bans.%d: %w", i, err)
		}
	}
	return nil
}

// ShortBan bars new shorts for a time.
type ShortBan struct {
	framework.Period
	Symbols []string `json:"symbols" help:"the symbols banned; by default all"`
}

// Limits apply to any strategy, and sit beside its parameters in the config.
type Limits struct {
	LongOnly         bool               `json:"long_only" help:"ignore short calls"`
	MaxWeight        *float64           `json:"max_weight" above:"0" help:"largest share of equity in one symbol; 0.1, or 1/N in a market of fewer than ten"`
	MaxGross         *float64           `json:"max_gross" above:"0" help:"largest sum of the weights' sizes; with target_volatility, 2 by default"`
	MaxNet           *float64           `json:"max_net" min:"0" help:"largest size of the weights' sum, before any hedge"`
	NeutralIn        []string           `json:"neutral" help:"groups, and beta, in which to have no net weight; with no shorts, the universe's"`
	MaxGroup         map[string]float64 `json:"max_group" above:"0" help:"largest size of the net weight in any one group, such as {sector: 0.25}"`
	MaxBeta          *float64           `json:"max_beta" min:"0" help:"largest size of the beta to the universe, before any hedge"`
	TargetVolatility *float64           `json:"target_volatility" above:"0" max:"5" help:"scale weights to this yearly volatility, as a fraction"`
	Hedge            string             `json:"hedge" choices:"none,net,beta" help:"offset the net weight, or the beta, with market.benchmark"`
	RiskWindow       int                `json:"risk_window" min:"5" max:"5000" help:"bars from which volatility and beta are estimated"`
	Rebalance        Cadence            `json:"rebalance" help:"bars from one decision to the next, or week, month or quarter"`
	OwnHold          *int               `json:"hold" min:"1" max:"5000" help:"bars for which this strategy's positions are held, in place of execution.hold"`
	Smooth           *float64           `json:"smooth" above:"0" max:"5000" help:"average each symbol's scores, with this half-life in bars"`
	Band             *float64           `json:"band" above:"0" max:"1" help:"a position stays until its score is this share of the symbols past the last that would enter"`
	TradeShare       *float64           `json:"trade_share" above:"0" max:"1" help:"trade only this share of the way from the holdings to the target"`
	MaxTurnover      *float64           `json:"max_turnover" above:"0" help:"the most bought and sold in one decision, as a share of equity"`
	MinOrder         *float64           `json:"min_order" above:"0" help:"place no order for less money than this, unless it closes a position"`
	StopLoss         *float64           `json:"stop_loss" above:"0" max:"10" help:"close a position that has lost this share of its entry price"`
	TakeProfit       *float64           `json:"take_profit" above:"0" max:"100" help:"close a position that has gained this share of its entry price"`
	TrailingStop     *float64           `json:"trailing_stop" above:"0" max:"10" help:"close a position that has lost this share of its best close"`
}

// DefaultLimits restrict nothing but the weight of a name.
var DefaultLimits = Limits{Hedge: "none", RiskWindow: 60, Rebalance: 1}

// Hedged reports whether the benchmark is traded.
func (l Limits) Hedged() bool { return l.Hedge != "none" }

// Setup is all that decides a simulation.
type Setup struct {
	Market *framework.Market
	// Scores has an entry for each step from First to the end of the calendar. It is nil where there are none,
	// and then a ranking strategy keeps what it has.
	Scores [][]framework.Score
	// Listed says that the scores are from a file, which on its dates lists every symbol that it has a view of.
	Listed bool
	// Neutral is what was taken from each score.
	Neutral float64
	First   int
	// Horizon is the bars for which a decision's positions are held, and Foreseen those that the scores predict.
	Horizon, Foreseen int
	// Spacing is the usual number of steps between scores, if the strategy ranks and so holds on until the next.
	Spacing int
	// Each has a key named hold, so they cannot share one object.
	Execution   `json:"execution"`
	Limits      `json:"limits"`
	NewStrategy func() (framework.Strategy, error)
	// Traits are the strategy's. A simulation finds them for itself.
	Traits framework.Traits
	// Inputs are the groups and formulas that the strategy and the limits read.
	Inputs framework.Named[framework.Field]
	// Changes take the place of the strategy and its limits from later steps on, in order.
	Changes []Change
	// Costs are paid. Planned are those that a strategy allows for, which stay the run's own when Costs are varied.
	Costs, Planned []framework.CostModel
	Reading        Reading
	// RepeatedOpenCost is charged, as a share of the value, on a fill at an open that repeats the close before.
	// If it is set, Earned takes such an open to be stale.
	RepeatedOpenCost float64
	// TrustsOpens fills at stale opens too. Where opens repeat the close by chance, to pass over them keeps only those
	// on the other side of the spread, which pays for following the last move.
	TrustsOpens bool
	// Mirrored takes the other side of every position, whatever the limits on shorts.
	Mirrored bool
	// KeepTrades records every fill, and KeepEntries every position taken, and KeepDecisions what Replay needs.
	KeepTrades, KeepEntries, KeepDecisions bool
	// Watch, if it is set, is shown what was held and made in each span. It must not keep the span.
	Watch func(*Span)

	// Continues says that trading goes on after the last bar, so that nothing is sold there.
	Continues bool
}

// stale reports whether an order for a bar's open is put off to its close.
func (s *Setup) stale(bar *framework.Bar) bool { return bar.Has(framework.StaleOpen) && !s.TrustsOpens }

// TrustingOpens is a setup that fills at stale and repeated opens too. It reports whether that can change any fill
// from a step on.
func (s Setup) TrustingOpens(from int) (_ Setup, differs bool) {
	differs = s.RepeatedOpenCost > 0 || slices.ContainsFunc(s.Market.Series, func(series framework.Series) bool {
		first, _ := series.Search(from)
		return slices.ContainsFunc(series.Bars[first:], func(b framework.Bar) bool {
			return b.Has(framework.StaleOpen)
		})
	})
	s.RepeatedOpenCost = 0
	s.TrustsOpens = true
	enter, _ := s.Timing.Points(1)
	return s, differs && enter.Open
}

// Planner is optional: a strategy that allows for the limits and the costs is shown them before its first decision.
// It must read nothing of the market that is later than the decision in hand.
type Planner interface {
	Plan(setup *Setup) error
}

// Period is the usual number of steps from one decision to the next.
func (s *Setup) Period() int { return s.Rebalance.usual(s.Market) }

// overlap is the number of decisions whose positions are held at once, and so share the capital.
func (s *Setup) overlap() int {
	period := s.Period()
	if s.Spacing > period || s.Rebalance.byCalendar() {
		period = max(period, s.Spacing)
		return max(1, (s.Horizon+period/2)/period)
	}
	return (s.Horizon + period - 1) / period
}

// HoldingBars is the time for which a decision's positions are held: the horizon, in whole periods between decisions.
func (s *Setup) HoldingBars() int { return s.overlap() * max(s.Period(), s.Spacing) }

// Memory is about how many bars of scores and prices it takes for the strategy to want what it would with them all.
func (s *Setup) Memory(readsAccount bool) int {
	const year, halfLives, bandDecisions = 252, 10, 20
	bars := s.HoldingBars() + s.Period()
	if s.Smooth != nil {
		bars += int(halfLives * *s.Smooth)
	}
	if s.Band != nil {
		bars += bandDecisions * s.Period()
	}
	if s.TargetVolatility != nil || s.MaxBeta != nil || s.Hedge == "beta" || slices.Contains(s.NeutralIn, "beta") {
		bars += s.RiskWindow
	}
	// What is held, and where its stops lie, may have been decided long ago.
	if s.whole() || s.stops() && s.Traits.Ranking || readsAccount {
		bars += max(year, bandDecisions*s.Period())
	}
	if s.Traits.Slow { // It may learn as it goes, as the optimiser does.
		bars += 3 * year
	}
	return bars
}

// gradual says that only a part of each decision may be traded.
func (l *Limits) gradual() bool { return l.TradeShare != nil || l.MaxTurnover != nil }

// whole says that each decision changes the one portfolio that is held. Decisions that overlap are then averaged,
// where they would otherwise each be a tranche.
func (s *Setup) whole() bool { return s.Traits.Whole || s.gradual() }

// listsWeights says that a symbol with no score is given a weight of zero, whether or not it has a bar.
func (s *Setup) listsWeights() bool { return s.Listed && s.Traits.Literal }

// Rescales reports whether the limits will change the size of every weight, so that what is held is not what a
// strategy asked for.
func (s *Setup) Rescales() bool {
	capped := func(limit *float64) bool { return limit != nil && (*limit < 1 || s.Hedged()) }
	return s.gradual() || s.overlap() > 1 || s.TargetVolatility != nil || capped(s.MaxGross) || capped(s.MaxNet)
}

// ownClock says that each symbol is held for so many of its own bars. Where decisions are further apart than
// one bar, it is held until one of those instead.
func (s *Setup) ownClock() bool { return s.Rebalance == 1 && s.Spacing <= 1 && !s.whole() }

// rates gives the risk-free return from the step before to a step, and the interest on cash.
// Each stands in for the other.
func (s *Setup) rates(step int) (riskFree, interest float64) {
	if s.Market.RiskFree != nil {
		riskFree = s.Market.RiskFree[step]
	}
	if s.CashRate == nil {
		return riskFree, riskFree
	}
	held := framework.Hold{From: s.Market.Calendar[step-1], To: s.Market.Calendar[step]}
	interest = *s.CashRate * held.Years()
	if s.Market.RiskFree == nil {
		return interest, interest
	}
	// What the account's own cash earns is riskless too.
	return max(riskFree, interest), interest
}

// Check refuses rules that the market has no data for.
func (s Setup) Check() error {
	var problems []error
	if enter, _ := s.Timing.Points(1); enter.Open && s.Market.CloseOnly {
		problems = append(problems, framework.Inputf("execution.timing: %s needs opening prices, "+
			"and the data has only closes; use next-close", s.Timing))
	}
	if s.gradual() && s.Timing == framework.OpenToClose {
		problems = append(problems, framework.Inputf("strategy.trade_share and max_turnover need positions that last, "+
			"and open-to-close sells them all; use next-open"))
	}
	if s.Hedged() && s.Market.Benchmark == nil {
		problems = append(problems, framework.Inputf("strategy.hedge needs something to hedge with; "+
			"set market.benchmark"))
	}
	if s.MaxVolumeShare != nil && *s.MaxVolumeShare > 0 && !s.Market.HasVolume() {
		problems = append(problems, framework.Inputf("execution.max_volume_share needs volumes, "+
			"and the data has none; remove it"))
	}
	if rates := s.Market.RiskFree; rates != nil && slices.ContainsFunc(rates[s.First+1:], math.IsNaN) {
		problems = append(problems, framework.Inputf("market.risk_free has no rate for %v, when the test starts; "+
			"give earlier rates, or start later",
			s.Market.Calendar[s.First]))
	}
	problems = append(problems, s.checkGroups())
	for i := 0; i < len(s.Changes) && errors.Join(problems...) == nil; i++ {
		problems = append(problems, s.At(s.Changes[i].Step).Check())
	}
	return errors.Join(problems...)
}

// ShareCountCaveat is the caveat of anything that counts shares, or "" if the market has them as traded.
func ShareCountCaveat(market *framework.Market) string {
	if market.AsTraded {
		return ""
	}
	return "The prices may have been restated for later splits, and then the share counts behind lots and per-share " +
		"fees are not those that traded."
}

// WholeLots rounds towards zero, so that no limit is passed.
func (e Execution) WholeLots(shares float64) float64 {
	if e.LotSize == 0 {
		return shares
	}
	return e.LotSize * math.Trunc(shares/e.LotSize*(1+dust))
}
