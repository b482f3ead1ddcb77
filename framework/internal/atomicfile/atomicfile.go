// Package atomicfile writes a file so that a reader finds all of it or none.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Options say how a file is written.
type Options struct {
	// Perm is the new file's permissions, before the umask.
	Perm fs.FileMode
	// DraftDir is a folder on the same disk. By default the draft lies beside the file.
	DraftDir string
	// Sync waits for the disk. A file that has a checksum can do without.
	Sync bool
	// Exclusive fails with fs.ErrExist in place of replacing a file.
	Exclusive bool
}

// Write puts the pieces end to end in a draft named NAME.DIGITS, and then renames that to path.
func Write(path string, options Options, pieces ...[]byte) error {
	return Stream(path, options, func(w io.Writer) error {
		for _, piece := range pieces {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	})
}

// Stream is Write for contents that a function writes.
func Stream(path string, options Options, write func(io.Writer) error) error {
	dir := cmp.Or(options.DraftDir, filepath.Dir(path))
	name := fmt.Sprintf("%s.%d", filepath.Base(path), rand.Uint64())
	draft, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, options.Perm)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	err = write(draft)
	if err == nil && options.Sync {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	if options.Exclusive {
		// A link never replaces anything. Where the disk has none, looking first is the best that can be done.
		if os.Link(draft.Name(), path) == nil {
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return fs.ErrExist
		}
	}
	return os.Rename(draft.Name(), path)
}
