// Package cluster runs jobs on other machines. Temporal hands out the jobs, and their data go through a store.
package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/candlebench/candlebench/framework"
)

// Options are what a client and its workers have in common.
type Options struct {
	// Address is the Temporal server's HOST:PORT.
	Address          string
	Namespace, Queue string
	// Store is a folder, or a bucket as https://HOST/BUCKET/PREFIX.
	Store string
	// TLS is implied by a CAFile, and by a Key unless the server is on this machine.
	TLS         bool
	CAFile, Key string
	BackEnd     BackEnd
}

// BackEnd is what can change a result besides a job and its plugin's code.
type BackEnd struct {
	// Kernels names the architecture and its kernel path.
	Kernels string
	// Settings are the variables meant for plugins, as NAME=VALUE, in order.
	Settings []string
}

func (o Options) security() (client.ConnectionOptions, error) {
	host, port, err := net.SplitHostPort(o.Address)
	if err != nil || host == "" || port == "" || strings.Contains(o.Address, "/") {
		return client.ConnectionOptions{}, framework.Inputf("--cluster is %q; give the Temporal server's HOST:PORT, "+
			"such as 127.0.0.1:7233", o.Address)
	}
	isLocal := host == "localhost" || net.ParseIP(host).IsLoopback()
	if !o.TLS && o.CAFile == "" && (o.Key == "" || isLocal) {
		return client.ConnectionOptions{TLSDisabled: true}, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		text, err := os.ReadFile(o.CAFile)
		if err != nil {
			return client.ConnectionOptions{}, framework.Inputf("--tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return client.ConnectionOptions{}, framework.Inputf("--tls-ca: %s holds no certificate; give a PEM file",
				o.CAFile)
		}
	}
	return client.ConnectionOptions{TLS: config}, nil
}

func (o Options) connect(ctx context.Context, logs slog.Handler) (client.Client, store, error) {
	security, err := o.security()
	if err != nil {
		return nil, store{}, err
	}
	files, err := openStore(ctx, o.Store)
	if err != nil {
		return nil, store{}, err
	}
	options := client.Options{
		HostPort:          o.Address,
		Namespace:         o.Namespace,
		ConnectionOptions: security,
		Logger:            log.NewStructuredLogger(slog.New(logs)),
		// The server is told of jobs, and not of the machine.
		WorkerHeartbeatInterval:      -1,
		DisableWorkerEnvironmentInfo: true,
	}
	if o.Key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(strings.TrimSpace(o.Key))
	}
	server, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, store{}, fmt.Errorf("cannot reach Temporal at %s: %w; check --cluster, --tls, "+
			"--tls-ca and BT_CLUSTER_KEY", o.Address, err)
	}
	return server, files, nil
}

// gpuQueue is heard only by the workers that have a GPU.
func (o Options) gpuQueue() string { return o.Queue + "-gpu" }

// workerCommand starts a worker that hears a queue.
func (o Options) workerCommand(queue string) string {
	command := fmt.Sprintf("bt worker --cluster %s --store %s", o.Address, o.Store)
	if queue == o.gpuQueue() {
		command += " --gpu"
	}
	return command
}

func (o Options) cannotListen(err error) error {
	return fmt.Errorf("cannot use the namespace %q at %s: %w; check --namespace and BT_CLUSTER_KEY",
		o.Namespace, o.Address, err)
}
