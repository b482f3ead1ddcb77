// Package cache keeps the results of jobs, keyed by everything that went into them.
package cache

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/atomicfile"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
)

// Store is a folder of entries, which several processes may use at once. An entry appears whole, by renaming,
// and ends with a checksum of its key and contents; one that fails that is as good as missing.
type Store struct {
	Dir string
	// Limit is the size in bytes to which a Runner prunes the store.
	Limit int64
}

// entries is a subfolder, so that pruning cannot touch anything else that Dir holds.
func (s Store) entries() string { return filepath.Join(s.Dir, watch.JobsFolder) }

// entryName matches an entry's kind, and the suffix of one that is still being written.
var entryName = func() *regexp.Regexp {
	kinds := "fit|scores|kernel|loaded"
	for _, kind := range framework.WorkKinds {
		kinds += "|" + string(kind)
	}
	return regexp.MustCompile(`^(` + kinds + `)-[0-9a-f]{32}(\.\d+)?$`)
}()

func checksum(key string, pieces ...[]byte) []byte {
	hash := xxh3.NewSeed(xxh3.HashString(key))
	for _, piece := range pieces {
		_, _ = hash.Write(piece)
	}
	sum := hash.Sum128().Bytes()
	return sum[:]
}

// Get returns an entry, if it is there and whole.
func (s Store) Get(key string) ([]byte, bool) {
	path := filepath.Join(s.entries(), key)
	file, err := large.ReadFile(path)
	end := len(file) - len(checksum("", nil))
	if err != nil || end < 0 || !bytes.Equal(file[end:], checksum(key, file[:end])) {
		return nil, false
	}
	_ = os.Chtimes(path, time.Now(), time.Now()) // only the order of pruning depends on it
	return file[:end], true
}

// Put stores some pieces as one entry. Its key must match entryName.
func (s Store) Put(key string, pieces ...[]byte) error {
	// A fitted model may run code when it is loaded, so no other user may write here.
	if err := os.MkdirAll(s.entries(), 0o700); err != nil {
		return err
	}
	pieces = append(slices.Clip(pieces), checksum(key, pieces...))
	return atomicfile.Write(filepath.Join(s.entries(), key), atomicfile.Options{Perm: 0o600}, pieces...)
}

// Usage is what a store holds.
type Usage struct {
	Fits    int `json:"fits"`
	Scores  int `json:"scores"`
	Kernels int `json:"kernels"`
	// Tables counts cleaned prices, channels, and whole runs' predictions and their measures.
	Tables int   `json:"tables"`
	Bytes  int64 `json:"bytes"`
}

// Prune removes the entries least recently used until the rest fit a size, and returns what is left.
func (s Store) Prune(size int64) (Usage, error) {
	var usage Usage
	listed, err := os.ReadDir(s.entries())
	if errors.Is(err, fs.ErrNotExist) {
		return usage, nil
	}
	var files []fs.FileInfo
	for _, entry := range listed {
		// Another process may have removed it since.
		if info, err := entry.Info(); err == nil && entryName.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	counts := map[string]*int{"fit": &usage.Fits, "scores": &usage.Scores, "kernel": &usage.Kernels, "loaded": new(int)}
	for _, file := range files {
		parts := entryName.FindStringSubmatch(file.Name())
		isDraft := parts[2] != ""
		if isDraft && time.Since(file.ModTime()) < time.Hour { // perhaps still being written
			continue
		}
		if !isDraft {
			total += file.Size()
		}
		if total > size || isDraft {
			failure := os.Remove(filepath.Join(s.entries(), file.Name()))
			if !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		} else {
			usage.Bytes += file.Size()
			*cmp.Or(counts[parts[1]], &usage.Tables)++
		}
	}
	return usage, err
}
