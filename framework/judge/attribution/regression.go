package attribution

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// sparePeriods is how many more periods than factors a regression needs.
const sparePeriods = 24

// Regress fits an account's excess returns on the factors'. It is nil if they do not vary, as when nothing was traded.
// Its error says why there can be no fit.
func (f *Factors) Regress(account stats.Account, ledger *Ledger) (*result.Regression, error) {
	returns := account.Returns()
	periods := slices.DeleteFunc(slices.Clone(f.periods), func(p period) bool { return p.to > len(returns) })
	n, k := len(periods), len(f.names)
	if n < k+sparePeriods {
		return nil, fmt.Errorf("their returns are known for %s of its test, and %d are needed",
			framework.Count(n, string(f.frequency)), k+sparePeriods)
	}
	x := mat.NewDense(n, k+1, nil)
	y := make([]float64, n)
	invested := ledger.invested()
	for i, p := range periods {
		x.SetRow(i, append([]float64{1}, p.returns...))
		y[i] = compound(returns[p.from:p.to])
		if account.Additive {
			y[i] = floats.Sum(returns[p.from:p.to])
		}
		if account.RiskFree != nil {
			y[i] -= compound(account.RiskFree[p.from:p.to])
		} else {
			// The run's cash earns nothing, so only what was invested must earn the rate.
			y[i] -= p.riskFree * max(0, stat.Mean(invested[p.from+1:p.to+1], nil))
		}
	}
	if stat.StdDev(y, nil) < 1e-14 {
		return nil, nil
	}
	coefficients, rSquared, err := leastSquares(x, y)
	if err != nil {
		return nil, err
	}
	perYear := account.BarsPerYear * float64(n) / float64(barsIn(periods))
	r := &result.Regression{
		Periods:   n,
		Frequency: f.frequency,
		Period:    result.Period{periods[0].dates[0], periods[n-1].dates[1]},
		Cover:     stats.Ratio(barsIn(periods), f.bars),
		Excess:    result.Figure(perYear * stat.Mean(y, nil)),
		Alpha:     coefficients[0].Measured().Times(perYear),
		RSquared:  result.Figure(rSquared),
		Lags:      coefficients[0].Lags,
	}
	for j, name := range f.names {
		beta := coefficients[j+1].Measured()
		premium := perYear * stat.Mean(mat.Col(nil, j+1, x), nil)
		r.Loadings.Add(name, result.Loading{Beta: beta, Contribution: beta.Value * result.Figure(premium)})
	}
	return r, nil
}

// leastSquares estimates b in y = X·b + e, for n rows and k columns. Row i's share of the error is
//
//	(X'X)⁻¹·X[i]·e[i]·√(n/(n-k))
//
// The lags are those that the mean of e would have, and so grow with its memory.
func leastSquares(x *mat.Dense, y []float64) (_ []stats.Estimate, rSquared float64, _ error) {
	const worstCondition = 1e11
	n, k := x.Dims()
	var moments mat.SymDense
	moments.SymOuterK(1, x.T())
	var factored mat.Cholesky
	var weights mat.Dense
	if !factored.Factorize(&moments) || factored.Cond() > worstCondition || factored.SolveTo(&weights, x.T()) != nil {
		return nil, 0, errors.New("in its test, one of them is constant or a sum of the others")
	}
	var b, fitted mat.VecDense
	b.MulVec(&weights, mat.NewVecDense(n, y))
	fitted.MulVec(x, &b)
	residuals := floats.SubTo(make([]float64, n), y, fitted.RawVector().Data)
	lags := stats.SerialMean(residuals).Lags
	estimates := make([]stats.Estimate, k)
	for j := range estimates {
		shares := floats.MulTo(make([]float64, n), weights.RawRowView(j), residuals)
		floats.Scale(math.Sqrt(float64(n)/float64(n-k)), shares)
		estimates[j] = stats.Estimate{Value: result.Figure(b.AtVec(j)), ByStep: shares, Lags: lags}
	}
	return estimates, 1 - stat.Variance(residuals, nil)/stat.Variance(y, nil), nil
}

// Doubt says that the factors may explain a profit, or is empty if there is a significant alpha left.
func Doubt(r *result.Regression) string {
	if r == nil || !(r.Alpha.Interval[0] <= 0) {
		return ""
	}
	return fmt.Sprintf("The factors account for %.1f%% a year of its excess return of %.1f%%, and leave an alpha of "+
		"%.1f%% (95%% interval %.1f%% to %.1f%%), which is not a significant gain.", 100*(r.Excess-r.Alpha.Value),
		100*r.Excess, 100*r.Alpha.Value, 100*r.Alpha.Interval[0], 100*r.Alpha.Interval[1])
}
