package terminal

import (
	"strings"
	"testing"
	"time"
)

func TestProgressGivesTheTimeLeft(t *testing.T) {
	for width, want := range map[int]string{
		0: "Training\nTraining 25%, about 30s left\nwarning: odd\uFFFD[2J\n",
		80: "\r\x1b[KTraining\r\x1b[KTraining █████░░░░░░░░░░░░░░░ 25%, about 30s left\r\x1b[Kwarning: " +
			"odd\uFFFD[2J\n\r\x1b[K",
	} {
		var out strings.Builder
		now := time.Unix(0, 0)
		c := &Console{out: &out, width: width, now: func() time.Time { return now }}
		c.Stage("Training")
		c.Progress(0.05)
		now = now.Add(8 * time.Second)
		c.Progress(0.25)
		c.Progress(0.26) // too soon to show
		c.Warn("odd\x1b[2J")
		c.Close()
		if out.String() != want {
			t.Errorf("width %d: got %q", width, out.String())
		}
	}
}

func TestTheTimeLeftLeavesOutTheStart(t *testing.T) {
	at := func(seconds int) time.Time { return time.Unix(int64(1000+seconds), 0) }
	var slow, cached pace
	for _, step := range []struct {
		pace    *pace
		seconds int
		done    float64
		want    time.Duration
	}{
		{&slow, 5, 0.0002, 0},
		{&slow, 10, 0.0052, 0},
		{&slow, 35, 0.0302, 970 * time.Second},
		{&cached, 0, 0.1, 0},
		{&cached, 0, 0.8, 0},
		{&cached, 100, 0.81, 1900 * time.Second},
	} {
		if got, known := step.pace.left(at(step.seconds), step.done); got != step.want || known != (got > 0) {
			t.Errorf("%v done after %d s: got %v, %v", step.done, step.seconds, got, known)
		}
	}
}
