// Package journal keeps each day's scores and orders as they were first given, and later sets them against what
// followed.
//
// A journal is a folder: days/DATE.json for each date, and models/ID.frozen for each model that was followed.
package journal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/atomicfile"
	"github.com/candlebench/candlebench/framework/judge/live"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/trade/orders"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Format is the version of a day's layout.
const Format = 1

// Day is one signal.
type Day struct {
	Format int       `json:"format"`
	Given  time.Time `json:"given"`
	// Model is the ID of the model that gave it.
	Model string `json:"model"`
	// Late says that the next bar was over by then, so that the signal could have been chosen with hindsight.
	Late bool `json:"late"`
	// KnewHoldings is false if the orders were from an empty account for want of any.
	KnewHoldings bool `json:"knew_holdings"`
	// Terms are the costs and trading rules that it was given.
	Terms json.RawMessage `json:"terms"`
	orders.Sheet
	// Scores has every symbol that was scored, less the neutral score.
	Scores map[string]float64            `json:"scores"`
	Inputs framework.Named[live.Reading] `json:"inputs"`
	Bars   map[string]Bar                `json:"bars"`
}

// Bar is enough of a symbol's bar to tell a revision from a restatement.
type Bar struct {
	// Return is from the close before, and Body from the bar's own open.
	Return result.Figure `json:"return"`
	Body   result.Figure `json:"body"`
	// Amount is the money traded. A split restates Volume and leaves it, and a dividend may do the reverse.
	Amount result.Figure `json:"amount"`
	Volume result.Figure `json:"volume"`
}

// NewDay describes the last bar of a simulation.
func NewDay(model string, setup *portfolio.Setup, sheet *orders.Sheet, inputs framework.Named[live.Reading]) *Day {
	m := setup.Market
	day := &Day{Format: Format, Given: time.Now().Truncate(time.Second), Model: model, Sheet: *sheet, Inputs: inputs}
	next := m.TimeOf(len(m.Calendar))
	over := next + min(framework.Day, next-day.Date)
	day.Late = framework.Time(day.Given.Unix()) >= over ||
		slices.ContainsFunc(m.Series, func(series framework.Series) bool { return series.Continues })
	day.Scores = scoresAt(setup, len(m.Calendar)-1)
	day.Bars = barsAt(m, len(m.Calendar)-1)
	return day
}

func scoresAt(setup *portfolio.Setup, step int) map[string]float64 {
	scores := map[string]float64{}
	for _, score := range setup.Scores[step-setup.First] {
		scores[setup.Market.Series[score.Symbol].Symbol] = score.Value
	}
	return scores
}

func barsAt(m *framework.Market, step int) map[string]Bar {
	bars := map[string]Bar{}
	for _, series := range m.Series {
		if i, found := series.Search(step); found && i > 0 {
			bar := &series.Bars[i]
			bars[series.Symbol] = Bar{
				Return: result.Figure(bar.ReturnFrom(&series.Bars[i-1])),
				Body:   result.Figure(bar.Close/bar.Open - 1),
				Amount: result.Figure(bar.Close * bar.Volume),
				Volume: result.Figure(bar.Volume),
			}
		}
	}
	return bars
}

// Journal is a folder, which need not exist yet.
type Journal struct{ Dir string }

// ModelPath is where a model is kept.
func (j Journal) ModelPath(id string) string {
	return filepath.Join(j.Dir, "models", filepath.Base(id)+".frozen")
}

// Model returns the model of some ID. If the journal lacks it, it is made and kept.
func (j Journal) Model(id string, made func() (*frozen.File, error)) (*frozen.File, error) {
	if _, err := os.Stat(j.ModelPath(id)); err == nil {
		return frozen.Read(j.ModelPath(id))
	}
	f, err := made()
	if err != nil {
		return nil, err
	}
	return f, f.Write(j.ModelPath(id))
}

// Add keeps a day, unless its date is there already. Then it changes nothing, and returns what was first given.
func (j Journal) Add(day *Day) (first *Day, _ error) {
	// Windows allows no colon in a name.
	path := filepath.Join(j.Dir, "days", strings.ReplaceAll(day.Date.String(), ":", "")+".json")
	text, err := json.MarshalIndent(day, "", " ")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	err = atomicfile.Write(path, atomicfile.Options{Perm: 0o666, Sync: true, Exclusive: true}, text)
	if errors.Is(err, fs.ErrExist) {
		return readDay(path)
	}
	return nil, err
}

// Days reads them all, in order.
func (j Journal) Days() (days []*Day, _ error) {
	entries, _ := os.ReadDir(filepath.Join(j.Dir, "days")) // With none, the error below says it better.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		day, err := readDay(filepath.Join(j.Dir, "days", entry.Name()))
		if err != nil {
			return nil, err
		}
		days = append(days, day)
	}
	if days == nil {
		return nil, framework.Inputf("%s holds no journal; start one with bt signal FILE --journal %[1]s", j.Dir)
	}
	slices.SortStableFunc(days, func(a, b *Day) int { return int(a.Date - b.Date) })
	return slices.CompactFunc(days, func(a, b *Day) bool { return a.Date == b.Date }), nil
}

func readDay(path string) (*Day, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	day := new(Day)
	err = json.Unmarshal(text, day)
	if day.Format > Format {
		return nil,
			framework.Inputf("%s has format %d, and this bt reads format %d; upgrade bt", path, day.Format, Format)
	}
	if err != nil || day.Format == 0 || day.Terms == nil {
		return nil, framework.Inputf("%s is not a whole day of a journal; restore it, or move it away", path)
	}
	return day, nil
}

// SameOrders reports whether two sheets ask for the same positions.
func (d *Day) SameOrders(other *Day) bool {
	wanted := func(day *Day) []orders.Line {
		return slices.DeleteFunc(slices.Clone(day.Lines), func(line orders.Line) bool { return line.Target == 0 })
	}
	return slices.EqualFunc(wanted(d), wanted(other), func(a, b orders.Line) bool {
		return a.Symbol == b.Symbol && max(a.Weight-b.Weight, b.Weight-a.Weight) < 1e-4
	})
}
