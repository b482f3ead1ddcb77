package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/cache"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

func openStore() (store cache.Store, err error) {
	if store.Dir = os.Getenv("BT_CACHE"); store.Dir == "" {
		// With no home there is no such folder, and the cache goes beside the runs.
		user, _ := os.UserCacheDir()
		store.Dir = filepath.Join(cmp.Or(user, "runs"), "candlebench")
	}
	store.Limit, err = parseSize("BT_CACHE_LIMIT", cmp.Or(os.Getenv("BT_CACHE_LIMIT"), "5GB"))
	return store, err
}

func parseSize(source, text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return 0, framework.Inputf("%s is %q; write a size such as 500MB or 20GB", source, text)
	}
	return int64(min(size, math.MaxInt64)), nil
}

// backEnd is what can change a result besides a job and its plugin's code: the kernels, and the variables meant for plugins.
func backEnd() string {
	settings := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "BT_") || strings.HasPrefix(entry, "BT_CACHE")
	})
	slices.Sort(settings)
	return fmt.Sprintf("%q", append(settings, runtime.GOARCH, simd.Name()))
}

func reportReuse(w io.Writer, reuse cache.Reuse) {
	if reuse.Reused > 0 {
		fmt.Fprintf(w, "Reused %d of %s from the cache\n", reuse.Reused, counted(reuse.Fits, "fit"))
	}
}

func cacheCommand() *cobra.Command {
	var asJSON bool
	var size string
	prune := func(to func(cache.Store) (int64, error)) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			store, err := openStore()
			if err != nil {
				return err
			}
			limit, err := to(store)
			if err != nil {
				return err
			}
			usage, err := store.Prune(limit)
			if asJSON {
				return cmp.Or(err, json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
					Dir   string `json:"dir"`
					Limit int64  `json:"limit"`
					cache.Usage
				}{store.Dir, store.Limit, usage}))
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s holds %s and %s of scores: %s of at most %s\n",
				store.Dir, counted(usage.Fits, "fit"), counted(usage.Scores, "set"), humanize.Bytes(uint64(usage.Bytes)), humanize.Bytes(uint64(store.Limit)))
			return err
		}
	}
	show := &cobra.Command{
		Use: "cache", Short: "Show or prune the cache of fits and scores", Args: cobra.NoArgs, Example: "  bt cache\n  bt cache prune --to 1GB\n  bt cache clear",
		Long: "Show the cache of fits and scores. BT_CACHE moves it, and BT_CACHE_LIMIT sets its size.",
		RunE: prune(func(cache.Store) (int64, error) { return math.MaxInt64, nil }),
	}
	trim := &cobra.Command{
		Use: "prune", Short: "Remove what was least recently used", Args: cobra.NoArgs, Example: "  bt cache prune --to 1GB",
		RunE: prune(func(store cache.Store) (int64, error) {
			return parseSize("--to", cmp.Or(size, fmt.Sprint(store.Limit)))
		}),
	}
	trim.Flags().StringVar(&size, "to", "", "the `SIZE` to leave (default the limit)")
	show.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	show.AddCommand(trim, &cobra.Command{
		Use: "clear", Short: "Remove everything", Args: cobra.NoArgs, Example: "  bt cache clear", RunE: prune(func(cache.Store) (int64, error) { return 0, nil }),
	})
	return show
}
