package report

import "github.com/candlebench/candlebench/framework/result"

// mostInputs bounds the channels that are drawn. The table has them all.
const mostInputs = 20

func (r *run) inputs() *section {
	s := &section{
		Title: "Inputs",
		Intro: "Each input in turn was shuffled among validation samples. Inputs that say the same thing stand in " +
			"for each other, and so each looks small.",
	}
	for _, m := range r.Models {
		inputs := m.Value.Importance
		if len(inputs) == 0 || len(s.Parts) == mostFits {
			continue
		}
		t := newTable("Every input of "+m.Name, "With 95% intervals.", 1, "input|fall in AUC|fall in IC")
		c := newRows("fall in AUC")
		for i, input := range inputs {
			t.add(input.Channel, fourPlaces.within(input.AUC), fourPlaces.within(input.IC))
			if i < mostInputs {
				c.estimate(input.Channel, input.AUC, r.ink(m.Name))
			}
		}
		shuffled := newFigure("shuffled-"+m.Name, "Permutation importance: "+m.Name,
			"The further right, the more the model's skill rests on that input.",
			func() *chart { return c.chart(result.Figure(0)) })
		part := &section{Title: "Inputs of " + m.Name, Tables: []*table{t}, Figures: []*figure{shuffled}}
		s.Parts = append(s.Parts, part)
	}
	return s
}
