package protocol

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestUnsoundExhibitsCostOnlyANote(t *testing.T) {
	good := framework.Exhibit{
		Name:     "good",
		Kind:     framework.Filter,
		Channels: []string{"a", "b"},
		Values:   []float64{1, -2, 3, 4},
	}
	send := func(exhibits []framework.Exhibit, spoil func(*Result)) framework.Fitted {
		var outgoing PayloadBuilder
		result := outgoing.PutFitted(framework.Fitted{State: []byte("state"), Exhibits: exhibits})
		spoil(result)
		payload := &Payload{data: bytes.Join(slices.Collect(outgoing.parts), nil)}
		fitted := payload.Fitted(result)
		if payload.Err() != nil || string(fitted.State) != "state" {
			t.Errorf("the fit was spoilt: %v, %q", payload.Err(), fitted.State)
		}
		return fitted
	}
	expect := func(got framework.Fitted, note string, kept ...framework.Exhibit) {
		if len(got.Notes) != 1 || !strings.Contains(got.Notes[0], note) || !reflect.DeepEqual(got.Exhibits, kept) {
			t.Errorf("want a note with %q and %d exhibits; got %q and %d",
				note, len(kept), got.Notes, len(got.Exhibits))
		}
	}
	intact := func(*Result) {}
	for _, c := range []struct {
		note  string
		spoil func(*framework.Exhibit)
	}{
		{"needs a name", func(e *framework.Exhibit) { e.Name = "" }},
		{"200 bytes", func(e *framework.Exhibit) { e.Channels = []string{strings.Repeat("x", 201)} }},
		{"neither filter", func(e *framework.Exhibit) { e.Kind = "\xff" }},
		{"0 channels", func(e *framework.Exhibit) { e.Channels = nil }},
		{"0 values", func(e *framework.Exhibit) { e.Values = nil }},
		{"3 values", func(e *framework.Exhibit) { e.Values = e.Values[:3] }},
		{"not finite", func(e *framework.Exhibit) { e.Values = []float64{1, math.NaN()} }},
		{"not finite", func(e *framework.Exhibit) { e.Values = []float64{1, math.Inf(-1)} }},
		{"negative", func(e *framework.Exhibit) { e.Kind = framework.Importance }},
	} {
		bad := good
		c.spoil(&bad)
		expect(send([]framework.Exhibit{bad, good}, intact), c.note, good)
	}
	one := []framework.Exhibit{good}
	expect(send(slices.Repeat(one, maxExhibits+1), intact), "limit is 1024")
	expect(send([]framework.Exhibit{{Values: make([]float64, 1<<18)}}, intact), "limit is 2097152")
	expect(send(one, func(r *Result) { r.Exhibits.Offset += 1 << 20 }), "payload")
	expect(send(one, func(r *Result) { r.Exhibits.Count-- }), "proto")
	if got := send(slices.Repeat(one, maxExhibits), intact); len(got.Exhibits) != maxExhibits || got.Notes != nil {
		t.Errorf("at the limit, got %d exhibits and the notes %q", len(got.Exhibits), got.Notes)
	}
}
