package cache

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// keyer hashes jobs. A key depends on what a model is shown, and not on where that lies in a table, so that new
// bars change the key of no earlier job.
type keyer struct {
	plugins Plugins
	backEnd string
	// models has each ModelRef's hash, and windows the hash of the window that ends at each row of the latest tables.
	models  map[[3]string]modelHash
	windows map[tableID][]uint64
	// views has the hash of each view in the list of jobs being keyed.
	views sync.Map
}

// tableID tells one table's windows from another's by where they lie. Folds differ only in their scaling.
type tableID struct {
	values                   *float32
	length, channels, window int
}

func idOf(t *framework.Table) tableID {
	return tableID{unsafe.SliceData(t.Values), len(t.Values), len(t.Channels), t.Window}
}

type modelHash struct {
	family string
	sum    xxh3.Uint128
	err    error
}

// model hashes the back end, the plugin's code, the parameters, and the files that they or the plugin's settings name.
func (k *keyer) model(ctx context.Context, ref framework.ModelRef) modelHash {
	id := [3]string{ref.Use, string(ref.Params), ref.GPU}
	if known, ok := k.models[id]; ok {
		return known
	}
	family, _, _ := strings.Cut(ref.Use, "/")
	code, err := k.plugins.Fingerprint(ctx, family)
	hash := xxh3.New()
	fmt.Fprintf(hash, "%q", []string{entryFormat, k.backEnd, code, ref.Use, string(ref.Params), ref.GPU})
	paths, _ := NamedFiles(ctx, k.plugins, ref) // if this fails, so will the job
	err = cmp.Or(err, HashFiles(hash, paths), HashFiles(hash, k.plugins.Reads(family)))
	k.models[id] = modelHash{family, hash.Sum128(), err}
	return k.models[id]
}

// prepare hashes the windows of the tables, and forgets any others.
func (k *keyer) prepare(tables []*framework.Table) {
	windows := map[tableID][]uint64{}
	for _, table := range tables {
		if table == nil {
			continue
		}
		id := idOf(table)
		if earlier, known := k.windows[id]; known {
			windows[id] = earlier
		}
		if windows[id] != nil {
			continue
		}
		hashes := hashWindows(table)
		windows[id] = hashes
	}
	k.windows = windows
}

// hashWindows hashes each row once, however many windows it is in.
func hashWindows(table *framework.Table) []uint64 {
	const block = 1 << 12
	channels := len(table.Channels)
	windows := make([]uint64, len(table.Values)/channels)
	parallel.Each((len(windows)+block-1)/block, func(i int) {
		from, to := i*block, min(len(windows), (i+1)*block)
		first := max(0, from+1-table.Window)
		rows := make([]uint64, to-first)
		for j := range rows {
			rows[j] = xxh3.Hash(large.Bytes(table.Values[(first+j)*channels:][:channels]))
		}
		for row := from; row < to; row++ {
			windows[row] = xxh3.Hash(large.Bytes(rows[max(first, row+1-table.Window)-first : row+1-first]))
		}
	})
	return windows
}

// view tells one list of samples from another by where it lies. Several models are usually given the same one.
type view struct {
	table tableID
	rows  *int32
	names *string
	n     int
}

func (k *keyer) writeSamples(hash *xxh3.Hasher, s framework.Samples) {
	if s.Len() == 0 {
		fmt.Fprintln(hash, "none")
		return
	}
	id := view{idOf(s.Table), &s.Rows[0], unsafe.SliceData(s.Names), s.Len()}
	once, _ := k.views.LoadOrStore(id, sync.OnceValue(func() xxh3.Uint128 {
		hash := xxh3.New()
		windows := k.windows[id.table]
		batch := make([]uint64, 1<<12)
		fmt.Fprintf(hash, "%d %#v", s.Len(), s.Layout)
		for rows := range slices.Chunk(s.Rows, len(batch)) {
			for i, row := range rows {
				batch[i] = windows[row]
			}
			_, _ = hash.Write(large.Bytes(batch[:len(rows)]))
		}
		for _, array := range [][]byte{
			large.Bytes(s.Shift), large.Bytes(s.Scale), large.Bytes(s.Times), large.Bytes(s.Symbols),
		} {
			_, _ = hash.Write(array)
		}
		writeTexts(hash, s.Symbols, s.Names)
		return hash.Sum128()
	}))
	fmt.Fprintln(hash, once.(func() xxh3.Uint128)())
	if s.Scaling != nil {
		fmt.Fprintln(hash, *s.Scaling)
	}
	for _, extra := range s.Extras {
		fmt.Fprintf(hash, "%q %t", extra.Name, extra.Categories != nil)
		_, _ = hash.Write(large.Bytes(extra.Values))
		writeTexts(hash, extra.Values, extra.Categories)
	}
}

// writeTexts hashes only the texts that the numbers stand for, so that those which come later change no key.
func writeTexts[T int32 | float64](hash *xxh3.Hasher, numbers []T, texts []string) {
	if len(texts) == 0 {
		return
	}
	written := make([]bool, len(texts))
	for _, number := range numbers {
		// NaN stands for no text, and the host will refuse any other number that does.
		if number >= 0 && number < T(len(texts)) && !written[int(number)] {
			written[int(number)] = true
			fmt.Fprintf(hash, "%q", texts[int(number)])
		}
	}
}

func (k *keyer) fit(model xxh3.Uint128, job framework.FitJob) string {
	hash := xxh3.New()
	fmt.Fprintln(hash, model, job.Data.Seed, job.Data.Boundary)
	for _, examples := range []framework.Examples{job.Data.Train, job.Data.Validation} {
		k.writeSamples(hash, examples.Samples)
		_, _ = hash.Write(examples.Classes)
		_, _ = hash.Write(large.Bytes(examples.Returns))
		fmt.Fprintln(hash, len(examples.Weights))
		_, _ = hash.Write(large.Bytes(examples.Weights))
	}
	return fmt.Sprintf("fit-%x", hash.Sum128().Bytes())
}

func (k *keyer) score(model xxh3.Uint128, job framework.ScoreJob) string {
	hash := xxh3.New()
	fmt.Fprintln(hash, model, xxh3.Hash128(job.State))
	k.writeSamples(hash, job.Samples)
	return fmt.Sprintf("scores-%x", hash.Sum128().Bytes())
}
