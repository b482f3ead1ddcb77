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
	LongOnly         bool     `json:"long_only" help:"ignore short calls"`
	MaxWeight        *float64 `json:"max_weight" above:"0" help:"largest share of equity in one symbol; 0.1, or 1/N in a market of fewer than ten"`
	MaxGross         *float64 `json:"max_gross" above:"0" help:"largest sum of the weights' sizes; with target_volatility, 2 by default"`
	MaxNet           *float64 `json:"max_net" min:"0" help:"largest size of the weights' sum, before any hedge"`
	TargetVolatility *float64 `json:"target_volatility" above:"0" max:"5" help:"scale weights to this yearly volatility, as a fraction"`
	Hedge            string   `json:"hedge" choices:"none,net,beta" help:"offset the net weight, or the beta, with market.benchmark"`
	RiskWindow       int      `json:"risk_window" min:"5" max:"5000" help:"bars from which volatility and beta are estimated"`
	Rebalance        int      `json:"rebalance" min:"1" max:"5000" help:"bars from one decision to the next"`
	StopLoss         *float64 `json:"stop_loss" above:"0" max:"10" help:"close a position that has lost this share of its entry price"`
	TakeProfit       *float64 `json:"take_profit" above:"0" max:"100" help:"close a position that has gained this share of its entry price"`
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
	Scores  [][]framework.Score
	First   int
	Horizon int
	// Spacing is the usual number of steps between scores, if the strategy ranks and so holds on until the next.
	Spacing int
	Execution
	Limits
	NewStrategy func() (framework.Strategy, error)
	Costs       []framework.CostModel
	Reading     Reading
	// RepeatedOpenCost is charged, as a share of the value, on a fill at an open that repeats the close before.
	// If it is set, Earned takes such an open to be stale.
	RepeatedOpenCost float64
	// TrustsOpens fills at stale opens too. Where opens repeat the close by chance, to pass over them keeps only those
	// on the other side of the spread, which pays for following the last move.
	TrustsOpens bool
	// Mirrored takes the other side of every position, whatever the limits on shorts.
	Mirrored bool
	// KeepTrades records every fill, and KeepEntries every position taken.
	KeepTrades, KeepEntries bool

	// continues says that trading goes on after the last bar, so that nothing is sold there.
	continues bool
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

// overlap is the number of decisions whose positions are held at once, and so share the capital.
func (s *Setup) overlap() int {
	if s.Spacing > s.Rebalance {
		return max(1, (s.Horizon+s.Spacing/2)/s.Spacing)
	}
	return (s.Horizon + s.Rebalance - 1) / s.Rebalance
}

// HoldingBars is the time for which a decision's positions are held: the horizon, in whole periods between decisions.
func (s *Setup) HoldingBars() int { return s.overlap() * max(s.Rebalance, s.Spacing) }

// ownClock says that each symbol is held for so many of its own bars. Where decisions are further apart than
// one bar, it is held until one of those instead.
func (s *Setup) ownClock() bool { return s.Rebalance == 1 && s.Spacing <= 1 }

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
