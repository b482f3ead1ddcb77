package framework

import (
	"cmp"
	"slices"
	"sort"
)

// Bar is one period of one symbol. Prices are as traded.
type Bar struct {
	Time                   Time
	Open, High, Low, Close float64
	Volume                 float64
	// Factor turns a price into an adjusted one. It is 1 at the symbol's first bar, so a later split or
	// dividend never changes an earlier number.
	Factor float64
	// Step is the bar's place in Market.Calendar.
	Step int32
	// Excluded keeps the bar from being trained on, scored or ranked: the symbol was not in the universe that
	// day. The bar still serves in windows and for exits.
	Excluded bool
	// AfterHole says that a long stretch of bars is missing before this one. No window or label spans it.
	AfterHole bool
	// Suspect marks a jump from the previous close that may be an error in the data, whether it was removed
	// or kept. A position gets the worse of its two readings: see Doubt.
	Suspect    bool
	Conditions Conditions
}

// Conditions is a set of facts about a bar that an order or a holding must allow for.
type Conditions uint8

// The conditions of a bar.
const (
	// StaleOpen is a daily open that repeats the close before, as the symbol's opens often do.
	// Nobody could trade there.
	StaleOpen Conditions = 1 << iota
	// RepeatedOpen is the same in other bars, where trading may really have gone on at that price.
	RepeatedOpen
	// NoSellers and NoBuyers mark a bar of one price far from the close before, as at an exchange's daily limit.
	// A bar that was only filled forward has both.
	NoSellers
	NoBuyers
	// UnknownVolume says that the bar's volume of zero means only that none was recorded.
	UnknownVolume
	// Doubted says that the series has a Doubt at this bar.
	Doubted
	// StrayOpen says that the open was replaced. The series has the file's own among its StrayOpens.
	StrayOpen
	// OpenOnly says that the rest of the bar was held back as doubtful, and repeats the open.
	OpenOnly
)

// Has reports whether any of some conditions holds.
func (b *Bar) Has(conditions Conditions) bool { return b.Conditions&conditions != 0 }

// ReturnFrom is the adjusted return from an earlier bar's close to this one's.
func (b *Bar) ReturnFrom(earlier *Bar) float64 {
	return b.Close*b.Factor/(earlier.Close*earlier.Factor) - 1
}

// Series is a symbol's bars, oldest first, with no time repeated.
type Series struct {
	Symbol string
	Bars   []Bar
	// Actions, Doubts and StrayOpens are in order of time. The bars' factors follow from the actions.
	Actions    []Action
	Doubts     []Doubt
	StrayOpens []Print
	// Delisted is the as-traded price paid for a share after the last bar, if that is known.
	Delisted *float64
	// Unconfirmed is a price after the last bar that no later bar bears out, or nil.
	Unconfirmed *Print
	// Continues says that the symbol has bars after the market's period, so that its last bar here is not its end.
	Continues bool
}

// Action is what happened to a share between a bar and the one before.
type Action struct {
	Time Time
	// Split is the new shares for each old one, and 1 for none.
	Split float64
	// Dividend is the cash for each share, as they are after the split.
	Dividend float64
	// Repair says that the split only mends the prices, as after a change of unit, and leaves volumes alone.
	Repair bool
}

// Step is what the action multiplies the factor by, given the close before it.
func (a Action) Step(before float64) float64 { return a.Split / (1 - a.Dividend*a.Split/before) }

// ActionBetween returns the action that makes a bar's factor differ from that of the bar before. If none is
// listed, it is a split.
func (s Series) ActionBetween(before, bar *Bar) Action {
	i, found := slices.BinarySearchFunc(s.Actions, bar.Time, func(a Action, t Time) int {
		return cmp.Compare(a.Time, t)
	})
	if !found {
		return Action{Time: bar.Time, Split: bar.Factor / before.Factor}
	}
	return s.Actions[i]
}

// Doubt is a jump with two readings: a real move, or a change in the number of shares. The bars follow one of them.
type Doubt struct {
	Time Time
	// Other is what the other reading multiplies the value of a holding by.
	Other float64
	// Removed says that the bars take it for a change in shares, so that the other reading is the file's own.
	Removed bool
	// InBar says that the jump lies between the bar's open and its close, and not before its open.
	InBar bool
	// Undoes says that it takes back the doubt before it. Shares held through both get one reading of the two.
	Undoes bool
	// NewCompany says that the symbol has passed to another company, so that no long is carried over.
	NewCompany bool
}

// Print is one price, on the basis of the symbol's latest bar at the time.
type Print struct {
	Time  Time
	Price float64
}

// DoubtAt returns the doubt of a bar that is Doubted.
func (s Series) DoubtAt(bar *Bar) Doubt {
	i, _ := slices.BinarySearchFunc(s.Doubts, bar.Time, func(d Doubt, t Time) int { return cmp.Compare(d.Time, t) })
	return s.Doubts[i]
}

// StrayOpenAt returns the open that the file has for a bar with a StrayOpen.
func (s Series) StrayOpenAt(bar *Bar) float64 {
	i, _ := slices.BinarySearchFunc(s.StrayOpens, bar.Time, func(p Print, t Time) int { return cmp.Compare(p.Time, t) })
	return s.StrayOpens[i].Price
}

// Search returns the index of the first bar at or after step, and whether it is at step.
func (s Series) Search(step int) (int, bool) {
	if len(s.Bars) == 0 {
		return 0, false
	}
	// Steps rise by at least one a bar, so a guess that is some steps out is at most that many bars out.
	first := int(s.Bars[0].Step)
	last := int(s.Bars[len(s.Bars)-1].Step)
	guess := (min(max(step, first), last) - first) * (len(s.Bars) - 1) / max(1, last-first)
	miss := step - int(s.Bars[guess].Step)
	if miss == 0 {
		return guess, true
	}
	low := max(0, guess+min(miss, 0))
	high := min(len(s.Bars), guess+max(miss, 0))
	i := low + sort.Search(high-low, func(i int) bool { return int(s.Bars[low+i].Step) >= step })
	return i, i < len(s.Bars) && int(s.Bars[i].Step) == step
}

// SearchFrom is Search, and much quicker if the answer is at an index or a few bars after it.
func (s Series) SearchFrom(index, step int) (int, bool) {
	const few = 16
	if index > 0 && index < len(s.Bars) && int(s.Bars[index].Step) <= step && step <= int(s.Bars[index].Step)+few {
		for index < len(s.Bars) && int(s.Bars[index].Step) < step {
			index++
		}
		return index, index < len(s.Bars) && int(s.Bars[index].Step) == step
	}
	return s.Search(step)
}
