package record

import (
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
	"go.etcd.io/bbolt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// Looks is what the record adds to a run's own trials.
type Looks struct {
	// Runs counts the different runs that have seen some of its dates, itself included.
	Runs int
	// Trials is the effective number of the earlier ones' tries.
	Trials int
}

// Looks weighs the runs that entered before one, on the same market and on some of the same dates.
func (r *Record) Looks(e *Entry) (Looks, error) {
	tries := newTries(e)
	looks := Looks{Runs: 1}
	candidates := e.Candidates
	err := r.eachLook(e.Prices, e.Test, e.ID, func(run Run, returns Returns) {
		if tries.add(run, returns) {
			looks.Runs++
		}
		// Searches mostly repeat one another's candidates, so the largest stands for them all.
		if overlap(run.Searched, e.Test) {
			candidates = max(candidates, run.Candidates)
		}
	})
	looks.Trials = tries.effective() + candidates - e.Candidates
	return looks, err
}

// eachLook goes through the runs before some ID that saw part of a period of a market, newest first.
func (r *Record) eachLook(m Market, period result.Period, before uint64, visit func(Run, Returns)) error {
	return r.view(func(tx *bbolt.Tx) error {
		runs, err := allJSON[Run](tx.Bucket(runsBucket))
		if err != nil {
			return err
		}
		isSame := map[[2]string]bool{}
		for _, run := range slices.Backward(runs) {
			if run.ID >= before || !overlap(run.Test, period) && !overlap(run.Searched, period) {
				continue
			}
			prices := [2]string{run.Inputs.DataParts[PricesPart], run.Source}
			if _, known := isSame[prices]; !known {
				theirs, err := marketOf(tx, prices[0], prices[1])
				if err != nil {
					return err
				}
				isSame[prices] = m.Same(theirs)
			}
			if !isSame[prices] {
				continue
			}
			var returns Returns
			if overlap(run.Test, period) {
				returns, err = getGob[Returns](tx.Bucket(returnsBucket), keyOf(run.ID))
			}
			if err != nil {
				return err
			}
			visit(run, returns)
		}
		return nil
	})
}

// overlap passes over periods that only touch. They must share a month, or half of the shorter.
func overlap(a, b result.Period) bool {
	shared := min(a[1], b[1]) - max(a[0], b[0])
	return shared > 0 && shared >= min(28*framework.Day, min(a[1]-a[0], b[1]-b[0])/2)
}

// tries gathers accounts, and leaves out repeats.
type tries struct {
	// accounts begins with the run's own. Net has them less what the market explains: long-only accounts all follow
	// that, yet each has its own chance of a lucky alpha.
	accounts, net []stats.Daily
	market        stats.Daily
	own           int
	// seen has the hash of each account, and of each run that has none.
	seen map[uint64]bool
	// byRecipe has the places of the accounts that one model of one recipe has given.
	byRecipe map[[2]string][]int
}

func newTries(own *Entry) *tries {
	t := &tries{market: own.Prices.Mean, seen: map[uint64]bool{}, byRecipe: map[[2]string][]int{}}
	t.add(own.Run, own.Returns)
	t.own = len(t.accounts)
	return t
}

// add reports whether a run tried anything new.
func (t *tries) add(run Run, returns Returns) (isNew bool) {
	if len(returns.Accounts) == 0 {
		return t.note(xxh3.HashString(fmt.Sprint(run.Kind, run.Inputs.Recipe, run.Inputs.Data)))
	}
	for _, account := range returns.Accounts {
		recipe := [2]string{run.Inputs.Recipe, account.Name}
		if !t.note(hashOf(account.Value)) {
			continue
		}
		if net := account.Value.NetOf(t.market); !t.repeats(account.Value, net, t.byRecipe[recipe]) {
			t.byRecipe[recipe] = append(t.byRecipe[recipe], len(t.accounts))
			t.accounts, t.net = append(t.accounts, account.Value), append(t.net, net)
			isNew = true
		}
	}
	return isNew
}

func (t *tries) note(hash uint64) (isNew bool) {
	isNew = !t.seen[hash]
	t.seen[hash] = true
	return isNew
}

func hashOf(d stats.Daily) uint64 {
	return xxh3.Hash(large.Bytes(d.Returns))
}

// repeats reports whether a recipe earned what it had before, as it does on data that has only grown or been restated.
// If it did not, then its code or its inputs were changed, and that is another try.
func (t *tries) repeats(account, net stats.Daily, others []int) bool {
	const compared, alike = 4, 0.99
	agrees := func(other int) bool {
		return account.With(t.accounts[other]).Correlation() > alike && net.With(t.net[other]).Correlation() > alike
	}
	return len(others) > 0 && agrees(others[0]) || slices.ContainsFunc(others[max(0, len(others)-compared):], agrees)
}

// effective is the number of trials that the earlier accounts add to the run's own, rounded up.
func (t *tries) effective() int {
	if len(t.accounts) == t.own {
		return 0
	}
	added := func(all []stats.Daily) float64 {
		return stats.EffectiveTrials(all) - stats.EffectiveTrials(all[:t.own])
	}
	const negligible = 0.05
	trials := math.Ceil(max(0, added(t.accounts)-negligible, added(t.net)-negligible))
	return min(int(trials), len(t.accounts)-t.own)
}
