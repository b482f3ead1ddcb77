package cluster

import (
	"syscall"
	"testing"
)

// A limit on the size of this process's files stands in for a full disk, so the test cannot be parallel.
func TestAWorkerWithNoRoomForATableSaysSoBeforeItDownloads(t *testing.T) {
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1e9, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }()
	tables := tableCache{scratchDir: t.TempDir()}
	_, _, err := tables.borrow(t.Context(), store{}, storedTable{Parts: []string{"unread"}, Bytes: 15e9})
	wantInput(t, err, "has no room for 15")
}
