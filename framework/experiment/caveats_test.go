package experiment

import (
	"testing"

	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

func TestOneAccountStandsForAllThatShareADoubt(t *testing.T) {
	var models []*evaluated
	for i, stake := range []float64{0, 20, 30, 10} {
		m := &evaluated{ModelScores: new(ModelScores), account: new(portfolio.Result)}
		m.Name = string(rune('a' + i))
		m.account.Stopped.AtStake = stake
		models = append(models, m)
	}
	stake := func(r *portfolio.Result) float64 { return r.Stopped.AtStake }
	if most, others := mostAtStake(models, stake); most != models[2] || others != " No more was at stake for b, d." {
		t.Errorf("of four, got %s and %q", most.Name, others)
	}
	if most, others := mostAtStake(models[:2], stake); most != models[1] || others != "" {
		t.Errorf("of one with a stake, got %s and %q", most.Name, others)
	}
	if most, _ := mostAtStake(models[:1], stake); most != nil {
		t.Errorf("%s has nothing at stake", most.Name)
	}
}
