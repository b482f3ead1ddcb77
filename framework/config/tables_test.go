package config

import (
	"path/filepath"
	"testing"
)

func TestATableIsAPathOrAMap(t *testing.T) {
	c := mustLoad(t, nil, "c.yaml", "include: [sub/t.yaml]\n"+base,
		"sub/t.yaml", "market:\n  tables: [a.csv, {path: b.csv, lag: 0, max_age: 6 months, columns: {x: ''}}]\n")
	written, err := c.YAML()
	if err != nil {
		t.Fatal(err)
	}
	folder, _ := filepath.Abs("sub")
	for _, c := range []*Config{c, mustLoad(t, nil, "again.yaml", string(written))} {
		a, b := c.Market.Tables[0], c.Market.Tables[1]
		if a.Path != filepath.Join(folder, "a.csv") || a.Lag != nil || b.Path != filepath.Join(folder, "b.csv") ||
			b.Lag.String() != "0d" || b.MaxAge.String() != "6m" || len(b.Columns) != 1 {
			t.Errorf("got %+v", c.Market.Tables)
		}
	}
}
