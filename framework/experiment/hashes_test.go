package experiment

import (
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func TestASplitAndADividendThatLeaveTheSameBarsHaveOtherHashes(t *testing.T) {
	hash := func(action framework.Action) string {
		m := markettest.Of(markettest.Closes("A", 100, 50))
		m.Series[0].Actions = []framework.Action{action}
		return hashEvents(m)
	}
	day := markettest.Day(1)
	if hash(framework.Action{Time: day, Split: 2}) == hash(framework.Action{Time: day, Split: 1, Dividend: 50}) {
		t.Error("the hashes are the same")
	}
}
