package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
)

// quietLimit is how long jobs may wait with no worker at any of them before the user is told.
const quietLimit = 5 * time.Second

// inbox takes a workflow's deliveries until its context ends.
type inbox struct {
	ctx        context.Context
	deliveries chan delivery
}

func (c *Client) inboxOf(ctx context.Context) (inbox, bool) {
	found, _ := c.inboxes.Load(activity.GetInfo(ctx).WorkflowExecution.ID)
	box, ok := found.(inbox)
	return box, ok
}

// attend is the activity whose heartbeats tell a workflow that its results are still wanted.
func (c *Client) attend(ctx context.Context) error {
	box, ok := c.inboxOf(ctx)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(box.ctx, cancel)()
	sendHeartbeats(ctx, func() float64 { return 0 })
	return ctx.Err()
}

func (c *Client) deliver(ctx context.Context, d delivery) error {
	if box, ok := c.inboxOf(ctx); ok {
		select {
		case box.deliveries <- d:
		case <-box.ctx.Done():
		}
	}
	return nil
}

// runBatch ends every task, one way or another.
func (c *Client) runBatch(ctx context.Context, queue string, bundles []storedBundle) {
	open := map[int]storedBundle{}
	var names []string
	for i, b := range bundles {
		open[i] = b
		names = append(names, b.name)
	}
	id := c.session + rand.Text()
	err := c.follow(ctx, id, queue, names, open)
	if len(open) == 0 {
		return
	}
	c.tables.forget()
	// Unlike cancelling, this needs no worker. If it fails, the workflow finds itself unattended.
	tidying, cancel := context.WithTimeout(context.Background(), tidyLimit)
	defer cancel()
	_ = c.server.TerminateWorkflow(tidying, id, "", "its client stopped waiting")
	for _, b := range open {
		b.fail(cmp.Or(ctx.Err(), fmt.Errorf("the cluster did not finish the job: %s", reason(err))))
	}
}

// follow starts a workflow, and removes bundles from open as they end. It returns why any are left.
func (c *Client) follow(ctx context.Context, id, queue string, names []string, open map[int]storedBundle) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	box := inbox{ctx, make(chan delivery, len(names))}
	c.inboxes.Store(id, box)
	defer c.inboxes.Delete(id)
	options := client.StartWorkflowOptions{
		ID: id, TaskQueue: queue, WorkflowExecutionTimeout: longest, WorkflowTaskTimeout: lostAfter,
	}
	run, err := c.server.ExecuteWorkflow(ctx, options, batchWorkflow, batch{Session: c.session, Jobs: names})
	if err != nil {
		return err
	}
	c.active.Store(new(time.Now()))
	ended := make(chan error, 1)
	go func() { ended <- run.Get(ctx, nil) }()
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case d := <-box.deliveries:
			c.receive(ctx, d, open)
		case <-ticker.C:
			if len(open) == 0 {
				return nil
			}
			c.watch(ctx, id, queue, open)
		case err := <-ended:
			for len(box.deliveries) > 0 {
				c.receive(ctx, <-box.deliveries, open)
			}
			return cmp.Or(err, fmt.Errorf("workflow %s ended early", id))
		}
	}
}

// receive ignores a delivery that is repeated.
func (c *Client) receive(ctx context.Context, d delivery, open map[int]storedBundle) {
	b, ok := open[d.Job]
	if !ok {
		return
	}
	delete(open, d.Job)
	c.active.Store(new(time.Now()))
	if d.Failure != "" {
		b.fail(fmt.Errorf("the cluster gave up on the job after %d attempts: %s", maxAttempts, d.Failure))
		return
	}
	var got []result
	err := c.files.decode(ctx, d.Result, &got)
	if err == nil && len(got) != len(b.tasks) {
		err = fmt.Errorf("a worker gave %d results for %d jobs", len(got), len(b.tasks))
	}
	if err != nil {
		b.fail(err)
		return
	}
	for i, t := range b.tasks {
		c.loads.add(t.Model, got[i])
		t.finish(got[i], nil)
	}
}

// watch passes on the progress in the jobs' heartbeats, and says why there is none.
func (c *Client) watch(ctx context.Context, id, queue string, open map[int]storedBundle) {
	state, err := c.server.DescribeWorkflow(ctx, id, "")
	if err != nil {
		if ctx.Err() == nil {
			c.warnOnce(fmt.Sprintf("Temporal at %s is not answering.", c.options.Address))
		}
		return
	}
	for _, pending := range state.RawResponse.GetPendingActivities() {
		number, isJob := strings.CutPrefix(pending.ActivityId, jobID)
		place, _ := strconv.Atoi(number)
		b, isOpen := open[place]
		if !isJob || !isOpen {
			continue
		}
		if failure := pending.LastFailure; failure.GetTimeoutFailureInfo() != nil {
			c.warnOnce("A worker was lost, and its jobs go to the others.")
		} else if failure != nil {
			c.warnOnce(fmt.Sprintf("A job is being tried again: %s.", failure.Message))
		}
		if pending.State == enums.PENDING_ACTIVITY_STATE_STARTED {
			c.active.Store(new(time.Now()))
			var done float64
			err := converter.GetDefaultDataConverter().FromPayloads(pending.HeartbeatDetails, &done)
			if err == nil && done > 0 && done < 1 {
				b.progress(done)
			}
		}
	}
	if time.Since(*c.active.Load()) > quietLimit {
		c.warnOnce(fmt.Sprintf("No worker is free on the queue %q of the namespace %q, so the jobs are waiting. "+
			"Start one with: %s", queue, c.options.Namespace, c.options.workerCommand(queue)))
	}
}
