package host_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// trader is a strategy that does what its parameters say. One that misbehaves does so on the third day.
type trader struct {
	Do string `json:"do"`
}

var decisions int

func (s *trader) Validate() error { return (&probe{Do: s.Do}).Validate() }

func (s *trader) Traits() framework.Traits {
	if s.Do == "pid" {
		fmt.Println("pid", os.Getpid())
	}
	return framework.Traits{Formulas: framework.Named[string]{{Name: "asked", Value: s.Do}}}
}

func (s *trader) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	decisions++
	switch {
	case s.Do == "nothing" || s.Do == "pid":
		return dst, nil
	case s.Do == "tell":
		fmt.Println(tell(day))
	case s.Do == "spy":
		fmt.Println(spy(day))
	case decisions != 3:
	case s.Do == "holdings":
		return day.Holdings(), nil
	case s.Do == "nan":
		return append(dst, framework.Weight{Weight: math.NaN()}), nil
	case s.Do == "unknown":
		return append(dst, framework.Weight{Symbol: 1 << 32}), nil
	case s.Do == "twice":
		return append(dst, framework.Weight{}, framework.Weight{}), nil
	case s.Do == "undeclared":
		day.Input("size")
	default:
		if s.Do == "hang" {
			fmt.Println("hanging", os.Getpid())
		}
		if err := (&probe{Do: s.Do}).misbehave(); err != nil {
			return nil, err
		}
	}
	return append(dst, framework.Weight{Symbol: day.Scores[0].Symbol, Weight: 0.05}), nil
}

// tell describes all of a decision that does not depend on how symbols are numbered.
func tell(day *framework.Decision) string {
	text := fmt.Sprint(day.Time, day.Neutral, day.History.BarsPerYear(), day.Account())
	describe := func(symbol int, value any) {
		bars := day.History.Bars(symbol, math.MaxInt32)
		text += fmt.Sprint("|", day.History.Symbol(symbol), value, len(bars), bars[0], bars[len(bars)-1])
		for _, input := range day.Inputs {
			text += fmt.Sprint(input.Name, input.Value.Value(symbol), input.Value.IsText(), input.Value.Text(symbol))
		}
	}
	for _, score := range day.Scores {
		describe(score.Symbol, fmt.Sprint(score.Value, score.Call))
	}
	for _, holding := range day.Holdings() {
		describe(holding.Symbol, holding.Weight)
	}
	return text
}

// spy lists the scores' numbers, and every name that it can reach.
func spy(day *framework.Decision) (found string) {
	for _, score := range day.Scores {
		found += fmt.Sprint(score.Symbol, " ")
	}
	defer func() { _ = recover() }()
	for symbol := 0; ; symbol++ {
		found += day.History.Symbol(symbol)
	}
}

// trading scores every bar of a market for a plugin's trader.
func trading(ctx context.Context, h *host.Host, do string, m *framework.Market) portfolio.Setup {
	setup := portfolio.Setup{
		Market: m, Scores: make([][]framework.Score, len(m.Calendar)), Neutral: 0.5, Horizon: 1,
		Execution: portfolio.DefaultExecution, Limits: portfolio.DefaultLimits, KeepDecisions: true,
	}
	for symbol, series := range m.Series {
		for _, bar := range series.Bars {
			score := framework.Score{Symbol: symbol, Value: bar.Close/bar.Open - 1, Call: int8(bar.Step%3 - 1)}
			setup.Scores[bar.Step] = append(setup.Scores[bar.Step], score)
		}
	}
	setup.NewStrategy = func() (framework.Strategy, error) {
		return h.Strategy(ctx, "test", "trader", fmt.Appendf(nil, `{"do": %q}`, do))
	}
	return setup
}

// listening starts a host, and returns a function that takes what its plugins have printed.
func listening(t *testing.T) (*host.Host, func() []string) {
	var mutex sync.Mutex
	var lines []string
	h := start(t, host.Options{Log: func(_, line string) {
		mutex.Lock()
		defer mutex.Unlock()
		lines = append(lines, line)
	}})
	return h, func() (taken []string) {
		mutex.Lock()
		defer mutex.Unlock()
		taken, lines = lines, nil
		return taken
	}
}

// teller is trader's "tell" in this process.
type teller struct{ told *[]string }

func (s teller) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	*s.told = append(*s.told, tell(day))
	return append(dst, framework.Weight{Symbol: day.Scores[0].Symbol, Weight: 0.05}), nil
}

func TestAStrategyIsShownWhatABuiltInOneIs(t *testing.T) {
	h, printed := listening(t)
	m := markettest.Random(3, 5, 40)
	m.Series[2].Bars[0].Excluded = true
	m.Series[3].Bars[5].AfterHole = true
	m.Series[3].Bars[6].Suspect = true
	m.Series[3].Bars[7].Conditions = framework.OpenOnly
	setup := trading(t.Context(), h, "tell", m)
	sector, size := framework.Field{Categories: []string{"oil", "gas", "coal"}}, framework.Field{}
	for symbol, series := range m.Series {
		var sectors, sizes []float64
		for i, bar := range series.Bars {
			sectors = append(sectors, []float64{math.NaN(), 2, 0, 1}[(i/7+symbol)%4])
			sizes = append(sizes, bar.Close)
		}
		sector.Values = append(sector.Values, sectors)
		size.Values = append(size.Values, sizes)
	}
	setup.Inputs.Add("sector", sector)
	setup.Inputs.Add("size", size)
	must(portfolio.Simulate(t.Context(), setup))

	var want []string
	setup.NewStrategy = func() (framework.Strategy, error) { return teller{&want}, nil }
	must(portfolio.Simulate(t.Context(), setup))
	if diff := cmp.Diff(want, printed()); diff != "" || len(want) != 40 {
		t.Errorf("of %d decisions, in this process (-) and in a plugin (+):\n%s", len(want), diff)
	}
}

func TestAStrategyCannotTellWhatListsLater(t *testing.T) {
	h, printed := listening(t)
	m := markettest.Of(
		markettest.Closes("A", 0, 0, 5), markettest.Closes("B", 5, 5, 5),
		markettest.Closes("C", 0, 5, 5), markettest.Closes("D", 5, 5, 5))
	must(portfolio.Simulate(t.Context(), trading(t.Context(), h, "spy", m)))
	if diff := cmp.Diff([]string{"0 1 BD", "0 2 1 BDC", "3 0 2 1 BDCA"}, printed()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAStrategyThatReadsItsAccountIsAskedAgain(t *testing.T) {
	for do, wantReplay := range map[string]bool{"": true, "holdings": false} {
		h := start(t, host.Options{})
		setup := trading(t.Context(), h, do, markettest.Random(1, 3, 10))
		setup.Traits = framework.TraitsOf(must(setup.NewStrategy()))
		first := must(portfolio.Simulate(t.Context(), setup))
		_ = h.Close()
		setup = setup.Replay(first)
		again, err := portfolio.Simulate(t.Context(), setup)
		if replayed := err == nil && slices.Equal(again.Equity, first.Equity); replayed != wantReplay {
			t.Errorf("%q: replayed is %v (%v)", do, replayed, err)
		}
		if setup.Traits.Slow == wantReplay {
			t.Errorf("%q: Slow is %v", do, setup.Traits.Slow)
		}
	}
}

func TestAStrategysFaultNamesThePluginAndTheDate(t *testing.T) {
	for do, parts := range map[string][]string{
		"nan":        {"test/trader", "gave S0000 the weight NaN"},
		"unknown":    {"test/trader", "has not been shown"},
		"twice":      {"test/trader", "named S0000 twice"},
		"undeclared": {"test/trader", "reads size, which its traits do not ask for"},
		"fail":       {"test/trader", "no luck"},
		"panic":      {"test/trader", "panic: oh dear", "strategy_test.go"},
		"goexit":     {"test/trader", "without returning"},
		"crash":      {"plugin test ended", "in the deep"},
		"exit":       {"plugin test ended", "exit status 7", "last words"},
		"hang":       {"plugin test did not decide", "plugins.test.timeout", "3s", "last words"},
	} {
		t.Run(do, func(t *testing.T) {
			t.Parallel()
			plugin := self("serve")
			if do == "hang" {
				plugin.Timeout = framework.Timeout(3 * time.Second)
			}
			// With one worker, the second simulation starts only if the first gave its turn back.
			h := start(t, host.Options{Workers: 1, Plugins: only(plugin)})
			m := markettest.Random(1, 3, 10)
			_, err := portfolio.Simulate(t.Context(), trading(t.Context(), h, do, m))
			wantError(t, err, false, append(parts, "2024-01-03")...)
			must(portfolio.Simulate(t.Context(), trading(t.Context(), h, "", m)))
		})
	}
}

func TestAStrategyIsDescribedAndMayObject(t *testing.T) {
	h := start(t, host.Options{})
	if specs := must(h.Strategies(t.Context(), "test")); len(specs) != 1 || specs[0].Params[0].Name != "do" {
		t.Errorf("got %+v", specs)
	}
	for _, do := range []string{"one", "another"} {
		traits := framework.TraitsOf(must(h.Strategy(t.Context(), "test", "trader", ref("", do).Params)))
		if asked, _ := traits.Formulas.Get("asked"); asked != do {
			t.Errorf("the traits for %s are %+v", do, traits)
		}
	}
	_, err := h.Strategy(t.Context(), "test", "trader", ref("", "invalid").Params)
	wantError(t, err, true, "test/trader", "that is invalid")
	_, err = h.Strategies(t.Context(), "other")
	wantError(t, err, true, `no strategy family "other"`, "plugins: {other:")
}

func TestCancelEndsAStrategyThatHangs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	h := start(t, host.Options{Log: func(_, line string) {
		if strings.HasPrefix(line, "hanging") {
			cancel()
		}
	}})
	_, err := portfolio.Simulate(ctx, trading(ctx, h, "hang", markettest.Random(1, 3, 10)))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkADoNothingStrategy is one simulation of 2,900 dates, of about 450 scores each.
func BenchmarkADoNothingStrategy(b *testing.B) {
	setup := trading(b.Context(), start(b, host.Options{}), "nothing", markettest.Random(1, 540, 2900))
	for b.Loop() {
		must(portfolio.Simulate(b.Context(), setup))
	}
}
