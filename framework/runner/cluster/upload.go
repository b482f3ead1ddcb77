package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/runner/cache"
)

// transfersAtOnce is how many files are written or read side by side.
const transfersAtOnce = 4

// once does the work for a key only once, however many ask and whenever they do.
func once[T any](known *sync.Map, key any, work func() (T, error)) (T, error) {
	first, _ := known.LoadOrStore(key, sync.OnceValues(work))
	return first.(func() (T, error))()
}

// uploadedTables remembers a session's tables by address, to save hashing, and by name, to save writing.
type uploadedTables struct{ hashed, written sync.Map }

// extent is where a table's values lie.
type extent struct {
	// start is for values in memory, and inFile for those in a file, whose address is never used again.
	start  weak.Pointer[float32]
	inFile *float32
	length int
}

// forget is for when the store may have lost them.
func (t *uploadedTables) forget() { t.written.Clear() }

// uploader stores one list of jobs.
type uploader struct {
	runner
	prefix         string
	written, needs sync.Map
}

// store ends the tasks that it cannot store, and returns the bundles of the others.
func (u *uploader) store(ctx context.Context, bundles [][]task) []storedBundle {
	all := make([]storedBundle, len(bundles))
	var group errgroup.Group
	group.SetLimit(transfersAtOnce)
	for i, tasks := range bundles {
		group.Go(func() error {
			all[i] = u.bundle(ctx, tasks)
			return nil
		})
	}
	_ = group.Wait() // Failures are in the results.
	return slices.DeleteFunc(all, func(b storedBundle) bool { return len(b.tasks) == 0 })
}

func (u *uploader) bundle(ctx context.Context, tasks []task) (b storedBundle) {
	var jobs []job
	for _, t := range tasks {
		j, err := u.job(ctx, t)
		if err != nil {
			t.finish(result{}, cmp.Or(ctx.Err(), err))
			continue
		}
		jobs = append(jobs, j)
		b.tasks = append(b.tasks, t)
	}
	if len(jobs) == 0 {
		return b
	}
	var err error
	b.name, err = u.value(ctx, jobs)
	if err != nil {
		b.fail(cmp.Or(ctx.Err(), err))
		return storedBundle{}
	}
	return b
}

// job stores a task's table and samples, and returns the job that names them.
func (u *uploader) job(ctx context.Context, t task) (_ job, err error) {
	if err := ctx.Err(); err != nil {
		return job{}, err
	}
	if !u.client.AnyWorker {
		t.Needs, err = once(&u.needs, t.Model.Use+string(t.Model.Params), func() (*needs, error) {
			return u.needsOf(ctx, t.Model)
		})
		if err != nil {
			return job{}, fmt.Errorf("%w, so no worker can be shown to match this machine; --any-worker does without",
				err)
		}
	}
	if t.Kind == probing {
		return t.job, nil
	}
	table := cmp.Or(t.samples.Table, new(framework.Table))
	t.Layout = table.Layout
	t.Scaling = table.Scaling
	t.Values, err = u.table(ctx, table)
	if err == nil {
		t.Samples, err = u.examples(ctx, t.samples)
	}
	if err == nil && t.Kind == fitting {
		t.Validation, err = u.examples(ctx, t.validation)
	}
	return t.job, err
}

func (u *uploader) needsOf(ctx context.Context, model framework.ModelRef) (n *needs, err error) {
	n = &needs{BackEnd: u.client.options.BackEnd}
	family := familyOf(model)
	n.Code, err = u.Fingerprint(ctx, family)
	if err != nil {
		return nil, err
	}
	paths, err := cache.NamedFiles(ctx, u.Plugins, model)
	if err == nil {
		n.Files, err = hashFiles(append(paths, u.Reads(family)...))
	}
	return n, err
}

// table sends each part from where it lies, so a table that is in a file is never copied into memory.
func (u *uploader) table(ctx context.Context, table *framework.Table) (storedTable, error) {
	tables := &u.client.tables
	data := large.Bytes(table.Values)
	parts := slices.Collect(slices.Chunk(data, partBytes))
	// Folds that differ only in their scaling share their values.
	place := extent{length: len(table.Values)}
	if large.InFile(table.Values) {
		place.inFile = &table.Values[0]
	} else {
		place.start = weak.Make(unsafe.SliceData(table.Values))
	}
	names, _ := once(&tables.hashed, place, func() ([]string, error) {
		names := make([]string, len(parts))
		parallel.Each(len(parts), func(i int) { names[i] = nameOf(u.client.session+"0-", parts[i]) })
		return names, nil
	})
	err := eachPart(ctx, len(parts), func(i int) error {
		_, err := u.write(ctx, &tables.written, names[i], parts[i])
		return err
	})
	return storedTable{Parts: names, Bytes: len(data)}, err
}

func (u *uploader) examples(ctx context.Context, e framework.Examples) (string, error) {
	e.Table = nil
	return u.value(ctx, e)
}

func (u *uploader) value(ctx context.Context, value any) (string, error) {
	data, err := encode(value)
	if err != nil {
		return "", err
	}
	return u.write(ctx, &u.written, nameOf(u.prefix, data), data)
}

// write tries again for the next job if it fails.
func (u *uploader) write(ctx context.Context, written *sync.Map, name string, data []byte) (string, error) {
	_, err := once(written, name, func() (string, error) { return name, u.client.files.put(ctx, name, data) })
	if err != nil {
		written.Delete(name)
	}
	return name, err
}
