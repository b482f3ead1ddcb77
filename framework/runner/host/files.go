package host

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unsafe"

	processes "github.com/shirou/gopsutil/v4/process"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// This file hands a large fit its examples in a file, which the plugin maps. The file holds what would have been sent,
// and so no row that the job may not see. Jobs with the same examples share one.

// leastInFile is the size from which a payload goes in a file, when memory is plentiful.
const leastInFile = 256 << 20

// examplesID tells one fit's examples from another's by where they lie.
type examplesID struct {
	table             *framework.Table
	train, validation listID
}

type listID struct {
	rows    *int32
	classes *uint8
	n       int
}

func idOf(data framework.Training) examplesID {
	of := func(e framework.Examples) listID {
		return listID{unsafe.SliceData(e.Rows), unsafe.SliceData(e.Classes), e.Len()}
	}
	return examplesID{data.Train.Table, of(data.Train), of(data.Validation)}
}

// payloadFiles has the files of one list of jobs.
type payloadFiles struct {
	scratch large.Scratch
	files   map[examplesID]*payloadFile
}

type payloadFile struct {
	mutex sync.Mutex
	// users counts the jobs that have yet to end.
	users int
	path  string
}

func (h *Host) newPayloadFiles(jobs []framework.FitJob) payloadFiles {
	p := payloadFiles{
		scratch: large.Scratch{Dir: h.scratchDir, Least: min(leastInFile, large.FreeMemory()/16)},
		files:   map[examplesID]*payloadFile{},
	}
	for _, job := range jobs {
		id := idOf(job.Data)
		if p.files[id] == nil {
			p.files[id] = new(payloadFile)
		}
		p.files[id].users++
	}
	return p
}

// pathOf writes a payload, unless another job has.
func (p payloadFiles) pathOf(data framework.Training, payload *protocol.PayloadBuilder) (string, error) {
	f := p.files[idOf(data)]
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.path != "" {
		return f.path, nil
	}
	Sweep(p.scratch.Dir)
	if err := p.scratch.CheckSpace(int64(payload.Size())); err != nil {
		return "", err
	}
	path := filepath.Join(p.scratch.Dir, fmt.Sprintf("%s%d-%d", payloadPrefix(), os.Getpid(), rand.Uint64()))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err == nil {
		_, err = payload.WriteTo(file)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		_ = os.Remove(path)
		return "", p.scratch.Explain(int64(payload.Size()), err)
	}
	f.path = path
	return path, nil
}

// release is called as each job ends.
func (p payloadFiles) release(data framework.Training) {
	f := p.files[idOf(data)]
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.users--
	if f.users == 0 {
		f.remove()
	}
}

// close removes what jobs that never ran have left.
func (p payloadFiles) close() {
	for _, f := range p.files {
		f.remove()
	}
}

func (f *payloadFile) remove() {
	if f.path != "" {
		_ = os.Remove(f.path) // Otherwise a later sweep will.
		f.path = ""
	}
}

// payloadPrefix names the machine, since only its own processes can be looked up.
func payloadPrefix() string {
	machine, _ := os.Hostname()
	return fmt.Sprintf("job-%x-", framework.Seed(machine))
}

// Sweep removes the files that killed runs have left in a scratch folder.
func Sweep(dir string) {
	const longestFit = 7 * 24 * time.Hour
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), "job-") {
			continue
		}
		isLeft := time.Since(info.ModTime()) > longestFit
		var owner int32
		if _, err := fmt.Sscanf(entry.Name(), payloadPrefix()+"%d-", &owner); err == nil {
			alive, err := processes.PidExists(owner)
			isLeft = isLeft || err == nil && !alive
		}
		if isLeft {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
