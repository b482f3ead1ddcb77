package export

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// featured lists the models whose accounts the details follow: see result.Details.
func (r run) featured() []int {
	models := r.Summary.Models
	compared := ""
	if r.comparison != nil {
		compared = r.comparison.Subject().Model
	}
	standing := func(i int) int {
		switch m := models[i]; {
		case m.Name == r.Summary.Verdict.Model:
			return 0
		case m.Name == compared:
			return 1
		case r.Scores.Models[i].Ensemble:
			return 2
		case m.Value.All.ZByDay.Defined():
			return 3
		}
		return 4 // its scores do not vary, as with buy-and-hold, and the benchmark shows as much
	}
	order := make([]int, len(models))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(standing(a)-standing(b),
			cmp.Compare(models[b].Value.Portfolio.Sharpe, models[a].Value.Portfolio.Sharpe))
	})
	order = order[:min(len(order), result.MostFeatured)]
	slices.Sort(order[min(1, len(order)):])
	return order
}

// follow gives one model's series through the test.
func (r run) follow(model int, t timeline) result.Featured {
	account := r.Accounts[model].Value
	grid := r.Predictions.Grid
	n := len(t.times)
	column := func() []float64 { return make([]float64, n) }
	gross := column()
	net := column()
	turnover := column()
	for i, step := range account.Steps {
		gross[i] = step.Gross
		net[i] = step.Net
		turnover[i] = step.Turnover
	}
	buys := column()
	sells := column()
	profit := column()
	for _, call := range r.Calls[model] {
		at := int(grid.Steps[call.Row]) - r.First
		if call.Side > 0 {
			buys[at]++
		} else {
			sells[at]++
		}
		if !math.IsNaN(call.Earned) {
			profit[at] += call.Earned
		}
	}
	return result.Featured{
		Name:     r.Accounts[model].Name,
		Equity:   t.equity(account.Account),
		Profit:   t.thin(floats.CumSum(profit, profit), last),
		Drawdown: t.thin(underwater(account.Account), slices.Max),
		Buys:     t.thin(buys, slices.Max),
		Sells:    t.thin(sells, slices.Max),
		Gross:    t.thin(gross, mean),
		Net:      t.thin(net, mean),
		Turnover: t.thin(turnover, mean),
		Sharpe: t.rolling(t.from(r.First+1, account.Excess()), func(n, sum, squares float64) float64 {
			// An idle account's returns vary only by rounding.
			if variance := (squares - sum*sum/n) / (n - 1); variance > 1e-16 {
				return sum / n * math.Sqrt(account.BarsPerYear/variance)
			}
			return math.NaN()
		}),
		RankIC: t.rolling(t.placed(r.Diagnostics[model].RankICs, r.Diagnostics[model].RankICSteps),
			func(n, sum, _ float64) float64 { return sum / n }),
		Months: r.months(account.Account),
		Bands:  r.Diagnostics[model].Bands,
		Best:   r.extremes(model, 1),
		Worst:  r.extremes(model, -1),

		Drawdowns: listDrawdowns(account.Account, t.times),
		CostBPS:   r.costBPS(model),
	}
}

// equity is in multiples of the starting capital.
func (t timeline) equity(a stats.Account) result.Series {
	return t.thin(floats.ScaleTo(make([]float64, len(a.Equity)), 1/a.Capital, a.Equity), last)
}

// costBPS is all that was paid, for holding too, in basis points of the value traded. It is nil if there was none.
func (r run) costBPS(model int) *result.Figure {
	account := r.Accounts[model].Value
	traded := 0.0
	for trade := range account.Trades {
		traded += math.Abs(trade.Shares * trade.Price)
	}
	if traded == 0 {
		return nil
	}
	return new(rounded(1e4 * floats.Sum(account.Costs) / traded))
}

func (r run) months(account stats.Account) (months []result.Month) {
	for from := r.First; from < len(r.Market.Calendar); {
		year, month, _ := r.Market.Calendar[from].UTC().Date()
		to := r.Market.StepAt(framework.Date(year, month+1, 1))
		months = append(months, result.Month{
			Start:  framework.Date(year, month, 1),
			Return: rounded(float64(account.Between(from-r.First, to-r.First).TotalReturn)),
		})
		from = to
	}
	return months
}
