package stats

import (
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
)

// Daily is returns by calendar day, so that series from different runs can be set side by side.
type Daily struct {
	// Days count from 1970, and are in order.
	Days    []int32
	Returns []float32
}

// DailyOf compounds the returns that end on one day, in UTC. Each return ends at the time in its place.
func DailyOf(times []framework.Time, returns []float64) (d Daily) {
	growth := 1.0
	for i, r := range returns {
		growth *= 1 + r
		if i+1 == len(returns) || dayOf(times[i+1]) != dayOf(times[i]) {
			d.Days = append(d.Days, dayOf(times[i]))
			d.Returns = append(d.Returns, float32(growth-1))
			growth = 1
		}
	}
	return d
}

func dayOf(t framework.Time) int32 { return int32(framework.Date(t.UTC().Date()) / framework.Day) }

// Paired is two series on the days that both have.
type Paired struct {
	Days []int32
	X, Y []float64
}

// With pairs two series.
func (d Daily) With(other Daily) (p Paired) {
	j := 0
	for i, day := range d.Days {
		for j < len(other.Days) && other.Days[j] < day {
			j++
		}
		if j < len(other.Days) && other.Days[j] == day {
			p.Days = append(p.Days, day)
			p.X = append(p.X, float64(d.Returns[i]))
			p.Y = append(p.Y, float64(other.Returns[j]))
		}
	}
	return p
}

// Correlation is NaN if either series is constant, or they share under two days.
func (p Paired) Correlation() float64 { return framework.Correlation(p.X, p.Y) }

// NetOf takes off the part of each return that its beta to a market explains. It keeps only the days that both have.
func (d Daily) NetOf(market Daily) Daily {
	p := d.With(market)
	net := Daily{Days: p.Days, Returns: make([]float32, len(p.Days))}
	beta := 0.0
	if len(p.Days) > 1 && stat.Variance(p.Y, nil) > 0 {
		beta = float64(Beta(p.X, p.Y))
	}
	for i := range p.Days {
		net.Returns[i] = float32(p.X[i] - beta*p.Y[i])
	}
	return net
}
