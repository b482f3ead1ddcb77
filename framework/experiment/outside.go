package experiment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
)

// BarlessScore is a file's score for a symbol that has no bar at that step, and so no row of the grid.
type BarlessScore struct {
	Step, Symbol int
	Value        float64
}

// readOutsideScores reads the scores of the models that are files.
func (d *Data) readOutsideScores(log *runLog) (*Schedule, error) {
	s := &Schedule{Outside: map[string]signal.Column{}, Barless: map[string][]BarlessScore{}}
	for _, m := range d.config.Models {
		if !m.Value.Outside() {
			continue
		}
		var file config.ScoresFile
		if err := json.Unmarshal(m.Value.Params, &file); err != nil {
			return nil, err
		}
		file.Timezone = cmp.Or(file.Timezone, d.config.Market.Timezone)
		scores, err := market.ReadScores(file.Path, file.Format, d.market.Intraday())
		if err == nil {
			s.Outside[m.Name] = signal.NewColumn(dataset.Range{To: d.grid.Len()})
			s.Barless[m.Name], err = d.alignScores(m, file.Path, scores, s.Outside[m.Name], log)
		}
		if err != nil {
			return nil, fmt.Errorf("models.%s: %w", m.Name, err)
		}
	}
	return s, nil
}

// alignScores places a file's scores on the grid, and reports those that match no bar.
func (d *Data) alignScores(
	m framework.Entry[config.Model], path string, scores []market.Score, into signal.Column, log *runLog,
) (barless []BarlessScore, _ error) {
	probabilities := m.Value.Output() == framework.Probability
	symbols := market.NewSymbols(d.market)
	daily := !d.market.Intraday()
	type earlyScore struct {
		row int
		market.Score
	}
	var early []earlyScore
	var unmatched []market.Score
	excluded := 0
	for _, score := range scores {
		if probabilities && (score.Value < 0 || score.Value > 1) {
			return nil, framework.Inputf("%s:%d: the score %v is not a probability; for predicted returns or ranks, "+
				"set output: return", path, score.Line, score.Value)
		}
		symbol, known := symbols.Find(score.Symbol)
		step, dated := d.stepOfScore(score.Time, daily)
		if !known || !dated {
			unmatched = append(unmatched, score)
			continue
		}
		row, inUniverse := d.grid.Row(symbol, step)
		switch {
		case inUniverse && d.market.Calendar[step] == score.Time:
			into.Scores[row] = score.Value
		case inUniverse:
			early = append(early, earlyScore{row, score})
		default:
			series := &d.market.Series[symbol]
			switch next, hasBar := series.Search(step); {
			case hasBar:
				excluded++
			case next > 0 && next < len(series.Bars) && !series.Bars[next-1].Excluded:
				barless = append(barless, BarlessScore{step, symbol, score.Value})
			default:
				unmatched = append(unmatched, score)
			}
		}
	}
	// The latest of them comes first, and none replaces a score of the bar's own date.
	slices.SortStableFunc(early, func(a, b earlyScore) int { return cmp.Compare(b.Time, a.Time) })
	moved := 0
	for _, score := range early {
		if math.IsNaN(into.Scores[score.row]) {
			into.Scores[score.row] = score.Value
			moved++
		} else {
			unmatched = append(unmatched, score.Score)
		}
	}
	if moved > 0 {
		log.warn("%s: %d of %d rows of %s are dated when the market was shut, and count from its next close.",
			m.Name, moved, len(scores), path)
	}
	if len(barless) > 0 {
		log.warn("%s: %d of %d rows of %s are for symbols with no bar on their date, such as %s on %v. "+
			"As weights they wait for its next bar; as scores they are left out.", m.Name, len(barless), len(scores),
			path, d.market.Series[barless[0].Symbol].Symbol, d.market.Calendar[barless[0].Step])
	}
	if excluded > 0 {
		log.warn("%s: %d of %d rows of %s are for symbols outside the universe on their date, and were left out.",
			m.Name, excluded, len(scores), path)
	}
	switch calendar := d.market.Calendar; {
	case len(scores) == 0:
		return nil, framework.Inputf("%s holds no scores", path)
	case len(unmatched)+excluded+len(barless) == len(scores):
		return nil, framework.Inputf("%s: no row matches a bar in the universe: line %d is %s on %v, "+
			"and the market has symbols such as %s from %v to %v; check the symbols and dates",
			path, scores[0].Line, scores[0].Symbol, scores[0].Time, d.market.Series[0].Symbol, calendar[0],
			calendar[len(calendar)-1])
	case len(unmatched) > 0:
		first := unmatched[0]
		log.warn("%s: %d of %d rows of %s match no bar and were left out, such as line %d (%s on %v).",
			m.Name, len(unmatched), len(scores), path, first.Line, first.Symbol, first.Time)
	}
	return barless, nil
}

// stepOfScore is the step at which a score's time is. If a market of daily bars was shut that day, as at many
// month ends, it is the next: the one before might be earlier than the score was known.
func (d *Data) stepOfScore(t framework.Time, daily bool) (step int, found bool) {
	const longWeekend = 4 * framework.Day
	step = d.market.StepAt(t)
	if step == len(d.market.Calendar) {
		return step, false
	}
	wait := d.market.Calendar[step] - t
	return step, wait == 0 || step > 0 && wait <= longWeekend && t%framework.Day == 0 && daily
}

// scoredSteps is from the first to the last step at which a model has a score.
func (d *Data) scoredSteps(scores signal.Column) dataset.Range {
	steps := dataset.Range{From: len(d.market.Calendar)}
	for row := range scores.All {
		step := int(d.grid.Steps[row])
		steps = dataset.Range{From: min(steps.From, step), To: step + 1}
	}
	return steps
}

// idleSteps is how much of the test period outside scores may leave uncovered without a warning.
const idleSteps = 20

func (d *Data) checkCoverage(name string, scores signal.Column, tested dataset.Range, log *runLog) error {
	scored := d.scoredSteps(scores.Within(d.grid.Rows(tested)))
	calendar := d.market.Calendar
	if scored.Len() == 0 {
		return framework.Inputf("models.%s has no score in the test period, which starts on %v; "+
			"move split.test_from earlier", name, calendar[tested.From])
	}
	if tested.Len()-scored.Len() > idleSteps {
		log.warn("%s: its scores run from %v to %v but the test from %v to %v, "+
			"and the idle time dilutes its yearly figures; narrow the test with market.to or split.test_from.",
			name, calendar[scored.From], calendar[scored.To-1], calendar[tested.From], calendar[tested.To-1])
	}
	return nil
}
