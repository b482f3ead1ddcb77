package part

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework"
)

type Shared struct {
	Rate float64 `json:"rate" above:"0" help:"how fast"`
}

type example struct {
	Shared
	Widths []int   `json:"widths" max:"9"`
	Mode   string  `json:"mode" choices:"a,b"`
	File   *string `json:"file" kind:"path" required:"true"`
}

func (e example) String() string { return fmt.Sprint(e.Rate, e.Widths) }

func (e example) Validate() error {
	if e.Mode == "b" {
		return errors.New("not b")
	}
	return nil
}

var defined = Define[fmt.Stringer]("example", "", example{Shared{0.5}, []int{1, 2}, "", nil})

func TestTagsDeclareParameters(t *testing.T) {
	want := []framework.Param{
		{Name: "rate", Help: "how fast", Kind: framework.Float, Default: 0.5, Above: new(0.0)},
		{
			Name:    "widths",
			Kind:    framework.List,
			Default: []any{1.0, 2.0},
			Elem:    &framework.Param{Kind: framework.Int, Max: new(9.0)},
		},
		{Name: "mode", Kind: framework.String, Choices: []string{"a", "b"}},
		{Name: "file", Kind: framework.Path, Required: true},
	}
	if diff := cmp.Diff(want, defined.Params); diff != "" {
		t.Error(diff)
	}
}

func TestNew(t *testing.T) {
	for _, c := range [][2]string{
		{`{"widths": [7]}`, "0.5 [7] <nil>"}, {``, "0.5 [1 2] <nil>"}, {`{"mode": "b"}`, "<nil> not b"},
		{`{"rat": 1}`, `<nil> parameters of example: json: unknown field "rat"`},
	} {
		if built, err := defined.New([]byte(c[0])); fmt.Sprint(built, " ", err) != c[1] {
			t.Errorf("%s gives %v, %v", c[0], built, err)
		}
	}
}

func TestAFieldHidesAnEmbeddedOneOfItsName(t *testing.T) {
	type own struct {
		Shared
		Rate string `json:"rate"`
	}
	want := []framework.Param{{Name: "rate", Kind: framework.String, Default: "fast", Choices: []string{}}}
	if diff := cmp.Diff(want, Params(own{Shared{0.5}, "fast"})); diff != "" {
		t.Error(diff)
	}
}
