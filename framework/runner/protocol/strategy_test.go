package protocol

import (
	"reflect"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestEveryTraitCrosses(t *testing.T) {
	samples := map[reflect.Kind]any{
		reflect.Bool:    true,
		reflect.Float64: 0.25,
		reflect.Slice:   framework.Named[string]{{Name: "b", Value: "$close"}, {Name: "a", Value: "b * 2"}},
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[framework.Traits]()) {
		want := framework.Traits{Slow: true}
		reflect.ValueOf(&want).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(samples[field.Type.Kind()]))
		if got := NewTraits(want).Decode(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", field.Name, got, want)
		}
	}
}
