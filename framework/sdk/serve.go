package sdk

import (
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// Serve offers models and strategies to the host that started this process. It is a plugin's whole main, and never
// returns.
func Serve(definitions ...Definition) {
	// go-plugin diverts printing through gRPC, where a crash would lose the last lines. The host reads the real pipes.
	stdout, stderr := os.Stdout, os.Stderr
	restoreOutput := sync.OnceFunc(func() { os.Stdout, os.Stderr = stdout, stderr })
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: protocol.Handshake(),
		Plugins:         protocol.Plugins(newServer(definitions, restoreOutput)),
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr, DisableTime: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			dieWithHost()
			return grpc.NewServer(append(options,
				grpc.StaticStreamWindowSize(protocol.FlowWindow), grpc.StaticConnWindowSize(protocol.FlowWindow))...)
		},
	})
	os.Exit(0)
}

// dieWithHost watches standard input, a pipe that closes however the host ends.
func dieWithHost() {
	// Printing to a dead host must not end the process before it has tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	lifeline := os.Stdin
	os.Stdin, _ = os.Open(os.DevNull) // A model that asks for input must not wait for ever.
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		_ = os.RemoveAll(os.Getenv(plugin.EnvUnixSocketDir))
		os.Exit(1)
	}()
}
