package market

import (
	"fmt"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestOneStrayDateCostsTheOthersNothing(t *testing.T) {
	for symbols, wantSteps := range map[int]int{12: 4, 3: 5} {
		all := make([]framework.Series, symbols)
		for i := range all {
			all[i].Symbol = fmt.Sprint("S", i)
			for day := range framework.Time(5) {
				if day != 2 || i == 0 {
					all[i].Bars = append(all[i].Bars, framework.Bar{Time: day * framework.Day, Close: 1, Factor: 1})
				}
			}
		}
		if m, repairs := dropOddDates(Assemble("test", all)); len(m.Calendar) != wantSteps || len(repairs) != 5-wantSteps || int(m.Series[1].Bars[2].Step) != wantSteps-2 {
			t.Errorf("%d symbols have %d steps, after %v", symbols, len(m.Calendar), repairs)
		}
	}
}
