package protocol

import (
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Feed is the host's end of one simulation's decisions. The zero value has sent none.
//
// It numbers symbols in the order in which it sends them. The market's own numbers are places in the alphabet, and so
// would tell of symbols that list later.
type Feed struct {
	// Account and Bars say that the plugin has wanted them.
	Account, Bars bool

	// symbols has the market's number for each of the plugin's, and numbers the reverse, plus 1.
	symbols  []int
	numbers  []int32
	names    []string
	barsSent []int
	// categories has the texts that each input has had so far.
	categories [][]string
	sent       Glossary
}

func (f *Feed) number(symbol int, history framework.History) int32 {
	if symbol >= len(f.numbers) {
		f.numbers = append(f.numbers, make([]int32, symbol+1-len(f.numbers))...)
	}
	if f.numbers[symbol] == 0 {
		f.symbols = append(f.symbols, symbol)
		f.names = append(f.names, history.Symbol(symbol))
		f.barsSent = append(f.barsSent, 0)
		f.numbers[symbol] = int32(len(f.symbols))
	}
	return f.numbers[symbol] - 1
}

// Put adds a decision. It reads the account only if the plugin has wanted that.
func (f *Feed) Put(p *PayloadBuilder, day *framework.Decision) *Day {
	symbols := make([]int32, len(day.Scores))
	scores := make([]float64, len(day.Scores))
	calls := make([]int32, len(day.Scores))
	for i, score := range day.Scores {
		symbols[i] = f.number(score.Symbol, day.History)
		scores[i] = score.Value
		calls[i] = int32(score.Call)
	}
	sent := &Day{
		Time: int64(day.Time), Neutral: day.Neutral, BarsPerYear: day.History.BarsPerYear(),
		Symbols: Put(p, symbols), Scores: Put(p, scores), Calls: Put(p, calls),
	}
	named := symbols
	if f.Account {
		money := day.Account()
		held := slices.Clone(day.Holdings())
		for i := range held {
			number := f.number(held[i].Symbol, day.History)
			named = append(named, number)
			held[i].Symbol = int(number)
		}
		sent.Account = &Account{Equity: money.Equity, Cash: money.Cash}
		sent.Account.Symbols, sent.Account.Weights = p.PutWeights(held)
	}
	sent.Details = p.putDetails(framework.Samples{Symbols: named, Names: f.names, Extras: f.inputs(day)}, &f.sent)
	if f.Bars {
		sent.Bars = f.putBars(p, day.History)
	}
	return sent
}

func (f *Feed) inputs(day *framework.Decision) []framework.Extra {
	if f.categories == nil {
		f.categories = slices.Repeat([][]string{{}}, len(day.Inputs))
	}
	extras := make([]framework.Extra, len(day.Inputs))
	for i, entry := range day.Inputs {
		input := entry.Value
		extras[i] = framework.Extra{Name: entry.Name, Values: make([]float64, len(f.symbols))}
		for number, symbol := range f.symbols {
			value := input.Value(symbol)
			extras[i].Values[number] = value
			if input.IsText() && !math.IsNaN(value) {
				f.categories[i] = extend(f.categories[i], int(value)+1)
				f.categories[i][int(value)] = input.Text(symbol)
			}
		}
		if input.IsText() {
			extras[i].Categories = f.categories[i]
		}
	}
	return extras
}

// The parts of Bars.Flags, and the length of a bar in Bars.Values.
const (
	excluded        = 1
	afterHole       = 2
	suspect         = 4
	conditionsShift = 8
	barValues       = 6
)

func (f *Feed) putBars(p *PayloadBuilder, history framework.History) *Bars {
	var symbols, steps, flags []int32
	var times []framework.Time
	var values []float64
	for number, symbol := range f.symbols {
		bars := history.Bars(symbol, math.MaxInt32)
		for _, bar := range bars[f.barsSent[number]:] {
			symbols = append(symbols, int32(number))
			times = append(times, bar.Time)
			values = append(values, bar.Open, bar.High, bar.Low, bar.Close, bar.Volume, bar.Factor)
			steps = append(steps, bar.Step)
			flags = append(flags, flagsOf(bar))
		}
		f.barsSent[number] = len(bars)
	}
	return &Bars{
		Symbols: Put(p, symbols), Times: Put(p, times), Values: Put(p, values),
		Steps: Put(p, steps), Flags: Put(p, flags),
	}
}

func flagsOf(bar framework.Bar) int32 {
	flags := int32(bar.Conditions) << conditionsShift
	if bar.Excluded {
		flags |= excluded
	}
	if bar.AfterHole {
		flags |= afterHole
	}
	if bar.Suspect {
		flags |= suspect
	}
	return flags
}

// Renumber gives a plugin's weights the market's numbers. It refuses weights that cannot be held.
func (f *Feed) Renumber(weights []framework.Weight) error {
	named := make([]bool, len(f.symbols))
	for i, w := range weights {
		switch {
		case w.Symbol < 0 || w.Symbol >= len(f.symbols):
			return fmt.Errorf("it gave a weight to symbol number %d, which it has not been shown", w.Symbol)
		case math.IsNaN(w.Weight) || math.IsInf(w.Weight, 0):
			return fmt.Errorf("it gave %s the weight %v; give a number, or leave the symbol out",
				f.names[w.Symbol], w.Weight)
		case named[w.Symbol]:
			return fmt.Errorf("it named %s twice; give each symbol one weight", f.names[w.Symbol])
		}
		named[w.Symbol] = true
		weights[i].Symbol = f.symbols[w.Symbol]
	}
	return nil
}
