package terminal

import (
	"strings"
	"testing"
	"time"
)

func TestEventsAreLinesOfJSONEvenInATerminal(t *testing.T) {
	var out strings.Builder
	now := time.Unix(0, 0)
	c := &Console{Events: true, out: &out, width: 80, now: func() time.Time { return now }}
	c.Stage("Training")
	c.Progress(0.05)
	now = now.Add(8 * time.Second)
	c.Progress(0.25)
	c.Progress(0.26) // too soon to send
	c.Warn("two\nlines")
	c.Log("mine", "odd\x1b[2J")
	c.Saved("out-failed", "out was kept")
	c.Close()
	const want = `{"event":"stage","text":"Training"}
{"event":"progress","text":"Training","done":0.05}
{"event":"progress","text":"Training","done":0.25,"seconds_left":30}
{"event":"warning","text":"two\nlines"}
{"event":"log","text":"odd` + "\uFFFD" + `[2J","source":"mine"}
{"event":"warning","text":"out was kept"}
{"event":"saved","text":"out-failed"}
`
	if out.String() != want {
		t.Errorf("got %s", out.String())
	}
}
