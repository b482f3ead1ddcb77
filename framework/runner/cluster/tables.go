package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework/internal/large"
)

const (
	// partBytes is the size of a table's files. A worker holds only a few in memory, and S3 takes at most 5 GB in one.
	partBytes = 32 << 20
	// leastInFile is the size from which a worker keeps a table in a file, when memory is plentiful.
	leastInFile = 1 << 30
	// Tables that no job is using are kept for idleTime, and up to idleBytes besides the latest.
	idleTime  = 10 * time.Minute
	idleBytes = 2 << 30
)

// storedTable is a table's values in the store. Every supported machine is little-endian.
type storedTable struct {
	// Parts names its files, in order.
	Parts []string
	Bytes int
}

func (t storedTable) key() string { return strings.Join(t.Parts, " ") }

// eachPart transfers a few parts at a time, and starts no more once one has failed.
func eachPart(ctx context.Context, parts int, transfer func(part int) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(transfersAtOnce)
	for i := 0; i < parts && failed.Err() == nil; i++ {
		group.Go(func() error { return transfer(i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// download fills data with the parts, each of which is checked against its hash.
func (t storedTable) download(ctx context.Context, files store, data []byte) error {
	return eachPart(ctx, len(t.Parts), func(i int) error {
		part, err := files.get(ctx, t.Parts[i])
		if err != nil {
			return err
		}
		if want := min(partBytes, len(data)-i*partBytes); len(part) != want {
			return fmt.Errorf("part %d of a table has %d bytes, and should have %d", i, len(part), want)
		}
		copy(data[i*partBytes:], part)
		return nil
	})
}

// tableCache lets a worker's jobs share one download and one copy of a table.
type tableCache struct {
	// scratchDir takes the large tables. If it is empty, all stay in memory.
	scratchDir string

	mutex  sync.Mutex
	tables map[string]*cachedTable
}

type cachedTable struct {
	// loading guards values and arena until the table has been borrowed.
	loading sync.Mutex
	values  []float32
	arena   *large.Arena
	users   int
	used    time.Time
	expiry  *time.Timer
}

// borrow downloads the table unless another job has. Release it unless there is an error.
func (c *tableCache) borrow(
	ctx context.Context, files store, stored storedTable,
) (values []float32, release func(), err error) {
	c.mutex.Lock()
	if c.tables == nil {
		c.tables = map[string]*cachedTable{}
	}
	t := c.tables[stored.key()]
	if t == nil {
		t = &cachedTable{expiry: time.AfterFunc(idleTime, func() { c.trim(idleTime) })}
		c.tables[stored.key()] = t
	}
	t.users++
	c.mutex.Unlock()
	release = func() {
		c.mutex.Lock()
		t.users--
		t.used = time.Now()
		t.expiry.Reset(idleTime)
		c.mutex.Unlock()
		c.trim(idleTime)
	}

	t.loading.Lock()
	if t.values == nil {
		t.values, t.arena, err = c.load(ctx, files, stored)
	}
	values = t.values
	t.loading.Unlock()
	if err != nil {
		release()
	}
	return values, release, err
}

// load takes all of a table's room first, so that a full disk is found before the download.
func (c *tableCache) load(ctx context.Context, files store, stored storedTable) ([]float32, *large.Arena, error) {
	scratch := large.Scratch{Dir: c.scratchDir, Least: min(leastInFile, large.FreeMemory()/8)}
	arena := scratch.NewArena()
	values, err := large.Try[float32](arena, stored.Bytes/4)
	if err != nil {
		c.trim(0) // The idle tables may have the room that it needs.
		values, err = large.Try[float32](arena, stored.Bytes/4)
	}
	if err == nil {
		err = stored.download(ctx, files, large.Bytes(values))
	}
	if err != nil {
		arena.Free()
		return nil, nil, err
	}
	return values, arena, nil
}

// trim drops the tables that have been idle for some time, and the oldest of the others if they are too large.
func (c *tableCache) trim(after time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for {
		oldest, idle, size := "", 0, 0
		for name, t := range c.tables {
			if t.users > 0 {
				continue
			}
			idle++
			size += 4 * len(t.values)
			if idle == 1 || t.used.Before(c.tables[oldest].used) {
				oldest = name
			}
		}
		withinLimit := idle == 1 || size <= idleBytes
		if idle == 0 || withinLimit && time.Since(c.tables[oldest].used) < after {
			return
		}
		c.tables[oldest].arena.Free()
		delete(c.tables, oldest)
	}
}
