package record

import (
	"time"

	"go.etcd.io/bbolt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// Fit is what the models behind a signal rested on: their code, and the data before Until.
type Fit struct {
	Time    time.Time
	Until   framework.Time
	Symbols map[string]uint64
	Inputs  result.Inputs
}

// SwapFit keeps a recipe's latest fit, and returns the one before, or nil.
func (r *Record) SwapFit(recipe string, latest Fit) (earlier *Fit, _ error) {
	err := r.update(func(tx *bbolt.Tx) error {
		fits := tx.Bucket(fitsBucket)
		if fits.Get([]byte(recipe)) != nil {
			fit, err := getGob[Fit](fits, []byte(recipe))
			if err != nil {
				return err
			}
			earlier = &fit
		}
		return putGob(fits, []byte(recipe), latest)
	})
	return earlier, err
}
