package e2e

import (
	"os"
	"testing"
)

func copyFormats(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/formats")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAStoredRecordOpensAndCounts(t *testing.T) {
	t.Parallel()
	dir := copyFormats(t)
	bt := func(args ...string) []string { return append([]string{"env", "BT_RECORD=record-1", "bt"}, args...) }
	wantExit(t, dir, 0, bt("runs"), "skill-only 3.49 7", "skill-only 2.98 4")
	wantExit(t, dir, 0, bt("runs", "diff", "1", "2"), "strategy.k 2 1", "ratios are 2.98 and 3.49")
	wantExit(t, dir, 0, bt("seal", "list", "--json"), `"from": "2011-01-01"`)
	wantExit(t, dir, 0, bt("run", "a.yaml", "--set", "strategy.k=3"), "have had 3 looks", "This is run 3")
	wantExit(t, dir, 0, bt("signal", "a.yaml", "--no-cache"), "Models were fitted", "the last signal was on 2027-01-03")
}

func TestAStoredFrozenModelGivesItsOrders(t *testing.T) {
	t.Parallel()
	wantExit(t, copyFormats(t), 0, []string{"bt", "signal", "model-1.frozen", "--set", "market.synthetic.bars=201"},
		"SYN0002 0.5756 50.0%", "SYN0003 0.5463 50.0%")
}

func TestAStoredJournalIsReviewed(t *testing.T) {
	t.Parallel()
	wantExit(t, copyFormats(t), 0, []string{"bt", "journal", "journal-1", "--set", "market.synthetic.bars=203"},
		"2 signals from 2010-10-11", "Of 8 bars, 0 have since been revised. The model would now change 0 scores")
}

func TestAReleasedRunFolderCanBeCompared(t *testing.T) {
	t.Parallel()
	dir := copyReleased(t, "run")
	wantExit(t, dir, 0, []string{"bt", "runs", "diff", ".", "."}, "Config: the same", "Data - Not known")
}
