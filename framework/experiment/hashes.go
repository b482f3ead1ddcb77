package experiment

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
)

// This file identifies what goes into a run. Data is hashed as it was read and cleaned, so the same prices have the
// same hash in any kind of file.

// fingerprinter is optional: a Runner that can hash a family's code.
type fingerprinter interface {
	Fingerprint(ctx context.Context, family string) (string, error)
}

// hashOf is for values that hold no pointers and no padding.
func hashOf[T any](values []T) uint64 {
	return xxh3.Hash(large.Bytes(values))
}

// hashText hashes values as they are printed. Maps are printed in order.
func hashText(values ...any) string {
	return fmt.Sprintf("%x", xxh3.HashString128(fmt.Sprintln(values...)).Bytes())
}

// hashBars leaves out the bars' steps, which change when another symbol brings a new date.
func hashBars(bars []framework.Bar) uint64 {
	hash := xxh3.New()
	var block [256]framework.Bar
	for len(bars) > 0 {
		n := copy(block[:], bars)
		for i := range n {
			block[i].Step = 0
		}
		_, _ = hash.Write(large.Bytes(block[:n]))
		bars = bars[n:]
	}
	return hash.Sum64()
}

// hashSymbols hashes each symbol's bars before a step.
func hashSymbols(m *framework.Market, before int) map[string]uint64 {
	hashes := make([]uint64, len(m.Series))
	parallel.Each(len(m.Series), func(i int) {
		series := &m.Series[i]
		bars, _ := series.Search(before)
		hashes[i] = hashBars(series.Bars[:bars])
		if series.Delisted != nil && bars == len(series.Bars) {
			hashes[i] ^= hashOf([]float64{*series.Delisted})
		}
	})
	bySymbol := map[string]uint64{}
	for i, series := range m.Series {
		if int(series.Bars[0].Step) < before {
			bySymbol[series.Symbol] = hashes[i]
		}
	}
	return bySymbol
}

// hashEvents covers what a market knows besides its bars. A split and a dividend can leave the same bars.
func hashEvents(m *framework.Market) string {
	hashes := make([]string, len(m.Series))
	parallel.Each(len(m.Series), func(i int) {
		s := &m.Series[i]
		var actions []float64 // Printing them would be slow.
		for _, a := range s.Actions {
			if !a.Repair {
				actions = append(actions, float64(a.Time), a.Split, a.Dividend)
			}
		}
		hashes[i] = hashText(hashOf(actions), s.Doubts, s.StrayOpens)
	})
	return hashText(hashes, m.BarsPerYear, m.CloseOnly)
}

// sketchOf describes a market for the record.
func sketchOf(m *framework.Market, source string) record.Market {
	return record.Market{
		Source:  source,
		Symbols: hashSymbols(m, len(m.Calendar)),
		Mean:    stats.DailyOf(m.Calendar[1:], m.UniverseReturns()[1:]),
	}
}

// hashColumns hashes the values before a step, of each of the user's columns that has been read.
func (d *Data) hashColumns(before int) map[string]string {
	columns := map[string]string{}
	for name, field := range d.inputs.found().ByName {
		var hashes []uint64
		lastCategory := -1.0
		for symbol, series := range d.market.Series {
			if bars, _ := series.Search(before); bars > 0 {
				hashes = append(hashes, hashOf(field.Values[symbol][:bars]))
				if field.Categories != nil {
					lastCategory = largest(lastCategory, field.Values[symbol][:bars])
				}
			}
		}
		columns["column "+name] = hashText(hashes, field.Categories[:int(lastCategory)+1])
	}
	return columns
}

// largest passes over NaN.
func largest(least float64, values []float64) float64 {
	for _, value := range values {
		if value > least {
			least = value
		}
	}
	return least
}

// hashData covers the columns that have been read so far, and any models' scores that came from files.
func (d *Data) hashData(models []*ModelScores) map[string]string {
	parts := d.hashColumns(len(d.market.Calendar))
	parts[record.PricesPart] = hashText(d.sketch().Symbols, d.events())
	if d.market.Benchmark != nil {
		parts["benchmark"] = hashText(hashBars(d.market.Benchmark.Bars))
	}
	if d.market.RiskFree != nil {
		parts["risk-free rate"] = hashText(hashOf(d.market.RiskFree))
	}
	for _, m := range models {
		if m.Use == config.UseScores {
			parts["scores of "+m.Name] = hashText(hashOf(m.Test.Scores), m.Barless)
		}
	}
	return parts
}

func (d *Data) hashInputs(ctx context.Context, c *config.Config, models []*ModelScores) *result.Inputs {
	parts := d.hashData(models)
	return &result.Inputs{
		Data:      hashText(parts),
		DataParts: parts,
		Plugins:   d.hashPlugins(ctx, c.Families()),
		Recipe:    hashText(c.Recipe()),
		Version:   d.Version,
	}
}

// hashPlugins leaves out a family whose code cannot be found.
func (env Env) hashPlugins(ctx context.Context, families []string) map[string]string {
	hashes := map[string]string{}
	runner, hashesCode := env.Runner.(fingerprinter)
	for _, family := range families {
		if hashesCode {
			hashes[family], _ = runner.Fingerprint(ctx, family)
		}
	}
	maps.DeleteFunc(hashes, func(_, hash string) bool { return hash == "" })
	return hashes
}

// changesSinceSaved says how a run's data and code differ from those that its config was saved with.
func changesSinceSaved(saved, now *result.Inputs) (warnings []string) {
	if saved == nil {
		return nil
	}
	const text = "The %s has changed since this config was saved, so its results may differ from that run's: %s."
	if parts := saved.ChangedData(now); parts != nil {
		warnings = append(warnings, fmt.Sprintf(text, "data", strings.Join(parts, ", ")))
	}
	if programs := saved.ChangedCode(now); programs != nil {
		warnings = append(warnings, fmt.Sprintf(text, "code", strings.Join(programs, ", ")))
	}
	return warnings
}
