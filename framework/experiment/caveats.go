package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// flattering names what makes a profit no evidence of an edge, and marks each model to which any of it applies.
func (e *evaluator) flattering(models []*evaluated) (caveats []string) {
	caveats = e.flatteringSettings(models)
	for _, m := range models {
		m.flattered = len(caveats) > 0
	}
	// Each check is given every account, and names the worst.
	for _, check := range []struct {
		measure func(*portfolio.Result) float64
		limit   float64
		caveat  func(worst float64) string
	}{
		{staked, 1, func(worst float64) string {
			return fmt.Sprintf("The strategy stakes on every call whatever the equity, "+
				"up to %.0f times the starting capital at once, which no broker would lend.", worst)
		}},
		{e.borrowedFreely, 0.05, func(worst float64) string {
			return fmt.Sprintf("The account borrows %.0f%% of its equity on average, and pays no interest; "+
				"add a financing cost.", 100*worst)
		}},
		{e.shortedFreely, 0, func(float64) string {
			return "Shares are sold short, and no fee is paid to borrow them; add a cost such as borrow: {use: " +
				"borrow, rate: 0.003}."
		}},
		{e.beyondVolume, 0.01, func(worst float64) string {
			return fmt.Sprintf("%.0f%% of the money was traded in orders larger than their bar's whole volume; "+
				"remove execution.max_volume_share: 0.", 100*worst)
		}},
	} {
		worst := check.limit
		for _, m := range models {
			if value := check.measure(m.account); value > check.limit {
				m.flattered = true
				worst = max(worst, value)
			}
		}
		if worst > check.limit {
			caveats = append(caveats, check.caveat(worst))
		}
	}
	for _, m := range models {
		if m.tooGood != "" {
			m.flattered = true
			caveats = append(caveats, fmt.Sprintf("%s is too good to be true: %s.", m.Name, m.tooGood))
		}
		if m.hindsight != "" {
			m.flattered = true
			caveats = append(caveats, fmt.Sprintf("%s may have hindsight: %s.", m.Name, m.hindsight))
		}
	}
	return caveats
}

// flatteringSettings names what flatters every model alike.
func (e *evaluator) flatteringSettings(models []*evaluated) (caveats []string) {
	if e.config.Execution.Timing == framework.SameClose {
		caveats = append(caveats,
			"Fills are same-close: each trade is made at the very price that produced its signal, "+
				"which no real order can do.")
	}
	if e.config.Threshold.From == signal.FromTest {
		caveats = append(caveats,
			"The threshold comes from the test scores, which could not have been known at the time.")
	}
	if trainsOnLaterData(e.scores.Folds) {
		caveats = append(caveats, "The combinatorial split trains on later dates than it tests, "+
			"which no trader could, and that can raise its IC and Sharpe ratio. "+
			"It shows how much a result owes to one path, and can give no edge.")
	}
	traded, paid := false, false
	for _, m := range models {
		traded = traded || m.account.Turnover() > 0
		paid = paid || m.account.FillCosts > 0
	}
	switch {
	case len(e.config.Costs) == 0:
		caveats = append(caveats, "No costs are charged.")
	case traded && !paid:
		caveats = append(caveats, "No costs are charged on any order.")
	}
	start := e.market.Calendar[e.tested.From]
	if searched := e.config.Searched; searched != nil && start <= searched.Until {
		caveats = append(caveats, fmt.Sprintf("These settings came from a search that saw the data up to %v, "+
			"and the test starts on %v.", searched.Until, start))
	}
	if survivors := e.report.Survivors(e.market, e.tested.From); survivors != "" {
		caveats = append(caveats, survivors)
	}
	return caveats
}

// staked is the most that an additive account held at once.
func staked(account *portfolio.Result) float64 {
	if !account.Additive {
		return 0
	}
	return account.MaxExposure()
}

// borrowedFreely is the mean share of equity that was borrowed, if no cost charges for that.
func (e *evaluator) borrowedFreely(account *portfolio.Result) float64 {
	if account.Additive || e.chargesMore(framework.Hold{Long: 2, Cash: -1}, framework.Hold{Long: 2}) {
		return 0
	}
	borrowed := account.Sum(func(s portfolio.Step) float64 { return max(0, (s.Gross+s.Net)/2-1) })
	return borrowed / float64(len(account.Steps))
}

// shortedFreely is 1 for an account that sold short, if there are costs and none charges for that.
func (e *evaluator) shortedFreely(account *portfolio.Result) float64 {
	if len(e.setup.Costs) == 0 || !account.Shorted() ||
		e.chargesMore(framework.Hold{Short: 1, Cash: 2}, framework.Hold{Cash: 1}) {
		return 0
	}
	return 1
}

// chargesMore reports whether the costs charge more for holding one account than another, both as the test
// starts and as it ends. Amounts are multiples of the capital.
func (e *evaluator) chargesMore(this, than framework.Hold) bool {
	for _, step := range []int{e.tested.From, e.tested.To - 1} {
		charge := func(hold framework.Hold) (total float64) {
			hold.From = e.market.Calendar[step]
			hold.To = hold.From + framework.Day
			hold.Long *= e.setup.Capital
			hold.Short *= e.setup.Capital
			hold.Cash *= e.setup.Capital
			for _, cost := range e.setup.Costs {
				total += cost.HoldCost(&hold)
			}
			return total
		}
		if charge(this) <= charge(than) {
			return false
		}
	}
	return true
}

// beyondVolume is the share of the money traded that was in orders for more than their bar's volume, if nothing caps
// them.
func (e *evaluator) beyondVolume(account *portfolio.Result) float64 {
	if e.setup.VolumeShare(account.Additive) > 0 {
		return 0
	}
	var all, beyond float64
	for trade := range account.Trades {
		shares := max(trade.Shares, -trade.Shares)
		all += shares * trade.Price
		if int(trade.Symbol) == len(e.market.Series) {
			continue
		}
		series := &e.market.Series[trade.Symbol]
		i, found := series.Search(int(trade.Step))
		if found && shares > series.Bars[i].Volume && !series.Bars[i].Has(framework.UnknownVolume) {
			beyond += shares * trade.Price
		}
	}
	return beyond / all
}

// indexLacksDividends says what the best information ratio owes to dividends that the benchmark does not show. An
// account that tracks a price index closely has a high ratio for those alone.
func (e *evaluator) indexLacksDividends(models []*evaluated) []string {
	const leastYield = 0.005
	pays := func(a framework.Action) bool { return a.Dividend > 0 }
	if len(models) == 0 || e.trading.benchmark.Equity == nil || slices.ContainsFunc(e.market.Benchmark.Actions, pays) {
		return nil
	}
	best := slices.MaxFunc(models, func(a, b *evaluated) int {
		return cmp.Compare(a.summary.Portfolio.InformationRatio, b.summary.Portfolio.InformationRatio)
	})
	perBar := best.account.Dividends / floats.Sum(best.account.Equity)
	if !(perBar*e.market.BarsPerYear >= leastYield) {
		return nil
	}
	without := slices.Clone(best.account.Excess())
	floats.AddConst(-perBar, without)
	return []string{fmt.Sprintf("%s shows no dividends, and %s was paid %.1f%% a year in them. If it is a price "+
		"index, that needs no skill: without them, the information ratio of %.2f is %.2f. "+
		"Prefer a total-return index, or a fund with an adjusted close.",
		e.benchmark.Name, best.Name, 100*perBar*e.market.BarsPerYear,
		best.summary.Portfolio.InformationRatio, e.relative(without).InformationRatio)}
}

// doubtsAboutData says how much rode on what the data leaves open, in the account that had most at stake.
func (e *evaluator) doubtsAboutData(models []*evaluated) (caveats []string) {
	if m, others := mostAtStake(models, func(r *portfolio.Result) float64 { return r.Suspect.AtStake }); m != nil {
		s := m.account.Suspect
		caveats = append(caveats, fmt.Sprintf("%s held through %s that may be errors in the data, "+
			"and got the worse reading of each: %.0f of its total profit of %.0f, with %.0f at stake.%s %s",
			m.Name, framework.Count(s.Held, "jump"), s.Profit, m.account.Final()-m.account.Capital, s.AtStake,
			others, e.settleAdvice(s.Costliest)))
	}
	if m, others := mostAtStake(models, func(r *portfolio.Result) float64 { return r.Stopped.AtStake }); m != nil {
		s := m.account.Stopped
		caveats = append(caveats, fmt.Sprintf("%s had %s whose prices stop before the market's do, "+
			"with %.0f at stake.%s They are settled by their last prices, which may hide a failure. "+
			"If one was delisted, and not just halted, give what it fetched in market.actions, as in %s,%v,delist,0.",
			m.Name, framework.Count(s.Held, "holding"), s.AtStake, others,
			e.market.Series[s.Costliest.Symbol].Symbol, e.market.Calendar[s.Costliest.Step]))
	}
	return caveats
}

// mostAtStake gives the model with the largest stake, or nil if none has any, and a sentence on the others that do.
func mostAtStake(models []*evaluated, stake func(*portfolio.Result) float64) (most *evaluated, others string) {
	var names []string
	for _, m := range models {
		if stake(m.account) == 0 {
			continue
		}
		names = append(names, m.Name)
		if most == nil || stake(m.account) > stake(most.account) {
			most = m
		}
	}
	if len(names) < 2 {
		return most, ""
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == most.Name })
	return most, fmt.Sprintf(" No more was at stake for %s.", framework.Some(names))
}

// settleAdvice gives the lines of an actions file that settle one suspect jump, either way.
func (e *evaluator) settleAdvice(jump portfolio.Place) string {
	symbol := e.market.Series[jump.Symbol].Symbol
	time := e.market.Calendar[jump.Step]
	// The jump is listed at its own row, which may have been held back.
	for _, repair := range slices.Backward(e.report.Repairs) {
		if repair.Symbol == symbol && repair.Time <= time && repair.Settle != "" {
			return fmt.Sprintf("To settle the largest, add one of these lines to market.actions: %s or %s. "+
				"`bt data check` lists the rest.", repair.Overrule, repair.Settle)
		}
	}
	return "`bt data check` lists them."
}
