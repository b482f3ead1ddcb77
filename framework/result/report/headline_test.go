package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework/result"
)

// sixMarkets has two models, of which every market's own verdict is about the second.
func sixMarkets() *comparison {
	c := &comparison{}
	for i, market := range strings.Fields("a b c d e f") {
		var own result.Summary
		own.Verdict.Model = "favourite"
		c.Markets.Add(market, own)
		place := result.Figure(i)
		c.Rows = append(c.Rows,
			result.Row{Market: market, Model: "other", MeanBPS: result.Measured{Value: 10 * place}},
			result.Row{Market: market, Model: "favourite", Sharpe: result.Measured{Value: place}})
	}
	return c
}

func TestAComparisonLeadsWithOneModelAndMeasure(t *testing.T) {
	luck := result.Difference{PHolm: 0.5}
	for p, want := range map[result.Figure]struct {
		model, headline string
		tiles           []string
	}{
		0.001: {"other", "the return a call of other is higher on f than on e", []string{
			"Return a call of other on f, bp: 50.0", "Return a call of other on e, bp: 40.0",
			"Return a call of other on a, bp: 0.0", "Return a call of other on b, bp: 10.0",
		}},
		0.03: {"favourite", "No difference between the markets is shown, in the Sharpe ratio of favourite", []string{
			"Sharpe ratio of favourite on a: 0.00", "Sharpe ratio of favourite on b: 1.00",
			"Sharpe ratio of favourite on c: 2.00", "Sharpe ratio of favourite on d: 3.00",
		}},
	} {
		c := sixMarkets()
		c.Differences = []result.MarketDifference{{
			Model: "other", Markets: [2]string{"e", "f"}, AUC: luck, Sharpe: luck,
			MeanBPS: result.Difference{Measured: result.Measured{Value: -10}, PHolm: p},
		}}
		page := c.page()
		var tiles []string
		for _, tile := range page.Tiles {
			tiles = append(tiles, tile.Label+": "+tile.Value)
		}
		if !strings.Contains(page.Verdict.Headline, want.headline) || !slices.Equal(tiles, want.tiles) {
			t.Errorf("a p of %v gave %q and %q", p, page.Verdict.Headline, tiles)
		}
		subject, _, _ := strings.Cut(want.tiles[0], " on ")
		first := page.Sections[0].Figures[0].Title
		equity := page.Sections[1].Figures[0].Title
		if first != subject+" on each market" || equity != "Equity of "+want.model+" on each market" {
			t.Errorf("a p of %v gave the charts %q and %q", p, first, equity)
		}
	}
}
