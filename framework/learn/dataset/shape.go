package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// Shape is what models learn in place of the plain return. Its steps are taken in the order of its fields.
type Shape struct {
	Formula   string   `json:"formula,omitempty" help:"a formula that reads the future, in place of the return"`
	Barrier   *Barrier `json:"barrier,omitempty" help:"end the return early, when it reaches a profit or a loss"`
	NetOf     []string `json:"net_of,omitempty" help:"take out beta, the market, or the mean of a group such as sector"`
	Scale     string   `json:"scale,omitempty" choices:"volatility,none" help:"divide by the symbol's recent volatility"`
	WithinDay string   `json:"within_day,omitempty" choices:"rank,zscore,none" help:"standardise among the day's symbols"`
	Weights   Weights  `json:"weights,omitzero" help:"how much each training example counts"`
}

// Barrier is the two levels of a triple barrier. The horizon is the third.
type Barrier struct {
	Profit float64 `json:"profit" above:"0" max:"100" help:"the rise, in standard deviations over the horizon"`
	Loss   float64 `json:"loss" above:"0" max:"100" help:"the fall, in standard deviations over the horizon"`
}

// SetDefaults implements part.Defaulter.
func (b *Barrier) SetDefaults() { *b = Barrier{Profit: 1, Loss: 1} }

// Validate implements part.Validator.
func (l Label) Validate() error {
	if l.Formula != "" && l.Barrier != nil {
		return errors.New("formula and barrier are both set; remove one, or use Barrier(...) in the formula")
	}
	return nil
}

const (
	netOfBeta   = "beta"
	netOfMarket = "market"
)

// The parts of a shaped label that look back. A short history gives no volatility, and a beta of 1.
var risks = []string{
	"move = Return($close, 1)",
	"volatility = If(Count(move, 60) >= 10 & Std(move, 60) > 1e-6, Std(move, 60), NaN)",
	"beta = If(Count(move, 252) >= 60, IfMissing(Beta(move, Universe(move), 252), 1), 1)",
}

var withinDay = map[string]string{"zscore": "CSZScore(x)", "rank": "CSRankNorm(x)"}

// Target is a shaped label's formulas.
type Target struct {
	// Value is what models learn, and Life is the number of bars that it spans.
	Value, Life formula.Formula
}

// IsPlain reports whether models learn the return itself, from examples that all count alike.
func (s Shape) IsPlain() bool {
	return !s.changesValues() && s.Weights == Weights{}
}

func (s Shape) changesValues() bool {
	return s.Formula != "" || s.Barrier != nil || len(s.NetOf) > 0 || s.Scale == "volatility" ||
		withinDay[s.WithinDay] != ""
}

func priceAt(p framework.Point, ahead int) formula.Formula {
	if p.Open {
		return formula.Must(fmt.Sprintf("Ref($open, %d)", -ahead))
	}
	return formula.Must(fmt.Sprintf("Ref($close, %d)", -ahead))
}

// Compile makes the label's formulas, in which the user's own may be named.
func (l Label) Compile(scope *formula.Scope) (Target, error) {
	enter, leave := l.Timing.Points(l.Horizon)
	parts := formula.Bind{
		"entry":   priceAt(enter, enter.Ahead),
		"exit":    priceAt(leave, leave.Ahead),
		"horizon": formula.Must(fmt.Sprint(l.Horizon)),
	}
	must := func(text string) formula.Formula { return parts.Must(append(slices.Clip(risks), text)...) }
	t := Target{Value: must("exit / entry - 1"), Life: parts["horizon"]}
	if l.Formula != "" {
		written, err := scope.CompileLabel(l.Formula)
		if err != nil {
			return t, err
		}
		t.Value = written
	}
	if b := l.Barrier; b != nil {
		parts["path"] = priceAt(leave, leave.Ahead-l.Horizon)
		parts["lower"] = must(fmt.Sprintf("entry * Exp(-%v * volatility * Sqrt(horizon))", b.Loss))
		parts["upper"] = must(fmt.Sprintf("entry * Exp(%v * volatility * Sqrt(horizon))", b.Profit))
		t.Value = must("Barrier(path, lower, upper, horizon) / entry - 1")
		t.Life = must("BarsToBarrier(path, lower, upper, horizon)")
	}
	then := func(text string) {
		parts["x"] = t.Value
		t.Value = must(text)
	}
	// Beta needs the market's return, which the others take out.
	if slices.Contains(l.NetOf, netOfBeta) {
		then("x - beta * CSMean(x)")
	}
	for _, name := range l.NetOf {
		switch name {
		case netOfBeta:
		case netOfMarket:
			then("CSDemean(x)")
		default:
			group, err := scope.Group(name)
			if err != nil {
				return t, err
			}
			parts["group"] = group
			then("GroupDemean(x, group)")
		}
	}
	if l.Scale == "volatility" {
		then("x / (volatility * Sqrt(horizon))")
	}
	if text := withinDay[l.WithinDay]; text != "" {
		then(text)
	}
	return t, nil
}

// Shaped returns the labels that models learn, given the plain ones. A row needs both to be known.
func (l *Labels) Shaped(ctx context.Context, engine *formula.Engine, target Target) (*Labels, error) {
	value, known := target.Value.Outcome()
	_, plainKnown := formula.Must(fmt.Sprintf("Ref($close, %d)", -l.Reach())).Outcome()
	known = formula.Bind{"a": known, "b": plainKnown}.Must("Greater(a, b)")
	cells, err := engine.Values(ctx, value, known, target.Life)
	if err != nil {
		return nil, err
	}
	shaped := *l
	if l.Weights.Overlap {
		shaped.uniqueness = l.grid.ByRow(engine, uniqueness(engine, cells[2]))
	}
	if !l.changesValues() {
		return &shaped, nil
	}
	shaped.reach = target.Value.Ahead()
	shaped.Returns = l.grid.ByRow(engine, cells[0])
	shaped.jittered = shaped.Returns
	shaped.knownAt = l.grid.ByRow(engine, cells[1])
	for row, value := range shaped.Returns {
		if !l.Known(row) || math.IsInf(float64(float32(value)), 0) {
			shaped.Returns[row] = math.NaN()
		}
	}
	shaped.findMedians()
	return &shaped, nil
}

// ByRow rearranges a value for each of an engine's cells.
func (g *Grid) ByRow(engine *formula.Engine, cells []float64) []float64 {
	values := make([]float64, g.Len())
	for row := range values {
		values[row] = cells[engine.Cell(int(g.Symbols[row]), int(g.Bars[row]))]
	}
	return values
}

// RowsOfCells gives the row of each of an engine's cells, or -1 outside the universe.
func (g *Grid) RowsOfCells() []int32 { return slices.Concat(g.rowsOf...) }
