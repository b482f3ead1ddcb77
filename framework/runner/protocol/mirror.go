package protocol

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Mirror is the plugin's end of a Feed: all that it has been sent. The zero value has nothing.
type Mirror struct {
	// Want asks the host for more, and must Read the answer.
	Want func(*Want)

	decision framework.Decision
	market   *framework.Market
	known    Glossary
	inputs   []framework.Extra
	holdings []framework.Weight
	account  framework.Account
	// hasAccount and hasBars say that the host now sends those with each day.
	hasAccount, hasBars bool
}

// Next reads a new day.
func (m *Mirror) Next(day *Day, payload *Payload) *framework.Decision {
	// A new market has nothing that was measured on the day before.
	market := &framework.Market{BarsPerYear: day.BarsPerYear, NeedBars: m.needBars}
	if m.market != nil {
		market.Series = m.market.Series
		market.Calendar = m.market.Calendar
	}
	m.market = market
	m.Read(day, payload)

	d := &m.decision
	d.Time = framework.Time(day.Time)
	d.Neutral = day.Neutral
	d.Holdings = m.showHoldings
	d.Account = m.showAccount
	const lastStep = 1 << 30 // It has no bar that is later than the day.
	d.History = market.Until(lastStep)
	scores := View[float64](payload, day.Scores)
	calls := View[int32](payload, day.Calls)
	d.Scores = d.Scores[:0]
	for i, symbol := range View[int32](payload, day.Symbols) {
		d.Scores = append(d.Scores, framework.Score{Symbol: int(symbol), Value: scores[i], Call: int8(calls[i])})
	}
	d.Inputs = d.Inputs[:0]
	for i := range m.inputs {
		d.Inputs.Add(m.inputs[i].Name, framework.LatestInput(&m.inputs[i]))
	}
	return d
}

// Read takes all of a day but its scores, which are the same when it is sent again.
func (m *Mirror) Read(day *Day, payload *Payload) {
	names, inputs := payload.details(day.Details, &m.known)
	for _, name := range names[len(m.market.Series):] {
		m.market.Series = append(m.market.Series, framework.Series{Symbol: name})
	}
	m.inputs = append(m.inputs[:0], inputs...) // in place, since the decision points to them
	if day.Account != nil {
		m.hasAccount = true
		m.account = framework.Account{Equity: day.Account.Equity, Cash: day.Account.Cash}
		m.holdings = payload.Weights(day.Account.Symbols, day.Account.Weights, nil)
	}
	if day.Bars != nil {
		m.hasBars = true
		m.readBars(day.Bars, payload)
	}
}

func (m *Mirror) readBars(bars *Bars, payload *Payload) {
	times := View[framework.Time](payload, bars.Times)
	values := View[float64](payload, bars.Values)
	steps := View[int32](payload, bars.Steps)
	flags := View[int32](payload, bars.Flags)
	for i, symbol := range View[int32](payload, bars.Symbols) {
		v := values[barValues*i:]
		series := &m.market.Series[symbol]
		series.Bars = append(series.Bars, framework.Bar{
			Time: times[i], Open: v[0], High: v[1], Low: v[2], Close: v[3], Volume: v[4], Factor: v[5], Step: steps[i],
			Excluded: flags[i]&excluded != 0, AfterHole: flags[i]&afterHole != 0, Suspect: flags[i]&suspect != 0,
			Conditions: framework.Conditions(flags[i] >> conditionsShift),
		})
		for len(m.market.Calendar) <= int(steps[i]) {
			m.market.Calendar = append(m.market.Calendar, times[i])
		}
		m.market.Calendar[steps[i]] = times[i]
	}
}

func (m *Mirror) needBars() {
	if !m.hasBars {
		m.Want(&Want{Bars: true})
	}
}

func (m *Mirror) showAccount() framework.Account {
	if !m.hasAccount {
		m.Want(&Want{Account: true})
	}
	return m.account
}

func (m *Mirror) showHoldings() []framework.Weight {
	m.showAccount()
	return slices.Clone(m.holdings)
}
