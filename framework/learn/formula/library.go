package formula

// library defines operators in terms of others. Those whose names start with _ are for this list alone.
var library = []string{
	"Lt(a, b) = b > a",
	"Le(a, b) = b >= a",
	"Not(x) = 1 - (x | 0)",
	"IsMissing(x) = 1 - _present(x)",
	"Clip(x, lower, upper) = Less(Greater(x, lower), upper)",
	"SignedPower(a, b) = Sign(a) * Abs(a) ** b",

	"Delta(x, lag) = x - Ref(x, lag)",
	"Return(x, lag) = If(lag < 0, Ref(x, lag) / x, x / Ref(x, lag)) - 1",
	"Count(x, n) = Sum(_present(x), n)",
	// Unlike the sum over the count, this mean of equal values is exactly that value.
	"Mean(x, n) = If(_count(x, n), _mean(x, n), NaN)",
	"Min(x, n) = 0 - Max(0 - x, n)",
	"Med(x, n) = Quantile(x, n, 0.5)",
	"Var(x, n) = _m2(x, n) / Greater(_count(x, n) - 1, 0)",
	"Std(x, n) = Sqrt(Var(x, n))",
	"ZScore(x, n) = (x - Mean(x, n)) / Std(x, n)",
	"Mad(x, n) = _distances(x, Mean(x, n), n) / _count(x, n)",
	// Both are corrected for the size of the sample, as in pandas.
	"_skew(count, m2, m3) = If(count > 2, count * Sqrt(count - 1) / (count - 2) * m3 / (m2 * Sqrt(m2)), NaN)",
	"Skew(x, n) = _skew(_shapeCount(x, n), _shapeM2(x, n), _m3(x, n))",
	"_kurt(c, m2, m4) = If(c > 3, (c - 1) / ((c - 2) * (c - 3)) * ((c + 1) * c * m4 / m2 ** 2 - 3 * (c - 1)), NaN)",
	"Kurt(x, n) = _kurt(_shapeCount(x, n), _shapeM2(x, n), _m4(x, n))",

	// _before is the place of the bar before a window's first.
	"_before(n) = If(n, Greater(_place() - n, 0), 0)",
	"IdxMax(x, n) = _peakPlace(x, n) - _before(n) + 0 * Max(x, n)",
	"IdxMin(x, n) = IdxMax(0 - x, n)",

	// As in qlib, a series whose standard deviation is at most 2e-5 counts as constant.
	"_varies(squares, count) = squares > 4e-10 * (count - 1)",
	"Cov(x, y, n) = _xy(x, y, n) / Greater(_pairs(x, y, n) - 1, 0)",
	"_corr(count, xx, yy, xy) = If(_varies(Less(xx, yy), Greater(count, 2)), xy / Sqrt(xx * yy), NaN)",
	"Corr(x, y, n) = _corr(_pairs(x, y, n), _xx(x, y, n), _yy(x, y, n), _xy(x, y, n))",
	"Beta(y, x, n) = _xy(x, y, n) / _xx(x, y, n)",
	"Slope(x, n) = Beta(x, _place(), n)",
	"Rsquare(x, n) = Corr(_place(), x, n) ** 2",
	"Resi(x, n) = x - _meanY(_place(), x, n) - Slope(x, n) * (_place() - _meanX(_place(), x, n))",
	// With weights w, the mean is that of x, and the covariance of w and x over the mean of w.
	"WMA(x, n) = _meanY(_place(), x, n) + " +
		"_xy(_place(), x, n) / (_pairs(_place(), x, n) * (_meanX(_place(), x, n) - _before(n)))",
	"RSI(x, length) = 50 + 50 * Wilder(Delta(x, 1), length) / Wilder(Abs(Delta(x, 1)), length)",

	"GroupCount(x, group) = _groupCount(x, group)",
	"GroupMean(x, group) = _groupMean(x, group)",
	"GroupSum(x, group) = GroupMean(x, group) * GroupCount(x, group)",
	"GroupStd(x, group) = Sqrt(_groupM2(x, group) / (GroupCount(x, group) - 1))",
	"GroupMedian(x, group) = GroupQuantile(x, group, 0.5)",
	"GroupMin(x, group) = GroupQuantile(x, group, 0)",
	"GroupMax(x, group) = GroupQuantile(x, group, 1)",
	"GroupDemean(x, group) = x - GroupMean(x, group)",
	"GroupZScore(x, group) = GroupDemean(x, group) / GroupStd(x, group)",
	// Uniform, with mean 0 and standard deviation 1.
	"GroupRankNorm(x, group) = Sqrt(3) * (2 * GroupRank(x, group) - 1 / GroupCount(x, group) - 1)",
	"GroupScale(x, group) = x / GroupSum(Abs(x), group)",
	"GroupWinsorize(x, group, tail) = Clip(x, GroupQuantile(x, group, tail), GroupQuantile(x, group, 1 - tail))",
}
