package cache

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
)

// This file keeps the work that comes before and after jobs. An entry ends with the reliances of its models, as JSON,
// and then their length.

var _ framework.Memo = (*Runner)(nil)

// program hashes this program, since any change to it may change what it works out.
var program = sync.OnceValues(func() (xxh3.Uint128, error) {
	path, err := os.Executable()
	if err != nil {
		return xxh3.Uint128{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return hash.Sum128(), err
})

// keyOf is empty if the work cannot be identified.
func (r *Runner) keyOf(ctx context.Context, work framework.Work) string {
	code, err := program()
	hash := xxh3.New()
	fmt.Fprintf(hash, "%v %q %q", code, r.keys.backEnd, work.Inputs)
	for _, ref := range work.Models {
		r.listing.Lock()
		model := r.keys.model(ctx, ref)
		r.listing.Unlock()
		if model.err != nil {
			return ""
		}
		fmt.Fprintln(hash, model.sum)
	}
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s-%x", work.Kind, hash.Sum128().Bytes())
}

// Recall implements framework.Memo.
func (r *Runner) Recall(ctx context.Context, work framework.Work) ([]byte, bool) {
	key := r.keyOf(ctx, work)
	if key == "" {
		return nil, false
	}
	entry, found := r.store.Get(key)
	if !found {
		return nil, false
	}
	end := len(entry) - 8
	start := end - int(binary.LittleEndian.Uint64(entry[end:]))
	var kept footer
	if json.Unmarshal(entry[start:end], &kept) != nil ||
		slices.ContainsFunc(kept.Reliances, func(on reliance) bool { return !r.rely(on) }) {
		return nil, false
	}
	r.listing.Lock()
	defer r.listing.Unlock()
	r.reuse.Fits += kept.Fits
	r.reuse.Reused += kept.Fits
	return entry[:start], true
}

type footer struct {
	Reliances []reliance
	Fits      int
}

// Keep implements framework.Memo. It passes over what would crowd out the fits, which cost far more to make again.
func (r *Runner) Keep(ctx context.Context, work framework.Work, pieces ...[]byte) {
	key := r.keyOf(ctx, work)
	if key == "" || sizeOf(pieces) > r.store.Limit/3 {
		return
	}
	kept := footer{Fits: work.Fits}
	for _, ref := range work.Models {
		family, _, _ := strings.Cut(ref.Use, "/")
		if _, unknown := r.uncached.Load(family); unknown {
			return
		}
		for key := range r.relied.Range {
			if on := key.(reliance); on.Family == family && !slices.Contains(kept.Reliances, on) {
				kept.Reliances = append(kept.Reliances, on)
			}
		}
	}
	text, _ := json.Marshal(kept) // It is plain data.
	r.put(key, append(slices.Clip(pieces), text, binary.LittleEndian.AppendUint64(nil, uint64(len(text))))...)
}
