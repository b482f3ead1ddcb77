package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// plotArea is the part of the chart that zooms which is inside its axes.
const plotArea = ".u-over"

// awaitLegend waits for a date near a share of the whole period, and for that date's value.
func (p browserPage) awaitLegend(share float64) {
	p.t.Helper()
	p.await(fmt.Sprint("the legend reads the date at ", share), fmt.Sprintf(`(() => {
		const {times, series} = JSON.parse(document.querySelector(".zoom script").textContent);
		const [date, value] = [...document.querySelectorAll(".u-value")].map(e => e.textContent);
		const time = Date.parse(date.replace(/ (.*)/, "T$1Z")) / 1000;
		return Math.abs((time - times[0]) / (times.at(-1) - times[0]) - %v) < 0.02 &&
			Math.abs(value / series[0].values[times.indexOf(time)] - 1) < 1e-4;
	})()`, share))
}

func (p browserPage) hoverAndZoom() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(1100, 800))
	p.await("the chart fills the width", `document.querySelector(".u-over").clientWidth > 800`)
	box := p.bringIntoView(plotArea)
	reads := func(share, want float64) {
		p.t.Helper()
		p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, box.across(share), box.Y+50))
		p.awaitLegend(want)
	}
	reads(0.25, 0.25)
	p.do(chromedp.DragAndDropXY(box.across(0.5), box.Y+50, box.across(0.9), box.Y+50))
	reads(0.25, 0.6)
	p.do(chromedp.Click(`button[data-zoom="Infinity"]`))
	reads(0.1, 0.1)
}

// touchAndZoom needs a page that is shown as on a phone.
func (p browserPage) touchAndZoom() {
	p.t.Helper()
	box := p.bringIntoView(plotArea)
	p.swipe(box.across(0.3), box.Y+50, 0.4*box.Width, 0)
	p.awaitLegend(0.7) // the last date in view
	box = p.bringIntoView(plotArea)
	p.do(chromedp.TapXY(box.across(0.25), box.Y+50))
	p.awaitLegend(0.4)
	scrolled := evaluate[float64](p, `scrollY`)
	p.swipe(box.across(0.5), box.Y+150, 0, -120)
	p.await("a finger that moves up still scrolls the page", fmt.Sprint("scrollY > ", scrolled+50))
}

// labelsDrawn presses one of the chart's buttons, and returns the text that is then painted on each axis.
func (p browserPage) labelsDrawn(zoom string) (dates, values []string) {
	p.t.Helper()
	drawn := evaluate[map[string][]string](p, fmt.Sprintf(`new Promise(done => {
		const pen = document.querySelector(".zoom canvas").getContext("2d");
		let drawn = {};
		pen.clearRect = (...frame) => (drawn = {}, CanvasRenderingContext2D.prototype.clearRect.apply(pen, frame));
		pen.fillText = text => (drawn[pen.textBaseline] ??= []).push(text);
		document.querySelector('button[data-zoom=%q]').click();
		setTimeout(() => done(drawn));
	})`, zoom), chromedp.EvalAwaitPromise)
	return drawn["top"], drawn["middle"]
}

var (
	hasYear   = regexp.MustCompile(`20\d\d$`)
	roundTime = regexp.MustCompile(`^(\d\d:\d[05]|(\d+ )?[A-Z][a-z]{2}( 20\d\d)?|20\d\d)$`)
)

// checkTicksWhileZooming halves the view a number of times, and returns the last dates.
func (p browserPage) checkTicksWhileZooming(halvings int) (dates []string) {
	p.t.Helper()
	p.labelsDrawn("Infinity")
	for range halvings {
		var values []string
		dates, values = p.labelsDrawn("0.5")
		isOdd := func(label string) bool { return !roundTime.MatchString(label) }
		if len(dates) < 2 || !slices.ContainsFunc(dates, hasYear.MatchString) || slices.ContainsFunc(dates, isOdd) {
			p.t.Errorf("the dates are %q; want round ones, with a year", dates)
		}
		if !areRound(values) {
			p.t.Errorf("the values are %q; want round ones", values)
		}
	}
	return dates
}

// areRound says whether two or more labels each are 1, 2 or 5 times a power of ten, or go up in such steps.
func areRound(labels []string) bool {
	isRound := func(x float64) bool {
		digits, _, _ := strings.Cut(strconv.FormatFloat(x, 'e', 4, 64), "e")
		return slices.Contains([]string{"1.0000", "2.0000", "5.0000"}, digits)
	}
	byRatio, byStep := true, true
	previous := 0.0
	for i, label := range labels {
		value, err := strconv.ParseFloat(label, 64)
		byRatio = byRatio && err == nil && isRound(value)
		byStep = byStep && err == nil && len(label) <= 7 && (i == 0 || isRound(value-previous))
		previous = value
	}
	return len(labels) >= 2 && (byRatio || byStep)
}
