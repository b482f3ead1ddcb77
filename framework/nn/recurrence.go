package nn

// Recurrence is the parameters of a stack of recurrent layers, for a model to embed.
type Recurrence struct {
	Units     int  `json:"units" min:"1" max:"1024" help:"width of each layer in front of the dense ones"`
	Layers    int  `json:"layers" min:"1" max:"16" help:"number of those layers, each on the output of the one before"`
	Attention bool `json:"attention" help:"also pass on a weighted mean of all the steps' states, by attention over time"`
}

// Stack adds the layers, whose cell is "lstm" or "gru", with the head's links. It gives the last state, and with
// attention that is the second of two steps.
func (r Recurrence) Stack(g *Graph, x Signal, cell string, head Head) Signal {
	for layer := 1; layer <= r.Layers; layer++ {
		everyStep := r.Attention || layer < r.Layers
		states := g.recur(x, &Recurrent{Units: r.Units, LSTM: cell == "lstm", EveryStep: everyStep})
		if head.Residual && !everyStep && x.Channels == r.Units {
			x = g.Last(x)
		}
		x = head.Link(g, x, states)
	}
	if r.Attention {
		return g.Join(g.AttendOverTime(x), x)
	}
	return x
}
