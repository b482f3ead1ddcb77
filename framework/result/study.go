package result

import (
	"fmt"

	"github.com/candlebench/candlebench/framework"
)

// Tops are the shares of the bars, most similar first, that are studied.
var Tops = [...]float64{0.1, 0.01}

// Patterns is a candlestick study's summary.json.
type Patterns struct {
	Header
	Study
}

// Study compares the returns after each pattern with all returns.
type Study struct {
	// Horizon and Timing are those of the returns. Older folders lack them.
	Horizon int              `json:"horizon,omitempty"`
	Timing  framework.Timing `json:"timing,omitempty"`
	All     Returns          `json:"all"`
	// Patterns has an entry for each template and each of Tops.
	Patterns []Pattern `json:"patterns"`
}

// Holding states the holding period, with a bar called unit. It is "" if that was not recorded.
func (s *Study) Holding(unit string) string {
	entry, known := map[framework.Timing]string{
		framework.SameClose:   "from the close that completes the pattern",
		framework.NextOpen:    "from the open after the pattern",
		framework.OpenToClose: "from the open after the pattern to a close",
		framework.NextClose:   "from the close after the pattern",
	}[s.Timing]
	if !known {
		return ""
	}
	return fmt.Sprintf("The holding period is %s, %s (%s).", framework.Count(s.Horizon, unit), entry, s.Timing)
}

// Returns describes forward returns, in basis points.
type Returns struct {
	N         int        `json:"n"`
	Mean      float64    `json:"mean_bps"`
	Median    float64    `json:"median_bps"`
	SD        Figure     `json:"sd_bps"`
	Quartiles [2]float64 `json:"quartiles_bps"`
	Notch     [2]float64 `json:"notch_bps"`
	Whiskers  [2]float64 `json:"whiskers_bps"`
}

// Pattern is what followed one template's best matches. Intervals and p-values are clustered by date.
type Pattern struct {
	Name string `json:"name"`
	Days int    `json:"days"`
	// Direction is the move that the pattern is said to foretell, and Bars its template.
	Direction string      `json:"direction"`
	Bars      [][]float64 `json:"bars"`
	Top       float64     `json:"top"`
	// Similarity is the least that counted as a match.
	Similarity float64 `json:"similarity"`
	Returns
	MeanInterval Interval `json:"mean_interval_bps"`
	// KS and NotchApart are the papers' tests, which take every bar as independent.
	KS         float64 `json:"ks"`
	NotchApart bool    `json:"notch_apart"`
	// Excess is the mean less that of all returns.
	Excess         float64  `json:"excess_bps"`
	ExcessInterval Interval `json:"excess_interval_bps"`
	ZByDay         Figure   `json:"z_by_day"`
	// P is two-sided, and PHolm allows for all the templates tested at this top.
	P     Figure `json:"p"`
	PHolm Figure `json:"p_holm"`
}

// Sign is 1 for a pattern that is said to foretell a rise, and -1 for a fall.
func (p Pattern) Sign() float64 {
	if p.Direction == "bearish" {
		return -1
	}
	return 1
}

// Said is the move that the pattern is said to foretell: up or down.
func (p Pattern) Said() string { return upOrDown(p.Sign()) }

// Went is whether the returns after it were up or down on those of all bars.
func (p Pattern) Went() string { return upOrDown(p.Excess) }

func upOrDown(move float64) string {
	if move > 0 {
		return "up"
	}
	return "down"
}
