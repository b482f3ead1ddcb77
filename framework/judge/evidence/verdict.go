package evidence

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

const (
	significance = 0.05
	// skillSignificance is lower, since skill is a second chance to claim something. It is a Z of 2.
	skillSignificance = 0.025
	// leastTradingBars guards against a few lucky trades, for which no normal approximation holds.
	leastTradingBars = 30
)

var headlines = map[result.Level]string{
	result.Edge: "%s has an edge after costs on this data.",
	result.Flattered: "%s made a profit that luck does not explain, but only under settings or data that flatter: " +
		"it is not yet an edge.",
	result.SkillOnly: "%s predicts the traded returns better than chance, but no edge after costs is shown.",
	result.NoEdge:    "No edge is shown: %s did no better than luck or the market can explain.",
}

// verdict names the first model, in order of standing, that reaches the highest level.
func (w *weigher) verdict(ctx context.Context) (result.Verdict, error) {
	models := w.subjects
	if len(models) == 0 {
		return result.Verdict{Level: result.NoEdge, Headline: "No model finished, so there is nothing to judge."}, nil
	}
	level, chosen, err := w.choose(ctx, w.byStanding())
	if err != nil {
		return result.Verdict{}, err
	}
	name := models[chosen].Name
	var headline string
	switch {
	case level == result.TooShort:
		headline = fmt.Sprintf("A test of %s is too short to judge %s.", framework.Count(w.periods+1, "bar"), name)
	case level == result.NoEdge && w.evidence[chosen].WorstCase != nil:
		headline = fmt.Sprintf("No edge is shown: %s made a profit, but it does not stand up to the checks.", name)
	default:
		headline = fmt.Sprintf(headlines[level], name)
	}
	if w.Market.Synthetic {
		headline += " The market is synthetic."
	}
	return result.Verdict{Level: level, Model: name, Headline: headline, Detail: w.detail(chosen)}, nil
}

// choose gives the highest level that any of some models reaches, and the first to reach it.
func (w *weigher) choose(ctx context.Context, order []int) (level result.Level, model int, err error) {
	if w.periods < leastBars {
		return result.TooShort, order[0], nil
	}
	for _, level := range []result.Level{result.Edge, result.Flattered} {
		for _, model := range order {
			if w.subjects[model].Flattered != (level == result.Flattered) || !w.profitable(model) {
				continue
			}
			e := &w.evidence[model]
			if e.WorstCase == nil {
				err = w.challenge(ctx, model)
			}
			if err != nil || *e.PlaceboP < significance && e.WorstCase.Stands {
				return level, model, err
			}
		}
	}
	for _, model := range order {
		if w.evidence[model].AUCPHolm < skillSignificance {
			return result.SkillOnly, model, nil
		}
	}
	return result.NoEdge, order[0], nil
}

// byStanding puts any ensemble first, since it is the recipe's own answer, and the rest by their Sharpe ratios.
func (w *weigher) byStanding() []int {
	models := w.subjects
	merit := func(i int) result.Figure {
		if models[i].Ensemble {
			return result.Figure(math.Inf(1))
		}
		return models[i].Portfolio.Sharpe
	}
	var order []int
	for i, m := range models {
		if !m.Rival {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(merit(b), merit(a)) })
	return order
}

// risk is the chance of a false edge that this run may take. Each earlier look took its own, and those add up, so a run
// gets only its share of the trials: in whole percentage points, and at least one.
func (w *weigher) risk() result.Figure {
	if w.Earlier == 0 {
		return significance
	}
	return result.Figure(max(1, 100*significance*w.Trials/(w.Trials+w.Earlier))) / 100
}

// profitable reports a profit that neither luck nor exposure to the market explains.
func (w *weigher) profitable(model int) bool {
	account := w.subjects[model].Account
	e := &w.evidence[model]
	invested := 0
	for _, step := range account.Steps {
		if step.Gross > 0 {
			invested++
		}
	}
	return e.DeflatedSharpe >= 1-w.risk() && e.AlphaPHolm < w.risk() &&
		account.Final() > account.Capital && invested >= leastTradingBars
}

// challenge finds whether a profit beats its placebos, and stands in the worst case that the data allows.
func (w *weigher) challenge(ctx context.Context, model int) error {
	setup := w.subjects[model].Setup()
	account := w.subjects[model].Account
	e := &w.evidence[model]
	p, err := placeboP(ctx, w.testOf(model), setup, account)
	if err != nil {
		return fmt.Errorf("trading the placebos of %s: %w", w.subjects[model].Name, err)
	}
	// Any of the models might have been the one to get this far.
	e.PlaceboP = new(min(1, p*result.Figure(len(w.subjects))))
	worst, err := worstCase(ctx, setup)
	if err != nil {
		return err
	}
	// The worst case's alpha gets the same correction for many models as Holm's method gave the model's own.
	correction := result.Figure(1)
	if raw := w.alphaP(model, account); raw > 0 {
		correction = e.AlphaPHolm / raw
	}
	beatsLuck := w.track(worst).Above(w.luckiest) >= 1-w.risk()
	hasAlpha := correction*w.alphaP(model, worst) < w.risk()
	e.WorstCase = &result.WorstCase{
		Sharpe: worst.Performance().Sharpe,
		If:     doubts(worst),
		Stands: beatsLuck && hasAlpha && worst.Final() > worst.Capital,
	}
	return nil
}

// detail gives the reasons for the verdict on a model, in sentences.
func (w *weigher) detail(model int) string {
	m, e := w.subjects[model], w.evidence[model]
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch {
	case m.Portfolio.Ruined:
		say("Its equity fell to zero or below.")
	case e.Sharpe.Interval[0].Defined():
		say("Its Sharpe ratio after costs is %.2f (95%% interval %.2f to %.2f).",
			e.Sharpe.Value, e.Sharpe.Interval[0], e.Sharpe.Interval[1])
	}
	if e.DeflatedSharpe.Defined() {
		luck := "zero"
		if trials := w.Trials + w.Earlier; trials > 1 {
			luck = fmt.Sprintf("the luckiest of %d trials", trials)
		}
		say("The confidence that this beats %s is %.0f%%, where an edge needs %.0f%%.",
			luck, min(99, math.Floor(100*float64(e.DeflatedSharpe))), 100*(1-w.risk()))
	}
	if e.AlphaPHolm.Defined() {
		alphas := fmt.Sprintf("%.1f%% a year over the %s", 100*e.UniverseAlpha, portfolio.UniverseName)
		if w.Benchmark.Name != portfolio.UniverseName {
			alphas += fmt.Sprintf(" and %.1f%% over %s", 100*m.Portfolio.Alpha, w.Benchmark.Name)
		}
		if e.AlphaPHolm < w.risk() {
			say("Its alpha is %s, which is significant.", alphas)
		} else {
			say("Its alpha is %s, which is not a significant gain.", alphas)
		}
	}
	switch {
	case e.PlaceboP == nil:
	case *e.PlaceboP < significance:
		say("It beats scores with no skill that are traded in the same way.")
	default:
		say("But it does not clearly beat scores with no skill that are traded in the same way (p = %.2f). "+
			"Holding the same symbols throughout is no skill either, since it cannot be told from hindsight.",
			*e.PlaceboP)
	}
	if e.WorstCase != nil && !e.WorstCase.Stands {
		say("Its profit does not stand if what the data leaves open goes against it: if %s.", e.WorstCase.If)
	}
	if interval := m.Traded.AUCInterval; interval[0].Defined() {
		say("On the returns that its fills earn, its AUC is %.3f (%.3f to %.3f), where chance is 0.5.",
			m.Traded.AUC, interval[0], interval[1])
	}
	return strings.TrimSpace(strings.Join(append(sentences, w.describeLooks(), w.Seals), " "))
}

func (w *weigher) describeLooks() string {
	switch w.Looks {
	case 0:
		return "No record was kept, so earlier tries on these dates are not counted."
	case 1:
		return "These dates have had 1 look, which is this run."
	default:
		return fmt.Sprintf("These dates have had %d looks, and the earlier ones count as %s.",
			w.Looks, framework.Count(w.Earlier, "trial"))
	}
}
