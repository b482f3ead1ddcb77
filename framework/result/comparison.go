package result

import (
	"cmp"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Comparison is the summary.json of one recipe on several markets.
type Comparison struct {
	Header
	// Changed says where a market's own rules changed the strategy, so that like is not compared with like.
	Changed []string `json:"changed,omitempty"`
	// Markets has each market's own run, over all its test dates.
	Markets framework.Named[Summary] `json:"markets"`
	// Common is the dates that all the tests cover, and that all the figures below are for.
	Common      Period             `json:"common"`
	Rows        []Row              `json:"rows"`
	Differences []MarketDifference `json:"differences"`
	Transfers   []Transfer         `json:"transfers,omitempty"`
	// Unlike has each way in which the markets differ, by market.
	Unlike framework.Named[framework.Named[string]] `json:"unlike"`
	Failed Failures                                 `json:"failed,omitempty"`
}

// Assumptions has a line for each market that recorded what it assumed. Markets that assumed the same share one.
func (c *Comparison) Assumptions() (lines []string) {
	markets := map[string][]string{}
	for _, market := range c.Markets {
		if market.Value.Assumed == nil {
			continue
		}
		line := market.Value.Assumed.String()
		if markets[line] == nil {
			lines = append(lines, line)
		}
		markets[line] = append(markets[line], market.Name)
	}
	for i, line := range lines {
		lines[i] = strings.Join(markets[line], ", ") + ". " + line
	}
	return lines
}

// Row is one model on one market.
type Row struct {
	Market     string   `json:"market"`
	Model      string   `json:"model"`
	Parameters int      `json:"parameters"`
	AUC        Measured `json:"auc"`
	Calls      int      `json:"calls"`
	MeanBPS    Measured `json:"mean_bps"`
	Sharpe     Measured `json:"sharpe"`
	CAGR       Figure   `json:"cagr"`
	// BreakEvenBPS alone is for all the market's test dates.
	BreakEvenBPS Figure `json:"break_even_bps"`
}

// Difference is a paired test, clustered by date. PHolm allows for all the tests of the same figure.
type Difference struct {
	Measured
	P     Figure `json:"p"`
	PHolm Figure `json:"p_holm"`
}

// MarketDifference is one model on the first market, less the same on the second.
type MarketDifference struct {
	Model   string     `json:"model"`
	Markets [2]string  `json:"markets"`
	AUC     Difference `json:"auc"`
	MeanBPS Difference `json:"mean_bps"`
	Sharpe  Difference `json:"sharpe"`
}

// Transfer is a model tested on one market, with its weights or its architecture from another, or pooled from all.
type Transfer struct {
	Kind string `json:"kind"`
	From string `json:"from"`
	Row
	// Gain is its AUC less that of the market's own model.
	Gain Difference `json:"auc_gain"`
}

// Measure is a figure on which markets are compared.
type Measure int

// The measures, and their number.
const (
	MeasureAUC Measure = iota
	MeasureMeanBPS
	MeasureSharpe
	Measures
)

// DifferenceCutoff is what a difference's PHolm must be under. That allows for the other rows, and this for the
// other measures.
const DifferenceCutoff = 0.05 / Figure(Measures)

// Of picks one of the row's estimates.
func (r Row) Of(m Measure) Measured { return [Measures]Measured{r.AUC, r.MeanBPS, r.Sharpe}[m] }

// Of picks one of the tests.
func (d MarketDifference) Of(m Measure) Difference {
	return [Measures]Difference{d.AUC, d.MeanBPS, d.Sharpe}[m]
}

// Subject is the one model and measure that a comparison leads with.
type Subject struct {
	Model   string
	Measure Measure
	// Clearest is the difference with the least p, or nil if none passed.
	Clearest *MarketDifference
}

// Subject is that of the clearest difference. If none passed, it is the Sharpe ratio of the leading model.
func (c *Comparison) Subject() Subject {
	subject := Subject{Model: c.leadingModel(), Measure: MeasureSharpe}
	least := DifferenceCutoff
	for i, d := range c.Differences {
		for m := range Measures {
			if p := d.Of(m).PHolm; p < least {
				least = p
				subject = Subject{Model: d.Model, Measure: m, Clearest: &c.Differences[i]}
			}
		}
	}
	return subject
}

// leadingModel has a Sharpe ratio on the most markets. Among equals, it is that of the most markets' verdicts.
func (c *Comparison) leadingModel() (lead string) {
	measured := map[string]int{}
	for _, row := range c.Rows {
		if row.Sharpe.Value.Defined() {
			measured[row.Model]++
		}
	}
	verdicts := map[string]int{}
	for _, market := range c.Markets {
		verdicts[market.Value.Verdict.Model]++
	}
	for _, row := range c.Rows {
		ahead := cmp.Or(measured[row.Model]-measured[lead], verdicts[row.Model]-verdicts[lead])
		if lead == "" || ahead > 0 {
			lead = row.Model
		}
	}
	return lead
}
