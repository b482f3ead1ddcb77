package cache

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework/runner/host/watch"
)

// What a plugin loads is known only once a job has run, so it cannot be in the job's key. Instead each result begins
// with the hash of a list of facts, which is an entry of its own, and is reused only while those facts hold.

// entryFormat is in every key, so that results laid out in another way are never found.
const entryFormat = "2"

// listID is the hash of a list of facts. It is zero for an empty list.
type listID [16]byte

func (id listID) key() string { return fmt.Sprintf("loaded-%x", id[:]) }

// save stores a result, unless what it depends on is unknown.
func (r *Runner) save(family, key string, result []byte) {
	facts, err := r.Loaded(family)
	if err != nil {
		_, warned := r.uncached.LoadOrStore(family, true)
		if !warned {
			r.warn(fmt.Sprintf("Results of plugin %s will not be cached, as %v. "+
				"If they depend only on files, list all of those in plugins.%[1]s.reads.", family, err))
		}
		return
	}
	var id listID
	if len(facts) > 0 {
		var list bytes.Buffer
		r.note(gob.NewEncoder(&list).Encode(facts))
		id = xxh3.Hash128(list.Bytes()).Bytes()
		_, stored := r.saved.LoadOrStore(id, true)
		if !stored {
			r.put(id.key(), list.Bytes())
		}
	}
	r.relied.Store(reliance{family, id}, true)
	r.put(key, id[:], result)
}

// lookUp returns a stored result, if all that its plugin loaded is unchanged.
func (r *Runner) lookUp(family, key string) ([]byte, bool) {
	entry, found := r.store.Get(key)
	if !found || len(entry) < len(listID{}) {
		return nil, false
	}
	id := listID(entry)
	return entry[len(id):], r.rely(reliance{family, id})
}

// reliance is a list of facts on which a family's result rests.
type reliance struct {
	Family string
	List   listID
}

// rely reports whether the facts still hold, and if so notes that they were used.
func (r *Runner) rely(on reliance) bool {
	holds, _ := r.checked.LoadOrStore(on, sync.OnceValue(func() bool { return r.holds(on.Family, on.List) }))
	if !holds.(func() bool)() {
		return false
	}
	r.relied.Store(on, true)
	return true
}

func (r *Runner) holds(family string, id listID) bool {
	if id == (listID{}) {
		return true
	}
	list, found := r.store.Get(id.key())
	var facts []watch.Fact
	return found && gob.NewDecoder(bytes.NewReader(list)).Decode(&facts) == nil && r.Unchanged(family, facts)
}
