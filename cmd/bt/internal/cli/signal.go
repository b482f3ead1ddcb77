package cli

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/result/journal"
	"github.com/candlebench/candlebench/framework/trade/orders"
)

// signalJob is bt signal's flags, and its model if that is frozen.
type signalJob struct {
	job
	model, journal string
	account        orders.Account
	frozen         *frozen.File
}

func signalCommand() *cobra.Command {
	var holdings, holdingsFormat string
	var cash float64
	var asCSV bool
	j := new(signalJob)
	j.read = j.readFrozenOrConfigs
	cmd := &cobra.Command{
		Use:   "signal FILE|CONFIG...",
		Short: "Give the calls, weights and orders for the next bar",
		Long: "Run the backtest to the latest bar, and give its calls, its target weights, " +
			"and the orders that take your holdings there.\nOn a FILE from bt freeze, it trains nothing.",
		Example: `  bt signal demo.yaml
  bt signal mine.frozen --holdings holdings.csv --cash 25000 --journal live --csv`,
	}
	flags := cmd.Flags()
	flags.StringVar(&j.model, "model", "", modelToFollow)
	flags.StringVar(&holdings, "holdings", "", "a `FILE` of symbol and shares, negative for shorts")
	flags.StringVar(&holdingsFormat, "holdings-format", "", "`SETTINGS` for that file, such as '{decimal: comma}'")
	flags.Float64Var(&cash, "cash", 0, "the cash beside the holdings (default what makes the equity execution.capital)")
	flags.BoolVar(&j.account.CatchUp, "catch-up", false, "trade to the backtest's positions even between rebalances")
	flags.StringVar(&j.journal, "journal", "", "keep the day's scores and orders in `DIR`, for bt journal")
	flags.BoolVar(&j.halted, "halted", false, haltedHelp)
	flags.BoolVar(&asCSV, "csv", false, "print CSV in place of the table")
	configCommand(cmd, &j.job, func(ctx context.Context, _ *job) (err error) {
		if flags.Changed("cash") {
			j.account.Cash = &cash
		}
		if math.IsNaN(cash) || math.IsInf(cash, 0) || asCSV && j.json {
			return framework.Inputf("give --cash a number, and only one of --csv and --json")
		}
		if holdings != "" {
			j.account.Holdings, err = readHoldings(ctx, holdings, holdingsFormat)
			if err != nil {
				return err
			}
		}
		report, err := j.signal(ctx)
		j.console.Close()
		switch {
		case err != nil:
			return err
		case j.json:
			return printJSON(j.stdout, report)
		case asCSV:
			return terminal.PrintSignalCSV(j.stdout, report)
		}
		terminal.PrintSignal(j.stdout, report)
		return nil
	})
	return cmd
}

const modelToFollow = "the `NAME` of the model to follow (default the ensemble, or the only model)"

func (j *signalJob) readFrozenOrConfigs(files, sets []string) (_ *config.Document, err error) {
	if !frozen.Is(files[0]) {
		return config.Read(files, sets)
	}
	j.noCache = true // Nothing is fitted, and the plugins must answer for themselves.
	j.frozen, err = frozen.Read(files[0])
	if err != nil {
		return nil, err
	}
	return config.ReadFrozen(files[0], j.frozen.Config, files[1:], sets)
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

// calls also names the model that is followed.
func (j *signalJob) calls(ctx context.Context) (_ experiment.Signals, model string, _ error) {
	c, err := j.doc.Resolve(ctx, j.env.Registry)
	if err != nil {
		return experiment.Signals{}, "", err
	}
	if j.frozen != nil {
		if j.model != "" && j.model != j.frozen.Name {
			return experiment.Signals{}, "", framework.Inputf("--model: %s was frozen; freeze another", j.frozen.Name)
		}
		signals, err := experiment.Thaw(ctx, j.frozen, c, j.env)
		if err == nil {
			err = j.checkLastBar(signals.Market)
		}
		return signals, j.frozen.Name, err
	}
	data, model, err := j.openToFollow(ctx, c, j.model)
	if err != nil {
		return experiment.Signals{}, "", err
	}
	signals, err := data.Signals(ctx)
	return signals, model, err
}

// openToFollow leaves a config only what one model needs, and reads its market.
func (j *job) openToFollow(ctx context.Context, c *config.Config, model string) (*experiment.Data, string, error) {
	model, err := c.Only(model)
	if err != nil {
		return nil, "", err
	}
	data, err := experiment.Open(ctx, c, j.env)
	if err != nil {
		return nil, "", err
	}
	return data, model, j.checkLastBar(data.Market())
}

func (j *job) checkLastBar(m *framework.Market) error {
	if j.halted {
		return nil
	}
	return orders.CheckLastBar(m)
}

const haltedHelp = "take the symbols that lack the last bar as halted, and not as missing from the download"

func (j *signalJob) signal(ctx context.Context) (*terminal.Signal, error) {
	signals, model, err := j.calls(ctx)
	if err != nil {
		return nil, err
	}
	report := &terminal.Signal{
		Model:        model,
		ModelID:      signals.ModelID,
		Frozen:       j.frozen != nil,
		Refit:        signals.Refit,
		Synthetic:    signals.Market.Synthetic,
		Device:       signals.Device,
		DeviceReason: signals.DeviceReason,
		Warnings:     signals.Warnings,
	}
	warn := func(warning string) {
		report.Warnings = append(report.Warnings, warning)
		j.console.Warn(warning)
	}
	if report.Refit != "" {
		warn(report.Refit)
	}
	if report.Synthetic {
		warn("The market is synthetic.")
	}
	if stale := orders.Staleness(signals.Market, time.Now()); stale != "" {
		warn(stale)
	}
	if signals.Timing == framework.SameClose {
		warn("The backtest fills at the same close, which has passed; these orders cannot get its prices.")
	}
	report.Sheet, err = orders.Make(ctx, signals.Setup, signals.Output.Neutral(), j.account, warn)
	if err != nil {
		return nil, err
	}
	if report.Scored == 0 {
		warn(fmt.Sprintf("No symbol has a score on %v, so the orders follow earlier calls alone.", report.Date))
	}
	if j.journal != "" {
		err = j.keep(ctx, &signals, report.Sheet, warn)
	}
	return report, err
}

// keep writes the day to the journal.
func (j *signalJob) keep(ctx context.Context, s *experiment.Signals, sheet *orders.Sheet, warn func(string)) error {
	kept := journal.Journal{Dir: j.journal}
	model, err := kept.Model(s.ModelID, func() (*frozen.File, error) { return s.Frozen(ctx) })
	if err != nil {
		return fmt.Errorf("--journal: %w", err)
	}
	inputs, err := s.Readings(ctx, model.About)
	if err != nil {
		return err
	}
	day := journal.NewDay(s.ModelID, &s.Setup, sheet, inputs)
	day.Terms = s.Config().Terms()
	day.KnewHoldings = j.account.Holdings != nil
	first, err := kept.Add(day)
	if err != nil {
		return fmt.Errorf("--journal: %w", err)
	}
	if first != nil && !first.SameOrders(day) {
		warn(fmt.Sprintf("These orders differ from those given for the same date on %s, which the journal keeps.",
			first.Given.Format(time.DateTime)))
	}
	return nil
}
