package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// TestExtremeReportsInABrowser has the longest, widest and emptiest pages. Their markets are tiny, to be quick.
func TestExtremeReportsInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, check := range map[string]func(context.Context, *testing.T){
		"long test":     checkLongTest,
		"intraday":      checkIntraday,
		"many models":   checkManyModelsAndAFailure,
		"many trials":   checkManyTrials,
		"many markets":  checkManyMarkets,
		"no difference": checkNoDifference,
	} {
		t.Run(name, func(t *testing.T) { check(browser, t) })
	}
}

// reportOf runs bt among some files, and returns the folder of its results.
func reportOf(t *testing.T, files map[string]string, status int, args ...string) string {
	t.Helper()
	dir := reportFiles(t, files)
	btIn(t, dir, status, append(args, "--out", "out")...)
	return filepath.Join(dir, "out")
}

// tableRows returns the rows of the table with a title, with | between cells.
func (p browserPage) tableRows(title string) []string {
	p.t.Helper()
	return evaluate[[]string](p, fmt.Sprintf(`[...[...document.querySelectorAll("summary")]
		.find(s => s.textContent === %q).parentNode.querySelectorAll("tbody tr")]
		.map(row => [...row.cells].map(cell => cell.textContent).join("|"))`, title))
}

// checkLongTest holds a price that rises for 25 years, but for a crash of one day that even thinning would miss.
func checkLongTest(browser context.Context, t *testing.T) {
	var closes []float64
	for i := range 9_100 {
		closes = append(closes, 100*math.Pow(1.0005, float64(i)))
	}
	closes[367] = 0.8 * closes[366] // 2025-01-03
	files := awkwardMarket(framework.Day, closes, 0.9, "strategy: {max_weight: 1}\ncosts: {commission: null}")
	page := openReport(browser, t, reportOf(t, files, 0, "run", "run.yaml"), "equity", "monthly-returns-mine")
	want := []string{"20.0%|2025-01-02|2025-01-03|2025-01-04|2"}
	if got := page.tableRows("Worst drawdowns of mine"); !slices.Equal(got, want) {
		t.Errorf("the drawdowns are %q, want %q", got, want)
	}
	page.await("the thinned curve has the crash", `(() => {
		const {times, series: [{values}]} = JSON.parse(document.querySelector(".zoom script").textContent);
		const at = times.indexOf(Date.parse("2025-01-03") / 1000);
		return times.length < 6000 && Math.abs(values[at] / values[at - 1] - 0.8) < 1e-4;
	})()`)
	page.says(`[data-name="monthly-returns-mine"] text`, "|Year|", "|20.0|") // 1.0005 to the power of 365
	page.touchAndZoom()
	page.checkTicksWhileZooming(10)

	page.bringIntoView("nav")
	evaluate[bool](page, `(document.querySelector("nav div").scrollLeft = 1000, true)`)
	page.await("at the end of the navigation, the arrow points back", `["::before", "::after"]
		.map(side => getComputedStyle(document.querySelector("nav"), side).content).join() === '"‹",none'`)
}

func checkIntraday(browser context.Context, t *testing.T) {
	var closes []float64
	for i := range 1_200 {
		closes = append(closes, 100+math.Sin(float64(i)/50))
	}
	files := awkwardMarket(300, closes, 0.9, "label: {horizon: 20}\ncosts: {commission: {use: proportional, bps: 7}}")
	page := openReport(browser, t, reportOf(t, files, 0, "run", "run.yaml"), "equity", "cost-sweep")
	page.says(`[data-name="cost-sweep"]`, "the run's own cost", "came to 7.0 bp a side")
	if worst := page.tableRows("Worst drawdowns of mine")[0]; strings.Count(worst, ":") < 2 {
		t.Errorf("the worst drawdown has no times of day: %s", worst)
	}
	page.hoverAndZoom()
	if dates := page.checkTicksWhileZooming(6); !strings.Contains(dates[0], ":") {
		t.Errorf("an hour or two is labelled %q", dates)
	}
}

// formulas is a config's lines for a number of models that need no training.
func formulas(n int) (lines string) {
	for i := range n {
		lines += fmt.Sprintf("  reversal-%d: {use: formula, score: '-Return($close, %d)'}\n", i+1, i+1)
	}
	return lines
}

func checkManyModelsAndAFailure(browser context.Context, t *testing.T) {
	files := map[string]string{"run.yaml": `
market: {synthetic: {symbols: 3, bars: 200}}
split: {use: holdout, validation: 0.001}
threshold: {alpha: 0}
models:
  broken: {use: classical/logistic, search: {c: [1, 2]}}
` + formulas(50)}
	page := openReport(browser, t, reportOf(t, files, 1, "run", "run.yaml"), "equity", "sharpe")
	page.says("header .failed", "broken")
	page.says("#performance", "6 of the 50 models")
	page.says(`[data-name="sharpe"]`, "The first 48 rows of 50")
	if rows := page.tableRows("Every model"); len(rows) != 51 {
		t.Errorf("50 models and the benchmark have %d rows", len(rows))
	}
}

func checkManyTrials(browser context.Context, t *testing.T) {
	out := reportOf(t, map[string]string{"run.yaml": `
market: {synthetic: {symbols: 3, bars: 200}}
split: {use: holdout}
threshold: {keep: 0.5}
models:
  linear:
    use: classical/logistic
    search: {c: {from: 0.001, to: 10, log: true, steps: 15}, features: {window: [1, 2]}}
`}, 0, "search", "run.yaml")
	page := openReport(browser, t, out, "search-linear")
	rows := page.tableRows("Trials of linear")
	at := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, "|winner|") })
	if len(rows) != 30 || at < 0 {
		t.Fatalf("the trials are %q", rows)
	}
	settings, _, _ := strings.Cut(rows[at], "|")
	page.says(".winners", "The winner of 30 trials of linear: "+settings, "flatters")
	page.says("main > :first-child h2", "Search")
	page.says(`[data-name="search-linear"]`, "Of 30 trials, the best 20")
	page.await("the winner is on the first screen", `document.querySelector(".winners").offsetTop < 400`)
}

// compareEffects compares synthetic markets, called m0, m1 and so on, that have reversals of given strengths.
func compareEffects(t *testing.T, models string, effects ...float64) (out string, names []string) {
	t.Helper()
	files := map[string]string{"recipe.yaml": "name: recipe\nthreshold: {alpha: 0}\nmodels:\n" + models}
	args := []string{"compare", "recipe.yaml"}
	for i, effect := range effects {
		name := fmt.Sprint("m", i)
		const market = "market: {synthetic: {symbols: 3, bars: 150, pattern: reversal, seed: %d, effect: %v}}"
		files[name+".yaml"] = fmt.Sprintf(market, i, effect)
		args = append(args, "--market", name+".yaml")
		names = append(names, name)
	}
	return reportOf(t, files, 0, args...), names
}

func checkManyMarkets(browser context.Context, t *testing.T) {
	out, names := compareEffects(t, formulas(2), 0, 0, 0, 0, 0, 0, 0, 1)
	page := openReport(browser, t, out, "headline", "headline-gaps", "equity", "differences-auc")
	var c result.Comparison
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(out, "summary.json"))), &c); err != nil {
		t.Fatal(err)
	}
	if lines := c.Assumptions(); len(lines) != 1 {
		t.Errorf("markets with the same costs have %d lines of assumptions", len(lines))
	}
	headline := evaluate[string](page, `document.querySelector("h1").textContent`)
	subject, _, found := strings.Cut(strings.TrimPrefix(headline, "The markets differ: the "), " is higher on m7 ")
	if !found {
		t.Fatalf("the headline is %q", headline)
	}
	subject = subject[1:] // labels give it a capital
	page.says(".tiles div:first-child", subject+" on m7")
	page.says(".tiles div:last-child", subject)
	page.says(`[data-name="headline"] h3`, subject)
	page.says(`[data-name="equity"] h3`, c.Subject().Model)
	page.says(".u-legend", names...)
	page.says(`[data-name="differences-auc"]`, "The first 48 rows of 56")
}

func checkNoDifference(browser context.Context, t *testing.T) {
	out, names := compareEffects(t, formulas(1), 0, 0)
	page := openReport(browser, t, out, "headline", "equity")
	page.says("h1", "No difference between the markets is shown, in the Sharpe ratio of reversal-1")
	page.says(".tiles", "Sharpe ratio of reversal-1 on m0", "Sharpe ratio of reversal-1 on m1")
	page.checkMarketPages(browser, "recipe", names...)
}

// checkMarketPages follows a comparison's link to each market, whose page must name it and link back.
func (p browserPage) checkMarketPages(browser context.Context, comparison string, markets ...string) {
	p.t.Helper()
	home := evaluate[string](p, `location.href`)
	links := evaluate[[]string](p, `[...document.querySelectorAll("header li a")].map(a => a.href)`)
	for i, market := range markets {
		own := openPage(browser, p.t, must(url.Parse(links[i])).Path)
		own.says("title", comparison+" on "+market)
		own.says(".name", comparison+" on "+market)
		if back := evaluate[string](own, `document.querySelector(".back a").href`); back != home {
			p.t.Errorf("%s links back to %s, want %s", market, back, home)
		}
	}
}
