package config

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework/part"
)

// The schema meets a validator, with the real parts, in the tests of cmd/bt.
func TestTheSchemaHasEverySection(t *testing.T) {
	text, err := Schema(registry, nil)
	var schema struct{ Properties map[string]any }
	if err != nil || json.Unmarshal(text, &schema) != nil {
		t.Fatal("no schema:", err)
	}
	want := slices.Concat([]string{"include"}, sections, paramNames(part.Params(General{})))
	slices.Sort(want)
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(schema.Properties))); diff != "" {
		t.Errorf("Resolve (-) and Schema (+) accept different keys:\n%s", diff)
	}
}
