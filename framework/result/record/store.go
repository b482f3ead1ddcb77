// Package record keeps every run that a user has made, so that tries count themselves, and the seals on later years.
//
// It is one bbolt file. That is opened for each transaction alone, so that many runs can share it.
package record

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/candlebench/candlebench/framework"
)

// Format is the version of the record's layout.
const Format = "1"

// The buckets. Runs and seals are JSON under their numbers. What is large, or seldom read, is kept apart as gobs.
var (
	aboutBucket   = []byte("about")
	runsBucket    = []byte("runs")
	configsBucket = []byte("configs") // each run's config.yaml
	returnsBucket = []byte("returns") // each run's Returns
	marketsBucket = []byte("markets") // a Market under the hash of its prices
	sealsBucket   = []byte("seals")
	fitsBucket    = []byte("fits") // the latest Fit of each recipe that has given a signal

	formatKey = []byte("format")
)

// longestWait is far above the time for which a run holds the file.
const longestWait = 2 * time.Minute

// Record is a folder that holds the record, or will once something enters it.
type Record struct{ Dir string }

// Path is that of its file.
func (r *Record) Path() string { return filepath.Join(r.Dir, "record.db") }

// view does nothing if the record is empty.
func (r *Record) view(read func(*bbolt.Tx) error) error {
	if info, err := os.Stat(r.Path()); err != nil || info.Size() == 0 {
		return nil
	}
	return r.use(true, func(db *bbolt.DB) error {
		return db.View(func(tx *bbolt.Tx) error {
			if tx.Bucket(aboutBucket) == nil { // Its first run was killed.
				return nil
			}
			if err := r.checkFormat(tx); err != nil {
				return err
			}
			return read(tx)
		})
	})
}

// update makes all of a change, or none.
func (r *Record) update(change func(*bbolt.Tx) error) error {
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return fmt.Errorf("%w; set BT_RECORD to a folder that you can write to", err)
	}
	return r.use(false, func(db *bbolt.DB) error {
		return db.Update(func(tx *bbolt.Tx) error {
			if tx.Bucket(aboutBucket) == nil {
				if err := layOut(tx); err != nil {
					return err
				}
			}
			if err := r.checkFormat(tx); err != nil {
				return err
			}
			return change(tx)
		})
	})
}

func layOut(tx *bbolt.Tx) error {
	names := [][]byte{aboutBucket, runsBucket, configsBucket, returnsBucket, marketsBucket, sealsBucket, fitsBucket}
	for _, name := range names {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(aboutBucket).Put(formatKey, []byte(Format))
}

func (r *Record) checkFormat(tx *bbolt.Tx) error {
	if format := string(tx.Bucket(aboutBucket).Get(formatKey)); format != Format {
		return framework.Inputf("the record %s has format %s, and this bt reads format %s; upgrade bt",
			r.Path(), format, Format)
	}
	return nil
}

func (r *Record) use(readOnly bool, work func(*bbolt.DB) error) (err error) {
	damaged := func(cause any) error {
		return framework.Inputf("the record %s is damaged (%v); restore it from a backup, "+
			"or move it away to begin a new one", r.Path(), cause)
	}
	// bbolt maps the file and trusts its pages.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	db, err := bbolt.Open(r.Path(), 0o600, &bbolt.Options{ReadOnly: readOnly, Timeout: longestWait})
	var refused *os.PathError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("another program has held the record %s for %v; end it", r.Path(), longestWait)
	case errors.As(err, &refused):
		return fmt.Errorf("%w; set BT_RECORD to a folder that you can write to", err)
	case err != nil:
		return damaged(err)
	}
	defer db.Close()
	return work(db)
}

// keyOf puts numbers in their order.
func keyOf(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func putJSON(bucket *bbolt.Bucket, key []byte, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, text)
}

// allJSON reads a bucket in the order of its keys.
func allJSON[T any](bucket *bbolt.Bucket) (values []T, _ error) {
	err := bucket.ForEach(func(_, text []byte) error {
		values = append(values, *new(T))
		return json.Unmarshal(text, &values[len(values)-1])
	})
	return values, err
}

func putGob(bucket *bbolt.Bucket, key []byte, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return bucket.Put(key, data.Bytes())
}

func getGob[T any](bucket *bbolt.Bucket, key []byte) (value T, _ error) {
	err := gob.NewDecoder(bytes.NewReader(bucket.Get(key))).Decode(&value)
	return value, err
}
