// Package tacnn is the family of convolutional nets for technical analysis, after Ghoshal and Roberts (2020).
package tacnn

import (
	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the family's models.
func Models() []sdk.Definition {
	return []sdk.Definition{
		sdk.Define("cnn", "learned candlestick filters, then dense layers",
			CNN{nn.Filtering{FilterDays: 1, Filters: 8}, 1, nn.Defaults()}, sdk.GPU, sdk.Weighted),
		sdk.Define("chartist", "the signed similarity of the textbook pattern that best matches the latest bars",
			Chartist{}, sdk.Independent, sdk.PredictsReturn),
		sdk.Define("chartist-mlp", "the textbook patterns as fixed filters, then dense layers",
			ChartistMLP{Selection{FilterDays: 1}, nn.Defaults()}, sdk.GPU, sdk.Weighted),
	}
}
