package e2e

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework/runner/cluster/clustertest"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// ownCluster is the variables that give a test a queue and a store of its own.
func ownCluster(t *testing.T, store string) []string {
	return []string{
		"BT_CLUSTER=" + clustertest.Temporal(t), "BT_CLUSTER_QUEUE=" + rand.Text(), "BT_CLUSTER_STORE=" + store,
		"AWS_ACCESS_KEY_ID=" + clustertest.AccessKey, "AWS_SECRET_ACCESS_KEY=" + clustertest.SecretKey,
	}
}

// background is a bt that the test has started.
type background struct {
	*exec.Cmd
	t      *testing.T
	stderr *bufio.Reader
}

func startBT(t *testing.T, env []string, args ...string) background {
	cmd := exec.CommandContext(withDeadline(t), "bt", args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start bt", err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return background{cmd, t, bufio.NewReader(stderr)}
}

// until reads up to the next line that starts with the text.
func (b background) until(text string) {
	b.t.Helper()
	for said := ""; ; {
		line, err := b.stderr.ReadString('\n')
		if strings.HasPrefix(line, text) {
			return
		}
		said += line
		if err != nil {
			b.t.Fatalf("bt ended without %q:\n%s", text, said)
		}
	}
}

// ignoreTheRest keeps a full pipe from stopping it.
func (b background) ignoreTheRest() {
	go func() { _, _ = io.Copy(io.Discard, b.stderr) }()
}

func (b background) ends(status int, text string) {
	b.t.Helper()
	said, _ := io.ReadAll(b.stderr)
	if _ = b.Wait(); b.ProcessState.ExitCode() != status || !bytes.Contains(said, []byte(text)) {
		b.t.Fatalf("want status %d and %q, got %v:\n%s", status, text, b.ProcessState, said)
	}
}

func TestAClusterThatLosesAWorkerGivesTheFilesOfALocalRun(t *testing.T) {
	t.Parallel()
	env := ownCluster(t, clustertest.Bucket(t))
	settings := small(writePrices(t, markettest.Random(3, 12, 400)), "models.cnn1.epochs=20")
	local := btRun(t, settings...)
	remote := summary{dir: filepath.Join(t.TempDir(), "out")}
	args := []string{"run", settings[0], "--out", remote.dir}
	for _, setting := range settings[1:] {
		args = append(args, "--set", setting)
	}
	ownCache := "BT_CACHE=" + t.TempDir()

	doomed := startBT(t, env, "worker", "--workers=2")
	startBT(t, env, "worker", "--workers=1").until("Worker")
	doomed.until("Worker")
	run := startBT(t, append(env, ownCache), args...)
	for range 3 {
		doomed.until("Finished")
	}
	doomed.until("Started")
	if err := doomed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	run.ends(0, "A worker was lost")
	for _, file := range append(resultFiles, "config.yaml") {
		if !bytes.Equal(local.file(t, file), remote.file(t, file)) {
			t.Errorf("%s differs", file)
		}
	}
	// A local run takes up the cluster's results.
	startBT(t, []string{ownCache}, args...).ends(0, "Reused")
}

func TestAWorkerStopsTheJobsOfAClientThatEnds(t *testing.T) {
	t.Parallel()
	const endless = "{epochs: 10000, patience: 0}"
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			store := t.TempDir()
			key := "BT_CLUSTER_KEY=" + rand.Text()
			mark := "PYTHON_TEST_MARK=" + store
			env := append(ownCluster(t, store), key)
			worker := startBT(t, append(env, mark), "worker", "--workers=1")
			run := startBT(t, env, "run", starter("demo.yaml"), "--no-cache", "--out",
				filepath.Join(t.TempDir(), "out"),
				"--set", "models={cnn1: "+endless+", cnn2: "+endless+", cnn3: "+endless+"}", "--set",
				"split={use: holdout}")
			run.until("Training")
			run.until("Training") // This time with progress, so a plugin is at work.
			if marked(mark) < 2 || marked(key) != 2 {
				t.Errorf("%d processes are the worker's, and %d have the key; want a plugin without it",
					marked(mark), marked(key))
			}
			if err := run.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if signal == syscall.SIGINT {
				run.ends(1, "bt: interrupted")
			}
			worker.until("Stopped")
			for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
				left, _ := os.ReadDir(store)
				if len(left) == 0 && marked(mark) == 1 {
					break
				}
				if time.Since(began) > time.Minute {
					t.Fatalf("%d processes and the files %v are left", marked(mark), left)
				}
			}
			if err := worker.Process.Signal(syscall.SIGTERM); err != nil {
				t.Fatal(err)
			}
			worker.ends(0, "")
		})
	}
}

func TestAWorkerWithOtherSettingsIsRefusedUnlessNothingIsCached(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	env := append(ownCluster(t, t.TempDir()), "BT_CACHE="+cache)
	startBT(t, append(env, "BT_MODE=other"), "worker").until("Worker")
	args := []string{"run", starter("demo.yaml"), "--out", filepath.Join(t.TempDir(), "out"),
		"--set", "market.synthetic.symbols=5", "--set", "split={use: holdout}"}
	startBT(t, env, args...).ends(1, "BT_MODE=other")
	startBT(t, env, append(args, "--any-worker")...).ends(0, "")
	if cached, _ := os.ReadDir(cache); len(cached) > 0 {
		t.Errorf("the cache holds %v", cached)
	}
	startBT(t, env, append(args, "--namespace=none")...).ends(1, "check --namespace")
	startBT(t, nil, append(args, "--store=.")...).ends(2, "give --cluster")
	startBT(t, nil, "worker").ends(2, "HOST:PORT")
}
