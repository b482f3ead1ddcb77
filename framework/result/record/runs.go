package record

import (
	"encoding/json"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// Run is what is listed of a backtest or a study.
type Run struct {
	ID   uint64    `json:"id,string"`
	Name string    `json:"name"`
	Time time.Time `json:"time"`
	// Out is the run's folder, or empty if none was written.
	Out string `json:"out"`
	// Verdict and Sharpe are those of Model.
	Verdict result.Level  `json:"verdict"`
	Sharpe  result.Figure `json:"sharpe"`
	Model   string        `json:"model"`
	Kind    Kind          `json:"kind"`
	Market  string        `json:"market"`
	// Source is where the prices were read from. It is empty if they were generated.
	Source string `json:"source"`
	// Test is the dates that were tested or studied.
	Test   result.Period `json:"test"`
	Trials int           `json:"trials"`
	Looks  int           `json:"looks"`
	// Candidates were tried with no account of their own, in a search or a study, on the dates of Searched.
	Candidates int           `json:"candidates,omitempty"`
	Searched   result.Period `json:"searched,omitzero"`
	Inputs     result.Inputs `json:"inputs"`
}

// Kind says what a run did.
type Kind string

// The kinds of run.
const (
	Backtest Kind = "backtest"
	Factors  Kind = "factors"
	Patterns Kind = "patterns"
)

// Unfinished is the verdict of a run that was stopped after its accounts were known. It still counts as a try.
const Unfinished result.Level = "unfinished"

// PricesPart is the part of the data by whose hash a run's Market is found.
const PricesPart = "prices"

// Returns has a run's daily returns after costs.
type Returns struct {
	// Accounts has each model under each strategy.
	Accounts framework.Named[stats.Daily]
	// RiskFree is empty if the run had no such rate.
	RiskFree    stats.Daily
	BarsPerYear float64
}

// Entry is all that is kept of a run.
type Entry struct {
	Run
	Config []byte
	Returns
	Prices Market
}

// Enter adds a run, and gives it its ID.
func (r *Record) Enter(e *Entry) error {
	return r.update(func(tx *bbolt.Tx) (err error) {
		e.ID, err = tx.Bucket(runsBucket).NextSequence()
		if err != nil {
			return err
		}
		key := keyOf(e.ID)
		if err := putJSON(tx.Bucket(runsBucket), key, e.Run); err != nil {
			return err
		}
		if err := tx.Bucket(configsBucket).Put(key, e.Config); err != nil {
			return err
		}
		if err := putGob(tx.Bucket(returnsBucket), key, e.Returns); err != nil {
			return err
		}
		return keepMarket(tx, e.Inputs.DataParts[PricesPart], e.Prices)
	})
}

// Amend changes what is listed of a run.
func (r *Record) Amend(id uint64, change func(*Run)) error {
	return r.update(func(tx *bbolt.Tx) error {
		var run Run
		if err := json.Unmarshal(tx.Bucket(runsBucket).Get(keyOf(id)), &run); err != nil {
			return err
		}
		change(&run)
		return putJSON(tx.Bucket(runsBucket), keyOf(id), run)
	})
}

// Runs lists them all, newest first.
func (r *Record) Runs() (runs []Run, _ error) {
	err := r.view(func(tx *bbolt.Tx) (err error) {
		runs, err = allJSON[Run](tx.Bucket(runsBucket))
		return err
	})
	slices.Reverse(runs)
	return runs, err
}

// Entry is nil if there is no such run.
func (r *Record) Entry(id uint64) (e *Entry, _ error) {
	err := r.view(func(tx *bbolt.Tx) (err error) {
		key := keyOf(id)
		listed := tx.Bucket(runsBucket).Get(key)
		if listed == nil {
			return nil
		}
		e = &Entry{Config: slices.Clone(tx.Bucket(configsBucket).Get(key))}
		if err := json.Unmarshal(listed, &e.Run); err != nil {
			return err
		}
		e.Returns, err = getGob[Returns](tx.Bucket(returnsBucket), key)
		if err != nil {
			return err
		}
		e.Prices, err = marketOf(tx, e.Inputs.DataParts[PricesPart], e.Source)
		return err
	})
	return e, err
}
