package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/judge/factors"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Factors studies the config's channels other than prices, and the scores of its models that are formulas.
// It stops before the test period, unless it is to use all dates.
func (d *Data) Factors(ctx context.Context) (*result.FactorStudy, error) {
	start := time.Now()
	steps, testFrom, err := d.studiedSteps()
	if err != nil {
		return nil, err
	}
	setup := portfolio.Setup{
		Market:    marketBefore(d.market, steps),
		First:     steps - 1,
		Execution: d.config.Execution,
		Limits:    portfolio.DefaultLimits,
	}
	if err := setup.Check(); err != nil {
		return nil, err
	}
	setup.RepeatedOpenCost = evidence.RepeatedOpenCost(setup.Market, 0)
	in := factors.Input{
		Grid:      d.grid,
		Steps:     steps,
		Quantiles: d.config.Factors.Quantiles,
		Alike:     d.config.Factors.Alike,
		SellsAll:  setup.Timing == framework.OpenToClose,
	}
	d.Observer.Stage("Computing the factors")
	within, groups, err := d.studiedGroups(ctx)
	if err != nil {
		return nil, err
	}
	in.Groups = groups
	var formulas named
	in.Factors, formulas, err = d.studiedFactors(ctx)
	if err != nil {
		return nil, err
	}
	d.Observer.Stage("Studying " + framework.Count(len(in.Factors), "factor"))
	in.Horizons = d.studiedHorizons(setup)
	study, err := factors.Run(ctx, in)
	if err != nil {
		return nil, err
	}
	study.Studied = *d.period(dataset.Range{To: steps})
	study.TestFrom = testFrom
	study.Timing = setup.Timing
	study.Within = within
	if err := d.markHindsight(ctx, study, formulas); err != nil {
		return nil, err
	}
	if err := d.markTooGood(ctx, study, formulas, in); err != nil {
		return nil, err
	}
	study.Backtest = d.backtestLines(study, formulas)
	flattering := d.flatteringToFactors(study)
	study.Verdict = factors.Judge(study, len(flattering) > 0)
	caveats := append(flattering, factorCaveats(study)...)
	study.Header = d.header(d.config, d.hashInputs(ctx, d.config, nil), caveats, d.report.Warnings, time.Since(start))
	d.enterStudy(record.Factors, &study.Header, study.Studied, len(study.Factors), study.Verdict.Level)
	return study, nil
}

// studiedSteps counts the steps of a study, and gives the first date that it holds out, if any.
func (d *Data) studiedSteps() (steps int, testFrom *framework.Time, err error) {
	steps = len(d.market.Calendar)
	if !d.config.Factors.AllDates {
		start, err := d.TestFrom()
		if err != nil {
			return 0, nil, err
		}
		steps, testFrom = d.market.StepAt(start), &start
	}
	if d.grid.Rows(dataset.Range{To: steps}).Len() == 0 {
		return 0, nil, framework.Inputf("no symbol is in the universe up to %v; "+
			"move split.test_from later, or check market.membership", d.market.Calendar[max(0, steps-1)])
	}
	return steps, testFrom, nil
}

// studiedHorizons gives the returns that orders would get, none of which reaches past the end of the setup's market.
func (d *Data) studiedHorizons(setup portfolio.Setup) (horizons []factors.Horizon) {
	earned := d.earnings(setup)
	readings := []func(framework.Timing, int) []float64{earned}
	// An open that repeats the close before may be a vendor's copy, or a real trade. To trust a copy makes a bounce
	// across the spread look like reversal, and to pass over a real one makes it look like momentum.
	if enter, _ := setup.Timing.Points(1); enter.Open {
		if trusting, differs := setup.TrustingOpens(0); differs {
			readings = append(readings, d.earnings(trusting))
		}
	}
	for _, bars := range d.config.Factors.Horizons {
		horizon := factors.Horizon{Bars: bars, Returns: earned(setup.Timing, bars)}
		timing := setup.Timing
		if timing == framework.OpenToClose && bars > 1 { // a longer holding spans the nights too
			timing = framework.NextOpen
		}
		for _, reading := range readings {
			horizon.BarReturns = append(horizon.BarReturns, reading(timing, 1))
		}
		horizons = append(horizons, horizon)
	}
	return horizons
}

// earnings returns a function that gives what a position taken on each row earns, and remembers its answers.
func (d *Data) earnings(setup portfolio.Setup) func(timing framework.Timing, bars int) []float64 {
	type holding struct {
		timing framework.Timing
		bars   int
	}
	made := map[holding][]float64{}
	return func(timing framework.Timing, bars int) []float64 {
		key := holding{timing, bars}
		if made[key] != nil {
			return made[key]
		}
		setup.Timing, setup.Horizon = timing, bars
		label := dataset.Label{Horizon: bars, Timing: timing}
		// On later dates only the symbols that end would have a return.
		end := len(setup.Market.Calendar) - label.Reach()
		made[key] = dataset.LabelsOf(d.grid, label, d.config.Seed, func(symbol, bar int) float64 {
			if int(d.market.Series[symbol].Bars[bar].Step) >= end {
				return math.NaN()
			}
			return setup.Earned(symbol, bar, 0)
		}).Returns
		return made[key]
	}
}

// studiedGroups gives the name and the values of the group within which factors are also studied, if there is one.
func (d *Data) studiedGroups(ctx context.Context) (name string, groups []float64, err error) {
	name = d.config.Factors.Within
	if name == "" && len(d.config.Features.Groups) > 0 {
		name = d.config.Features.Groups[0]
	}
	if name == "" || name == "none" {
		return "", nil, nil
	}
	group, err := d.config.Features.Names().Group(name)
	if err != nil {
		return "", nil, framework.Inputf("factors.within: %w", err)
	}
	groups, _, err = d.byRow(ctx, name, group)
	if err != nil {
		return "", nil, fmt.Errorf("factors.within: %w", err)
	}
	// A group may be written as a number, such as an industry's code.
	const mostGroups = 10_000
	numbers := map[float64]float64{}
	for row, group := range groups {
		if math.IsNaN(group) {
			continue
		}
		if _, seen := numbers[group]; !seen {
			numbers[group] = float64(len(numbers))
		}
		groups[row] = numbers[group]
	}
	if len(numbers) == 0 || len(numbers) > mostGroups {
		return "", nil, framework.Inputf("factors.within: %s has %s, and groups need from 1 to %s; "+
			"name a column such as a sector, or none",
			name, framework.Count(len(numbers), "value"), framework.Commas(mostGroups))
	}
	return name, groups, nil
}

// studiedFactors gives the factors, and their formulas under the same names.
func (d *Data) studiedFactors(ctx context.Context) (studied []factors.Factor, formulas named, err error) {
	add := func(name string, f formula.Formula, values []float32, stride int) {
		formulas.Add(name, f)
		fromFiles := len(usersFields(d.withFilter(f)...)) > 0
		studied = append(studied, factors.Factor{Name: name, Values: values, Stride: stride, FromFiles: fromFiles})
	}
	compiled, err := d.config.Features.Compile()
	if err != nil {
		return nil, nil, err
	}
	names, values, err := d.channelValues(ctx, d.config.Features)
	if err != nil {
		return nil, nil, err
	}
	for i, channel := range compiled.Raw {
		add(channel.Name, channel.Value, values[i:], len(names))
	}
	for _, m := range d.config.Models {
		isTheScore := func(f formula.Formula) bool { return f.ID() == m.Value.Score.ID() }
		if m.Value.Score == nil || slices.ContainsFunc(formulas.Values(), isTheScore) {
			continue
		}
		scores := make([]float32, d.grid.Len())
		for row, score := range d.formulaScores[m.Name].Scores {
			scores[row] = float32(score)
		}
		name := m.Name
		if slices.Contains(names, name) {
			name = "models." + name
		}
		add(name, *m.Value.Score, scores, 1)
	}
	if len(studied) == 0 {
		return nil, nil, framework.Inputf("there are no factors to study; " +
			"add some to features.formulas or features.add, or include factors/alpha158.yaml")
	}
	return studied, formulas, nil
}

// withFilter adds the formula that chose the symbols, on which every factor's results rest too.
func (d *Data) withFilter(f formula.Formula) []formula.Formula {
	if d.config.Where == nil {
		return []formula.Formula{f}
	}
	return []formula.Formula{f, *d.config.Where}
}

// markHindsight marks the significant factors that may know which symbols will do well.
func (d *Data) markHindsight(ctx context.Context, study *result.FactorStudy, formulas named) error {
	var asked named
	for _, f := range study.Factors {
		if f.Significant {
			of, _ := formulas.Get(f.Name)
			asked.Add(f.Name, of)
		}
	}
	significant := len(asked)
	if significant > 0 && d.config.Where != nil {
		asked.Add("market.where", *d.config.Where)
	}
	reasons, err := d.hindsight(ctx, asked)
	if err != nil {
		return err
	}
	ofFilter := cmp.Or(reasons[significant:]...)
	for i, f := range study.Factors {
		if f.Significant {
			study.Factors[i].Hindsight = cmp.Or(reasons[0], ofFilter)
			reasons = reasons[1:]
		}
	}
	return nil
}

// markTooGood marks the significant factors that rest on a column which knows too much of later returns.
func (d *Data) markTooGood(ctx context.Context, study *result.FactorStudy, formulas named, in factors.Input) error {
	rows := d.grid.Rows(dataset.Range{To: in.Steps}).To
	leaks := map[string]string{}
	for i, f := range study.Factors {
		if !f.Significant || f.TooGood != "" {
			continue
		}
		of, _ := formulas.Get(f.Name)
		for _, name := range usersFields(d.withFilter(of)...) {
			if _, tried := leaks[name]; !tried {
				values, categories, err := d.byRow(ctx, name, formula.Field(name))
				if err != nil {
					return err
				}
				leaks[name] = ""
				if categories == nil {
					leaks[name] = in.Implausible(values[:rows])
				}
			}
			if leaks[name] != "" {
				study.Factors[i].TooGood = fmt.Sprintf("the column %q knows too much: %s", name, leaks[name])
			}
		}
	}
	return nil
}

// flatteringToFactors names what makes a significant factor no evidence of one that could be traded.
func (d *Data) flatteringToFactors(study *result.FactorStudy) (caveats []string) {
	doubted := slices.DeleteFunc(slices.Clone(study.Factors), func(f result.Factor) bool { return f.Hindsight == "" })
	if len(doubted) > 0 {
		caveats = append(caveats, fmt.Sprintf("Hindsight may explain %s: %s.",
			framework.Count(len(doubted), "significant factor"), doubted[0].Hindsight))
	}
	if d.config.Execution.Timing == framework.SameClose {
		caveats = append(caveats, "Returns are same-close, from the very price that completes a factor, "+
			"which no real order can get; remove execution.timing.")
	}
	if survivors := d.report.Survivors(d.market, 0); survivors != "" {
		caveats = append(caveats, survivors)
	}
	return caveats
}

func factorCaveats(study *result.FactorStudy) (caveats []string) {
	const mostNamed = 5
	for _, f := range study.Factors {
		if f.TooGood != "" && len(caveats) < mostNamed {
			caveats = append(caveats, fmt.Sprintf("%s is too good to be true: %s; "+
				"check that each value is dated at the close when it was known.", f.Name, f.TooGood))
		}
	}
	if study.TestFrom == nil {
		caveats = append(caveats, "No dates are held out, so a backtest of a factor chosen here would flatter it.")
	}
	return append(caveats, "Returns are before costs, and assume that the bottom quantile can be sold short.")
}
