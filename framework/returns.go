package framework

// Returns is a table of factors' returns, as fractions. Each row is for the period that ends on its date.
type Returns struct {
	Frequency Frequency
	// Dates are in order.
	Dates []Time
	// Columns are NaN where a return is missing. So is RiskFree, which may be nil.
	Columns  Named[[]float64]
	RiskFree []float64
}

// Frequency is the length of the period of a return.
type Frequency string

// The frequencies.
const (
	Daily   Frequency = "day"
	Weekly  Frequency = "week"
	Monthly Frequency = "month"
)

// PerYear is the usual number of periods in a year.
func (f Frequency) PerYear() float64 {
	return map[Frequency]float64{Daily: 252, Weekly: 52, Monthly: 12}[f]
}
