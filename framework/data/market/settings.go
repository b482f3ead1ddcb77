// Package market turns price files, or a seed, into a framework.Market.
package market

import (
	"errors"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// Settings is the market section of a config.
type Settings struct {
	Name    string          `json:"name" help:"what outputs call the market; by default, the name of its folder or file"`
	Path    string          `json:"path" kind:"path" help:"price files: a folder, a glob or one file"`
	From    *framework.Time `json:"from" help:"the first date to use"`
	To      *framework.Time `json:"to" help:"the last date to use"`
	Symbols []string        `json:"symbols" help:"the symbols to use; by default, all"`
	tabular.Format
	VolumeUnit *float64          `json:"volume_unit" above:"0" help:"shares in a unit of volume: 100 for lots"`
	Clean      *bool             `json:"clean" help:"repair faults in the prices; on unless false"`
	Actions    string            `json:"actions" kind:"path" help:"a table of symbol, date, action and value, which overrules cleaning"`
	Membership string            `json:"membership" kind:"path" help:"a table of symbol, start and end; a symbol is used only during its spells"`
	Aliases    map[string]string `json:"aliases" help:"each symbol's name in the membership file and the tables, where that differs"`
	MinPrice   float64           `json:"min_price" min:"0" help:"use a symbol only when its as-traded close is at least this"`
	MinTraded  float64           `json:"min_traded" min:"0" help:"use a symbol only when the median money traded in its last 20 bars is at least this"`
	Where      string            `json:"where" help:"use a symbol only when this formula is true, such as Mean($amount, 20) > 1e6"`
	AsTraded   bool              `json:"as_traded,omitempty" help:"state that the prices are not restated for later splits, where the files cannot show it"`
	Benchmark  string            `json:"benchmark" kind:"path" help:"a price file, or one of the market's symbols, to compare results with"`
	RiskFree   RateSource        `json:"risk_free" kind:"path" above:"-0.1" below:"1" help:"the risk-free rate: a yearly fraction, or a table of date and rate"`
	Tables     []Table           `json:"tables,omitempty" help:"side tables by symbol, by date or both, each a path or a map with one"`
	Synthetic  *Synthetic        `json:"synthetic" help:"generated prices with a planted effect, in place of path"`

	Holidays []framework.Time `json:"holidays,omitempty" help:"coming dates on which the market will be shut, so that bt signal knows a period's last bar"`

	ActionsFormat    *tabular.Format `json:"actions_format" help:"how to read the actions file"`
	MembershipFormat *tabular.Format `json:"membership_format" help:"how to read the membership file"`

	// Alter, if not nil, changes each symbol's bars after they are read and before they are cleaned. It is called from
	// several goroutines. An audit uses it.
	Alter func(symbol string, bars []framework.Bar) `json:"-"`

	// forBenchmark marks the reading of a benchmark's file, to which most actions are not meant to apply.
	forBenchmark bool
	// intraday is set once the files have shown their bars to be so.
	intraday bool
}

func (s Settings) cleans() bool { return s.Clean == nil || *s.Clean }

// Validate checks the rules that span settings.
func (s Settings) Validate() error {
	var problems []error
	switch {
	case s.Path == "" && s.Synthetic == nil:
		problems = append(problems, framework.Inputf("set path to your price files, or synthetic: "+
			"{} for generated prices"))
	case s.Path != "" && s.Synthetic != nil:
		problems = append(problems, framework.Inputf("path and synthetic are both set; remove one, "+
			"for example with synthetic: null"))
	case s.Synthetic != nil:
		problems = append(problems, s.Synthetic.check())
	}
	if s.Synthetic != nil && s.Actions != "" {
		problems = append(problems, framework.Inputf("actions are for price files, "+
			"and this market is synthetic; remove one"))
	}
	if len(s.Aliases) > 0 && s.Membership == "" && len(s.Tables) == 0 {
		problems = append(problems, framework.Inputf("aliases are names in a membership file or a table; "+
			"set membership or tables too"))
	}
	for _, table := range s.Tables {
		problems = append(problems, table.check())
	}
	// Until the files are read, a date is taken as that day in the zone.
	timed := s
	timed.intraday = true
	if p := timed.period(); p.first > p.last {
		problems = append(problems, framework.Inputf("from (%s) is after to (%s)", s.From, s.To))
	}
	return errors.Join(append(problems, s.Check(priceColumns))...)
}

// period is a span of time that includes both its ends.
type period struct{ first, last framework.Time }

func (s Settings) period() period {
	p := period{math.MinInt64, math.MaxInt64}
	placed := framework.Period{From: s.From, To: s.To}.InZone(s.Zone(), s.intraday)
	if placed.From != nil {
		p.first = *placed.From
	}
	if placed.To != nil {
		p.last = *placed.To
		if p.last%framework.Day == 0 {
			p.last += framework.Day - 1
		}
	}
	return p
}

func (p period) holds(t framework.Time) bool { return p.first <= t && t <= p.last }

// needed lists the symbols to read, or none for all.
func (s Settings) needed() []string {
	if symbol := s.benchmarkSymbol(); symbol != "" && len(s.Symbols) > 0 {
		return append(slices.Clip(s.Symbols), symbol)
	}
	return s.Symbols
}

// wanted returns a test of whether a symbol is to be read.
func (s Settings) wanted() func(symbol string) bool {
	listed := map[string]bool{}
	for _, symbol := range s.needed() {
		listed[symbol] = true
	}
	return func(symbol string) bool { return len(listed) == 0 || listed[symbol] }
}
