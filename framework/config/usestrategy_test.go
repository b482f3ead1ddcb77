package config

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
)

type sizer struct {
	framework.Strategy `json:"-"`
	K                  int `json:"k" min:"1"`
}

func (s sizer) Validate() error {
	if s.K == 13 {
		return errors.New("unlucky")
	}
	return nil
}

type clasher struct {
	framework.Strategy `json:"-"`
	Band               float64 `json:"band"`
}

// fakeHost has a set of strategies for each family.
type fakeHost map[string]part.Set[framework.Strategy]

func (h fakeHost) Strategies(_ context.Context, family string) ([]framework.Spec, error) {
	if _, known := h[family]; !known {
		return nil, framework.Inputf("no family %s", family)
	}
	return h[family].Specs(), nil
}

func (h fakeHost) Strategy(_ context.Context, family, name string, params json.RawMessage) (framework.Strategy, error) {
	return h[family].New(name, params)
}

func resolveStrategy(t *testing.T, r Registry, strategy string) (*Config, error) {
	t.Helper()
	doc, err := ReadWithText(nil, base+"strategy: "+strategy, nil)
	if err != nil {
		t.Fatal(err)
	}
	return doc.Resolve(t.Context(), r)
}

func TestAPluginsStrategyIsResolvedAndBuilt(t *testing.T) {
	r := registry
	if _, err := resolveStrategy(t, r, "{use: mine/sizer, k: 0}"); err != nil {
		t.Errorf("with no host it should be left unchecked, but: %v", err)
	}
	r.StrategyHost = fakeHost{"models": nil, "mine": {
		part.Define[framework.Strategy]("sizer", "", sizer{K: 3}),
		part.Define[framework.Strategy]("clasher", "", clasher{}),
	}}
	c, err := resolveStrategy(t, r, "{use: mine/sizer, k: 5, max_gross: 2}")
	if err != nil {
		t.Fatal(err)
	}
	built, err := r.NewStrategy(t.Context(), c.Strategy)
	if err != nil || built.(*sizer).K != 5 || *c.Strategy.Harness.MaxGross != 2 {
		t.Errorf("got %+v (%v) from %+v", built, err, c.Strategy)
	}
	for strategy, want := range map[string]string{
		"{use: mine/sizr}":         `did you mean "mine/sizer"?`,
		"{use: mine/sizer, k: 0}":  "strategy.k: ",
		"{use: mine/sizer, kk: 1}": "strategy.kk: unknown key",
		"{use: mine/sizer, k: 13}": "strategy: unlucky",
		"{use: mine/clasher}":      "a parameter band, which is a setting of every strategy",
		"{use: models/sizer}":      "serves no strategy",
		"{use: other/sizer}":       "strategy.use: no family other",
	} {
		if _, err := resolveStrategy(t, r, strategy); !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q in: %v", strategy, want, err)
		}
	}
}
