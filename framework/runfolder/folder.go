package runfolder

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework"
)

// checksums lists the files that bt wrote, as sha256sum does. It is how a folder is known to be replaceable.
const checksums = ".checksums"

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// SafeName makes a name that the user chose fit to be part of a file's.
func SafeName(name string) string {
	return fmt.Sprintf("%.60s", unsafeInName.ReplaceAllString(name, "-"))
}

// File is one file of a folder of results. Its name may hold slashes.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Text is a file that is already in memory.
func Text(name string, text []byte) File {
	return File{name, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}}
}

// CheckTarget refuses a folder that holds anything but an earlier run's unchanged files.
func CheckTarget(dir string) error {
	if _, err := os.ReadDir(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return framework.Inputf("cannot use --out %s: %v; name a new folder", dir, err)
	}
	here, _ := os.Stat(".")
	if there, _ := os.Stat(dir); os.SameFile(here, there) {
		return framework.Inputf("--out %s is the working directory, which cannot be replaced; name a new folder", dir)
	}
	listed, _ := os.ReadFile(filepath.Join(dir, checksums)) // without the list, no file is ours
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "." || name == checksums:
			return err
		case entry.IsDir() && strings.Contains(string(listed), "  "+name+"/"), entry.Type().IsRegular() && isListed(dir, name, string(listed)):
			return nil
		}
		return framework.Inputf("--out %s holds %s, which bt did not write or which has been changed; name a new folder, or move that file", dir, name)
	})
}

func isListed(dir, name, listed string) bool {
	if !strings.Contains(listed, "  "+name+"\n") {
		return false
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && slices.Contains(strings.SplitAfter(listed, "\n"), checksumLine(hash.Sum(nil), name))
}

func checksumLine(sum []byte, name string) string { return fmt.Sprintf("%x  %s\n", sum, name) }

// Write makes a folder whole or not at all: it fills a hidden one beside it, and renames that.
// With replace, an earlier run of that name gives way; without, this one takes a number. It returns the name.
func Write(ctx context.Context, dir string, replace bool, files []File) (string, error) {
	target := filepath.Clean(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		target = resolved
	}
	draft := filepath.Join(filepath.Dir(target), ".bt-"+rand.Text())
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := errors.Join(fill(draft, files), ctx.Err()); err != nil {
		return "", err
	}
	if replace {
		return dir, swap(draft, target)
	}
	// Renaming onto a folder fails, so two runs that end at once cannot take the same name.
	for n := 1; ; n++ {
		if n > 1 {
			target = fmt.Sprintf("%s-%d", dir, n)
		}
		if err := os.Rename(draft, target); !errors.Is(err, fs.ErrExist) {
			return target, err
		}
	}
}

func fill(draft string, files []File) error {
	lines := make([]string, len(files))
	var group errgroup.Group
	for i, file := range files {
		group.Go(func() (err error) {
			lines[i], err = writeFile(draft, file)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := writeFile(draft, Text(checksums, []byte(strings.Join(lines, ""))))
	return err
}

func swap(draft, dir string) error {
	if err := CheckTarget(dir); err != nil {
		return err
	}
	earlier := draft + "-earlier"
	if err := os.Rename(dir, earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(draft, dir); err != nil {
		_ = os.Rename(earlier, dir) // fails only if there was no earlier folder to put back
		return err
	}
	return os.RemoveAll(earlier)
}

// writeFile returns the file's line of the checksums.
func writeFile(dir string, file File) (string, error) {
	path := filepath.Join(dir, filepath.FromSlash(file.Name))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	out, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(out, hash), 1<<18)
	if err := errors.Join(file.Write(buffer), buffer.Flush(), out.Close()); err != nil {
		return "", fmt.Errorf("writing %s: %w", file.Name, err)
	}
	return checksumLine(hash.Sum(nil), file.Name), nil
}
