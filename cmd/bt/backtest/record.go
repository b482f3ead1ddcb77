package backtest

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/candlebench/candlebench/framework/result/record"
)

// OpenRecord finds the record: in the folder BT_RECORD, or else in the user's data folder.
// It is nil if BT_RECORD is off.
func OpenRecord() *record.Record {
	dir := os.Getenv("BT_RECORD")
	if dir == "off" {
		return nil
	}
	// With no home there is no data folder, and the record goes beside the runs.
	return &record.Record{Dir: cmp.Or(dir, filepath.Join(cmp.Or(userDataDir(), "runs"), "candlebench"))}
}

func userDataDir() string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		dir, _ := os.UserConfigDir() // They keep settings and data together.
		return dir
	}
	if home, err := os.UserHomeDir(); err == nil && os.Getenv("XDG_DATA_HOME") == "" {
		return filepath.Join(home, ".local", "share")
	}
	return os.Getenv("XDG_DATA_HOME")
}

// NoteFolder tells the record where a run was saved. It does nothing for a run that is not there.
func NoteFolder(id uint64, dir string) error {
	r := OpenRecord()
	if r == nil || id == 0 {
		return nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	return r.Amend(id, func(run *record.Run) { run.Out = dir })
}
