//go:build unix

package host

import (
	"os"
	"syscall"
)

// ownGroup keeps a terminal's Ctrl-C from the plugin, which the host ends quietly instead.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killGroup kills the plugin with whatever it started, such as the program behind a wrapper script.
func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
