package cluster

import "slices"

// A bundle is the jobs that a worker takes together, as one activity. On the CPU each job is a bundle of its own.
// On a GPU many small fits share launches, so a bundle has up to gpuBundleJobs of one family.

// gpuBundleJobs is about the processors of a large card.
const gpuBundleJobs = 132

// bundle keeps the order of the tasks.
func bundle(tasks []task) (onCPU, onGPU [][]task) {
	var families []string
	byFamily := map[string][]task{}
	for _, t := range tasks {
		if !t.usesGPU() {
			onCPU = append(onCPU, []task{t})
			continue
		}
		family := familyOf(t.Model)
		if byFamily[family] == nil {
			families = append(families, family)
		}
		byFamily[family] = append(byFamily[family], t)
	}
	for _, family := range families {
		// Equal bundles leave no card with only a few jobs.
		jobs := len(byFamily[family])
		size := ceil(jobs, ceil(jobs, gpuBundleJobs))
		onGPU = slices.AppendSeq(onGPU, slices.Chunk(byFamily[family], size))
	}
	return onCPU, onGPU
}

func ceil(a, b int) int { return (a + b - 1) / b }

// storedBundle is tasks whose jobs are in a file of the store.
type storedBundle struct {
	name  string
	tasks []task
}

func (b storedBundle) fail(err error) {
	for _, t := range b.tasks {
		t.finish(result{}, err)
	}
}

func (b storedBundle) progress(done float64) {
	for _, t := range b.tasks {
		t.progress(done)
	}
}
