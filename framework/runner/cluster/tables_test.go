package cluster

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
)

func upload(t *testing.T, files store, values []float32) (storedTable, error) {
	u := &uploader{runner: runner{client: &Client{files: files, session: session("A")}}}
	return u.table(t.Context(), &framework.Table{Values: values})
}

func TestATableIsDownloadedOnceAndDroppedWhenIdle(t *testing.T) {
	medium := &countingFolder{folder: folder(t.TempDir())}
	files := store{medium: medium}
	stored, _ := upload(t, files, table.Values)
	var tables tableCache
	var jobs sync.WaitGroup
	for range 20 {
		jobs.Go(func() {
			values, release, err := tables.borrow(t.Context(), files, stored)
			if err != nil || !slices.Equal(values, table.Values) {
				t.Error(values, err)
			}
			release()
		})
	}
	jobs.Wait()
	tables.tables[stored.key()].used = time.Now().Add(-idleTime)
	tables.trim(idleTime)
	if medium.reads.Load() != 1 || len(tables.tables) != 0 {
		t.Errorf("%d downloads, and %d tables kept", medium.reads.Load(), len(tables.tables))
	}
}

func TestALargeTableGoesInPartsFromFileToFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("tables are kept in files only on Unix")
	}
	t.Setenv("BT_MEMORY", "1MB")
	arena := large.Scratch{Dir: t.TempDir()}.NewArena()
	defer arena.Free()
	sent := large.In[float32](arena, 2*partBytes/4+5)
	for i := 0; i < len(sent); i += 1000 {
		sent[i] = float32(i)
	}
	dir := folder(t.TempDir())
	files := store{medium: dir}
	stored, err := upload(t, files, sent)
	if err != nil || len(stored.Parts) != 3 {
		t.Fatal(stored, err)
	}
	tables := tableCache{scratchDir: t.TempDir()}
	got, release, err := tables.borrow(t.Context(), files, stored)
	if err != nil || !large.InFile(got) || !slices.Equal(got, sent) {
		t.Fatalf("the table is not in a file, or has changed, or gave %v", err)
	}
	release()
	tables.trim(0)

	write(t, dir.path(stored.Parts[2]), strings.Repeat("x", 20))
	_, _, err = tables.borrow(t.Context(), files, stored)
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged part gave %v", err)
	}
}

// fullFolder takes no more files.
type fullFolder struct{ folder }

func (f fullFolder) write(_ context.Context, name string, _ []byte) error {
	return &os.PathError{Op: "write", Path: f.path(name), Err: syscall.ENOSPC}
}

func TestAFullStoreSaysSo(t *testing.T) {
	_, err := upload(t, store{medium: fullFolder{}, url: "shared"}, table.Values)
	wantInput(t, err, "the disk of the store shared is full")
}
