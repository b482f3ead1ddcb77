package wholeday

import (
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/sdk"
)

var mixer, attention = Models()[0], Models()[1]

func graph(definition sdk.Definition, params string) (*nn.Graph, error) {
	model, err := definition.New([]byte(params))
	if err != nil {
		return nil, err
	}
	layout := sdk.Layout{Window: 5, Channels: make([]string, 4)}
	return model.(interface{ net() nn.Net }).net().Graph(layout, nn.Mode{Rows: 2, Training: true})
}

func TestParametersShapeTheNet(t *testing.T) {
	const norm, head = 2 * 32, 65*32 + 33*2
	const gru = 3*32*(4+32+1) + 32
	for _, c := range []struct {
		definition sdk.Definition
		params     string
		want       int
	}{
		{mixer, `{}`, 21*32 + norm + 8*32 + head},
		{mixer, `{"layers": 2, "states": 3}`, 21*32 + 33*32 + norm + 3*32 + head},
		{mixer, `{"encoder": "gru"}`, gru + norm + 8*32 + head},
		{attention, `{}`, 21*32 + norm + 3*33*32 + head},
		{attention, `{"encoder": "gru", "attention": true}`, gru + 33*32 + 65*32 + norm + 3*33*32 + head},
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
	for params, want := range map[string]string{`{"heads": 5}`: "5 heads", `{"attention": true}`: "encoder: gru"} {
		if _, err := graph(attention, params); !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", params, err)
		}
	}
}

func TestAttentionConforms(t *testing.T) {
	plugintest.Run(t, attention, `{"output": "return", "loss": "correlation", "epochs": 5, "batch": 50}`)
}
