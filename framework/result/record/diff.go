package record

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// Diff is how two runs differ.
type Diff struct {
	A      Run       `json:"a"`
	B      Run       `json:"b"`
	Config []Setting `json:"config"`
	// Data and Code have a sentence for each difference.
	Data []string `json:"data"`
	Code []string `json:"code"`
	// Paired is nil if the runs' accounts share too few dates.
	Paired *Paired `json:"paired"`
}

// Setting is a key's value in each run, as JSON, or empty where it is not set.
type Setting struct {
	Key string `json:"key"`
	A   string `json:"a"`
	B   string `json:"b"`
}

// Paired sets one account of each run beside the other's, on the days that both have. Differences are B less A.
type Paired struct {
	Models  [2]string        `json:"models"`
	Period  result.Period    `json:"period"`
	Days    int              `json:"days"`
	Sharpes [2]result.Figure `json:"sharpes"`
	// Correlation is that of the daily returns.
	Correlation result.Figure     `json:"correlation"`
	Sharpe      result.Difference `json:"sharpe"`
	// Return is the mean return, as a yearly fraction.
	Return result.Difference `json:"return"`
	// Identical says that every day's return is the same.
	Identical bool `json:"identical"`
}

// Compare tests one model of both runs or, with no name, the model of each run's verdict.
func Compare(a, b *Entry, model string) (*Diff, error) {
	d := &Diff{A: a.Run, B: b.Run, Data: dataChanges(a, b), Code: codeChanges(a, b)}
	var err error
	d.Config, err = configChanges(a.Config, b.Config)
	if err != nil {
		return nil, err
	}
	var accounts [2]stats.Daily
	var names [2]string
	for i, e := range []*Entry{a, b} {
		var found bool
		names[i] = cmp.Or(model, e.Model)
		accounts[i], found = e.Accounts.Get(names[i])
		if !found && model != "" {
			return nil, framework.Inputf("--model: %s has no model %q; it has [%s]",
				e.Name, model, strings.Join(e.Accounts.Names(), ", "))
		}
		// A folder does not keep the rate, and both sides must lose the same.
		if a.ID != 0 && b.ID != 0 {
			accounts[i] = less(accounts[i], e.RiskFree)
		}
	}
	d.Paired = pair(accounts[0].With(accounts[1]), names, a.BarsPerYear)
	return d, nil
}

// less takes off rates that start on the same day.
func less(returns, rates stats.Daily) stats.Daily {
	returns.Returns = slices.Clone(returns.Returns)
	for i := range min(len(returns.Returns), len(rates.Returns)) {
		returns.Returns[i] -= rates.Returns[i]
	}
	return returns
}

func pair(p stats.Paired, models [2]string, barsPerYear float64) *Paired {
	const fewestDays = 40
	days := len(p.Days)
	if days < fewestDays {
		return nil
	}
	first, last := p.Days[0], p.Days[days-1]
	perYear := float64(days-1) / float64(last-first) * 365.25
	if math.Abs(barsPerYear/perYear-1) < 0.1 { // The days are the run's own bars, so the ratios should be its own.
		perYear = barsPerYear
	}
	a, b := stats.SharpeEstimate(p.X, 0, perYear), stats.SharpeEstimate(p.Y, 0, perYear)
	gaps := floats.SubTo(make([]float64, days), p.Y, p.X)
	floats.Scale(perYear, gaps)
	paired := &Paired{
		Models:      models,
		Period:      result.Period{framework.Time(first) * framework.Day, framework.Time(last) * framework.Day},
		Days:        days,
		Sharpes:     [2]result.Figure{a.Value, b.Value},
		Correlation: result.Figure(p.Correlation()),
		Sharpe:      b.Plus(-1, a).Difference(),
		Return:      stats.SerialMean(gaps).Difference(),
		Identical:   floats.EqualApprox(p.X, p.Y, 1e-8),
	}
	stats.CorrectByHolm([]*result.Difference{&paired.Sharpe, &paired.Return},
		func(d **result.Difference) *result.Difference { return *d })
	return paired
}

func configChanges(savedA, savedB []byte) ([]Setting, error) {
	a, errA := config.SavedSettings(savedA)
	b, errB := config.SavedSettings(savedB)
	all := maps.Clone(a)
	maps.Copy(all, b)
	changes := []Setting{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if a[key] != b[key] {
			changes = append(changes, Setting{key, a[key], b[key]})
		}
	}
	if err := cmp.Or(errA, errB); err != nil {
		return nil, framework.Inputf("a run's config.yaml is damaged: %w", err)
	}
	return changes, nil
}

const unknown = "Not known: a run is from a release that did not record it."

func dataChanges(a, b *Entry) []string {
	if a.Inputs.Data == "" || b.Inputs.Data == "" {
		return []string{unknown}
	}
	changes := []string{}
	say := func(what string, names []string) {
		if len(names) > 0 {
			changes = append(changes, fmt.Sprintf("%s: %s.", what, framework.Some(names)))
		}
	}
	say("These differ", a.Inputs.ChangedData(&b.Inputs))
	say("Only A read", onlyIn(a.Inputs.DataParts, b.Inputs.DataParts))
	say("Only B read", onlyIn(b.Inputs.DataParts, a.Inputs.DataParts))
	if len(a.Prices.Mean.Days) == 0 || len(b.Prices.Mean.Days) == 0 {
		return changes
	}
	ends := func(e *Entry) framework.Time { return framework.Time(slices.Max(e.Prices.Mean.Days)) * framework.Day }
	if ends(a) != ends(b) {
		changes = append(changes, fmt.Sprintf("A's prices end on %v, and B's on %v.", ends(a), ends(b)))
	}
	removed, added, changed := SymbolChanges(a.Prices.Symbols, b.Prices.Symbols)
	say("Symbols only in A", removed)
	say("Symbols only in B", added)
	say("Symbols whose bars differ", changed)
	return changes
}

func onlyIn(these, notThose map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(name string) bool { return notThose[name] != "" })
}

func codeChanges(a, b *Entry) []string {
	if a.Inputs.Data == "" || b.Inputs.Data == "" {
		return []string{unknown}
	}
	changes := []string{}
	for _, program := range a.Inputs.ChangedCode(&b.Inputs) {
		changes = append(changes, "The code of "+program+" differs.")
	}
	return changes
}
