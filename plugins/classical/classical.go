// Package classical holds the baselines that a net has to beat: rules, linear models, neighbours, kernels and trees.
package classical

import (
	"slices"

	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/plugins/classical/trees"
)

// Models lists the family.
func Models() []sdk.Definition {
	return slices.Concat([]sdk.Definition{
		sdk.Define("buy-and-hold", "Always long.", buyAndHold{}, sdk.Independent, sdk.Unthresholded),
		sdk.Define("reversal", "Bets against the latest return; learns nothing.", reversal{Days: 1}, sdk.Independent,
			sdk.PredictsReturn),
		sdk.Define("ar", "Least squares of the forward return on the latest returns.",
			autoregression{Order: 1, Output: sdk.Probability}, sdk.Independent),
		sdk.Define("logistic", "Logistic regression with an L2 penalty.", logistic{C: 1}, sdk.Independent,
			sdk.Weighted),
		sdk.Define("ridge", "Least squares of the return, with an L2 penalty.", ridge{Alpha: 1}, sdk.Independent,
			sdk.PredictsReturn, sdk.Weighted),
		sdk.Define("lasso", "Least squares of the return, with an L1 penalty that drops features.", lasso{Alpha: 0.001},
			sdk.Independent, sdk.PredictsReturn, sdk.Weighted),
		sdk.Define("svm-linear", "A linear support vector machine, with calibrated scores.", linearSVM{},
			sdk.Independent),
		sdk.Define("svm-rbf", "A support vector machine with a Gaussian kernel, with calibrated scores.", kernelSVM{},
			sdk.Independent, sdk.TrainSamples(10_000)),
		sdk.Define("knn", "The share of the nearest training windows that went up.", neighbours{K: 100},
			sdk.Independent, sdk.TrainSamples(100_000)),
	}, trees.Models(), golearnModels())
}
