package cluster

import (
	"context"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/candlebench/candlebench/framework"
)

// Probe implements framework.Prober: a worker that has a GPU checks each model there.
func (r runner) Probe(ctx context.Context, probes []framework.Probe) []framework.ProbeResult {
	results := make([]framework.ProbeResult, len(probes))
	if err := r.client.findGPUWorker(ctx); err != nil {
		return slices.Repeat([]framework.ProbeResult{{Err: err}}, len(probes))
	}
	tasks := make([]task, len(probes))
	for i, probe := range probes {
		tasks[i].job = job{Kind: probing, Model: probe.Model, Layout: probe.Layout}
		tasks[i].end = func(got result, err error) { results[i] = framework.ProbeResult{GPU: got.GPU, Err: err} }
	}
	r.run(ctx, tasks, nil)
	return results
}

// findGPUWorker gives one that is starting a few seconds to appear. A busy one is found too, since it still asks for
// workflows. So is one that left in the last few minutes, and then the jobs wait.
func (c *Client) findGPUWorker(ctx context.Context) error {
	queue := c.options.gpuQueue()
	for began := time.Now(); time.Since(began) < quietLimit; time.Sleep(heartbeat / 5) {
		state, err := c.server.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
		// If the server will not say, the jobs wait for a worker as any others do.
		if err != nil || len(state.Pollers) > 0 {
			return ctx.Err()
		}
	}
	return framework.Inputf("no worker on the queue %q has a GPU; start one with: %s",
		c.options.Queue, c.options.workerCommand(queue))
}
