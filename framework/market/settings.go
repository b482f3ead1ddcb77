// Package market turns price files, or a seed, into a framework.Market.
package market

import (
	"errors"
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/tabular"
)

// Settings is the market section of a config.
type Settings struct {
	Name    string          `json:"name" help:"what outputs call the market; by default, the name of its folder or file"`
	Path    string          `json:"path" kind:"path" help:"price files: a folder, a glob or one file"`
	From    *framework.Time `json:"from" help:"the first date to use"`
	To      *framework.Time `json:"to" help:"the last date to use"`
	Symbols []string        `json:"symbols" help:"the symbols to use; by default, all"`
	tabular.Format
	Synthetic *Synthetic `json:"synthetic" help:"generated prices with a planted effect, in place of path"`
}

// Validate checks the rules that span settings.
func (s Settings) Validate() error {
	var problems []error
	switch {
	case s.Path == "" && s.Synthetic == nil:
		problems = append(problems, framework.Inputf("set path to your price files, or synthetic: {} for generated prices"))
	case s.Path != "" && s.Synthetic != nil:
		problems = append(problems, framework.Inputf("path and synthetic are both set; remove one, for example with synthetic: null"))
	case s.Synthetic != nil:
		problems = append(problems, s.Synthetic.check())
	}
	if p := s.period(); p.first > p.last {
		problems = append(problems, framework.Inputf("from (%s) is after to (%s)", s.From, s.To))
	}
	return errors.Join(append(problems, s.Check(priceColumns))...)
}

// period is a span of time that includes both its ends.
type period struct{ first, last framework.Time }

func (s Settings) period() period {
	p := period{math.MinInt64, math.MaxInt64}
	if s.From != nil {
		p.first = *s.From
	}
	if s.To != nil {
		if p.last = *s.To; p.last%framework.Day == 0 {
			p.last += framework.Day - 1
		}
	}
	return p
}

func (p period) holds(t framework.Time) bool { return p.first <= t && t <= p.last }

// wanted returns a test of whether a symbol is to be used.
func (s Settings) wanted() func(symbol string) bool {
	listed := map[string]bool{}
	for _, symbol := range s.Symbols {
		listed[symbol] = true
	}
	return func(symbol string) bool { return len(listed) == 0 || listed[symbol] }
}
