package strategies

import (
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/optimise"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
	"github.com/candlebench/candlebench/framework/trade/risk"
)

// Optimise weighs expected returns against risk and the run's own costs, within the limits.
type Optimise struct {
	Risk      float64 `json:"risk" min:"0.001" max:"5" help:"the most yearly volatility, or with long_only tracking error, as a fraction"`
	IC        float64 `json:"ic" min:"0.001" max:"1" help:"the correlation of scores with returns that is assumed until it is learned"`
	MarginBPS float64 `json:"margin_bps" min:"0" max:"1000" help:"what a trade must be expected to earn beyond its costs, in basis points a side"`
	Benchmark string  `json:"benchmark" help:"with long_only, a formula to which the benchmark's weights are proportional; by default they track market.benchmark, or are equal"`

	setup   *portfolio.Setup
	bounds  portfolio.Bounds
	returns optimise.Returns
	costs   optimise.Costs
	bias    risk.Bias
	problem optimise.Problem
	solver  optimise.Solver
	// caution multiplies the aversion to risk, for as long as the risk would otherwise be too high.
	caution float64
	// conflicts counts the decisions in a row that could not keep all the limits.
	conflicts int
	decided   bool

	// held is by symbol.
	held []float64
	// fixed is each name's fee for an order, and lots the weight of one of its lots.
	fixed, lots []float64
	// life is the bars over which a trade is to repay its costs.
	life float64
	// benchmark is in the order of the scores, and active is the weights less the benchmark's.
	benchmark, active []framework.Weight
	// halted lists the names that cannot trade.
	halted []int
}

const benchmarkInput = "benchmark_weight"

// Traits implements framework.Declarer.
func (o *Optimise) Traits() framework.Traits {
	traits := framework.Traits{Ranking: true, Whole: true, Slow: true, Groups: true}
	if o.Benchmark != "" {
		traits.Formulas.Add(benchmarkInput, o.Benchmark)
	}
	return traits
}

// Plan implements portfolio.Planner.
func (o *Optimise) Plan(setup *portfolio.Setup) error {
	switch {
	case len(setup.Market.Series) < 2:
		return framework.Inputf("strategy: optimise compares symbols, and the market has one; use equal-weight")
	case o.Benchmark != "" && !setup.LongOnly:
		return framework.Inputf("strategy.benchmark is for a portfolio with no shorts; set long_only, or remove it")
	case setup.Band != nil:
		return framework.Inputf("strategy.band would undo the optimiser's weights, which allow for costs; remove it")
	}
	o.setup = setup
	period := max(setup.Period(), setup.Spacing)
	o.returns = optimise.Returns{Prior: o.IC, Bars: max(period, setup.Foreseen), Period: period, Timing: setup.Timing}
	if setup.Timing == framework.OpenToClose {
		o.returns.Bars = setup.HoldingBars()
	}
	o.costs.Models = setup.Planned
	o.held = make([]float64, len(setup.Market.Series))
	return nil
}

// KeepWithin implements portfolio.Optimiser.
func (o *Optimise) KeepWithin(bounds portfolio.Bounds) { o.bounds = bounds }

// Weights implements framework.Strategy.
func (o *Optimise) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	step := o.setup.Market.StepAt(day.Time)
	model := o.bounds.Risk(step)
	o.returns.Observe(day, step, model)
	holdings := day.Holdings()
	if len(day.Scores) == 0 {
		return append(dst, slices.DeleteFunc(slices.Clone(holdings), func(w framework.Weight) bool {
			return isOpen(day, w.Symbol)
		})...), nil
	}
	invested, err := o.findBenchmark(day, step, model, holdings)
	if err != nil {
		return nil, err
	}
	o.addNames(day, step, model, holdings)
	o.addLimits(step, invested)
	solution := o.solveWithinRisk(len(day.Scores), invested, o.bias.Measure(day.History, step))
	if err := o.checkLimits(solution.Conflict); err != nil {
		return nil, err
	}
	o.active = o.active[:0]
	for i, weight := range o.withoutSmallOrders(solution, day.Account().Equity) {
		name := &o.problem.Names[i]
		if weight != 0 {
			dst = append(dst, framework.Weight{Symbol: name.Symbol, Weight: weight})
		}
		if weight != name.Benchmark {
			o.active = append(o.active, framework.Weight{Symbol: name.Symbol, Weight: weight - name.Benchmark})
		}
	}
	o.bias.Expect(o.active, model.Variance(o.active), step)
	return dst, nil
}

// isOpen reports whether a symbol trades at a decision, and its bar was not only filled forward.
func isOpen(day *framework.Decision, symbol int) bool {
	return trades(day, symbol) && !risk.Halted(&day.History.Bars(symbol, 1)[0])
}

// orElse is a limit's value, if it is set.
func orElse(limit *float64, otherwise float64) float64 {
	if limit == nil {
		return otherwise
	}
	return *limit
}

// perBar turns a yearly volatility into a bar's.
func (o *Optimise) perBar(volatility float64) float64 {
	return volatility / math.Sqrt(o.setup.Market.BarsPerYear)
}

// findBenchmark sets the weights that a long-only portfolio is measured against, and returns their sum.
func (o *Optimise) findBenchmark(
	day *framework.Decision, step int, model *risk.Model, holdings []framework.Weight,
) (invested float64, _ error) {
	o.benchmark = o.benchmark[:0]
	if !o.setup.LongOnly {
		return 0, nil
	}
	total := 0.0
	sizeOf := o.sizes(day, step)
	for _, score := range day.Scores {
		size := sizeOf(score.Symbol)
		if !(size > 0) {
			size = 0
		}
		o.benchmark = append(o.benchmark, framework.Weight{Symbol: score.Symbol, Weight: size})
		total += size
	}
	if total == 0 {
		return 0, framework.Inputf("strategy.benchmark is not above 0 for any symbol; mend it, or start later")
	}
	invested = 1
	if target := o.setup.TargetVolatility; target != nil {
		invested = o.perBar(*target) / math.Hypot(math.Sqrt(model.Variance(o.benchmark))/total, o.perBar(o.Risk))
	}
	// Under a cap on turnover, the portfolio is built a step at a time.
	reachable := orElse(o.setup.MaxTurnover, math.Inf(1))
	for _, holding := range holdings {
		reachable += holding.Weight
	}
	invested = min(invested, reachable, o.bounds.MaxGross(), orElse(o.setup.MaxNet, math.Inf(1)))
	for i := range o.benchmark {
		o.benchmark[i].Weight *= invested / total
	}
	return invested, nil
}

// sizes gives what the benchmark's weights are proportional to.
func (o *Optimise) sizes(day *framework.Decision, step int) func(symbol int) float64 {
	if o.Benchmark != "" {
		return day.Input(benchmarkInput).Value
	}
	if o.setup.Market.Benchmark != nil {
		index := risk.IndexWeights(o.setup.Market, step)
		inIndex := func(s framework.Score) bool { return index[s.Symbol] > 0 }
		if index != nil && slices.ContainsFunc(day.Scores, inIndex) {
			return func(symbol int) float64 { return index[symbol] }
		}
	}
	return func(int) float64 { return 1 }
}

// addNames starts the problem, in which returns and costs are by the bar. A holding with no score is to be sold.
func (o *Optimise) addNames(day *framework.Decision, step int, model *risk.Model, holdings []framework.Weight) {
	p := &o.problem
	p.Reset(math.Inf(1), math.Inf(1))
	p.Factors = model.Factors
	o.fixed, o.lots, o.halted = o.fixed[:0], o.lots[:0], o.halted[:0]
	for _, holding := range holdings {
		o.held[holding.Symbol] = holding.Weight
	}
	equity := day.Account().Equity
	usual := min(0.1, 1/float64(len(day.Scores)))
	borrow := o.costs.Borrow(day, equity)
	o.life = o.returns.Life()
	if o.setup.Timing == framework.OpenToClose {
		o.life = float64(o.returns.Bars)
	}
	add := func(name optimise.Name) {
		name.Variance, name.Loadings = model.Specific[name.Symbol], model.Loadings(name.Symbol)
		name.Held = o.held[name.Symbol]
		o.held[name.Symbol] = 0
		var quote optimise.Quote
		if isOpen(day, name.Symbol) {
			quote = o.costs.Quote(day, step, name.Symbol, equity, usual)
			quote.Buy += o.MarginBPS / 1e4
			quote.Sell += o.MarginBPS / 1e4
		} else {
			name.Min, name.Max = name.Held, name.Held
			o.halted = append(o.halted, len(p.Names))
		}
		if o.setup.Timing == framework.OpenToClose { // every position is closed again, whatever its score
			quote.Buy += quote.Sell
			quote.Sell = quote.Buy
			quote.Impact *= 2
		}
		name.Buy, name.Sell = quote.Buy/o.life, quote.Sell/o.life
		name.Impact, name.Borrow = quote.Impact/o.life, borrow
		p.Add(name)
		o.fixed = append(o.fixed, quote.Fixed)
		o.lots = append(o.lots, o.setup.LotSize*day.History.Bars(name.Symbol, 1)[0].Close/equity)
	}
	slope := o.returns.Correlation() / math.Sqrt(float64(o.returns.Bars))
	for i, score := range day.Scores {
		name := optimise.Name{Symbol: score.Symbol}
		name.Return = slope * o.returns.Standard[i] * math.Sqrt(model.Specific[score.Symbol])
		name.Min, name.Max = o.bounds.Range(score.Symbol, o.held[score.Symbol])
		if o.setup.LongOnly {
			name.Benchmark = o.benchmark[i].Weight
		}
		add(name)
	}
	for _, holding := range holdings {
		if o.held[holding.Symbol] != 0 {
			add(optimise.Name{Symbol: holding.Symbol})
		}
	}
}

func (o *Optimise) addLimits(step int, invested float64) {
	p := &o.problem
	p.Limits[optimise.Turnover].Max = orElse(o.setup.MaxTurnover, math.Inf(1))
	net := optimise.Limit{Key: "being fully invested", Min: invested, Max: invested, Yields: true}
	if !o.setup.LongOnly {
		most := orElse(o.setup.MaxNet, 0)
		net = optimise.Limit{Key: "max_net", Min: -most, Max: most}
		p.Limits[optimise.Gross].Max = o.bounds.MaxGross()
		if math.IsInf(o.bounds.MaxGross(), 1) {
			p.Limits[optimise.Gross].Max = 1
		}
	}
	p.Bound(net, func(int) float64 { return 1 })
	o.bounds.LimitExposures(p, step, o.benchmark)
}

// solveWithinRisk starts from the aversion at which a portfolio with no costs or limits would take all the risk
// allowed, or less if the scores have proved worse than assumed. It raises that if the risk is still too high.
func (o *Optimise) solveWithinRisk(names int, invested, bias float64) optimise.Solution {
	const mostTries, mostCaution, margin, easing = 8, 1000, 1.01, 0.95
	most := o.perBar(o.Risk)
	if target := o.setup.TargetVolatility; target != nil && !o.setup.LongOnly {
		most = o.perBar(*target)
	} else if target != nil { // the risk is for a whole portfolio, of which this is a multiple
		most *= max(0.01, invested)
	}
	most /= max(1, bias)
	ratio := max(o.IC, o.returns.Correlation()) * math.Sqrt(float64(names)/float64(o.returns.Bars))
	o.caution = max(1, easing*o.caution)
	for try := 1; ; try++ {
		o.problem.Aversion = o.caution * ratio / most
		solution := o.solver.Solve(&o.problem)
		excess := math.Sqrt(solution.Variance) / most
		if excess <= margin || try == mostTries || o.caution == mostCaution {
			return solution
		}
		o.caution = min(mostCaution, o.caution*math.Pow(excess, float64(try*try)))
	}
}

// checkLimits refuses limits that conflict at the first decision, or for long, unless halts or max_turnover are why.
func (o *Optimise) checkLimits(conflict []string) error {
	const patience = 20
	first := !o.decided
	o.decided = true
	o.conflicts++
	if conflict == nil {
		o.conflicts = 0
	}
	if conflict == nil || !first && o.conflicts%patience != 0 {
		return nil
	}
	free := o.problem
	free.Names, free.Limits = slices.Clone(free.Names), slices.Clone(free.Limits)
	free.Limits[optimise.Turnover].Max = math.Inf(1)
	for _, i := range o.halted {
		free.Names[i].Min, free.Names[i].Max = o.bounds.Range(free.Names[i].Symbol, 0)
	}
	solution := new(optimise.Solver).Solve(&free)
	if solution.Conflict == nil {
		return nil
	}
	_, most := o.bounds.Range(0, 0)
	if slices.Contains(solution.Weights, most) {
		solution.Conflict = append(solution.Conflict, "max_weight")
	}
	return framework.Inputf("no portfolio of %s keeps all of these: %s; loosen one, or lower max_gross to hold cash",
		framework.Count(len(free.Names), "symbol"), strings.Join(solution.Conflict, ", "))
}
