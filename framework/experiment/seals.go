package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/result/record"
)

// sealing is what the record's seals mean for a market.
type sealing struct {
	// closed is the seal at which the market was cut, or nil.
	closed *record.Seal
	// opened are those that it once had.
	opened []record.Seal
}

// loadUnsealed reads a market up to any seal on it. It moves the config's market.to there, so that the config which a
// run saves gives the same results once the seal is open.
func loadUnsealed(
	ctx context.Context, c *config.Config, r *record.Record, memo framework.Memo,
) (m *framework.Market, report market.Report, s sealing, err error) {
	var seals []record.Seal
	if r != nil {
		seals, err = r.Seals()
	}
	if err != nil {
		return nil, report, s, err
	}
	given := c.Market.To
	elsewhere := func(seal record.Seal) bool { return !seal.IsOn(c.Market.Path) }
	if _, err := s.close(c, slices.DeleteFunc(slices.Clone(seals), elsewhere)); err != nil {
		return nil, report, s, err
	}
	m, report, err = market.LoadRemembered(ctx, c.Market, uint64(c.Seed), memo)
	if err != nil || len(seals) == 0 {
		return m, report, s, s.explain(err)
	}
	if !slices.ContainsFunc(m.Series, func(series framework.Series) bool { return series.Continues }) {
		s.closed, c.Market.To = nil, given // The sealed bars have yet to come.
	}
	// A copy of sealed files is known only by its prices.
	seals, err = r.SealsOn(sketchOf(m, c.Market.Path), seals)
	if err != nil {
		return nil, report, s, err
	}
	s.opened = slices.DeleteFunc(slices.Clone(seals), func(seal record.Seal) bool { return seal.Opened == nil })
	isLater := func(seal record.Seal) bool { return seal.From > m.Calendar[len(m.Calendar)-1] }
	moved, err := s.close(c, slices.DeleteFunc(seals, isLater))
	if moved {
		m, report, err = market.LoadRemembered(ctx, c.Market, uint64(c.Seed), memo)
	}
	return m, report, s, s.explain(err)
}

// close ends a config's market before the earliest of some seals, unless it ends there already.
func (s *sealing) close(c *config.Config, seals []record.Seal) (moved bool, _ error) {
	seal := record.Earliest(seals)
	if seal == nil || c.Market.To != nil && *c.Market.To < seal.From {
		return false, nil
	}
	if c.Market.From != nil && *c.Market.From >= seal.From {
		return false, framework.Inputf("market.from is %v, and %s", *c.Market.From, describeSeal(seal))
	}
	s.closed = seal
	c.Market.To = new(seal.From - framework.Day)
	return true, nil
}

func describeSeal(seal *record.Seal) string {
	return fmt.Sprintf("the bars from %v on are sealed; bt seal open %d opens them", seal.From, seal.ID)
}

// explain names the seal in an error about the data, whose end it may have caused.
func (s sealing) explain(err error) error {
	if s.closed == nil || !framework.IsInput(err) {
		return err
	}
	return fmt.Errorf("%w (%s)", err, describeSeal(s.closed))
}

// warning is empty unless the market was cut.
func (s sealing) warning() string {
	if s.closed == nil {
		return ""
	}
	return fmt.Sprintf("The market ends early, since %s.", describeSeal(s.closed))
}

// history says when the latest seal on dates up to some time was opened, or is empty.
func (s sealing) history(until framework.Time) string {
	for _, seal := range slices.Backward(s.opened) {
		if seal.From <= until {
			return fmt.Sprintf("Those from %v on were sealed on %s, after %s, and opened on %s.", seal.From,
				seal.Sealed.Format(time.DateOnly), framework.Count(seal.Looks, "look"),
				seal.Opened.Format(time.DateOnly))
		}
	}
	return ""
}

// Seal keeps a config's market from being read from a date on. Later bars need not exist yet.
func Seal(ctx context.Context, c *config.Config, r *record.Record, from framework.Time) (record.Seal, error) {
	// All of it is described, so that a copy of any part is known again.
	settings := c.Market
	settings.From, settings.To = nil, nil
	m, _, err := market.Load(ctx, settings, uint64(c.Seed))
	if err != nil {
		return record.Seal{}, err
	}
	from = framework.Date(from.UTC().Date())
	if from <= m.Calendar[0] {
		return record.Seal{}, framework.Inputf("a seal from %v would leave nothing to work on, "+
			"since the data starts on %v; give a later date", from, m.Calendar[0])
	}
	prices := sketchOf(m, settings.Path)
	seal := record.Seal{
		Market: m.Name,
		Source: settings.Path,
		From:   from,
		Sealed: time.Now().Truncate(time.Second),
		Prices: hashText(prices.Symbols),
	}
	err = r.Seal(&seal, prices)
	return seal, err
}
