package runfolder

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/candlebench/candlebench/framework"
)

// resultName matches every file that a folder of results can have. A comparison has a subfolder for each market.
var resultName = regexp.MustCompile(`^([\pL\pN_-]+/)?(figures/[^/\\]+\.svg|report\.html|(config|winner)\.yaml|` +
	`(summary|details)\.json|predictions\.parquet|(equity|trades|repairs|factors)\.csv)$`)

// systemNames are what a system puts in a folder, or at the top of a disk. They are left where they are.
var systemNames = []string{
	"lost+found", ".DS_Store", ".fseventsd", ".Spotlight-V100", ".Trashes", "System Volume Information", "$RECYCLE.BIN",
}

// CheckTarget refuses a folder that cannot be written, or that holds anything but an earlier run's unchanged files.
// It first clears up after any run that was killed while writing there.
func CheckTarget(dir string) error {
	target := followLinks(dir)
	err := CheckWritable(target)
	if err != nil {
		return err
	}
	sweep(filepath.Dir(target))
	if !exists(target) {
		return nil
	}
	// Another run may begin to move its files in during the first look.
	for range 2 {
		err = awaitOthers(target)
		if err != nil {
			return err
		}
		err = checkContents(dir)
		if err == nil {
			break
		}
	}
	return err
}

// CheckWritable makes sure that a folder can be written, or else made. It leaves nothing behind.
func CheckWritable(dir string) error {
	nearest := followLinks(dir)
	_, err := os.ReadDir(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		_, err = os.Stat(nearest)
	}
	if err == nil {
		var trial *draft
		trial, err = newDraft(nearest)
		if err == nil {
			trial.discard()
			return nil
		}
	}
	var cause syscall.Errno
	if errors.As(err, &cause) {
		err = cause // without the name of the trial, which means nothing to the user
	}
	return framework.Inputf("cannot write results to %s: %v; give --out a new folder that you can write to", dir, err)
}

// followLinks also follows a link to a folder that has yet to be made.
func followLinks(dir string) string {
	const mostLinks = 40
	for range mostLinks {
		resolved, err := filepath.EvalSymlinks(dir)
		if err == nil {
			return resolved
		}
		dir = filepath.Clean(dir)
		if dir == filepath.Dir(dir) {
			break
		}
		parent := followLinks(filepath.Dir(dir))
		dir = filepath.Join(parent, filepath.Base(dir))
		next, err := os.Readlink(dir)
		_, failure := os.Stat(dir)
		if err != nil || !errors.Is(failure, fs.ErrNotExist) {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(parent, next)
		}
		dir = next
	}
	return dir
}

func checkContents(dir string) error {
	listed := readList(dir)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		isSpared := slices.Contains(systemNames, entry.Name()) || entry.IsDir() && draftName.MatchString(name)
		switch {
		case isSpared && entry.IsDir():
			return fs.SkipDir
		case isSpared, name == checksums:
			return nil
		case entry.IsDir() && strings.Contains(listed, "  "+name+"/"):
			return nil
		case entry.Type().IsRegular() && resultName.MatchString(name) && isListed(dir, name, listed):
			return nil
		}
		return framework.Inputf("--out %s holds %s, which bt did not write or which has been changed; "+
			"name a new folder, or move that file", dir, name)
	})
	if err == nil && exists(filepath.Join(dir, checksums)) && ownList(dir) == "" {
		return framework.Inputf("--out %s has a %s that is not a whole run's; name a new folder", dir, checksums)
	}
	return err
}

// ownList returns a folder's checksums if bt wrote them. Anyone can run sha256sum, so the list must name only
// files of results, and one of them must be a summary of ours.
func ownList(dir string) string {
	listed := readList(dir)
	names := namesIn(listed)
	_, isRun := readOutcome(dir)
	if !isRun || !slices.Contains(names, summaryName) || len(names) != strings.Count(listed, "\n") {
		return ""
	}
	return listed
}

// readList is empty if there is no list, and then no file is ours.
func readList(dir string) string {
	listed, _ := os.ReadFile(filepath.Join(dir, checksums))
	return string(listed)
}

// namesIn returns the files of results that a list of checksums names.
func namesIn(listed string) (names []string) {
	for line := range strings.Lines(listed) {
		_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		if resultName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// readOutcome reports whether any model failed in a folder's run, and whether it has a summary of ours at all.
func readOutcome(dir string) (failed, isRun bool) {
	var summary struct {
		Format                                  int
		Version, Caveats, Data, Seconds, Failed json.RawMessage
	}
	text, err := os.ReadFile(filepath.Join(dir, summaryName))
	if err != nil || json.Unmarshal(text, &summary) != nil {
		return false, false
	}
	hasHeader := summary.Version != nil && summary.Caveats != nil && summary.Data != nil && summary.Seconds != nil
	return summary.Failed != nil, summary.Format > 0 && hasHeader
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
