package framework

// Field is a figure or a text for each bar of a market, such as a column of the user's files.
type Field struct {
	Categories
	// Values are by symbol and bar, and NaN where there is none.
	Values [][]float64
}

// Categories are the texts that the values 0, 1, 2 and so on stand for, or nil if the values are numbers.
// They are in the order in which they became known, so that a later one changes no earlier value.
type Categories []string

// RawVWAP names the field of each bar's mean price by volume, as traded. It is read as the user's columns are.
const RawVWAP = "raw_vwap"
