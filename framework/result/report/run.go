package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// run is the folder of one backtest or search.
type run struct {
	result.Summary
	details  result.Details
	featured []featured
	// compared says that it is one market of a comparison.
	compared bool
}

// featured is a model that has a colour, and a line in the charts.
type featured struct {
	result.Featured
	summary result.Model
	ink     color.NRGBA
}

func readRun(read reader, prefix string) (*run, error) {
	r := &run{}
	if err := read.decode(prefix+summaryFile, &r.Summary); err != nil {
		return nil, err
	}
	if err := read.decode(prefix+runfolder.DetailsFile, &r.details); err != nil {
		return nil, err
	}
	sound := len(r.details.Dates) > 0 && len(r.details.Featured) == min(len(r.Models), result.MostFeatured)
	for i, f := range r.details.Featured {
		summary, found := r.Models.Get(f.Name)
		r.featured = append(r.featured, featured{f, summary, inks[i%len(inks)]})
		sound = sound && found
	}
	isEmpty := func(e framework.Exhibit) bool { return len(e.Channels) == 0 || e.Bars() == 0 }
	for _, last := range r.details.LastFits {
		sound = sound && !slices.ContainsFunc(last.Exhibits, isEmpty)
	}
	if !sound {
		return nil, fmt.Errorf("%s%s does not belong with %s", prefix, runfolder.DetailsFile, summaryFile)
	}
	return r, nil
}

func (r *run) page() *page {
	d := r.details
	p := &page{
		Header: r.Header, Verdict: r.Verdict, Failed: r.Failed, InCash: r.InCash(), Winners: r.Winners(),
		Scope: fmt.Sprintf("%s. Tested from %v to %v in %s, with %s fills and the %s strategy.",
			extent(r.Data), d.Dates[0], d.Dates[len(d.Dates)-1], framework.Count(len(r.Folds), "fold"), d.Timing,
			d.Strategy),
	}
	if r.Assumed != nil {
		p.Assumptions = []string{r.Assumed.String()}
	}
	if len(r.featured) > 0 && r.Verdict.Level != result.TooShort {
		lead := r.featured[0].summary
		p.Tiles = []tile{
			hundredths.tile("Sharpe ratio after costs", lead.Evidence.Sharpe),
			format(percent).tile("Growth a year after costs", lead.Evidence.CAGR),
			tenths.tile("Break-even cost, bp a side", lead.Evidence.BreakEvenBPS),
			thousandths.tile(r.aucName()+", where chance is 0.5", auc(lead)),
		}
	}
	if len(r.featured) > 0 {
		p.Sections = []*section{
			r.searches(), r.performance(), r.strategies(), r.paths(), r.certainty(), r.attribution(),
			r.costs(), r.scores(), r.trading(), r.inputs(), r.learning(),
		}
	}
	p.Sections = append(p.Sections, r.data())
	return p
}

// auc is on the traded return, if the folder has that.
func auc(m result.Model) result.Measured {
	c := cmp.Or(m.Traded, &m.All)
	return result.Measured{Value: c.AUC, Interval: c.AUCInterval}
}

// aucName says which return auc is on.
func (r *run) aucName() string {
	if r.featured[0].summary.Traded == nil {
		return "Label AUC"
	}
	return "Traded AUC"
}

// ink is a model's colour on every chart.
func (r *run) ink(model string) color.NRGBA {
	for _, f := range r.featured {
		if f.Name == model {
			return f.ink
		}
	}
	return grey
}

func (r *run) bar() string { return barName(r.Data) }

// dated makes a line of a series times a factor.
func (r *run) dated(name string, ink color.NRGBA, series result.Series, factor result.Figure) line {
	l := line{name: name, ink: ink}
	for i, value := range series[:min(len(series), len(r.details.Dates))] {
		l.add(result.Figure(r.details.Dates[i]), factor*value)
	}
	return l
}

// eachLine gives each featured model a line, which fill adds the points to.
func (r *run) eachLine(dots bool, fill func(featured, *line)) (lines []line) {
	for _, f := range r.featured {
		l := line{name: f.Name, ink: f.ink, dots: dots}
		fill(f, &l)
		lines = append(lines, l)
	}
	return lines
}

// eachSeries gives each featured model a line through time, unless it is zero throughout.
func (r *run) eachSeries(factor result.Figure, series func(featured) result.Series) []line {
	return r.eachLine(false, func(f featured, l *line) {
		if moves(series(f)) {
			*l = r.dated(f.Name, f.ink, series(f), factor)
		}
	})
}

func moves(series result.Series) bool {
	return slices.ContainsFunc(series, func(value result.Figure) bool { return value.Defined() && value != 0 })
}

// byModel is a table with a row for each model.
func (r *run) byModel(title, help, header string, cells func(result.Model) []string) *table {
	t := newTable(title, help, 1, "model"+header)
	for _, m := range r.Models {
		t.add(append([]string{m.Name}, cells(m.Value)...)...)
	}
	return t
}

func (r *run) data() *section {
	folds := newTable("Folds", "", 4, "fold|trained|validated|tested|training samples|validation samples|test samples")
	for i, f := range r.Folds {
		folds.add(framework.Commas(i+1), during(f.Train), during(f.Validation), during(f.Test),
			framework.Commas(f.TrainSamples),
			framework.Commas(f.ValidationSamples), framework.Commas(f.TestSamples))
	}
	repairs := newTable("Examples of repairs", "The first few of each kind. repairs.csv has them all.", 5,
		"symbol|date|fault|outcome|detail")
	for _, repair := range r.details.Repairs.First {
		repairs.add(repair.Symbol, repair.Time.String(), repair.Kind, repair.Done, repair.Detail)
	}
	order := "Each fold learns only from dates before its test."
	if len(r.Folds) > 0 && r.Folds[0].TrainParts != nil {
		order = "These are the folds of the first path. They learn from later dates too."
	}
	return &section{Title: "Data", Tables: []*table{folds, repairs}, Figures: []*figure{
		newFigure("folds", "Fold timeline", order, r.timeline),
		newFigure("repairs", "Data repairs", "The faults found in the prices, and what was done about them.",
			func() *chart {
				c := newRows("number found")
				c.plot.X.Tick.Marker = roundTicks{most: 4, least: 1}
				for _, count := range r.details.Repairs.Counts {
					c.bar(fmt.Sprintf("%s, %s: %s", count.Kind, count.Done, framework.Commas(count.Count)),
						result.Figure(count.Count), slate)
				}
				return c.chart(result.Undefined())
			}),
	}}
}

func (r *run) timeline() *chart {
	const mostFolds = 24
	c := newRows("")
	shades := []color.NRGBA{tint(slate, 0.25), tint(slate, 0.6), black}
	c.plot.X.Tick.Marker = dates
	var has [3]bool
	// Of too many folds, every so many are drawn, counting back from the last.
	last := len(r.Folds) - 1
	every := 1 + last/mostFolds
	for i, f := range r.Folds {
		if (last-i)%every != 0 {
			continue
		}
		c.next(fmt.Sprint("fold ", i+1))
		for _, period := range f.TrainParts {
			c.span(result.Figure(period[0]), result.Figure(period[1]), shades[0], 11)
			f.Train, has[0] = nil, true
		}
		for part, period := range []*result.Period{f.Train, f.Validation, f.Test} {
			if period != nil {
				c.span(result.Figure(period[0]), result.Figure(period[1]), shades[part], 11)
				has[part] = true
			}
		}
	}
	for part, name := range []string{"training", "validation", "test"} {
		if has[part] {
			c.explain(name, dot(shades[part], 4))
		}
	}
	return c.chart(result.Undefined())
}
