// Package report turns a folder of results into a page and its figures. It reads nothing but the folder's files,
// so that a report can be rebuilt exactly.
package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// Page is the name of the report in its folder.
const Page = "report.html"

const summaryFile = "summary.json"

var errNoReport = errors.New("results of its kind have none")

// reader gives a file of a folder of results.
type reader func(name string) ([]byte, error)

// Saved says where a folder of results was written.
type Saved struct {
	Dir       string
	HasReport bool
	// Notice is empty unless a model failed, and the folder was written beside the run that it was to replace.
	Notice string
}

// Save writes a folder of results, with a report if its kind has one. Dir and replace are as for runfolder.Write.
func Save(ctx context.Context, dir string, replace bool, files []runfolder.File) (Saved, error) {
	report, err := build(readerOf(files))
	if err != nil && !errors.Is(err, errNoReport) {
		return Saved{}, err
	}
	saved := Saved{HasReport: err == nil}
	saved.Dir, err = runfolder.Write(ctx, dir, replace, slices.Concat(files, report))
	if err == nil && replace && saved.Dir != dir {
		const notice = "A model failed, so the earlier run in %s is kept. This one is in %s"
		saved.Notice = fmt.Sprintf(notice, dir, saved.Dir)
	}
	return saved, err
}

// readerOf reads files that are not yet on disk.
func readerOf(files []runfolder.File) reader {
	return func(name string) ([]byte, error) {
		at := slices.IndexFunc(files, func(file runfolder.File) bool { return file.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		var text bytes.Buffer
		err := files[at].Write(&text)
		return text.Bytes(), err
	}
}

// Rebuild writes a folder's report again.
func Rebuild(dir string) error {
	dir = runfolder.Owner(dir)
	files, err := build(func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) })
	if err != nil {
		return framework.Inputf("cannot make a report of %s: %w; name a folder that bt run, search, "+
			"compare, patterns or factors wrote", dir, err)
	}
	return runfolder.Amend(dir, files)
}

func (read reader) decode(name string, into any) error {
	text, err := read(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

func build(read reader) ([]runfolder.File, error) {
	var kind struct {
		Format                              int
		Markets, Patterns, Factors, Verdict json.RawMessage
	}
	if err := read.decode(summaryFile, &kind); err != nil {
		return nil, err
	}
	switch {
	case kind.Format != result.Format:
		return nil, fmt.Errorf("%s has format %d, and this bt reads format %d", summaryFile, kind.Format, result.Format)
	case kind.Markets != nil:
		return buildComparison(read)
	case kind.Patterns != nil:
		var s study
		if err := read.decode(summaryFile, &s.Patterns); err != nil {
			return nil, err
		}
		return s.page().files("")
	case kind.Factors != nil:
		return buildFactorStudy(read)
	case kind.Verdict == nil:
		return nil, errNoReport
	}
	r, err := readRun(read, "")
	if err != nil {
		return nil, err
	}
	return r.page().files("")
}

// buildComparison also makes each market's own report.
func buildComparison(read reader) (files []runfolder.File, err error) {
	var c comparison
	if err := read.decode(summaryFile, &c.Comparison); err != nil {
		return nil, err
	}
	for _, market := range c.Markets {
		r, err := readRun(read, marketFolder(market.Name))
		if err != nil {
			return nil, err
		}
		r.compared = true
		p := r.page()
		p.Market = market.Name
		p.Comparison = c.Name
		own, err := p.files(marketFolder(market.Name))
		if err != nil {
			return nil, err
		}
		c.runs = append(c.runs, r)
		files = append(files, own...)
	}
	if len(c.runs) == 0 {
		return nil, fmt.Errorf("%s lists no markets", summaryFile)
	}
	own, err := c.page().files("")
	return append(files, own...), err
}

func marketFolder(name string) string { return runfolder.SafeName(name) + "/" }
