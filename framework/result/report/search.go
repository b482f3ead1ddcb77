package report

import (
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) searches() *section {
	const drawn, listed = 20, 200
	s := &section{
		Title: "Search",
		Intro: "Trials are judged on the validation parts. The ranking flatters, since the best of many was picked; " +
			"the results on the test do not.",
	}
	for _, m := range r.Models {
		search := m.Value.Search
		if search == nil || len(search.Trials) == 0 {
			continue
		}
		order := search.Ranking()
		c := newRows("validation " + search.Metric)
		c.explain("winner", dot(r.ink(m.Name), 3.2))
		t := newTable("Trials of "+m.Name, fmt.Sprintf("%d of %d, best first.", min(listed, len(order)), len(order)), 2,
			"settings|outcome|"+search.Metric+"|standard errors behind|weights|folds that chose it")
		for rank, i := range order {
			trial := search.Trials[i]
			outcome := trial.Error
			ink := tint(grey, 0.7)
			if i == search.Winner {
				outcome = "winner"
				ink = r.ink(m.Name)
			}
			if rank < drawn || i == search.Winner {
				c.estimate(settingValues(trial.Settings), trial.Measured, ink)
			}
			if rank < listed || i == search.Winner {
				t.add(result.DescribeSettings(trial.Settings), outcome, fourPlaces.within(trial.Measured),
					tenths(trial.ZBehindBest), framework.Commas(trial.Parameters), framework.Commas(trial.Chosen))
			}
		}
		var names []string
		for _, setting := range search.Trials[order[0]].Settings {
			names = append(names, setting.Name)
		}
		t.Open = len(order) <= drawn
		s.Tables = append(s.Tables, t)
		help := "Labels give " + strings.Join(names, ", ") +
			". The winner has the fewest weights of the trials that cannot be told from the best."
		if len(order) > drawn {
			help += fmt.Sprintf(" Of %d trials, the best %d and the winner are drawn.", len(order), drawn)
		}
		s.Figures = append(s.Figures, newFigure("search-"+m.Name, "Search trials: "+m.Name, help,
			func() *chart { return c.chart(result.Undefined()) }))
	}
	return s
}

// settingValues is short enough for a label: the values of the settings, without their names.
func settingValues(settings framework.Named[any]) string {
	var values []string
	for i, setting := range settings {
		values = append(values, strings.TrimPrefix(result.DescribeSettings(settings[i:i+1]), setting.Name+"="))
	}
	return strings.Join(values, ", ")
}
