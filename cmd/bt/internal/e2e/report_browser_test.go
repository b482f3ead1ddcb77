package e2e

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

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
				"equity", "auc", "return-a-call", "sharpe", "differences-auc", "transfer-" + cnn, "transfer-" + forest,
				"filters-hinton-" + cnn, "filters-candles-" + cnn,
			},
			[]string{"SYNTHETIC", "<script> − =1+1"},
		},
		{
			[]string{
				"patterns", "made.yaml", "--set", "templates={<script>: {direction: bullish, bars: [[0, 1, 0, 1]]}}",
			},
			strings.Fields("templates-bullish templates-bearish excess-top-10 excess-top-1 boxplots-top-10 " +
				"boxplots-top-1 notches-top-10 notches-top-1"),
			[]string{"SYNTHETIC", "dragonfly-doji", "<script>bullish"},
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
			saved := checkReport(t, out)
			page := openPage(browser, t, filepath.Join(out, "report.html"))

			page.do(chromedp.EmulateViewport(390, 800))
			page.await("the page fits a phone",
				`(document.querySelectorAll("details").forEach(d => d.open = true),
				document.documentElement.scrollWidth <= 390)`)
			shown := evaluate[[]string](page, `[...document.querySelectorAll("figure")]
				.filter(f => [...f.querySelectorAll("svg:has(path), canvas")]
					.some(e => e.getBoundingClientRect().width > 300))
				.map(f => f.dataset.name).sort()`)
			missing := slices.DeleteFunc(slices.Clone(c.figures), func(name string) bool {
				return slices.Contains(shown, name)
			})
			if len(missing) > 0 || !slices.Equal(shown, saved) {
				t.Errorf("%v are missing; the page shows %v, and the folder has %v", missing, shown, saved)
			}
			if clashes := evaluate[[]string](page, clashingLabels); len(clashes) > 0 {
				t.Errorf("labels overlap or are cut off: %q", clashes)
			}
			text := evaluate[string](page,
				`document.querySelector("header").textContent + document.querySelector("main").textContent`)
			for _, want := range append(c.says, markup) {
				if !strings.Contains(text, want) {
					t.Errorf("the page does not say %q", want)
				}
			}
			if slices.Contains(c.figures, "equity") {
				page.hoverAndZoom()
			}
			if c.args[0] == "factors" {
				page.sortAndFilter()
			}
		})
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
		const box = document.querySelector(".sortable"), filter = box.previousElementSibling;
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

func (p browserPage) hoverAndZoom() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(1100, 800))
	p.await("the chart fills the width", `document.querySelector(".u-over").clientWidth > 800`)
	evaluate[bool](p, `new Promise(done => {
		document.querySelector(".u-over").scrollIntoView({block: "center"});
		setTimeout(() => done(true), 100);
	})`, chromedp.EvalAwaitPromise)
	box := evaluate[struct{ X, Y, Width float64 }](p,
		`document.querySelector(".u-over").getBoundingClientRect().toJSON()`)
	across := func(share float64) float64 { return box.X + share*box.Width }
	// The legend must give a date near the expected share of the whole period, and that date's value.
	reads := func(share, want float64) {
		p.t.Helper()
		p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, across(share), box.Y+50))
		p.await(fmt.Sprintf("hovering at %v reads the date at %v", share, want), fmt.Sprintf(`(() => {
			const {times, series} = JSON.parse(document.querySelector(".zoom script").textContent);
			const [date, value] = [...document.querySelectorAll(".u-value")].map(e => e.textContent);
			const time = Date.parse(date) / 1000;
			return Math.abs((time - times[0]) / (times.at(-1) - times[0]) - %v) < 0.02 &&
				Math.abs(value / series[0].values[times.indexOf(time)] - 1) < 1e-4;
		})()`, want))
	}
	reads(0.25, 0.25)
	p.do(chromedp.DragAndDropXY(across(0.5), box.Y+50, across(0.9), box.Y+50))
	reads(0.25, 0.6)
	p.do(chromedp.Click(`button[data-zoom="Infinity"]`))
	reads(0.1, 0.1)
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(func() { closeBrowser(); stop() })
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

type browserPage struct {
	t   *testing.T
	tab context.Context
}

// openPage fails the test if the page ever writes to the console or asks for another file.
func openPage(browser context.Context, t *testing.T, path string) browserPage {
	t.Helper()
	tab, closeTab := chromedp.NewContext(browser)
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	var guard sync.Mutex
	var seen []string
	err := chromedp.Listen(tab, func(event any) {
		guard.Lock()
		defer guard.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			seen = append(seen, e.Request.URL)
		case *runtime.EventExceptionThrown:
			seen = append(seen, fmt.Sprintf("exception: %+v", e.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			seen = append(seen, fmt.Sprint("console: ", e.Type))
		case *log.EventEntryAdded:
			seen = append(seen, e.Entry.Text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		closeTab()
		guard.Lock()
		defer guard.Unlock()
		if !slices.Equal(seen, []string{address}) {
			t.Errorf("want one request, for the page, and a silent console; got %q", seen)
		}
	})
	page := browserPage{t, tab}
	page.do(chromedp.Navigate(address))
	return page
}

func (p browserPage) do(action chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.tab, time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, action); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p browserPage, script string, options ...chromedp.EvaluateOption) T {
	p.t.Helper()
	result, err := chromedp.Run(p.tab, chromedp.Evaluate[T](script, options...))
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// await polls from outside, since the page's policy forbids the eval that polling inside it needs.
func (p browserPage) await(what, script string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !evaluate[bool](p, script); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("not so: %s", what)
		}
	}
}
