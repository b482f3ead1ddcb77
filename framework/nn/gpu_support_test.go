package nn

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
)

// This file decides, for every parameter and layer, whether the GPU has a kernel for it or refuses it.
// Its tests fail when one is added and not decided.

// decision names the test that holds the GPU to the CPU's numbers, or else words of the refusal.
type decision struct {
	provedBy func(*testing.T)
	refusal  string
}

var (
	agrees   = decision{provedBy: TestGPUAgreesWithTheCPU}
	follows  = decision{provedBy: TestGPUFollowsTheCPUStepByStep}
	noKernel = decision{refusal: "no kernel for the operation"}
	noReturn = decision{refusal: "no kernel for output: return"}
)

// check needs no card, since a refusal comes before anything is compiled.
func (d decision) check(t *testing.T, n Net) {
	g := must(n.trialGraph(layoutOf(5, 3, 0)))
	if d.provedBy != nil {
		if _, _, err := g.chain(); err != nil || n.checkForGPU() != nil {
			t.Error("it is refused:", err, n.checkForGPU())
		}
		return
	}
	n.gpu = new(accelerator)
	err := n.Check(g.Layout)
	wantError(t, err, d.refusal)
	if !framework.IsInput(err) {
		t.Errorf("%v is not an input error", err)
	}
}

// everyParameter has all that this package offers models to embed.
type everyParameter struct {
	Params
	Filtering
	Recurrence
}

// onGPUWith has a case for each parameter, and for each of its choices.
var onGPUWith = map[string]decision{
	`"hidden": [9, 9]`:        agrees,
	`"dropout": 0.2`:          agrees,
	`"filters": 3`:            agrees,
	`"filter_days": 2`:        agrees,
	`"units": 3`:              agrees,
	`"output": "probability"`: follows,
	`"loss": "cross-entropy"`: follows,
	`"epochs": 3`:             follows,
	`"learning_rate": 0.1`:    follows,
	`"batch": 7`:              {provedBy: TestGPUFollowsTheCPUOnLongBatchesAndHugeLosses},
	`"patience": 1`:           {provedBy: TestGPUKeepsTheBestEpoch},
	`"stop_by": "loss"`:       {provedBy: TestGPUKeepsTheBestEpoch},

	`"residual": true`:                          noKernel,
	`"norm": true`:                              noKernel,
	`"layers": 2`:                               noKernel,
	`"attention": true`:                         noKernel,
	`"output": "return", "loss": "mse"`:         noReturn,
	`"output": "return", "loss": "correlation"`: noReturn,

	`"output": "return", "loss": "huber", "huber_delta": 2`: noReturn,

	`"stop_by": "ic"`:     {refusal: "stop_by: ic"},
	`"stop_by": "icir"`:   {refusal: "stop_by: icir"},
	`"weight_decay": 0.1`: {refusal: "weight_decay"},
	`"averaging": 1`:      {refusal: "averaging"},
}

func TestEveryParameterIsDecidedForTheGPU(t *testing.T) {
	var decided strings.Builder
	for settings, d := range onGPUWith {
		decided.WriteString(settings)
		t.Run(settings, func(t *testing.T) {
			p := everyParameter{Defaults(), Filtering{FilterDays: 1, Filters: 4}, Recurrence{Units: 5, Layers: 1}}
			if err := json.Unmarshal([]byte("{"+settings+"}"), &p); err != nil {
				t.Fatal(err)
			}
			d.check(t, Net{Params: p.Params, Front: func(g *Graph, x Signal) Signal {
				return p.Stack(g, p.Apply(g, x, 1, p.Dropout), "gru", p.Head)
			}})
		})
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[everyParameter]()) {
		name := field.Tag.Get("json")
		for choice := range strings.SplitSeq(field.Tag.Get("choices"), ",") {
			setting := fmt.Sprintf("%q: ", name)
			if choice != "" {
				setting += fmt.Sprintf("%q", choice)
			}
			if name != "" && !strings.Contains(decided.String(), setting) {
				t.Errorf("%s needs a kernel, or a refusal in checkForGPU, and then a case in onGPUWith", setting)
			}
		}
	}
}

func TestEveryLayerIsDecidedForTheGPU(t *testing.T) {
	layers := map[string]struct {
		decision
		front func(*Graph, Signal) Signal
	}{
		"Dense":     {agrees, func(g *Graph, x Signal) Signal { return g.Dense(x, 4, 0) }},
		"Linear":    {agrees, func(g *Graph, x Signal) Signal { return g.Linear(x, 4) }},
		"Conv":      {agrees, func(g *Graph, x Signal) Signal { return g.Conv(x, 4, 2, 0) }},
		"Correlate": {agrees, func(g *Graph, x Signal) Signal { return g.Correlate(x, someFilters) }},
		"LSTM":      {agrees, func(g *Graph, x Signal) Signal { return g.LSTM(x, 4) }},
		"GRU":       {agrees, func(g *Graph, x Signal) Signal { return g.GRU(x, 4) }},

		"LSTMSteps":      {noKernel, func(g *Graph, x Signal) Signal { return g.LSTMSteps(x, 4) }},
		"GRUSteps":       {noKernel, func(g *Graph, x Signal) Signal { return g.GRUSteps(x, 4) }},
		"Map":            {noKernel, func(g *Graph, x Signal) Signal { return g.Map(g.Linear(x, 4), gorgonia.Tanh) }},
		"Norm":           {noKernel, func(g *Graph, x Signal) Signal { return g.Norm(g.Linear(x, 4)) }},
		"Add":            {noKernel, func(g *Graph, x Signal) Signal { return g.Add(g.Linear(x, 4), g.Linear(x, 4)) }},
		"Join":           {noKernel, func(g *Graph, x Signal) Signal { return g.Join(g.GRU(x, 4), g.GRU(x, 4)) }},
		"Last":           {noKernel, func(g *Graph, x Signal) Signal { return g.Last(g.Conv(x, 4, 2, 0)) }},
		"AttendOverTime": {noKernel, func(g *Graph, x Signal) Signal { return g.AttendOverTime(g.Conv(x, 4, 2, 0)) }},
		"AttendAcross":   {noKernel, func(g *Graph, x Signal) Signal { return g.AttendAcross(g.Linear(x, 8), 8, 1) }},
		"Mix":            {noKernel, func(g *Graph, x Signal) Signal { return g.Mix(g.Linear(x, 8), 2) }},
	}
	for method := range reflect.TypeFor[*Graph]().Methods() {
		if method.Type.NumOut() != 1 || method.Type.Out(0) != reflect.TypeFor[Signal]() {
			continue
		}
		t.Run(method.Name, func(t *testing.T) {
			layer, decided := layers[method.Name]
			if !decided {
				t.Fatal("it needs a kernel, or a refusal in chain, and then a case here")
			}
			n := mlp(0, 8)
			n.Front = layer.front
			layer.check(t, n)
		})
	}
}
