package record

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// Seal keeps a market's bars from some date on from being read. It stays in the record once it is opened.
type Seal struct {
	ID     uint64         `json:"id,string"`
	Market string         `json:"market"`
	Source string         `json:"source"`
	From   framework.Time `json:"from"`
	Sealed time.Time      `json:"sealed"`
	Opened *time.Time     `json:"opened"`
	// Looks counts the different runs that had seen those dates before they were sealed.
	Looks int `json:"looks"`
	// Prices is the hash of the prices that were sealed.
	Prices string `json:"prices"`
}

// Seal adds a seal on some prices, and gives it its ID and its looks.
func (r *Record) Seal(s *Seal, prices Market) error {
	tries := newTries(&Entry{Prices: prices})
	onwards := result.Period{s.From, framework.Date(9999, time.January, 1)}
	err := r.eachLook(prices, onwards, math.MaxUint64, func(run Run, returns Returns) {
		if tries.add(run, returns) {
			s.Looks++
		}
	})
	if err != nil {
		return err
	}
	return r.update(func(tx *bbolt.Tx) (err error) {
		s.ID, err = tx.Bucket(sealsBucket).NextSequence()
		if err != nil {
			return err
		}
		if err := putJSON(tx.Bucket(sealsBucket), keyOf(s.ID), s); err != nil {
			return err
		}
		return keepMarket(tx, s.Prices, prices)
	})
}

// Open lifts a seal, and notes when.
func (r *Record) Open(id uint64, now time.Time) (s Seal, _ error) {
	err := r.update(func(tx *bbolt.Tx) error {
		listed := tx.Bucket(sealsBucket).Get(keyOf(id))
		if listed == nil {
			return framework.Inputf("there is no seal %d; bt seal list shows them", id)
		}
		if err := json.Unmarshal(listed, &s); err != nil {
			return err
		}
		if s.Opened != nil {
			return framework.Inputf("seal %d was opened already, on %s", id, s.Opened.Format(time.DateOnly))
		}
		s.Opened = &now
		return putJSON(tx.Bucket(sealsBucket), keyOf(id), s)
	})
	return s, err
}

// Seals lists them all, oldest first.
func (r *Record) Seals() (seals []Seal, _ error) {
	err := r.view(func(tx *bbolt.Tx) (err error) {
		seals, err = allJSON[Seal](tx.Bucket(sealsBucket))
		return err
	})
	return seals, err
}

// SealsOn keeps those of some seals that are on a market, wherever it was read from.
func (r *Record) SealsOn(m Market, seals []Seal) (on []Seal, _ error) {
	err := r.view(func(tx *bbolt.Tx) error {
		for _, s := range seals {
			sealed, err := marketOf(tx, s.Prices, s.Source)
			if err != nil {
				return err
			}
			if s.IsOn(m.Source) || m.Same(sealed) {
				on = append(on, s)
			}
		}
		return nil
	})
	return on, err
}

// IsOn reports whether it was made on the files at some path.
func (s Seal) IsOn(source string) bool { return source != "" && source == s.Source }

// Earliest is the seal that keeps the most from being read, or nil if all are open.
func Earliest(seals []Seal) *Seal {
	closed := slices.DeleteFunc(slices.Clone(seals), func(s Seal) bool { return s.Opened != nil })
	if len(closed) == 0 {
		return nil
	}
	return new(slices.MinFunc(closed, func(a, b Seal) int { return int(a.From - b.From) }))
}
