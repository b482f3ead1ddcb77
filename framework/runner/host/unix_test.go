//go:build unix

package host_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// awaitEnd waits for a process to end. An orphan may stay a zombie where nothing reaps it.
func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	for range 3000 {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	t.Errorf("process %d lived on", pid)
}

func pidIn(line string) (pid int) {
	must(fmt.Sscan(line, new(string), &pid))
	return pid
}

func TestPluginsEndWithTheirHost(t *testing.T) {
	for name, c := range map[string]struct {
		role   string
		signal syscall.Signal
	}{
		"killed mid-fit":                 {"serve", syscall.SIGKILL},
		"killed as they start":           {"serve-late", syscall.SIGKILL},
		"killed while they are stuck":    {"mute", syscall.SIGKILL},
		"killed, leaving their children": {"stuck-with-child", syscall.SIGKILL},
		"Ctrl-C mid-fit":                 {"serve", syscall.SIGINT},
		"Ctrl-C as they start":           {"mute", syscall.SIGINT},
	} {
		t.Run(name, func(t *testing.T) {
			sockets := must(os.MkdirTemp("/tmp", "bt")) //nolint:usetesting // t.TempDir is too long for a socket.
			defer os.RemoveAll(sockets)
			cmd := exec.CommandContext(t.Context(), must(os.Executable()), c.role, "host")
			cmd.Env = append(os.Environ(), "TMPDIR="+sockets)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			output := bufio.NewReader(must(cmd.StdoutPipe()))
			cmd.Stderr = cmd.Stdout
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			pids := []int{pidIn(must(output.ReadString('\n'))), pidIn(must(output.ReadString('\n')))}
			starting := must(os.ReadDir(sockets))
			if c.role != "serve" && (len(starting) != 2 || must(starting[0].Info()).Mode().Perm() != 0o700) {
				t.Errorf("want two private folders, got %v", starting)
			}

			_ = syscall.Kill(-cmd.Process.Pid, c.signal) // A terminal signals the whole group.
			said := must(io.ReadAll(output))
			if err := cmd.Wait(); len(said) > 0 || (c.signal == syscall.SIGINT && err != nil) {
				t.Errorf("the host ended with %v and said %q", err, said)
			}
			for _, pid := range pids {
				awaitEnd(t, pid)
			}
			if left := must(os.ReadDir(sockets)); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

// script writes a wrapper that runs the test plugin as its child.
func script(t *testing.T, dir, name string, mode os.FileMode) {
	text := fmt.Sprintf("#!/bin/sh\n'%s' serve\nexit\n", must(os.Executable()))
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

func TestARelativeCommandRunsInItsDirAndItsChildrenEndWithIt(t *testing.T) {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	script(t, dir, "my plugin", 0o700)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var pid int
	h := start(t, host.Options{
		Workers: 1,
		Plugins: only(framework.Plugin{Command: []string{"./my plugin"}, Dir: dir}),
		Log: func(_, line string) {
			pid = pidIn(line)
			cancel()
		},
	})
	if got := fit(t, h, fitJob(ref("bulk", ""), small()))[0].Dir; got != dir {
		t.Errorf("it ran in %s, not %s", got, dir)
	}
	h.Fit(ctx, spinning(), nil)
	awaitEnd(t, pid)
}

func TestPluginsAreFoundOnPathAndNeverInTheWorkingDirectory(t *testing.T) {
	installed, working := t.TempDir(), t.TempDir()
	script(t, installed, "bt-plugin-mine", 0o700)
	script(t, installed, "bt-plugin-notes", 0o600)
	script(t, working, "bt-plugin-stray", 0o700)
	t.Chdir(working)
	t.Setenv("PATH", ".::"+installed)
	h := start(t, host.Options{})
	if got := h.Families(); !slices.Equal(got, []string{"mine", "test"}) {
		t.Errorf("found %v", got)
	}
	if models, err := h.Models(t.Context(), "mine"); len(models) != len(definitions()) {
		t.Errorf("got %v, %v", models, err)
	}
	_, err := h.Models(t.Context(), "stray")
	wantError(t, err, true, "mine, test", "bt-plugin-stray on PATH")
	_, err = start(t, host.Options{Plugins: only(framework.Plugin{Command: []string{"bt-plugin-stray"}})}).Models(
		t.Context(), "test")
	wantError(t, err, true, "bt-plugin-stray")
}

func TestALongTemporaryFolderWorksAndCloseLeavesNoProcess(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	h := start(t, host.Options{})
	pid := fit(t, h, fitJob(ref("bulk", ""), small()))[0].Pid
	_ = h.Close()
	if syscall.Kill(pid, 0) == nil {
		t.Error("the plugin outlived Close")
	}
}

func TestNoProcessOfAStrategyLastsOrServesTwice(t *testing.T) {
	h, printed := listening(t)
	setup := trading(t.Context(), h, "pid", markettest.Random(1, 3, 10))
	seen := map[int]bool{}
	wantOneThatHasEnded := func() {
		t.Helper()
		lines := printed()
		if len(lines) != 1 || seen[pidIn(lines[0])] {
			t.Fatalf("want one new process, got %q", lines)
		}
		seen[pidIn(lines[0])] = true
		awaitEnd(t, pidIn(lines[0]))
	}
	must(setup.NewStrategy())
	must(setup.NewStrategy())
	wantOneThatHasEnded()
	for range 2 {
		must(portfolio.Simulate(t.Context(), setup))
		wantOneThatHasEnded()
	}
}
