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

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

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

// asPhone gives the page a narrow screen that takes touches.
func (p browserPage) asPhone() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateTouch))
}

// area is a place on the screen.
type area struct{ X, Y, Width float64 }

func (a area) across(share float64) float64 { return a.X + share*a.Width }

// bringIntoView scrolls to an element, and lets the page settle.
func (p browserPage) bringIntoView(selector string) area {
	p.t.Helper()
	return evaluate[area](p, fmt.Sprintf(`new Promise(done => {
		const element = document.querySelector(%q);
		element.scrollIntoView({block: "center"});
		setTimeout(() => done(element.getBoundingClientRect().toJSON()), 100);
	})`, selector), chromedp.EvalAwaitPromise)
}

// swipe moves a finger by way of the browser's own handling of touches, which may scroll in place of telling the page.
func (p browserPage) swipe(x, y, right, down float64) {
	p.t.Helper()
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		event := input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}
		p.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			_, err := cdp.Call(ctx, target, input.DispatchTouchEvent, event)
			return err
		}))
	}
	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: x, Y: y})
	for _, share := range []float64{0.25, 0.5, 0.75, 1} {
		touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: x + share*right, Y: y + share*down})
	}
	touch(input.DispatchTouchEventTypeTouchEnd)
}
