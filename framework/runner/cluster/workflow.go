package cluster

import (
	"context"
	"errors"
	"strconv"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The names by which Temporal knows the workflow and its activities. Change the workflow's with its logic.
const (
	batchWorkflow   = "candlebench.batch.v1"
	jobActivity     = "candlebench.job"
	discardActivity = "candlebench.discard"
	attendActivity  = "candlebench.attend"
	deliverActivity = "candlebench.deliver"
	// jobID starts the ID of a job's activity, which ends with its place in the batch.
	jobID = "job-"
)

const (
	// heartbeat is the time between heartbeats, and so how long a job takes to learn that it is cancelled.
	heartbeat = time.Second
	// lostAfter is the silence after which a machine is taken for lost.
	lostAfter = 8 * time.Second
	// clientGrace is how long a lost client has to come back.
	clientGrace = 20 * time.Second
	maxAttempts = 5
	// longest stands for no time limit, which Temporal does not offer.
	longest = 30 * 24 * time.Hour
)

// batch is a workflow's input.
type batch struct {
	// Session is the prefix of the client's files, and the name of a task queue that only it listens to.
	Session string
	// Jobs names the file of each bundle.
	Jobs []string
}

// delivery tells the client of one bundle's results, or why there are none.
type delivery struct {
	Job             int
	Result, Failure string
}

// runBatch runs on the workers. If the client goes, it stops the jobs and removes the client's files.
func runBatch(ctx workflow.Context, b batch) error {
	attendOptions := workflow.ActivityOptions{
		TaskQueue:              b.Session,
		StartToCloseTimeout:    longest,
		HeartbeatTimeout:       lostAfter,
		ScheduleToStartTimeout: clientGrace,
		RetryPolicy:            &temporal.RetryPolicy{BackoffCoefficient: 1},
	}
	attending := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, attendOptions), attendActivity)
	left := len(b.Jobs)
	jobs, cancel := workflow.WithCancel(ctx)
	for i, name := range b.Jobs {
		workflow.Go(jobs, func(ctx workflow.Context) {
			runJob(ctx, b.Session, i, name)
			left--
		})
	}
	err := workflow.Await(ctx, func() bool { return left == 0 || attending.IsReady() })
	if err != nil || left == 0 {
		return err
	}
	cancel()
	// What this cannot remove is swept up when it is old.
	discarding := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{ScheduleToCloseTimeout: time.Hour})
	_ = workflow.ExecuteActivity(discarding, discardActivity, b.Session).Get(ctx, nil)
	return temporal.NewApplicationError("it lost touch with this machine", "")
}

// runJob has a worker run one bundle of a batch, and then tells the client how it ended.
func runJob(ctx workflow.Context, session string, place int, name string) {
	d := delivery{Job: place}
	running := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:            jobID + strconv.Itoa(place),
		StartToCloseTimeout:   longest,
		HeartbeatTimeout:      lostAfter,
		DisableEagerExecution: true,
		RetryPolicy:           &temporal.RetryPolicy{MaximumAttempts: maxAttempts, BackoffCoefficient: 1.5},
	})
	if err := workflow.ExecuteActivity(running, jobActivity, name).Get(ctx, &d.Result); err != nil {
		d.Failure = reason(err)
	}
	// Delivery is retried for as long as the client attends.
	options := workflow.ActivityOptions{TaskQueue: session, StartToCloseTimeout: lostAfter}
	_ = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), deliverActivity, d).Get(ctx, nil)
}

// reason leaves out what Temporal wraps an error in.
func reason(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	if temporal.IsTimeoutError(err) {
		return "its worker was lost"
	}
	return err.Error()
}

// sendHeartbeats sends an activity's heartbeats until ctx ends.
func sendHeartbeats(ctx context.Context, progress func() float64) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeat):
			activity.RecordHeartbeat(ctx, progress())
		}
	}
}
