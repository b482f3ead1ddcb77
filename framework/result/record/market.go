package record

import (
	"maps"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/candlebench/candlebench/framework/judge/stats"
)

// Market is enough of some prices to know them again once they are moved, restated, extended or narrowed.
type Market struct {
	// Source is where they were read from. It is empty if they were generated.
	Source string
	// Symbols has a hash of each symbol's bars.
	Symbols map[string]uint64
	// Mean is the mean return of the symbols.
	Mean stats.Daily
}

// The correlations of two markets' mean returns that show them to be one.
const (
	// whateverTheNames is above that of two countries' markets on most days, and below that of two indices of one.
	whateverTheNames = 0.8
	// withSharedSymbols is about that of one stock with its market, on a quiet stretch.
	withSharedSymbols = 0.3
	// tellingDays is the fewest on which a correlation shows anything.
	tellingDays = 20
)

// Same reports whether a try on one market teaches something about the other.
func (m Market) Same(other Market) bool {
	shared := 0
	for symbol := range m.Symbols {
		if _, has := other.Symbols[symbol]; has {
			shared++
		}
	}
	sameFiles := m.Source != "" && m.Source == other.Source
	returns := m.Mean.With(other.Mean)
	switch {
	case sameFiles && shared < max(len(m.Symbols), len(other.Symbols)): // another choice of their symbols
		return true
	case len(returns.Days) < tellingDays || max(m.spacing()/other.spacing(), other.spacing()/m.spacing()) > 2:
		// The returns can show nothing. Generated markets all have the same symbols.
		return shared > 0 && m.Source != "" && other.Source != "" || returns.Correlation() > 0.999
	case shared > 0:
		return returns.Correlation() > withSharedSymbols
	default:
		return returns.Correlation() > whateverTheNames
	}
}

// spacing is the mean number of days from one return to the next.
func (m Market) spacing() float64 {
	days := m.Mean.Days
	return float64(days[len(days)-1]-days[0]+1) / float64(len(days))
}

// SymbolChanges lists the symbols that only one of two markets has, and those whose bars differ.
func SymbolChanges(before, after map[string]uint64) (removed, added, changed []string) {
	for _, symbol := range slices.Sorted(maps.Keys(before)) {
		if hash, stays := after[symbol]; !stays {
			removed = append(removed, symbol)
		} else if hash != before[symbol] {
			changed = append(changed, symbol)
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(after)) {
		if _, was := before[symbol]; !was {
			added = append(added, symbol)
		}
	}
	return removed, added, changed
}

// keepMarket stores prices once, however many runs use them and wherever those read them.
func keepMarket(tx *bbolt.Tx, hash string, m Market) error {
	if tx.Bucket(marketsBucket).Get([]byte(hash)) != nil {
		return nil
	}
	m.Source = ""
	return putGob(tx.Bucket(marketsBucket), []byte(hash), m)
}

func marketOf(tx *bbolt.Tx, hash, source string) (Market, error) {
	m, err := getGob[Market](tx.Bucket(marketsBucket), []byte(hash))
	m.Source = source
	return m, err
}
