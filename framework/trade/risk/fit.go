package risk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/candlebench/candlebench/framework"
)

const (
	// The largest mostGroups have factors, if they have leastMembers.
	mostGroups, leastMembers = 30, 4
	mostComponents           = 10
	// betaSpread and groupSpread are how far loadings are thought to lie from 1, before any returns are seen.
	betaSpread, groupSpread = 0.4, 0.4
	// priorBars is the weight of the usual specific variance against a symbol's own.
	priorBars = 10
	// newcomerRisk is the specific variance of a symbol with no past, as a multiple of the usual one.
	newcomerRisk = 2
	// blindVolatility is the yearly volatility that is assumed of a market with no past.
	blindVolatility = 0.3
)

var dot = floats.Dot

// fitting finds one factor after another in what the earlier ones leave.
type fitting struct {
	pasts, witnesses []*past
	// factors are returns, weighted as the residuals are. The first is the market's.
	factors [][]float64
	// members are the symbols whose mean each factor is, if it is one.
	members [][]*past
}

func fit(market *framework.Market, step int, groups []float64) *Model {
	f := fitting{pasts: readPasts(market, step)}
	f.witnesses = witnessesOf(f.pasts)
	blind := blindVolatility * blindVolatility / market.BarsPerYear
	symbols := len(market.Series) + 1
	if len(f.witnesses) == 0 {
		return &Model{
			Factors:  1,
			Specific: slices.Repeat([]float64{blind}, symbols),
			Beta:     slices.Repeat([]float64{1}, symbols),
			loadings: slices.Repeat([]float64{math.Sqrt(blind / 2)}, symbols),
		}
	}
	// No symbol is riskless, even if it is the whole market or its price has not moved.
	least := max(0.01*medianVariance(f.witnesses), 1e-6*blind)
	f.addMean(f.pasts, betaSpread)
	for _, members := range largestGroups(f.pasts, groups) {
		f.addMean(members, groupSpread)
	}
	f.addComponents()
	return f.model(symbols, least)
}

func witnessesOf(pasts []*past) []*past {
	return slices.DeleteFunc(slices.Clone(pasts), func(p *past) bool { return !p.witness })
}

func medianVariance(pasts []*past) float64 {
	variances := make([]float64, len(pasts))
	for i, p := range pasts {
		variances[i] = p.variance() / (1 - p.absorbed)
	}
	slices.Sort(variances)
	return variances[len(variances)/2]
}

func largestGroups(pasts []*past, groups []float64) (members [][]*past) {
	places := map[float64]int{}
	for _, p := range pasts {
		if p.symbol >= len(groups) || math.IsNaN(groups[p.symbol]) {
			continue
		}
		place, seen := places[groups[p.symbol]]
		if !seen {
			place = len(members)
			places[groups[p.symbol]] = place
			members = append(members, nil)
		}
		members[place] = append(members[place], p)
	}
	all := len(witnessesOf(pasts))
	members = slices.DeleteFunc(members, func(group []*past) bool {
		size := len(witnessesOf(group))
		return size < leastMembers || size == all
	})
	slices.SortStableFunc(members, func(a, b []*past) int { return len(b) - len(a) })
	return members[:min(len(members), mostGroups)]
}

func (f *fitting) add(factor []float64, members []*past) {
	f.factors = append(f.factors, factor)
	f.members = append(f.members, members)
	for _, p := range f.pasts {
		p.loadings = append(p.loadings, 0)
	}
}

// addMean adds the mean of some symbols as a factor of theirs. A loading is shrunk towards 1 by as much as it is
// uncertain (Vasicek, 1973).
func (f *fitting) addMean(members []*past, spread float64) {
	witnesses := witnessesOf(members)
	factor := meanOf(witnesses)
	f.add(factor, witnesses)
	for _, p := range members {
		slope, squares := p.regress(factor)
		signal := spread * spread * squares / p.cover
		noise := max(0, p.variance()-slope*slope*squares/p.cover) / p.bars
		loading := 1.0
		if signal > 0 && p.bars > leastMembers {
			loading += (slope - 1) * signal / (signal + noise)
		}
		p.loadings[len(f.factors)-1] = loading
		p.explain(factor, loading)
		if p.witness && len(witnesses) > 1 {
			p.absorbed = max(p.absorbed, 1/float64(len(witnesses)))
		}
	}
}

// addComponents adds the principal components that stand out from noise, which Marchenko and Pastur's law bounds.
func (f *fitting) addComponents() {
	n, bars := len(f.witnesses), len(f.factors[0])
	count := min(mostComponents, n/10, bars/20)
	if count == 0 {
		return
	}
	scaled := mat.NewDense(n, bars, nil)
	effective := 0.0
	for i, p := range f.witnesses {
		if variance := p.variance(); variance > 0 {
			floats.ScaleTo(scaled.RawRowView(i), 1/math.Sqrt(variance), p.residual)
		}
		effective = max(effective, p.bars)
	}
	ratio := float64(n) / effective
	edge := (1 + math.Sqrt(ratio)) * (1 + math.Sqrt(ratio))
	for _, factor := range leadingComponents(scaled, count) {
		var exposures mat.VecDense
		exposures.MulVec(scaled, mat.NewVecDense(bars, factor))
		seen := mat.Dot(&exposures, &exposures)
		if seen <= edge {
			continue
		}
		// Only a part of what is seen is the true factor (Donoho, Gavish and Johnstone, 2018).
		b := seen - 1 - ratio
		spike := (b + math.Sqrt(b*b-4*ratio)) / 2
		aligned := (1 - ratio/(spike*spike)) / (1 + ratio/spike)
		kept := math.Sqrt(spike * aligned / seen)
		f.add(factor, nil)
		for _, p := range f.pasts {
			slope, _ := p.regress(factor)
			loading := kept * slope * p.cover
			p.loadings[len(f.factors)-1] = loading
			// What is not kept stays in the specific variance.
			p.explain(factor, slope*(1-math.Sqrt(max(0, 1-kept*kept*p.cover*p.cover))))
		}
	}
}

// leadingComponents gives orthonormal rows that are near the first right singular vectors, by subspace iteration.
func leadingComponents(x *mat.Dense, count int) [][]float64 {
	const rounds = 6
	n, bars := x.Dims()
	basis := mat.NewDense(count, bars, nil)
	for i := range n {
		floats.Add(basis.RawRowView(i%count), x.RawRowView(i))
	}
	rows := make([][]float64, count)
	var exposures mat.Dense
	for range rounds {
		exposures.Mul(basis, x.T())
		basis.Mul(&exposures, x)
		for k := range rows {
			rows[k] = basis.RawRowView(k)
			for _, earlier := range rows[:k] {
				floats.AddScaled(rows[k], -dot(rows[k], earlier), earlier)
			}
			if norm := floats.Norm(rows[k], 2); norm > 0 {
				floats.Scale(1/norm, rows[k])
			}
		}
	}
	return rows
}

func (f *fitting) model(symbols int, least float64) *Model {
	usual := max(least, medianVariance(f.witnesses))
	m := &Model{
		Factors:  len(f.factors),
		Specific: slices.Repeat([]float64{newcomerRisk * usual}, symbols),
		Beta:     slices.Repeat([]float64{1}, symbols),
	}
	for _, p := range f.pasts {
		prior := usual * (1 + (newcomerRisk-1)*(1-p.cover))
		if p.symbol == symbols-1 { // an index is not like its members
			prior = least
		}
		own := p.variance() / (1 - p.absorbed)
		m.Specific[p.symbol] = max(least, (p.bars*own+priorBars*prior)/(p.bars+priorBars))
		m.Beta[p.symbol] = p.loadings[0]
	}
	loadings := mat.NewDense(symbols, m.Factors, nil)
	loadings.SetCol(0, m.Beta)
	for _, p := range f.pasts {
		loadings.SetRow(p.symbol, p.loadings)
	}
	var rotated mat.Dense
	rotated.Mul(loadings, f.rootCovariance(m.Specific))
	m.loadings = rotated.RawMatrix().Data
	return m
}

// rootCovariance gives R, where R R' is the factors' covariance.
func (f *fitting) rootCovariance(specific []float64) *mat.Dense {
	covariance := mat.NewSymDense(len(f.factors), nil)
	for j, factor := range f.factors {
		for k := range j {
			covariance.SetSym(j, k, dot(factor, f.factors[k]))
		}
		// A mean holds some of its members' specific risk, which must not be counted twice.
		variance := dot(factor, factor)
		for _, p := range f.members[j] {
			variance -= specific[p.symbol] / float64(len(f.members[j])*len(f.members[j]))
		}
		covariance.SetSym(j, j, variance)
	}
	var eigen mat.EigenSym
	root := mat.NewDense(len(f.factors), len(f.factors), nil)
	if eigen.Factorize(covariance, true) {
		eigen.VectorsTo(root)
		values := eigen.Values(nil)
		root.Apply(func(_, k int, v float64) float64 { return v * math.Sqrt(max(0, values[k])) }, root)
	}
	return root
}
