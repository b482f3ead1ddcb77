// Package terminal is what bt shows in a terminal: progress while it works, and then tables of results.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

// Console shows progress and warnings: on one line that is redrawn in a terminal, and in plain lines elsewhere.
type Console struct {
	// Events makes it write lines of JSON instead, for a program to read.
	Events bool

	out io.Writer
	// width is that of the terminal, or 0 if there is none.
	width int
	now   func() time.Time

	mutex sync.Mutex
	stage string
	pace  pace
	shown time.Time
}

// NewConsole writes to out, and finds whether that is a terminal.
func NewConsole(out *os.File) *Console {
	c := &Console{out: out, now: time.Now}
	if os.Getenv("TERM") != "dumb" {
		width, _, _ := term.GetSize(int(out.Fd())) // fails unless out is a terminal
		c.width = max(width, 0)
	}
	return c
}

// Stage implements experiment.Observer.
func (c *Console) Stage(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stage = name
	c.pace = pace{}
	if c.Events {
		c.emit(event{Kind: "stage", Text: name})
		return
	}
	c.show(name)
}

// Progress implements experiment.Observer.
func (c *Console) Progress(done float64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	interval := 5 * time.Second
	if c.width > 0 || c.Events {
		interval = 100 * time.Millisecond
	}
	if done <= 0 {
		return
	}
	done = min(done, 1)
	left, known := c.pace.left(c.now(), done)
	if c.now().Sub(c.shown) < interval {
		return
	}
	if c.Events {
		progress := event{Kind: "progress", Text: c.stage, Done: done}
		if known {
			progress.SecondsLeft = new(left.Seconds())
		}
		c.shown = c.now()
		c.emit(progress)
		return
	}
	bar := ""
	if c.width > 0 {
		const cells = 20
		filled := int(done * cells)
		bar = " " + strings.Repeat("█", filled) + strings.Repeat("░", cells-filled)
	}
	line := fmt.Sprintf("%s%s %.0f%%", c.stage, bar, 100*done)
	if known {
		line += fmt.Sprintf(", about %v left", left)
	}
	c.show(line)
}

func (c *Console) show(line string) {
	c.shown = c.now()
	if c.width == 0 {
		fmt.Fprintln(c.out, Printable(line))
		return
	}
	fmt.Fprint(c.out, eraseLine, text.Trim(Printable(line), c.width-1))
}

const eraseLine = "\r\x1b[K"

// Warn implements experiment.Observer.
func (c *Console) Warn(message string) {
	c.tell(event{Kind: "warning", Text: message}, "warning: "+message)
}

// Log prints a line that a plugin printed.
func (c *Console) Log(source, line string) {
	c.tell(event{Kind: "log", Source: source, Text: line}, source+": "+line)
}

// Saved tells a program which folder has the results, and anyone of a notice about that.
func (c *Console) Saved(dir, notice string) {
	if notice != "" {
		c.tell(event{Kind: "warning", Text: notice}, notice)
	}
	c.tell(event{Kind: "saved", Text: dir}, "")
}

// tell writes an event for a program, or else any line for a person, which stays.
func (c *Console) tell(e event, line string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.Events {
		c.emit(e)
	} else if line != "" {
		c.erase()
		fmt.Fprintln(c.out, Printable(line))
	}
}

// Close removes the progress line.
func (c *Console) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.erase()
}

func (c *Console) erase() {
	if c.width > 0 && !c.Events {
		fmt.Fprint(c.out, eraseLine)
	}
}

// Printable keeps text from files and plugins from controlling the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
