package report

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/plot"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// roundTicks marks multiples of 1, 2 or 5 times a power of ten, no closer than least.
type roundTicks struct {
	most  int
	least float64
}

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	rough := max((high-low)/float64(r.most), r.least)
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= rough {
			step = multiple * power
		}
	}
	write := fixed(max(0, -int(math.Floor(math.Log10(step)+1e-9))))
	for i := range r.most + 1 {
		if at := (math.Ceil(low/step) + float64(i)) * step; at <= high {
			ticks = append(ticks, plot.Tick{Value: at, Label: write(result.Figure(at))})
		}
	}
	return ticks
}

// ratioTicks marks a logarithmic axis.
func ratioTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	multiples := []float64{1}
	if decades < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 7) {
		for _, multiple := range multiples {
			if at := multiple * math.Pow(10, power); at >= low && at <= high {
				label := fixed(max(0, -int(power)))(result.Figure(at))
				if power < -4 {
					label = fmt.Sprintf("%ge−%g", multiple, -power)
				}
				ticks = append(ticks, plot.Tick{Value: at, Label: label})
			}
		}
	}
	return ticks
}

// dateTicks marks round years, months, days or times of day. Under the first is the rest of its date.
func dateTicks(low, high float64) (ticks []plot.Tick) {
	const day, month = float64(framework.Day), 30.44 * float64(framework.Day)
	latest := ""
	add := func(t time.Time, layout, restLayout string) {
		at := float64(t.Unix())
		if at < low || at > high {
			return
		}
		label := t.Format(layout)
		if rest := t.Format(restLayout); rest != latest {
			label += "\n" + rest
			latest = rest
		}
		ticks = append(ticks, plot.Tick{Value: at, Label: label})
	}
	span := high - low
	year := framework.Time(low).UTC().Year()
	if span > 3*month {
		months := firstAbove(span/month/5, 1, 2, 3, 6)
		layout := "Jan 2006"
		if months == 0 {
			years := cmp.Or(firstAbove(span/month/12/7, 1, 2, 5, 10, 20, 50), 100)
			months = 12 * years
			layout = "2006"
			year -= year % years
		}
		for t := framework.Date(year, 1, 1).UTC(); float64(t.Unix()) <= high; t = t.AddDate(0, months, 0) {
			add(t, layout, "")
		}
		return ticks
	}
	if step := float64(60 * firstAbove(span/60/4, 1, 2, 5, 10, 15, 30, 60, 120, 180, 360)); step > 0 {
		for at := math.Ceil(low/step) * step; at <= high; at += step {
			add(framework.Time(at).UTC(), "15:04", "2 Jan 2006")
		}
		return ticks
	}
	// Days count from the first of the month, and leave room before the next first.
	days := firstAbove(span/day/7, 1, 2, 5, 7, 14)
	for at := math.Ceil(low/day) * day; at <= high; at += day {
		t := framework.Time(at).UTC()
		if (t.Day()-1)%days == 0 && t.AddDate(0, 0, days-1).Month() == t.Month() {
			add(t, "2 Jan", "2006")
		}
	}
	return ticks
}

// firstAbove returns 0 if no choice is large enough.
func firstAbove(least float64, choices ...int) int {
	for _, choice := range choices {
		if float64(choice) >= least {
			return choice
		}
	}
	return 0
}

// named labels the places 0, 1, 2 and so on, or with a step of -1 counts downwards.
func named(labels []string, step float64) (ticks plot.ConstantTicks) {
	for i, label := range labels {
		ticks = append(ticks, plot.Tick{Value: step * float64(i), Label: shorten(label, 150)})
	}
	return ticks
}
