package market

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/internal/suggest"
)

// benchmarkSymbol is the benchmark's symbol, unless it is a file. A config has made a path of it either way.
func (s Settings) benchmarkSymbol() string {
	if info, err := os.Stat(s.Benchmark); s.Benchmark == "" || err == nil && !info.IsDir() {
		return ""
	}
	return filepath.Base(s.Benchmark)
}

// withoutSideFiles leaves out the files that lie among the prices but have another use.
func (s Settings) withoutSideFiles(paths []string) []string {
	sides := []string{s.Benchmark, s.Actions, s.Membership, string(s.RiskFree)}
	for _, table := range s.Tables {
		// A file of prices may serve as a table too, as the benchmark's may be traded.
		if !slices.Contains(s.Symbols, symbolOf(table.Path)) {
			sides = append(sides, table.Path)
		}
	}
	for _, side := range sides {
		info, err := os.Stat(side)
		if err != nil || len(paths) == 1 || side == s.Benchmark && slices.Contains(s.Symbols, symbolOf(side)) {
			continue
		}
		paths = slices.DeleteFunc(paths, func(path string) bool {
			other, err := os.Stat(path)
			return err == nil && os.SameFile(info, other)
		})
	}
	return paths
}

// takeBenchmark finds the benchmark's bars. One of the market's own symbols stops being traded, unless it is
// the only one or the settings list it.
func takeBenchmark(ctx context.Context, s Settings, found *loaded) (*framework.Series, error) {
	if s.Benchmark == "" {
		return nil, nil
	}
	symbol := s.benchmarkSymbol()
	if symbol == "" {
		return readBenchmark(ctx, s, found)
	}
	i := slices.IndexFunc(found.series, func(series framework.Series) bool { return series.Symbol == symbol })
	if i < 0 {
		return nil, framework.Inputf("market.benchmark: there is no file %s, and the market has no symbol %q%s",
			s.Benchmark, symbol, suggest.Symbol(symbol, found.known))
	}
	benchmark := found.series[i]
	benchmark.Bars = slices.Clone(benchmark.Bars)
	if len(found.series) > 1 && !slices.Contains(s.Symbols, symbol) {
		found.series = slices.Delete(found.series, i, i+1)
	}
	return &benchmark, nil
}

func readBenchmark(ctx context.Context, s Settings, found *loaded) (*framework.Series, error) {
	own := Settings{
		Path: s.Benchmark, From: s.From, To: s.To, Format: s.Format, Clean: s.Clean, Actions: s.Actions,
		Alter: s.Alter, forBenchmark: true,
	}
	read, err := readPrices(ctx, own)
	if err != nil {
		// The market's format is meant for its own files, and this one may come from elsewhere.
		own.Format = tabular.Format{Timezone: s.Timezone}
		read, err = readPrices(ctx, own)
	}
	if err != nil {
		return nil, fmt.Errorf("market.benchmark: %w", err)
	}
	if len(read.series) != 1 {
		return nil, framework.Inputf("market.benchmark: %s holds %s; give a file of one",
			s.Benchmark, framework.Count(len(read.series), "symbol"))
	}
	found.report.Repairs = append(found.report.Repairs, read.report.Repairs...)
	found.log.merge(findings{idleAction: read.log[idleAction]})
	return &read.series[0], nil
}

// placeBenchmark keeps the benchmark's bars that are on the market's calendar.
func placeBenchmark(m *framework.Market, benchmark *framework.Series, log *findings) error {
	kept := benchmark.Bars[:0]
	for _, b := range benchmark.Bars {
		if step := m.StepAt(b.Time); step < len(m.Calendar) && m.Calendar[step] == b.Time {
			b.Step, b.Excluded = int32(step), false
			kept = append(kept, b)
		}
	}
	if len(kept) == 0 {
		return framework.Inputf("market.benchmark: %s has no bar at any of the market's times, %s to %s; "+
			"give prices of the same period and interval",
			benchmark.Symbol, m.Calendar[0], m.Calendar[len(m.Calendar)-1])
	}
	anchor(kept)
	benchmark.Bars, m.Benchmark = kept, benchmark
	log.add(benchmarkGap, len(m.Calendar)-len(kept), func() string {
		return fmt.Sprintf("%s runs from %s to %s", benchmark.Symbol, kept[0].Time, kept[len(kept)-1].Time)
	})
	return nil
}
