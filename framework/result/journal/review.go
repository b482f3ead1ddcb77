package journal

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/live"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Review is a journal set against what followed, and against the backtest.
type Review struct {
	Format int           `json:"format"`
	Model  string        `json:"model"`
	Period result.Period `json:"period"`
	// Days counts the signals. Missed counts the bars among them that have none, and Late the signals that were given
	// after their next bar was over.
	Days   int `json:"days"`
	Missed int `json:"missed"`
	Late   int `json:"late"`
	// Models counts those that were followed. The backtest is that of the latest.
	Models int `json:"models"`
	// Until is the last bar of the data.
	Until framework.Time `json:"until"`
	// Return is the mean for a bar, after costs, of an account that followed the orders. RankIC is that of the scores.
	Return live.Standing `json:"return"`
	RankIC live.Standing `json:"rank_ic"`
	// Total is that account's return in all, and Simulated the backtest's over the same bars, on today's data.
	Total     result.Figure `json:"total_return"`
	Simulated result.Figure `json:"simulated_return"`
	// Drawdown is the account's deepest, and WorstDrawdown the backtest's.
	Drawdown      result.Figure `json:"max_drawdown"`
	WorstDrawdown result.Figure `json:"backtest_max_drawdown"`
	// Inputs counts those that were watched.
	Inputs   int          `json:"inputs"`
	Drifts   []live.Drift `json:"drifts"`
	Revised  Revised      `json:"revised"`
	Verdict  string       `json:"verdict"`
	Warnings []string     `json:"warnings"`
}

// Revised is how today's data differs from what the signals were given.
type Revised struct {
	// Compared counts the journal's bars, and Bars lists those that have changed, come or gone, the largest first.
	Compared int        `json:"compared"`
	Bars     []Revision `json:"bars"`
	// Scores counts those that the model would now give otherwise.
	Scores int `json:"scores"`
}

// Revision is one bar, then and now. Either is nil if it was not in the data.
type Revision struct {
	Date   framework.Time `json:"date"`
	Symbol string         `json:"symbol"`
	Then   *Bar           `json:"then"`
	Now    *Bar           `json:"now"`
}

// size is 0 for what rounding can do to prices that are restated.
func (r Revision) size() float64 {
	if r.Then == nil || r.Now == nil {
		return 1
	}
	const rounding, volumeRounding = 2e-4, 0.02
	moved := math.Max(math.Abs(float64(r.Now.Return-r.Then.Return)), math.Abs(float64(r.Now.Body-r.Then.Body)))
	differs := func(then, now result.Figure) bool { return math.Abs(float64(now-then)) > volumeRounding*float64(then) }
	switch {
	case moved > rounding:
		return moved
	case differs(r.Then.Amount, r.Now.Amount) && differs(r.Then.Volume, r.Now.Volume):
		return rounding
	}
	return 0
}

// NewReview takes the journal's latest model, and that model's simulation on today's data.
func NewReview(ctx context.Context, days []*Day, model *frozen.File, backtest portfolio.Setup) (*Review, error) {
	m := backtest.Market
	first, last := days[0].Date, days[len(days)-1].Date
	r := &Review{
		Format:        Format,
		Model:         model.Name,
		Period:        result.Period{first, last},
		Days:          len(days),
		Until:         m.Calendar[len(m.Calendar)-1],
		WorstDrawdown: result.Figure(model.Baseline.MaxDrawdown),
		Inputs:        len(model.Baseline.Inputs),
		Warnings:      []string{},
	}
	// A journal that was cut to its good stretch would flatter.
	if m.Calendar[0] >= first || r.Until < last {
		return nil, framework.Inputf("the journal runs from %v to %v, and the data from %v to %v; "+
			"give prices that cover it, with --set market.path=PATH", first, last, m.Calendar[0], r.Until)
	}
	byStep := map[int]*Day{}
	models := map[string]bool{}
	readings := map[string][]live.Reading{}
	for _, day := range days {
		byStep[m.StepAt(day.Date+1)-1] = day
		models[day.Model] = true
		if day.Late {
			r.Late++
		}
		for _, input := range day.Inputs {
			readings[input.Name] = append(readings[input.Name], input.Value)
		}
	}
	r.Models = len(models)
	r.Missed = m.StepAt(last+1) - m.StepAt(first+1) + 1 - len(byStep)
	r.Drifts = model.Baseline.Drifts(readings)
	r.Revised = revisions(byStep, model.ID, &backtest)
	if err := checkHeld(days, r.Revised); err != nil {
		return nil, err
	}
	if err := r.measure(ctx, byStep, &model.Baseline, backtest); err != nil {
		return nil, err
	}
	r.Verdict = r.verdict()
	if spansNights(&backtest) {
		r.Verdict += " The account is sold at the open after each holding's last close, and so has one night more."
	}
	return r, nil
}

// checkHeld refuses data that has lost the bars of what was held. Vendors drop the companies that fail.
func checkHeld(days []*Day, revised Revised) error {
	held := map[string]bool{}
	for _, day := range days {
		for _, line := range day.Lines {
			held[line.Symbol] = held[line.Symbol] || line.Weight != 0
		}
	}
	var lost []string
	for _, bar := range revised.Bars {
		if bar.Now == nil && held[bar.Symbol] && !slices.Contains(lost, bar.Symbol) {
			lost = append(lost, bar.Symbol)
		}
	}
	if lost != nil {
		return framework.Inputf("the data has lost bars of %s, which the journal held, so its return would leave out "+
			"what they did; add their old files to the market", framework.Some(lost))
	}
	return nil
}

func revisions(byStep map[int]*Day, model string, backtest *portfolio.Setup) Revised {
	revised := Revised{Bars: []Revision{}}
	for _, step := range slices.Sorted(maps.Keys(byStep)) {
		day, now := byStep[step], barsAt(backtest.Market, step)
		if backtest.Market.Calendar[step] != day.Date {
			clear(now)
		}
		all := maps.Clone(now)
		maps.Copy(all, day.Bars)
		revised.Compared += len(all)
		for _, symbol := range slices.Sorted(maps.Keys(all)) {
			revision := Revision{day.Date, symbol, barOf(day.Bars, symbol), barOf(now, symbol)}
			if revision.size() > 0 {
				revised.Bars = append(revised.Bars, revision)
			}
		}
		if day.Model == model && step >= backtest.First {
			revised.Scores += countChanged(day.Scores, scoresAt(backtest, step))
		}
	}
	slices.SortStableFunc(revised.Bars, func(a, b Revision) int { return cmp.Compare(b.size(), a.size()) })
	return revised
}

func barOf(bars map[string]Bar, symbol string) *Bar {
	if bar, found := bars[symbol]; found {
		return &bar
	}
	return nil
}

// countChanged passes over changes of under a twentieth of the mean size.
func countChanged(then, now map[string]float64) (changed int) {
	size := 0.0
	for _, score := range then {
		size += math.Abs(score) / float64(len(then))
	}
	for symbol, score := range then {
		if today, scored := now[symbol]; !scored || math.Abs(today-score) > size/20 {
			changed++
		}
	}
	return changed
}

func (r *Review) measure(
	ctx context.Context, byStep map[int]*Day, baseline *live.Baseline, backtest portfolio.Setup,
) error {
	const chance = 0.05
	backtest.Continues = true
	given := asGiven(byStep, backtest)
	r.RankIC = baseline.RankICs.Judge(live.RankICs(&given), chance)
	r.RankIC.Range = result.Interval{max(-1, r.RankIC.Range[0]), min(1, r.RankIC.Range[1])}
	account, err := portfolio.Simulate(ctx, following(byStep, given))
	if err != nil {
		return fmt.Errorf("following the journal's orders: %w", err)
	}
	// The last orders were meant to be held until the next rebalance.
	last := byStep[slices.Max(slices.Collect(maps.Keys(byStep)))]
	end := given.Market.StepAt(last.NextRebalance) + 1
	account.Equity = account.Equity[:min(len(account.Equity), end-given.First)]
	r.Return = baseline.Returns.Judge(account.Returns(), chance)
	r.Total, r.Simulated = compounded(account.Returns()), result.Undefined()
	r.Drawdown = stats.MaxDrawdown(account.Capital, account.Equity)
	if given.First < backtest.First {
		return nil
	}
	simulated, err := portfolio.Simulate(ctx, backtest)
	if err != nil {
		return err
	}
	returns := simulated.Returns()
	returns = returns[min(len(returns), given.First-backtest.First):]
	r.Simulated = compounded(returns[:min(len(returns), r.Return.Bars)])
	return nil
}

func compounded(returns []float64) result.Figure {
	growth := 1.0
	for _, r := range returns {
		growth *= 1 + r
	}
	return result.Figure(growth - 1)
}

func (r *Review) verdict() string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch {
	case r.Return.Bars == 0:
		say("No bar has followed the first signal yet.")
	case r.Return.Place == live.Unknown:
		say("The backtest was too short to give a range for the results.")
	default:
		say("Over %s, the return is %s the backtest's range.", framework.Count(r.Return.Bars, "bar"), r.Return.Place)
		if r.Return.Place == live.Within && r.Return.Range[0] < 0 {
			say("That range still includes a loss, so this does not show that the edge is real.")
		}
	}
	if r.RankIC.Place != live.Unknown {
		say("The scores' rank IC is %s its range.", r.RankIC.Place)
	}
	if r.Return.Place != live.Unknown && math.Abs(float64(r.Drawdown)) > math.Abs(float64(r.WorstDrawdown)) {
		say("The drawdown is deeper than any in the backtest.")
	}
	if len(r.Drifts) > 0 {
		say("Some inputs have drifted.")
	}
	if len(r.Revised.Bars) > 0 {
		say("Some data has been revised.")
	}
	if r.Late > 0 {
		say("%d of the %s came after the next bar was over, and so are not live results.",
			r.Late, framework.Count(r.Days, "signal"))
	}
	return strings.Join(sentences, " ")
}
