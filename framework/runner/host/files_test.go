package host

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyTheFilesOfRunsThatHaveEndedAreSwept(t *testing.T) {
	dir := t.TempDir()
	const month = 30 * 24 * time.Hour
	files := []struct {
		name  string
		age   time.Duration
		stays bool
	}{
		{fmt.Sprintf("%s%d-1", payloadPrefix(), os.Getpid()), 0, true},
		{fmt.Sprintf("%s%d-1", payloadPrefix(), math.MaxInt32), 0, false},
		{fmt.Sprintf("job-elsewhere-%d-1", math.MaxInt32), time.Hour, true},
		{"job-elsewhere-1-1", month, false},
		{"notes", month, true},
	}
	for _, f := range files {
		path, written := filepath.Join(dir, f.name), time.Now().Add(-f.age)
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, written, written) != nil {
			t.Fatal("cannot write", path)
		}
	}
	Sweep(dir)
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(dir, f.name)); (err == nil) != f.stays {
			t.Errorf("%s should stay: %v; %v", f.name, f.stays, err)
		}
	}
}
