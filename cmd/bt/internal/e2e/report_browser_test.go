package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// markup would end a script or an attribute, and raise an error, if a page took it for HTML.
const markup = `"></script><script>throw(1)</script>`

// reportWork is a folder with prices for symbols whose names look like code, one of them with a faulty bar.
func reportWork(t *testing.T) string {
	t.Helper()
	var prices strings.Builder
	prices.WriteString("symbol,date,open,high,low,close,adj close,volume\n")
	for i, series := range markettest.Random(5, 3, 700).Series {
		for at, b := range series.Bars {
			if i == 0 && at == 50 {
				b.High = b.Low
			}
			fmt.Fprintf(&prices, "%s,%v,%v,%v,%v,%v,%v,%v\n",
				[]string{"<script>", "=1+1", "<b>&amp;"}[i], b.Time, b.Open, b.High, b.Low, b.Close, b.Close*b.Factor,
				b.Volume)
		}
	}
	return reportFiles(t, map[string]string{
		"prices.csv": prices.String(),
		"files.yaml": "market: {path: prices.csv, name: '<script>'}",
		"made.yaml":  "market: {synthetic: {symbols: 5, bars: 4400}, name: '=1+1'}",
		"recipe.yaml": `
name: '` + markup + `'
split: {use: holdout, test_from: 2025-06-01}
threshold: {keep: 0.3}
models:
  '` + markup + `': {use: tacnn/cnn, epochs: 3, seeds: 2, train_samples: 1000}
  =1+1: {use: classical/forest, trees: 3, train_samples: 1000}
`})
}

func TestReportsInABrowser(t *testing.T) {
	browser, work := startBrowser(t), reportWork(t)
	const cnn, forest = "script-script-throw-1-script", "1-1"
	ofRun := strings.Fields(
		`equity drawdown rolling-sharpe sharpe auc return-a-call break-even timing-and-picking seeds
		cumulative-profit cost-sweep timings capacity accuracy-by-alpha accuracy-by-share roc roc-close-up
		calibration rank-ic folds repairs`)
	for _, model := range []string{cnn, forest} {
		for figure := range strings.FieldsSeq("monthly-returns buys-and-sells exposure turnover best-trades " +
			"worst-trades") {
			ofRun = append(ofRun, figure+"-"+model)
		}
	}
	ofRun = append(ofRun, "training-"+cnn, "filters-hinton-"+cnn, "filters-candles-"+cnn, "importance-"+forest)
	for _, c := range []struct {
		args          []string
		figures, says []string
	}{
		{[]string{"run", "files.yaml"}, ofRun,
			[]string{
				"Deflated Sharpe", "Hansen", "overfitting", "without the ten best days", "Paired differences",
				"Cost table", "Year by year", "<script>, ", "=1+1, ",
			}},
		{[]string{"search", "files.yaml", "--set", "models.third={use: classical/forest, search: {trees: [1, 2]}}"},
			append([]string{"search-third"}, ofRun...), []string{"trees=2", "winner"}},
		{
			[]string{
				"compare", "--market", "files.yaml", "--market", "made.yaml", "--set",
				"compare.transfer=[weights, pooled]",
			},
			[]string{
				"headline", "equity", "auc", "return-a-call", "sharpe", "differences-auc",
				"transfer-" + cnn, "transfer-" + forest, "filters-hinton-" + cnn, "filters-candles-" + cnn,
			},
			[]string{"SYNTHETIC", "<script> − =1+1"},
		},
		{
			[]string{
				"patterns", "made.yaml", "--set", "templates={<script>: {direction: bullish, bars: [[0, 1, 0, 1]]}}",
			},
			strings.Fields("templates-bullish templates-bearish excess-top-10 excess-top-1 boxplots-top-10 " +
				"boxplots-top-1 notches-top-10 notches-top-1"),
			[]string{"SYNTHETIC", "dragonfly-doji", "<script>up", "The holding period is 1 day"},
		},
		{
			[]string{"factors", "made.yaml", "--all-dates", "--set", "features.add=[rsi, volume, market]"},
			strings.Fields("rank-ic spread quantiles break-even horizons years"),
			[]string{"SYNTHETIC", "No dates are held out", "untested"},
		},
	} {
		t.Run(c.args[0], func(t *testing.T) {
			out := filepath.Join(work, c.args[0])
			btIn(t, work, 0, slices.Concat(c.args[:1], []string{"recipe.yaml", "--out", out}, c.args[1:])...)
			page := openReport(browser, t, out, c.figures...)
			page.says("header, main", append(c.says, markup)...)
			if slices.Contains(c.figures, "equity") {
				page.hoverAndZoom()
			}
			if c.args[0] == "compare" {
				page.checkMarketPages(browser, markup, "<script>", "=1+1")
			}
			if c.args[0] == "factors" {
				page.sortAndFilter()
			}
		})
	}
}

// openReport checks what holds of every report on a phone, and that this one has some figures.
func openReport(browser context.Context, t *testing.T, dir string, figures ...string) browserPage {
	t.Helper()
	saved := checkReport(t, dir)
	page := openPage(browser, t, filepath.Join(dir, "report.html"))
	page.asPhone()
	page.await("the page fits a phone",
		`(document.querySelectorAll("details").forEach(d => d.open = true),
		document.documentElement.scrollWidth <= 390)`)
	shown := evaluate[[]string](page, `[...document.querySelectorAll("figure")]
		.filter(f => [...f.querySelectorAll("svg:has(path), canvas")].some(e => e.getBoundingClientRect().width > 300))
		.map(f => f.dataset.name).sort()`)
	missing := slices.DeleteFunc(slices.Clone(figures), func(name string) bool { return slices.Contains(shown, name) })
	if len(missing) > 0 || !slices.Equal(shown, saved) {
		t.Errorf("%v are missing; the page shows %v, and the folder has %v", missing, shown, saved)
	}
	if clashes := evaluate[[]string](page, clashingLabels); len(clashes) > 0 {
		t.Errorf("labels overlap or are cut off: %q", clashes)
	}
	page.await("all that goes on, and nothing else, has an arrow", `[...document.querySelectorAll("nav div, .scroll")]
		.every(box => box.scrollWidth > box.clientWidth + 1 ===
			(getComputedStyle(box.parentNode, "::after").content === '"›"'))`)
	return page
}

// says looks for phrases in the elements that a selector finds.
func (p browserPage) says(selector string, phrases ...string) {
	p.t.Helper()
	const script = `[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`
	text := evaluate[string](p, fmt.Sprintf(script, selector))
	for _, want := range phrases {
		if !strings.Contains(text, want) {
			p.t.Errorf("%q does not say %q, but: %.600s", selector, want, text)
		}
	}
}

const clashingLabels = `[...document.querySelectorAll("figure > svg")].flatMap(svg => {
	const frame = svg.getBoundingClientRect();
	const labels = [...svg.querySelectorAll("text")].map(e => [e.textContent, e.getBoundingClientRect()]);
	const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
		Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
	return labels.filter(([, a], i) => a.left < frame.left - 3 || a.right > frame.right + 3 ||
			labels.slice(i + 1).some(([, b]) => overlap(a, b)))
		.map(([text]) => svg.parentNode.dataset.name + ": " + text);
})`

func (p browserPage) sortAndFilter() {
	p.t.Helper()
	got := evaluate[[]string](p, `(() => {
		const box = document.querySelector(".sortable"), filter = document.querySelector("input");
		const names = () => [...box.querySelectorAll("tbody tr:not([hidden]) td:first-child")]
			.map(cell => cell.textContent).join();
		const sorted = () => (box.querySelector("th").click(), names());
		const filtered = () => (filter.value = "VOL", filter.dispatchEvent(new Event("input")), names());
		return [sorted(), sorted(), filtered()];
	})()`)
	if want := []string{"volume,rsi", "rsi,volume", "volume"}; !slices.Equal(got, want) {
		p.t.Errorf("the table shows %q, want %q", got, want)
	}
}
