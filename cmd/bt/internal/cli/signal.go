package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
	"github.com/candlebench/candlebench/framework/trade/orders"
)

// signalReport is what `bt signal --json` prints.
type signalReport struct {
	Model        string `json:"model"`
	Synthetic    bool   `json:"synthetic"`
	Device       string `json:"device"`
	DeviceReason string `json:"device_reason,omitempty"`
	*orders.Sheet
	Warnings []string `json:"warnings"`
}

func signalCommand() *cobra.Command {
	var model, holdings, holdingsFormat string
	var cash float64
	var asCSV bool
	cmd := &cobra.Command{
		Use:   "signal CONFIG...",
		Short: "Give the calls, weights and orders for the next bar",
		Long: "Run the backtest to the latest bar, and give its calls, its target weights, " +
			"and the orders that take your holdings there.",
		Example: `  bt signal demo.yaml
  bt signal mine.yaml --holdings holdings.csv --cash 25000 --csv`,
	}
	flags := cmd.Flags()
	flags.StringVar(&model, "model", "", "the `NAME` of the model to follow (default the ensemble, or the only model)")
	flags.StringVar(&holdings, "holdings", "", "a `FILE` of symbol and shares, negative for shorts")
	flags.StringVar(&holdingsFormat, "holdings-format", "", "`SETTINGS` for that file, such as '{decimal: comma}'")
	flags.Float64Var(&cash, "cash", 0, "the cash beside the holdings (default what makes the equity execution.capital)")
	flags.BoolVar(&asCSV, "csv", false, "print CSV in place of the table")
	configCommand(cmd, new(job), func(ctx context.Context, j *job) (err error) {
		var account orders.Account
		if flags.Changed("cash") {
			account.Cash = &cash
		}
		if math.IsNaN(cash) || math.IsInf(cash, 0) || asCSV && j.json {
			return framework.Inputf("give --cash a number, and only one of --csv and --json")
		}
		if holdings != "" {
			account.Holdings, err = readHoldings(ctx, holdings, holdingsFormat)
			if err != nil {
				return err
			}
		}
		report, err := j.signal(ctx, model, account)
		j.console.Close()
		switch {
		case err != nil:
			return err
		case j.json:
			return printJSON(j.stdout, report)
		case asCSV:
			return printSignalCSV(j.stdout, report)
		}
		printSignal(j.stdout, report)
		return nil
	})
	return cmd
}

func readHoldings(ctx context.Context, path, settings string) ([]market.Holding, error) {
	format, err := config.ReadFormat("--holdings-format", settings)
	if err != nil {
		return nil, err
	}
	holdings, err := market.ReadHoldings(ctx, path, format)
	if err != nil {
		return nil, fmt.Errorf("%w (settings for this file go in --holdings-format '{KEY: VALUE}')", err)
	}
	return holdings, nil
}

func (j *job) signal(ctx context.Context, model string, account orders.Account) (*signalReport, error) {
	c, err := j.doc.Resolve(ctx, j.env.Registry)
	if err != nil {
		return nil, err
	}
	if c.Threshold.From == signal.FromTest {
		return nil, framework.Inputf("threshold.from: test uses scores that have not happened yet, " +
			"so it cannot be traded; use validation, train or cv")
	}
	report := new(signalReport)
	report.Model, err = c.Only(model)
	if err != nil {
		return nil, err
	}
	data, err := experiment.Open(ctx, c, j.env)
	if err != nil {
		return nil, err
	}
	if err := orders.CheckLastBar(data.Market()); err != nil {
		return nil, err
	}
	setup, err := data.Signals(ctx)
	if err != nil {
		return nil, err
	}
	report.Warnings = setup.Warnings
	report.Device = setup.Device
	report.DeviceReason = setup.DeviceReason
	warn := func(warning string) {
		report.Warnings = append(report.Warnings, warning)
		j.console.Warn(warning)
	}
	report.Synthetic = setup.Market.Synthetic
	if report.Synthetic {
		warn("The market is synthetic.")
	}
	if stale := orders.Staleness(setup.Market, time.Now()); stale != "" {
		warn(stale)
	}
	if setup.Timing == framework.SameClose {
		warn("The backtest fills at the same close, which has passed; these orders cannot get its prices.")
	}
	report.Sheet, err = orders.Make(ctx, setup.Setup, setup.Output.Neutral(), account, warn)
	if err == nil && report.Scored == 0 {
		warn(fmt.Sprintf("No symbol has a score on %v, so the orders follow earlier calls alone.", report.Date))
	}
	return report, err
}

func scoreOf(line orders.Line) float64 {
	if line.Score == nil {
		return math.NaN()
	}
	return *line.Score
}

func printSignalCSV(w io.Writer, report *signalReport) error {
	out := runfolder.NewCSV(w, "date", "symbol", "score", "call", "weight", "price", "held", "target", "order")
	for _, line := range report.Lines {
		out.Row([]string{report.Date.String(), line.Symbol}, scoreOf(line), float64(line.Call), line.Weight, line.Price,
			line.Held, line.Target, line.Order)
	}
	return out.Flush()
}

func printSignal(w io.Writer, report *signalReport) {
	// Adding 0 turns -0 into 0.
	shares := func(n float64) string { return strconv.FormatFloat(math.Round(n*1e4)/1e4+0, 'f', -1, 64) }
	var rows [][]string
	for _, line := range report.Lines {
		var call, order string
		if line.Call > 0 {
			call = "long"
		} else if line.Call < 0 {
			call = "short"
		}
		if line.Order > 0 {
			order = "buy " + shares(line.Order)
		} else if line.Order < 0 {
			order = "sell " + shares(-line.Order)
		}
		score := terminal.Decimals(result.Figure(scoreOf(line)), 4)
		weight := terminal.Percent(result.Figure(line.Weight))
		price := fmt.Sprintf("%.6g", line.Price)
		rows = append(rows, []string{
			line.Symbol, call, score, weight, price, shares(line.Held), shares(line.Target), order,
		})
	}
	terminal.PrintTitle(w, fmt.Sprintf("%s at the close of %v: %s scored. Orders are for %s fills and an equity of %s.",
		report.Model, report.Date, framework.Count(report.Scored, "symbol"), report.Timing,
		framework.Commas(int(report.Equity))))
	if len(rows) == 0 {
		fmt.Fprintln(w, "There are no calls, and nothing to trade.")
	} else {
		header := []string{"symbol", "call", "score", "weight", "last close", "held", "target", "order"}
		terminal.PrintTable(w, 2, header, rows)
	}
	if report.DeviceReason != "" {
		terminal.PrintProse(w, "", report.DeviceReason)
	}
	for _, warning := range report.Warnings {
		terminal.PrintProse(w, "  - ", warning)
	}
}
