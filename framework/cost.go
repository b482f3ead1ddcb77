package framework

// CostModel prices fills and time held, in the market's currency. It is shared by simulations that run at
// the same time, so it must keep no state.
type CostModel interface {
	FillCost(fill *Fill) float64
	HoldCost(hold *Hold) float64
}

// Fill is one executed order.
type Fill struct {
	Time   Time
	Symbol int
	// Shares and Price are as traded; Shares is negative for a sale.
	Shares, Price float64
	// History ends at the step before the fill.
	History History
}

// Hold is the account carried from one step's close to the next step.
type Hold struct {
	From, To Time
	// Long and Short are the values of the two sides, both positive. Cash includes the proceeds of shorts.
	Long, Short, Cash float64
}
