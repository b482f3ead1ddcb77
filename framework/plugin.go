package framework

import (
	"fmt"
	"regexp"
	"time"
)

// Plugin says how to start a family's plugin.
type Plugin struct {
	Command []string `json:"command" help:"the program and its arguments; a bare name is found on PATH; by default, the built-in family or bt-plugin-FAMILY"`
	Dir     string   `json:"dir" kind:"path" help:"the plugin's working directory, where a command such as ./my-plugin is found"`
	Timeout Timeout  `json:"timeout" help:"the time limit of each job or decision, such as 90s, 10m or 1h30m; by default none for a job, and 30s for a decision"`
	SHA256  string   `json:"sha256" help:"the checksum that the program must have or, behind an interpreter, the script"`
	Reads   []string `json:"reads" kind:"path" help:"all the files that it depends on, to cache it without watching it"`
}

// Or returns the plugin, with the given command if it has none.
func (p Plugin) Or(command []string) Plugin {
	if len(p.Command) == 0 {
		p.Command = command
	}
	return p
}

var checksum = regexp.MustCompile(`^[[:xdigit:]]{64}$`)

// Validate implements part.Validator.
func (p Plugin) Validate() error {
	if p.SHA256 != "" && !checksum.MatchString(p.SHA256) {
		return fmt.Errorf("sha256 is %q; give the 64 hexadecimal digits that sha256sum prints", p.SHA256)
	}
	return nil
}

// Timeout is a time limit. Zero is none.
type Timeout time.Duration

// MarshalText implements encoding.TextMarshaler.
func (t Timeout) MarshalText() ([]byte, error) {
	if t == 0 {
		return nil, nil
	}
	return []byte(time.Duration(t).String()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Timeout) UnmarshalText(text []byte) error {
	limit, err := time.ParseDuration(string(text))
	if len(text) > 0 && (err != nil || limit < 0) {
		return fmt.Errorf("%q is not a time limit; write a number and its unit, such as 90s, 10m or 1h30m", text)
	}
	*t = Timeout(limit)
	return nil
}
