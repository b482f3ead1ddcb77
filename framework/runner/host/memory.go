package host

import "github.com/candlebench/candlebench/framework"

// processBytes is what a plugin takes before it has a job.
const processBytes = 64 << 20

// tableBytes is about the size of the rows that n samples need. Their windows mostly overlap.
func tableBytes(table *framework.Table, n int) int64 {
	return 4 * min(int64(n)*int64(table.Width()), int64(len(table.Values)))
}

// footprint estimates a plugin's peak for a job on n samples: its copy of their rows, and as much again to work in,
// unless it maps them; what the model needs; and the process itself.
func footprint(info framework.ModelInfo, table *framework.Table, n int, mapped bool) int64 {
	const perSample = 32
	if table == nil {
		return processBytes
	}
	bytes := processBytes + info.WorkingBytes(table.Layout, n)
	if !mapped {
		bytes += 2*tableBytes(table, n) + int64(n)*perSample
	}
	return bytes
}

// affordable is how many of the largest job can run at once. One always does. Past a few gigabytes for each core, jobs
// only wait on memory together, so they take turns with more threads.
func affordable(workers int, free, largest int64) int {
	const mostForACore = 2 << 30
	budget := min(free/10*9, int64(workers)*mostForACore)
	return int(max(1, min(int64(workers), budget/max(1, largest))))
}
