package cli

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/clean"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

func dataCommand() *cobra.Command {
	return group("data", "Work with price files", fetchCommand(), checkCommand(), exportCommand())
}

// loadedMarket is a market with the settings that it came from.
type loadedMarket struct {
	settings market.Settings
	market   *framework.Market
	report   market.Report
}

// marketCommand loads the market that PATH names, be it price files or a config, before it works.
func marketCommand(cmd *cobra.Command, work func(io.Writer, loadedMarket) error) *cobra.Command {
	sets := cmd.Flags().StringArray("set", nil, "change one setting of the market, as `KEY=VALUE`; may be repeated")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		doc, err := readMarketConfig(args[0], *sets)
		if err != nil {
			return err
		}
		c, err := doc.ResolveStudy(cmd.Context(), backtest.Registry(nil))
		if err != nil {
			return err
		}
		m, report, err := experiment.LoadMarket(cmd.Context(), c, backtest.OpenRecord())
		if err != nil {
			return err
		}
		return work(cmd.OutOrStdout(), loadedMarket{c.Market, m, report})
	}
	return cmd
}

func readMarketConfig(path string, sets []string) (*config.Document, error) {
	for i, set := range sets {
		isMarket := strings.HasPrefix(set, "market.") || strings.HasPrefix(set, "market=")
		if !isMarket && !strings.HasPrefix(set, "seed=") {
			sets[i] = "market." + set
		}
	}
	if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		return config.Read([]string{path}, sets)
	}
	quoted, err := json.Marshal(path) // which YAML reads as plain text, whatever it holds
	if err != nil {
		return nil, err
	}
	return config.Read(nil, append([]string{"market.path=" + string(quoted)}, sets...))
}

func exportCommand() *cobra.Command {
	return marketCommand(&cobra.Command{
		Use:   "export PATH",
		Short: "Write the cleaned, adjusted prices as CSV",
		Long: "Write the bars that a backtest would use, as CSV. " +
			"Prices are adjusted so that each symbol's last close is as traded, and volumes for splits.\n" +
			"PATH is a folder, a glob, a price file or a config.",
		Example: "  bt data export prices > clean.csv\n" +
			"  bt data export prices --set symbols=[AAPL] --set from=2020-01-01",
	}, func(w io.Writer, loaded loadedMarket) error {
		m := loaded.market
		console := terminal.NewConsole(os.Stderr)
		for _, warning := range loaded.report.Warnings {
			console.Warn(warning)
		}
		out := runfolder.NewCSV(w, "date", "symbol", "open", "high", "low", "close", "volume")
		times := m.TimeTexts()
		for _, s := range m.Series {
			last := s.Bars[len(s.Bars)-1].Factor
			clean.EachInLaterShares(s.Bars, clean.FindSplits(s), func(b *framework.Bar, shares float64) {
				if b.Has(framework.OpenOnly) {
					return
				}
				f := b.Factor / last
				out.Row([]string{times[b.Step], s.Symbol}, b.Open*f, b.High*f, b.Low*f, b.Close*f, b.Volume*shares)
			})
		}
		return out.Flush()
	})
}
