package runfolder

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/market"
	"github.com/candlebench/candlebench/framework/stats"
)

// DetailsFile holds a run's Details.
const DetailsFile = "details.json"

// MostFeatured is the number of models whose accounts the details follow.
const MostFeatured = 6

// Details is what a run's figures need beyond its summary, thinned so that it stays small.
type Details struct {
	Timing   framework.Timing `json:"timing"`
	Strategy string           `json:"strategy"`
	Beside   string           `json:"beside,omitempty"`
	// Dates has a time for each value of every Series: the last of the bars that the value stands for.
	Dates []framework.Time `json:"dates"`
	// RollingBars is the window of the rolling series.
	RollingBars int `json:"rolling_bars"`
	// Benchmark is its equity, from 1, and BenchmarkDrawdown its fall from the peak.
	Benchmark         Series `json:"benchmark"`
	BenchmarkDrawdown Series `json:"benchmark_drawdown"`
	// Featured has the verdict's model, and then, in the config's order, any ensemble and those with the highest Sharpe ratios.
	Featured []Featured `json:"featured"`
	// Lessons has an entry for each model.
	Lessons []Lesson `json:"lessons"`
	Repairs Repairs  `json:"repairs"`
}

// Featured is one model through the test.
type Featured struct {
	Name string `json:"name"`
	// Equity is a multiple of the starting capital, and Profit the sum of the calls' returns before costs.
	Equity Series `json:"equity"`
	Profit Series `json:"profit"`
	// Drawdown, Buys and Sells are the greatest among a value's bars. Buys and Sells count calls.
	Drawdown Series `json:"drawdown"`
	Buys     Series `json:"buys"`
	Sells    Series `json:"sells"`
	// Gross, Net and Turnover are means over a value's bars.
	Gross    Series `json:"gross"`
	Net      Series `json:"net"`
	Turnover Series `json:"turnover"`
	// Sharpe and RankIC are rolling.
	Sharpe Series  `json:"sharpe"`
	RankIC Series  `json:"rank_ic"`
	Months []Month `json:"months"`
	Bands  []Band  `json:"bands"`
	// Best and Worst are its calls that made and lost most.
	Best  []Episode `json:"best"`
	Worst []Episode `json:"worst"`
}

// Month is the account's return in a calendar month, after costs.
type Month struct {
	Start  framework.Time `json:"start"`
	Return stats.Figure   `json:"return"`
}

// Repairs sums up repairs.csv.
type Repairs struct {
	Counts []RepairCount   `json:"counts"`
	First  []market.Repair `json:"first"`
}

// RepairCount is how often one kind of fault had one outcome.
type RepairCount struct {
	Kind  string `json:"kind"`
	Done  string `json:"done"`
	Count int    `json:"count"`
}

func (r *Run) detailsFile() (File, error) {
	text, err := json.Marshal(r.details())
	return Text(DetailsFile, append(text, '\n')), err
}

func (r *Run) details() Details {
	t, b := newTimeline(r), r.Benchmark
	d := Details{Timing: r.Config.Execution.Timing, Strategy: r.Config.Strategy.Use, Dates: t.dates(), RollingBars: t.window, Repairs: sumUp(r.Repairs)}
	if beside := r.Config.Report.Beside; beside != nil {
		d.Beside = beside.Use
	}
	d.Benchmark, d.BenchmarkDrawdown = t.thin(t.from(b.First, b.Equity), last), t.thin(t.from(b.First, drawdowns(b.Account)), slices.Max)
	featured := r.featured()
	d.Featured = make([]Featured, len(featured))
	parallel.Each(len(featured), func(i int) { d.Featured[i] = r.follow(featured[i], t) })
	for i, model := range r.Summary.Models {
		d.Lessons = append(d.Lessons, newLesson(model.Name, r.Workings[i]))
	}
	return d
}

func (r *Run) featured() []int {
	models := r.Summary.Models
	standing := func(i int) int {
		switch m := models[i]; {
		case m.Name == r.Summary.Verdict.Model:
			return 0
		case m.Name == config.EnsembleName:
			return 1
		case m.Value.All.ZByDay.Defined():
			return 2
		}
		return 3 // its scores do not vary, as with buy-and-hold, and the benchmark shows as much
	}
	order := make([]int, len(models))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(standing(a)-standing(b), cmp.Compare(models[b].Value.Portfolio.Sharpe, models[a].Value.Portfolio.Sharpe))
	})
	order = order[:min(len(order), MostFeatured)]
	slices.Sort(order[min(1, len(order)):])
	return order
}

func sumUp(repairs []market.Repair) (sum Repairs) {
	const examples = 3
	for _, repair := range repairs {
		kind, done := string(repair.Kind), string(repair.Done)
		at := slices.IndexFunc(sum.Counts, func(c RepairCount) bool { return c.Kind == kind && c.Done == done })
		if at < 0 {
			at, sum.Counts = len(sum.Counts), append(sum.Counts, RepairCount{Kind: kind, Done: done})
		}
		if sum.Counts[at].Count++; sum.Counts[at].Count <= examples {
			// A report is passed around, and should not give away the user's paths.
			repair.Source = ""
			sum.First = append(sum.First, repair)
		}
	}
	return sum
}
