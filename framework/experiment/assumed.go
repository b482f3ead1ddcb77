package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// assumed says what the figures rest on.
func (e *evaluator) assumed() *result.Assumed {
	a := &result.Assumed{Capital: e.setup.Capital, Costs: []string{}, Fills: string(e.setup.Timing), RiskFree: "zero"}
	test := framework.Hold{From: e.market.Calendar[e.tested.From], To: e.market.Calendar[e.tested.To-1]}
	for i, entry := range e.config.Costs {
		terms := "(" + entry.Value.Use + ")"
		switch cost := e.setup.Costs[i].(type) {
		case *portfolio.Dated:
			terms = cmp.Or(cost.During(test.From, test.To), terms)
		case fmt.Stringer:
			terms = cmp.Or(cost.String(), terms)
		}
		a.Costs = append(a.Costs, entry.Name+" "+terms)
	}
	switch share := e.setup.VolumeShare(e.setup.Traits.Additive); {
	case !e.market.HasVolume():
		a.Fills += ", of any size since the data has no volumes"
	case share == 0:
		a.Fills += ", of any size"
	default:
		a.Fills += fmt.Sprintf(", up to %.3g%% of a bar's volume", 100*share)
	}
	if limit := e.setup.PriceLimit; limit != nil {
		a.Fills += fmt.Sprintf(", within a daily limit of %.3g%%", 100**limit)
	}
	if rates := e.universe.RiskFree; len(rates) > 0 && floats.Sum(rates) != 0 {
		a.RiskFree = fmt.Sprintf("%.2f%% a year", 100*floats.Sum(rates)/test.Years())
	}
	return a
}

var idleReasons = [portfolio.Causes]string{
	portfolio.NoPositions:  "dates with no position to take",
	portfolio.SmallWeights: "the strategy's own weights",
	portfolio.BannedShorts: "shorts that are not allowed",
	portfolio.WeightCap:    "the cap on each name (strategy.max_weight)",
	portfolio.Exposures:    "the limits by group and by beta",
	portfolio.OtherLimits:  "the limits on volatility, net and gross",
	portfolio.NoBar:        "symbols with no bar to fill in",
	portfolio.WholeLots:    "rounding to whole lots (execution.lot_size)",
	portfolio.NoLiquidity:  "orders held back by volume or price limits (see execution.capital)",
}

// whyInCash explains an account that is mostly in cash, and is "" for any other.
func (e *evaluator) whyInCash(account *portfolio.Result, exposure float64) string {
	const mostly, worthNaming = 0.5, 0.05
	if !(exposure < mostly) || account.Ruined {
		return ""
	}
	type part struct {
		share  float64
		reason string
	}
	var parts []part
	for cause, share := range account.Idle {
		parts = append(parts, part{share, idleReasons[cause]})
	}
	if !e.setup.Traits.Ranking {
		parts[portfolio.NoPositions].reason += " (see threshold.keep)"
	}
	rest := part{
		1 - exposure - floats.Sum(account.Idle[:]),
		"opposite calls that cancel, and the time taken to build up positions",
	}
	if e.setup.StopLoss != nil || e.setup.TakeProfit != nil || e.setup.TrailingStop != nil {
		rest.reason = "positions closed by stops, and " + rest.reason
	}
	parts = append(parts, rest)
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.share, a.share) })
	var reasons []string
	for _, p := range parts {
		if p.share >= worthNaming {
			reasons = append(reasons, fmt.Sprintf("%.0f%% from %s", 100*p.share, p.reason))
		}
	}
	return fmt.Sprintf("%.0f%% in cash on average: %s.", 100*(1-exposure), strings.Join(reasons, "; "))
}
