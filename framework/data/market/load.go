package market

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/internal/suggest"
)

// Load reads or generates a market. The seed is the run's, for a synthetic market that has none of its own.
func Load(ctx context.Context, s Settings, seed uint64) (*framework.Market, Report, error) {
	if err := s.Validate(); err != nil {
		return nil, Report{}, err
	}
	var found loaded
	var err error
	if s.Synthetic != nil {
		found, err = generate(ctx, s, seed)
	} else {
		found, err = readPrices(ctx, s)
	}
	if err == nil {
		found.report.Warnings = found.warnings()
		err = found.check(s)
	}
	if err != nil {
		return nil, Report{}, err
	}
	s.intraday = found.intraday
	m, err := found.market(ctx, s)
	if err != nil {
		return nil, Report{}, err
	}
	var rateWarnings []string
	m.RiskFree, rateWarnings, err = riskFree(ctx, s, m.Calendar)
	if err != nil {
		return nil, Report{}, err
	}
	found.report.Warnings = append(found.warnings(), rateWarnings...)
	found.report.Caveats = append(found.report.Caveats, found.log.caveats()...)
	return m, found.report, nil
}

// loaded is what a source of prices yields.
type loaded struct {
	name      string
	series    []framework.Series // the wanted symbols, perhaps with no bars
	known     []string           // every symbol seen
	report    Report
	log       findings
	intraday  bool
	closeOnly bool
	asTraded  bool
	// restatedVolumes says that the files' volumes allow for later splits.
	restatedVolumes bool
}

func (l *loaded) warnings() []string {
	return append(l.log.warnings(), repairWarnings(l.report.Repairs)...)
}

// market puts the series on one calendar, with their benchmark and universe.
func (l *loaded) market(ctx context.Context, s Settings) (*framework.Market, error) {
	benchmark, err := takeBenchmark(ctx, s, l)
	if err != nil {
		return nil, err
	}
	m := Assemble(cmp.Or(s.Name, l.name), l.series)
	if len(m.Series) == 0 {
		return nil, framework.Inputf("%s has no usable bars in the period but the benchmark's", s.Path)
	}
	m.Synthetic, m.CloseOnly = s.Synthetic != nil, l.closeOnly
	m.AsTraded = l.asTraded || m.Synthetic || s.AsTraded
	m.RestatedVolumes = l.restatedVolumes
	m.Holidays = s.Holidays
	if benchmark != nil {
		if err := placeBenchmark(m, benchmark, &l.log); err != nil {
			return nil, err
		}
	}
	return m, l.universe(ctx, m, s)
}

// check refuses a market that is empty or lacks a listed symbol.
func (l *loaded) check(s Settings) error {
	where := cmp.Or(s.Path, "the synthetic market")
	lack := "no usable bars"
	if s.From != nil || s.To != nil {
		lack += " between market.from and market.to"
	}
	lack = strings.Join(append([]string{lack}, l.report.Warnings...), "\n  ")
	bars, total := map[string]int{}, 0
	for _, series := range l.series {
		bars[series.Symbol] = len(series.Bars)
		total += len(series.Bars)
	}
	var problems problems
	for _, symbol := range s.Symbols {
		switch n, seen := bars[symbol]; {
		case n > 0:
		case problems.full():
			problems.more++
		case seen:
			problems.add(fmt.Errorf("market.symbols: in %s, %q has %s", where, symbol, lack))
		default:
			hint := suggest.Symbol(symbol, l.known)
			problems.add(fmt.Errorf("market.symbols: %s has no data for %q%s", where, symbol, hint))
		}
	}
	if total == 0 && len(s.Symbols) == 0 {
		problems.add(fmt.Errorf("%s has %s", where, lack))
	}
	return problems.err()
}

func readPrices(ctx context.Context, s Settings) (loaded, error) {
	src, err := findPrices(s)
	if err != nil {
		return loaded{}, err
	}
	files := make([]priceFile, len(src.paths))
	err = src.eachPath(ctx, priceColumns, s.Format, func(reader *tabular.Reader, i int) {
		files[i] = src.readPrices(ctx, reader, src.paths[i])
	})
	if err != nil {
		return loaded{}, err
	}

	found := loaded{name: marketName(s.Path), known: src.known}
	var problems problems
	for _, path := range src.ignored {
		found.log.add(otherFile, 1, func() string { return path })
	}
	pieces := map[string][]piece{}
	for _, file := range files {
		problems.add(file.err)
		found.log.merge(file.findings)
		found.known = append(found.known, file.symbols...)
		for _, p := range file.pieces {
			pieces[p.symbol] = append(pieces[p.symbol], p)
			found.intraday = found.intraday || p.intraday
		}
	}
	s.intraday = found.intraday
	scaleVolumes(files, s.VolumeUnit, &found.log)
	found.closeOnly, err = reconcile(files)
	problems.add(err)

	if err := makeSeries(ctx, s, pieces, &found, &problems); err != nil {
		return loaded{}, err
	}
	return found, problems.err()
}
