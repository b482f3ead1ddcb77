package host

import (
	"slices"
	"strings"
)

const (
	maxLineBytes = 4096
	tailLines    = 30
)

// lineWriter cuts a plugin's output into lines, and breaks those that are too long. A carriage return ends
// a line too, since that is how progress bars redraw. Blank lines are dropped.
type lineWriter struct {
	emit func(line string)
	line []byte
}

func (w *lineWriter) Write(output []byte) (int, error) {
	for _, b := range output {
		if b == '\n' || b == '\r' {
			w.flush()
		} else if w.line = append(w.line, b); len(w.line) == maxLineBytes {
			w.flush()
		}
	}
	return len(output), nil
}

func (w *lineWriter) flush() {
	if len(w.line) > 0 {
		w.emit(string(w.line))
		w.line = w.line[:0]
	}
}

// tail is the end of a plugin's standard error.
type tail struct {
	lines []string
	// cause is the line that opened a Go crash report, if its stacks have pushed it out of lines.
	cause string
}

func (t *tail) add(line string) {
	if t.lines = append(t.lines, line); len(t.lines) > tailLines {
		if lost := t.lines[0]; strings.HasPrefix(lost, "panic: ") || strings.HasPrefix(lost, "fatal error: ") {
			t.cause = lost
		}
		t.lines = t.lines[1:]
	}
}

// String is a suffix for an error's message.
func (t *tail) String() string {
	lines := t.lines
	if len(lines) == 0 {
		return ""
	}
	if t.cause != "" {
		lines = slices.Concat([]string{t.cause, "..."}, lines)
	}
	return "\nthe end of its standard error:\n  " + strings.Join(lines, "\n  ")
}
