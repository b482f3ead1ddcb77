// Package frozen is the file that bt freeze writes: fitted models, and all else that it takes to trade them.
//
// It is a zip archive of about.json, config.yaml and model.gob.
package frozen

import (
	"archive/zip"
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/atomicfile"
	"github.com/candlebench/candlebench/framework/judge/live"
	"github.com/candlebench/candlebench/framework/result"
)

// Format is the version of the file's layout. The gob holds the types below by the names of their fields.
const Format = 1

// maxBytes is the limit on each part of the file.
const maxBytes = 4 << 30

// File is a frozen model.
type File struct {
	About
	// Config is the recipe, with each search replaced by what its last fold chose.
	Config []byte
	Model
}

// About is the part that a person can read.
type About struct {
	Format int `json:"format"`
	// ID is the same for the same recipe and fits.
	ID string `json:"id"`
	// Name is the model to follow.
	Name   string        `json:"model"`
	Frozen time.Time     `json:"frozen"`
	Inputs result.Inputs `json:"inputs"`
	// Pinned has the code of each plugin that is not built in.
	Pinned map[string]string `json:"pinned"`
	// Data is the bars that there were. The test began at TestFrom, and the frozen fits are those of the fold that
	// began at FitFrom.
	Data     result.Period  `json:"data"`
	TestFrom framework.Time `json:"test_from"`
	FitFrom  framework.Time `json:"fit_from"`
	// Bars is how many it takes to make one date's scores. It is 0 if Endless names an input that needs them all.
	Bars    int    `json:"bars"`
	Endless string `json:"endless,omitempty"`
	// StrategyBars is how many dates of scores the strategy remembers.
	StrategyBars int `json:"strategy_bars"`
}

// Model is what was fitted, and what it has said so far.
type Model struct {
	// Members are the models that are trained.
	Members []Member
	// Weights are those of a weighted ensemble.
	Weights []float64
	// Cut is the threshold, unless earlier scores set that afresh on each date.
	Cut Cut
	// Foreseen is the horizon of the label.
	Foreseen int
	// Past has the scores up to the last of Data, for strategies and thresholds that remember them.
	Past    []Date
	Symbols []string
	// Baseline is what the backtest says to expect.
	Baseline live.Baseline
}

// Member is one trained model.
type Member struct {
	Name string
	// States has the fit of each seed.
	States  [][]byte
	Scaling *framework.Scaling
	// Witness is a few samples, and Scores what the first seed said of them. They show whether it still scores alike.
	// Their Names and Categories are the numbering that it was trained with.
	Witness framework.Samples
	Scores  []float64
}

// Cut is a threshold. Strict leaves out the scores that tie with it.
type Cut struct {
	Alpha  float64
	Strict bool
}

// Date is one date's scores. Its Symbols are places in those of the Model.
type Date struct {
	Time    framework.Time
	Symbols []int32
	Scores  []float64
	Cut     Cut
}

const aboutName, configName, modelName = "about.json", "config.yaml", "model.gob"

// Is reports whether a file is an archive, and so no config.
func Is(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return string(start) == "PK\x03\x04"
}

// CheckTarget refuses to replace anything but a frozen model.
func CheckTarget(path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	archive, err := zip.OpenReader(path)
	if err == nil {
		defer archive.Close()
		_, err = fs.Stat(archive, modelName)
	}
	if err != nil {
		return framework.Inputf("%s is there already, and is not a frozen model; choose another name", path)
	}
	return nil
}

// Write saves the file whole, or not at all.
func (f *File) Write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	about, err := json.MarshalIndent(f.About, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Stream(path, atomicfile.Options{Perm: 0o666, Sync: true}, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		// Weights and scores hardly compress.
		add := func(name string, write func(io.Writer) error) error {
			part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: f.Frozen})
			if err != nil {
				return err
			}
			return write(part)
		}
		text := func(text []byte) func(io.Writer) error {
			return func(w io.Writer) error {
				_, err := w.Write(text)
				return err
			}
		}
		return errors.Join(
			add(aboutName, text(about)),
			add(configName, text(f.Config)),
			add(modelName, func(w io.Writer) error { return gob.NewEncoder(w).Encode(f.Model) }),
			archive.Close(),
		)
	})
}

// Read opens a file of this format, or an earlier one.
func Read(path string) (*File, error) {
	f := new(File)
	archive, err := zip.OpenReader(path)
	if err == nil {
		defer archive.Close()
		err = f.read(archive)
	}
	if f.Format > Format {
		return nil,
			framework.Inputf("%s has format %d, and this bt reads format %d; upgrade bt", path, f.Format, Format)
	}
	if err != nil {
		return nil,
			framework.Inputf("%s is not a whole frozen model (%w); restore it, or run bt freeze again", path, err)
	}
	return f, nil
}

func (f *File) read(archive *zip.ReadCloser) error {
	for _, part := range archive.File {
		if part.UncompressedSize64 > maxBytes {
			return fmt.Errorf("its %s is larger than the limit of %d bytes", part.Name, uint64(maxBytes))
		}
	}
	about, err := fs.ReadFile(archive, aboutName)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(about, &f.About); err != nil {
		return err
	}
	f.Config, err = fs.ReadFile(archive, configName)
	if err != nil {
		return err
	}
	// Reading it to its end checks its sum before any of it is believed.
	model, err := fs.ReadFile(archive, modelName)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(model)).Decode(&f.Model)
}
