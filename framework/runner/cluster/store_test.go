package cluster

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework"
)

func session(letter string) string { return "bt-" + strings.Repeat(letter, 26) + "-" }

func TestStoreRefusesDamageAndSweepsOnlyItsOwnLitter(t *testing.T) {
	dir := t.TempDir()
	s, _ := openStore(t.Context(), dir)
	add := func(name string, age time.Duration) string {
		write(t, filepath.Join(dir, name), "data")
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		return name
	}
	data, old := []byte("data"), 2*abandonedAfter
	kept := []string{
		add(nameOf(session("A")+"0-", data), old), add(nameOf(session("A")+"10-", data), 0), add("bt-notes", old),
	}
	add(nameOf(session("A")+"1-", data), 0)
	add(nameOf(session("B")+"0-", data), old)
	add(nameOf(session("B")+"1-", data)+".draft", old)
	if err := s.discard(t.Context(), session("A")+"1-"); err != nil {
		t.Fatal(err)
	}
	var left []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if !slices.Equal(left, kept) {
		t.Errorf("got %q, want %q", left, kept)
	}
	write(t, filepath.Join(dir, kept[0]), "dato")
	for name, want := range map[string]string{
		kept[0]:         "damaged",
		"bt-notes":      "not the name",
		"../" + kept[1]: "not the name",
	} {
		if _, err := s.get(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestBadStores(t *testing.T) {
	for url, want := range map[string]string{
		"":                                  "needs --store",
		filepath.Join(t.TempDir(), "none"):  "not a folder",
		"s3://bucket/prefix":                "with its server",
		"http://127.0.0.1/":                 "with its server",
		"http://me:hidden@127.0.0.1/bucket": "AWS_ACCESS_KEY_ID",
	} {
		_, err := openStore(t.Context(), url)
		wantInput(t, err, want)
		if err != nil && strings.Contains(err.Error(), "hidden") {
			t.Error("the password was repeated")
		}
	}
}

type countingFolder struct {
	folder
	writes, reads atomic.Int64
}

func (c *countingFolder) write(ctx context.Context, name string, data []byte) error {
	c.writes.Add(1)
	return c.folder.write(ctx, name, data)
}

func (c *countingFolder) read(ctx context.Context, name string) ([]byte, error) {
	c.reads.Add(1)
	return c.folder.read(ctx, name)
}

func TestWhatJobsShareIsUploadedOnce(t *testing.T) {
	medium := &countingFolder{folder: folder(t.TempDir())}
	c := &Client{AnyWorker: true, files: store{medium: medium}, session: session("A")}
	tasks := make([]task, 20)
	for i := range tasks {
		tasks[i] = task{job: job{Kind: scoring, Seed: uint64(i)}, samples: examples(1, 9)}
	}
	tasks[0].samples.Table = &framework.Table{Layout: table.Layout, Values: slices.Clone(table.Values)}
	bundles, _ := bundle(tasks)
	for _, list := range []string{"1-", "2-"} {
		(&uploader{runner: runner{client: c}, prefix: c.session + list}).store(t.Context(), bundles)
	}
	if got := medium.writes.Load(); got != 1+2*(1+20) {
		t.Errorf("got %d writes, want one table and, for each list, its samples and jobs", got)
	}
}
