package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"
	"weak"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

const (
	// exitGrace is how long a plugin that has stopped answering is given to exit with a status of its own.
	exitGrace = time.Second
	// answerLimit is how long a plugin has for each thing that is not a job.
	answerLimit = time.Minute
	// compileLimit replaces it where a kernel may have to be compiled.
	compileLimit = 10 * time.Minute
)

// process is a plugin and the connection to it.
type process struct {
	name   string
	how    framework.Plugin
	ctx    context.Context // ending it kills the plugin
	kill   context.CancelFunc
	child  *child
	client *plugin.Client
	family protocol.FamilyClient
	// models and strategies are what it serves.
	models     []framework.ModelInfo
	strategies []framework.Spec
	// mapsFiles says that it can, and spent that it has, and so must serve no other job.
	mapsFiles, spent bool
	// kept has the ids of the tables that the plugin holds, and lastID is the latest that was given.
	kept   map[weak.Pointer[framework.Table]]uint64
	lastID uint64
}

func newProcess(ctx context.Context, family string, how framework.Plugin, log func(family, line string)) *process {
	p := &process{name: family, how: how}
	p.ctx, p.kill = context.WithCancel(ctx)
	p.child = newChild(p.ctx, how, func(line string) { log(family, line) })
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  protocol.Handshake(),
		Plugins:          protocol.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc:       p.child.prepare,
		SkipHostEnv:      true,
		StartTimeout:     2 * answerLimit, // Ours comes first.
		// On Windows go-plugin uses TCP, which any local user can reach.
		AutoMTLS:         runtime.GOOS == "windows",
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		Logger:           hclog.NewNullLogger(),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(protocol.FlowWindow), grpc.WithStaticConnWindowSize(protocol.FlowWindow),
			grpc.WithIdleTimeout(0), // There is no socket to dial again.
		},
	})
	return p
}

// socketParent is where a plugin's private folder is made. A socket's path may have only 103 bytes, of
// which go-plugin's names take 38.
func socketParent() string {
	if dir := os.TempDir(); runtime.GOOS == "windows" || (filepath.IsAbs(dir) && len(dir) <= 103-38) {
		return dir
	}
	return "/tmp"
}

func (p *process) start() error {
	if err := checkPin(p.how, p.name); err != nil {
		return err
	}
	// Once the host is connected nobody else should be, and a socket that is gone cannot be left behind.
	defer func() { _ = os.RemoveAll(p.child.socketDir) }()
	if err := p.within(answerLimit, "start", p.connect); err != nil {
		return err
	}
	return p.promptly("describe its models", func() error {
		reply, err := p.family.Describe(p.ctx, &protocol.DescribeRequest{})
		if err != nil {
			return p.explain(err)
		}
		p.models = reply.Decode()
		p.mapsFiles = reply.MapsFiles
		p.strategies = reply.DecodeStrategies()
		return nil
	})
}

func (p *process) connect() error {
	connection, err := p.client.Client()
	if err != nil && p.child.ID() == "" {
		return fmt.Errorf("cannot start plugin %s: %w", p.name, err)
	}
	if err != nil {
		return p.explain(fmt.Errorf("no handshake for protocol version %d: %w", protocol.Version, err))
	}
	family, err := connection.Dispense(protocol.PluginName)
	if err != nil {
		return p.explain(err)
	}
	p.family = family.(protocol.FamilyClient)
	return nil
}

// within stops the plugin if work takes longer than a limit. Zero is no limit.
func (p *process) within(limit time.Duration, what string, work func() error) error {
	if limit == 0 {
		return work()
	}
	alarm := time.AfterFunc(limit, p.kill)
	err := work()
	if inTime := alarm.Stop(); inTime {
		return err
	}
	return fmt.Errorf("plugin %s did not %s within %v, and was stopped", p.name, what, limit)
}

// promptly limits a question that should take no time to answer.
func (p *process) promptly(what string, work func() error) error {
	return p.within(min(cmp.Or(time.Duration(p.how.Timeout), answerLimit), answerLimit), what, work)
}

// explain adds to err how a plugin that cannot be spoken to has ended.
func (p *process) explain(err error) error {
	select {
	case <-p.child.exited:
		if !p.child.killed.Load() && wasKilled(p.child.cmd.ProcessState) {
			return fmt.Errorf("plugin %s ended (%s), most likely because memory ran out; try fewer --workers, "+
				"or train_samples", p.name, p.child.cmd.ProcessState)
		}
		return fmt.Errorf("plugin %s ended (%s): %w", p.name, p.child.cmd.ProcessState, err)
	case <-time.After(exitGrace):
		return fmt.Errorf("plugin %s broke the protocol and was stopped: %w", p.name, err)
	}
}

// withStderr adds the end of a stopped plugin's standard error to any failure but an objection to its input.
func (p *process) withStderr(err error) error {
	if framework.IsInput(err) {
		return err
	}
	return fmt.Errorf("%w%s", err, p.child.tail)
}

// stop kills the plugin and waits until it has gone.
func (p *process) stop() {
	p.kill()
	p.client.Kill()
	if p.child.ID() != "" {
		<-p.child.exited
	}
}
