package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result/record"
)

func sealCommand() *cobra.Command {
	return group("seal", "Keep a market's later years unread, until you open them",
		sealAddCommand(), sealListCommand(), sealOpenCommand())
}

func sealAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add PATH --from DATE",
		Short: "Seal a market's bars from a date on",
		Long: "Seal a market's bars from a date on. Every command then stops before that date, on any copy of them.\n" +
			"PATH is a folder, a glob, a price file or a config.",
		Args:    cobra.ExactArgs(1),
		Example: "  bt seal add prices --from 2022-01-01",
	}
	date := cmd.Flags().String("from", "", "the first `DATE` to seal")
	sets := cmd.Flags().StringArray("set", nil, "change one setting of the market, as `KEY=VALUE`; may be repeated")
	cobra.CheckErr(cmd.MarkFlagRequired("from"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var from framework.Time
		if err := from.UnmarshalText([]byte(*date)); err != nil {
			return framework.Inputf("--from: %w", err)
		}
		r, err := needRecord()
		if err != nil {
			return err
		}
		doc, err := readMarketConfig(args[0], *sets)
		if err != nil {
			return err
		}
		c, err := doc.ResolveStudy(cmd.Context(), backtest.Registry(nil))
		if err != nil {
			return err
		}
		seal, err := experiment.Seal(cmd.Context(), c, r, from)
		if err != nil {
			return err
		}
		terminal.PrintProse(cmd.OutOrStdout(), "", fmt.Sprintf("Sealed %s from %v on. Those dates have had %s. "+
			"When your recipe is fixed, open them with: bt seal open %d",
			seal.Market, seal.From, framework.Count(seal.Looks, "look"), seal.ID))
		return nil
	}
	return cmd
}

func sealListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the seals, open and closed",
		Args:    cobra.NoArgs,
		Example: "  bt seal list",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		r, err := needRecord()
		if err != nil {
			return err
		}
		seals, err := r.Seals()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), append([]record.Seal{}, seals...))
		}
		terminal.PrintSeals(cmd.OutOrStdout(), seals)
		return nil
	}
	return cmd
}

func sealOpenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "open ID",
		Short:   "Open a seal, which the record notes",
		Args:    cobra.ExactArgs(1),
		Example: "  bt seal open 1",
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.ParseUint(args[0], 10, 64)
			if err != nil {
				return framework.Inputf("%q is not the id of a seal; bt seal list shows them", args[0])
			}
			r, err := needRecord()
			if err != nil {
				return err
			}
			seal, err := r.Open(id, time.Now().Truncate(time.Second))
			if err != nil {
				return err
			}
			terminal.PrintProse(cmd.OutOrStdout(), "", fmt.Sprintf("Opened %s from %v on. To test those dates alone, "+
				"add --set split.test_from=%[2]v", seal.Market, seal.From))
			return nil
		},
	}
}
