package portfolio

// Span is the time from one chance to trade to the next. A bar is two spans if orders fill at its open, and else one.
type Span struct {
	Step int
	// Overnight says that it ends at the bar's open.
	Overnight bool
	// Base is what weights were shares of as it began.
	Base float64
	// Holdings lists what was held or traded. The hedge comes after the market's symbols.
	Holdings []Holding
	// Costs were paid, and Interest was earned. With the holdings' profits they make up the change in equity.
	Costs, Interest float64
}

// Holding is one symbol through a span.
type Holding struct {
	// Bar is the last of the symbol's that had closed before the step.
	Symbol, Bar int
	// Value is what it was worth as the span began, and is negative for a short.
	Value float64
	// Profit is before costs. It includes dividends, and the settling of a symbol that ends.
	Profit float64
}

// watcher is what an account must remember to describe each span.
type watcher struct {
	span Span
	// values and received are by symbol: its value as the span began, and the cash that it has brought since.
	values, received []float64
	// costs and interest are the totals as the span began.
	costs, interest float64
}

func newWatcher(setup *Setup) *watcher {
	if setup.Watch == nil {
		return nil
	}
	n := len(setup.Market.Series) + 1
	return &watcher{span: Span{Base: setup.Capital}, values: make([]float64, n), received: make([]float64, n)}
}

// receive takes in cash that a symbol brings.
func (a *account) receive(symbol int, cash float64) {
	a.cash += cash
	a.credit(symbol, cash)
}

func (a *account) credit(symbol int, cash float64) {
	if a.watcher != nil {
		a.watcher.received[symbol] += cash
	}
}

// endSpan shows Setup.Watch the span that is over.
func (s *simulation) endSpan(overnight bool) {
	w := s.watcher
	if w == nil {
		return
	}
	span := &w.span
	span.Step, span.Overnight = s.step, overnight
	span.Holdings = span.Holdings[:0]
	for _, symbol := range s.open {
		p := &s.positions[symbol]
		before, now := w.values[symbol], p.units*p.mark
		bar := len(p.bars) - 1
		if p.trading {
			bar--
		}
		span.Holdings = append(span.Holdings, Holding{symbol, max(0, bar), before, now - before + w.received[symbol]})
		w.values[symbol], w.received[symbol] = now, 0
	}
	costs := s.RepeatedOpenCost * s.result.AtRepeatedOpens
	for _, cost := range s.result.Costs {
		costs += cost
	}
	span.Costs = costs - w.costs
	span.Interest = s.result.Interest - w.interest
	s.Watch(span)
	w.costs, w.interest = costs, s.result.Interest
	span.Base = s.base()
}
