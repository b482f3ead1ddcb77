package experiment

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// labelling is a market's outcomes under one label.
type labelling struct {
	// labels are the returns that models are judged on, and targets what they learn. Often they are the same.
	labels, targets *dataset.Labels
	// relative is targets with the boundary day-median, made on first use.
	relative func() *dataset.Labels
}

// checkLabel refuses a label that the market has no data for.
func checkLabel(market *framework.Market, label dataset.Label, relative bool) error {
	if enter, _ := label.Timing.Points(1); enter.Open && market.CloseOnly {
		return framework.Inputf("label.timing: %s needs opening prices, and the data has only closes; "+
			"use same-close or next-close", label.Timing)
	}
	if (relative || label.Boundary == dataset.DayMedian) && len(market.Series) < 2 {
		return framework.Inputf("label.boundary: day-median and relative: true compare symbols, " +
			"and the market has one; remove them")
	}
	return nil
}

func (d *Data) label(ctx context.Context, label config.Labelling) (l labelling, _ error) {
	l.labels = dataset.NewLabels(d.grid, label.Label, d.config.Seed)
	l.targets = l.labels
	if target := label.Target; target != nil {
		engine, err := d.inputs.engine(ctx, named{{Name: "label", Value: target.Value}}, false)
		if err == nil {
			l.targets, err = l.labels.Shaped(ctx, engine, *target)
		}
		if err != nil {
			return l, err
		}
		if !slices.ContainsFunc(l.targets.Returns, func(value float64) bool { return !math.IsNaN(value) }) {
			return l, framework.Inputf("the label is missing for every bar; " +
				"look for a division by zero, a column with no values, or a window longer than the data")
		}
	}
	l.relative = sync.OnceValue(l.targets.Relative)
	return l, nil
}

// labellingOf gives what a design learns: the label that a search gave it, or the config's if that is nil.
func (d *Data) labellingOf(ctx context.Context, label *config.Labelling) (labelling, error) {
	if label == nil {
		return d.labelling, nil
	}
	key := labelKey(label)
	if l, made := d.searchedLabels[key]; made {
		return l, nil
	}
	if err := checkLabel(d.market, label.Label, false); err != nil {
		return labelling{}, err
	}
	l, err := d.label(ctx, *label)
	if err == nil {
		d.searchedLabels[key] = l
	}
	return l, err
}

// labelKey is the same for labels with the same settings.
func labelKey(label *config.Labelling) string {
	if label == nil {
		return ""
	}
	text, _ := json.Marshal(label.Label) // it came from JSON
	return string(text)
}
