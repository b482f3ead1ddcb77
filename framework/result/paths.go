package result

// PathsHelp introduces a table of paths.
const PathsHelp = "Sharpe ratio after costs over the combinatorial paths. All other figures are of the first."

// Paths is how a model did on each path of a combinatorial split.
type Paths struct {
	Sharpe Spread `json:"sharpe"`
	Each   []Path `json:"each"`
}

// Path is one backtest of the whole calendar, after costs.
type Path struct {
	Performance
	IC Figure `json:"ic"`
}

// Spread sums up a few figures. Deviation is their standard deviation.
type Spread struct {
	Mean      Figure `json:"mean"`
	Deviation Figure `json:"deviation"`
	Least     Figure `json:"least"`
	Most      Figure `json:"most"`
}
