package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cache"
	"github.com/candlebench/candlebench/framework/runner/host"
)

func cacheCommand() *cobra.Command {
	var asJSON bool
	var size string
	// All three commands prune the cache to some size, and then show what is left.
	prune := func(to func(cache.Store) (int64, error)) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			store, err := backtest.OpenStore()
			if err != nil {
				return err
			}
			limit, err := to(store)
			if err != nil {
				return err
			}
			host.Sweep(backtest.ScratchDir(store.Dir))
			usage, err := store.Prune(limit)
			printUsage(cmd.OutOrStdout(), store, usage, asJSON)
			return err
		}
	}
	show := &cobra.Command{
		Use:     "cache",
		Short:   "Show or prune the cache of fits and scores",
		Args:    cobra.NoArgs,
		Example: "  bt cache\n  bt cache prune --to 1GB\n  bt cache clear",
		Long:    "Show the cache of fits and scores. BT_CACHE moves it, and BT_CACHE_LIMIT sets its size.",
		RunE:    prune(func(cache.Store) (int64, error) { return math.MaxInt64, nil }),
	}
	trim := &cobra.Command{
		Use:     "prune",
		Short:   "Remove what was least recently used",
		Args:    cobra.NoArgs,
		Example: "  bt cache prune --to 1GB",
		RunE: prune(func(store cache.Store) (int64, error) {
			return backtest.ParseSize("--to", cmp.Or(size, fmt.Sprint(store.Limit)))
		}),
	}
	trim.Flags().StringVar(&size, "to", "", "the `SIZE` to leave (default the limit)")
	show.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	show.AddCommand(trim, &cobra.Command{
		Use:     "clear",
		Short:   "Remove everything",
		Args:    cobra.NoArgs,
		Example: "  bt cache clear",
		RunE:    prune(func(cache.Store) (int64, error) { return 0, nil }),
	})
	return show
}

func printUsage(w io.Writer, store cache.Store, usage cache.Usage, asJSON bool) {
	if asJSON {
		_ = json.NewEncoder(w).Encode(struct { // only the write can fail, and checkedOutput reports that
			Dir   string `json:"dir"`
			Limit int64  `json:"limit"`
			cache.Usage
		}{store.Dir, store.Limit, usage})
		return
	}
	kernels := ""
	if usage.Kernels > 0 {
		kernels = framework.Count(usage.Kernels, "GPU kernel") + ", "
	}
	tables := ""
	if usage.Tables > 0 {
		tables = ", with " + framework.Count(usage.Tables, "table")
	}
	fmt.Fprintf(w, "%s holds %s%s and %s of scores%s: %s of at most %s\n",
		store.Dir, kernels, framework.Count(usage.Fits, "fit"), framework.Count(usage.Scores, "set"), tables,
		humanize.Bytes(uint64(usage.Bytes)), humanize.Bytes(uint64(store.Limit)))
}
