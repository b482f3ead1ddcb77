package rnn

import (
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/sdk"
)

var lstm, gru, hybrid = Models()[0], Models()[1], Models()[2]

func graph(definition sdk.Definition, params string) (*nn.Graph, error) {
	model, err := definition.New([]byte(params))
	if err != nil {
		return nil, err
	}
	return model.(interface{ net() nn.Net }).net().Graph(sdk.Layout{Window: 20, Channels: make([]string, 4)},
		nn.Mode{Rows: 2})
}

func TestParametersShapeTheNet(t *testing.T) {
	const head = 9*64 + 65*64 + 65*2
	for _, c := range []struct {
		definition sdk.Definition
		params     string
		want       int
	}{
		{lstm, `{}`, 4*8*(4+8+1) + head},
		{lstm, `{"units": 5, "hidden": []}`, 4*5*(4+5+1) + 6*2},
		// A GRU's candidate has a second bias, inside the reset gate.
		{gru, `{}`, 3*8*(4+8+1) + 8 + head},
		{gru, `{"layers": 2, "norm": true, "residual": true}`, 3*8*(4+8+1) + 3*8*(8+8+1) + 2*8 + 4*8 + 4*64 + head},
		{lstm, `{"attention": true}`, 4*8*(4+8+1) + 9*8 + 8*64 + head},
		{hybrid, `{}`, 5*8 + 4*8*(8+8+1) + head},
		{hybrid, `{"cell": "gru", "filters": 3, "filter_days": 2}`, 9*3 + 3*8*(3+8+1) + 8 + head},
	} {
		g, err := graph(c.definition, c.params)
		if err != nil {
			t.Fatal(err)
		}
		if g.Parameters() != c.want {
			t.Errorf("%s %s: %d parameters, want %d", c.definition.Info.Name, c.params, g.Parameters(), c.want)
		}
	}
}

func TestBadParametersAreNamed(t *testing.T) {
	for params, want := range map[string]string{`{"filter_days": 21}`: "filter_days is 21", `{"units": 0}`: "units"} {
		if _, err := graph(hybrid, params); !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", params, err)
		}
	}
}

func TestAHybridWithAGRUConforms(t *testing.T) {
	plugintest.Run(t, hybrid, `{"cell": "gru", "filter_days": 2}`)
}
