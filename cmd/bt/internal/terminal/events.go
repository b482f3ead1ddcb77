package terminal

import "encoding/json"

// event is one line of the stream that --events asks for.
type event struct {
	// Kind is stage, progress, warning, log or saved.
	Kind string `json:"event"`
	// Text is the stage's name, the message, or the folder that was saved.
	Text string `json:"text"`
	// Source is the plugin that printed a line.
	Source string `json:"source,omitempty"`
	// Done is the share of the stage that is done.
	Done        float64  `json:"done,omitempty"`
	SecondsLeft *float64 `json:"seconds_left,omitempty"`
}

func (c *Console) emit(e event) {
	if e.Kind != "saved" { // A path must stay exact.
		e.Text = Printable(e.Text)
	}
	_ = json.NewEncoder(c.out).Encode(e) // A failed write has nowhere better to be reported.
}
