package portfolio

import (
	"math"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func weightsOf(plan *Plan) (weights []float64) {
	for _, target := range plan.Targets {
		weights = append(weights, target.Weight)
	}
	return weights
}

func planOf(t *testing.T, setup Setup, actual *Actual) *Plan {
	t.Helper()
	plan, err := Targets(t.Context(), setup, actual)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func holding(weights ...float64) *Actual {
	actual := &Actual{Account: framework.Account{Equity: 100}}
	for symbol, weight := range weights {
		actual.Holdings = append(actual.Holdings, framework.Weight{Symbol: symbol, Weight: weight})
	}
	return actual
}

func TestADayToHoldHasNoOrdersUnlessOneCatchesUp(t *testing.T) {
	setup := scripted(flat("ABC", 8), framework.NextOpen, 1, 100, everyDay(8, 0.5, 0.5, 0)...)
	setup.Rebalance = 5
	actual := holding(0.47, 0, 0.1)
	plan := planOf(t, setup, actual)
	same(t, []float64{0.47, 0, 0.1, 0}, weightsOf(plan))
	if plan.Decides || plan.NextDecision != markettest.Day(10) || plan.Targets[0].Astray || !plan.Targets[1].Astray {
		t.Errorf("%+v", plan)
	}
	actual.CatchUp = true
	same(t, []float64{0.47, 0.5, 0, 0}, weightsOf(planOf(t, setup, actual)))
}

func TestStopLevelsOnPaper(t *testing.T) {
	// A is bought at 10 and peaks at 12. B is sold short at 20. C is wanted on the last bar alone.
	market := one(closes("A", 10, 12, 11.5), closes("B", 20, 20, 20), closes("C", 5, 5, 4))
	setup := scripted(market, framework.SameClose, 3, 900, []float64{0.3, -0.3, 0}, []float64{0, 0, 0},
		[]float64{0, 0, 0.3})
	setup.TrailingStop, setup.TakeProfit = new(0.1), new(0.5)
	var levels []float64
	for _, target := range planOf(t, setup, nil).Targets[:3] {
		levels = append(levels, math.Round(1e6*target.StopLoss)/1e6, math.Round(1e6*target.TakeProfit)/1e6)
	}
	same(t, []float64{10.8, 15, 22, 10, 3.6, 6}, levels)
}

func TestAMonthThatAHolidayCutsShort(t *testing.T) {
	// Friday 29 March 2024 was a holiday.
	until := func(last framework.Time, holidays ...framework.Time) Setup {
		series := framework.Series{Symbol: "A"}
		for day := framework.Date(2024, 3, 4); day <= last; day += framework.Day {
			if day.UTC().Weekday()%6 != 0 && day != framework.Date(2024, 3, 29) {
				series.Bars = append(series.Bars,
					framework.Bar{Time: day, Open: 1, High: 1, Low: 1, Close: 1, Factor: 1})
			}
		}
		setup := scripted(one(series), framework.NextClose, 1, 100, everyDay(len(series.Bars), 1)...)
		setup.Rebalance, setup.Market.Holidays = Month, holidays
		setup.MaxVolumeShare = new(0.0)
		return setup
	}
	thursday, friday, monday := framework.Date(2024, 3, 28), framework.Date(2024, 3, 29), framework.Date(2024, 4, 1)
	if plan := planOf(t, until(thursday), holding()); plan.Decides || plan.NextDecision != friday {
		t.Errorf("with no holiday listed: %+v", plan)
	}
	if plan := planOf(t, until(monday), holding()); !plan.Late || plan.Targets[0].Weight != 1 {
		t.Errorf("on the day after: %+v", plan)
	}
	if plan := planOf(t, until(thursday, friday), holding()); !plan.Decides ||
		plan.NextDecision != framework.Date(2024, 4, 30) {
		t.Errorf("with the holiday listed: %+v", plan)
	}
	// Last week's holiday does not make this Thursday the week's last bar.
	if next := until(thursday + 7*framework.Day).Market; next.TimeOf(len(next.Calendar)) != friday+7*framework.Day {
		t.Errorf("the next bar is on %v", next.TimeOf(len(next.Calendar)))
	}
}

func TestOpenToCloseSaysWhatToLeaveAtTheNextClose(t *testing.T) {
	// Of two tranches in A, the older ends with the next bar. B has only the newer.
	setup := scripted(flat("AB", 3), framework.OpenToClose, 2, 100,
		[]float64{0, 0}, []float64{0.6, 0}, []float64{0.2, 0.4})
	plan := planOf(t, setup, nil)
	same(t, []float64{0.4, 0.75, 0.2, 0}, []float64{
		plan.Targets[0].Weight, plan.Targets[0].Closing, plan.Targets[1].Weight, plan.Targets[1].Closing,
	})
}
