package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/runner/cluster"
)

// clusterFlags has no flag for the key, which other users could read in a list of processes.
func clusterFlags(cmd *cobra.Command, o *cluster.Options) {
	flags := cmd.Flags()
	text := func(value *string, name, variable, fallback, help string) {
		flags.StringVar(value, name, cmp.Or(os.Getenv(variable), fallback), help+" ($"+variable+")")
	}
	text(&o.Address, "cluster", "BT_CLUSTER", "", "share jobs through the Temporal server at `HOST:PORT`")
	text(&o.Store, "store", "BT_CLUSTER_STORE", "", "the cluster's shared folder, or its bucket's `URL`")
	text(&o.Namespace, "namespace", "BT_CLUSTER_NAMESPACE", "default", "the `NAME` of Temporal's namespace")
	text(&o.Queue, "queue", "BT_CLUSTER_QUEUE", "candlebench", "the `NAME` of Temporal's task queue")
	text(&o.CAFile, "tls-ca", "BT_CLUSTER_CA", "", "use TLS, and trust the certificates in `FILE`")
	// A word that is not understood errs towards TLS.
	secure, err := strconv.ParseBool(cmp.Or(os.Getenv("BT_CLUSTER_TLS"), "false"))
	flags.BoolVar(&o.TLS, "tls", secure || err != nil, "reach Temporal by TLS ($BT_CLUSTER_TLS)")
	o.Key = os.Getenv("BT_CLUSTER_KEY")
	o.BackEnd.Kernels, o.BackEnd.Settings = backtest.BackEnd()
}

// remote is how a command that takes configs uses a cluster.
type remote struct {
	cluster.Options
	anyWorker bool
}

func (r *remote) addFlags(cmd *cobra.Command) {
	clusterFlags(cmd, &r.Options)
	cmd.Flags().BoolVar(&r.anyWorker, "any-worker", false,
		"accept workers whose numbers may differ from this machine's; implies --no-cache")
}

// join sends a session's jobs to the cluster, if there is one. Call leave when they have ended.
func (r *remote) join(cmd *cobra.Command, options *backtest.Options) (leave func(), err error) {
	if r.Address == "" {
		if cmd.Flags().Changed("store") {
			return nil, framework.Inputf("--store is for a cluster; give --cluster HOST:PORT as well")
		}
		return func() {}, nil
	}
	client, err := cluster.Dial(cmd.Context(), r.Options, options.Observer.Warn)
	if err != nil {
		return nil, cmp.Or(cmd.Context().Err(), err)
	}
	client.AnyWorker = r.anyWorker
	options.Remote = client.Runner
	options.NoCache = options.NoCache || r.anyWorker
	return client.Close, nil
}

func checkWorkers(workers int) error {
	if workers < 0 || workers > maxWorkers {
		return framework.Inputf("--workers is %d; give a number from 1 to %d", workers, maxWorkers)
	}
	return nil
}

// smallestNet shows at a worker's start whether its card works.
var smallestNet = framework.Probe{
	Model:  framework.ModelRef{Use: "mlp/mlp", Params: []byte(`{"hidden": []}`)},
	Layout: framework.Layout{Window: 1, Channels: []string{"close"}},
}

func workerCommand() *cobra.Command {
	var w cluster.Worker
	var useGPU bool
	cmd := &cobra.Command{
		Use:   "worker [CONFIG...]",
		Short: "Run a cluster's jobs on this machine",
		Long: "Run a cluster's jobs on this machine, until interrupted.\n" +
			"Jobs may use the plugins that are built in, on PATH, or named in the configs. " +
			"BT_CLUSTER_KEY holds Temporal's API key.",
		Example: `  bt worker --cluster 127.0.0.1:7233 --store /mnt/shared/bt
  bt worker --cluster temporal.example.com:7233 --tls --store https://s3.example.com/bucket plugins.yaml --workers 8`,
		RunE: func(cmd *cobra.Command, files []string) error {
			doc, err := config.Read(files, nil)
			if err := cmp.Or(checkWorkers(w.Host.Workers), err); err != nil {
				return err
			}
			w.Host.Plugins, err = backtest.Plugins(doc)
			if err != nil {
				return err
			}
			w.Host.BuiltIn = backtest.BuiltIn(doc)
			store, err := backtest.OpenStore()
			if err != nil {
				return err
			}
			// A plugin may have another working directory.
			w.Host.CacheDir, err = filepath.Abs(store.Dir)
			if err != nil {
				return err
			}
			w.Host.ScratchDir = backtest.ScratchDir(w.Host.CacheDir)
			if useGPU {
				w.GPUTrial = &smallestNet
			}
			w.Log = os.Stderr
			w.Host.Log = terminal.NewConsole(os.Stderr).Log
			return w.Serve(cmd.Context())
		},
	}
	clusterFlags(cmd, &w.Options)
	cmd.Flags().IntVar(&w.Host.Workers, "workers", 0, "run at most `N` jobs at once (default one a core)")
	cmd.Flags().BoolVar(&useGPU, "gpu", false, "also take the jobs of device: cuda, on this machine's GPU")
	cmd.Flags().StringArrayVar(&w.Allowed, "allow-path", nil,
		"let models' parameters name files in `DIR`; may be repeated")
	return cmd
}
