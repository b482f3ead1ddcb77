package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/clean"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/result"
)

// dataCheck is what `bt data check --json` prints.
type dataCheck struct {
	result.Data
	AsTraded       bool                  `json:"as_traded"`
	CloseOnly      bool                  `json:"close_only"`
	Excluded       int                   `json:"excluded_bars"`
	Suspect        int                   `json:"suspect_bars"`
	Warnings       []string              `json:"warnings"`
	Caveats        []string              `json:"caveats"`
	MissingMembers []string              `json:"missing_members"`
	Series         []seriesCheck         `json:"series"`
	Repairs        []market.Repair       `json:"repairs"`
	Tables         []market.TableSummary `json:"tables"`
}

type seriesCheck struct {
	Symbol string            `json:"symbol"`
	Bars   int               `json:"bars"`
	Period [2]framework.Time `json:"period"`
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Show what was read, repaired and suspected",
		Long: "Read prices and side tables as a backtest would, and show what was read, repaired and suspected.\n" +
			"PATH is a folder, a glob, a price file or a config.",
		Example: "  bt data check prices\n  bt data check prices --set actions=actions.csv --all\n" +
			"  bt data check walk-forward.yaml --set path=prices --json",
	}
	asJSON := cmd.Flags().Bool("json", false, "print everything as JSON")
	all := cmd.Flags().Bool("all", false, "list every symbol and repair, in place of the first few jumps")
	return marketCommand(cmd, func(w io.Writer, loaded loadedMarket) error {
		c := check(loaded.market, loaded.report)
		tables, err := market.CheckTables(cmd.Context(), loaded.settings, loaded.market)
		if err != nil {
			return err
		}
		c.Tables = append([]market.TableSummary{}, tables.Summaries...)
		c.Warnings = append(c.Warnings, tables.Warnings...)
		c.Caveats = append(c.Caveats, tables.Caveats...)
		if !*asJSON {
			c.print(w, *all)
			return nil
		}
		out := json.NewEncoder(w)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		return out.Encode(c)
	})
}

func check(m *framework.Market, report market.Report) dataCheck {
	c := dataCheck{
		Data:      result.DataOf(m),
		AsTraded:  m.AsTraded,
		CloseOnly: m.CloseOnly,
		// Empty lists print as [], not null.
		Warnings:       append([]string{}, report.Warnings...),
		Caveats:        append([]string{}, report.Caveats...),
		MissingMembers: append([]string{}, report.MissingMembers...),
		Repairs:        append([]market.Repair{}, report.Repairs...),
	}
	for _, s := range m.Series {
		c.Series = append(c.Series, seriesCheck{
			Symbol: s.Symbol,
			Bars:   len(s.Bars),
			Period: [2]framework.Time{s.Bars[0].Time, s.Bars[len(s.Bars)-1].Time},
		})
		for i := range s.Bars {
			if s.Bars[i].Excluded {
				c.Excluded++
			}
			if s.Bars[i].Suspect {
				c.Suspect++
			}
		}
	}
	return c
}

func (c dataCheck) print(w io.Writer, all bool) {
	terminal.PrintProse(w, "", fmt.Sprintf("%s: %s, %g bars a year", c.Name, terminal.DescribeData(c.Data),
		c.BarsPerYear))
	if c.CloseOnly {
		fmt.Fprintln(w, "The prices are closes only.")
	}
	if c.Excluded > 0 {
		fmt.Fprintf(w, "Outside the universe: %s.\n", framework.Count(c.Excluded, "bar"))
	}
	if len(c.Warnings)+len(c.Repairs) == 0 {
		fmt.Fprintln(w, "Nothing was repaired or suspected.")
	}
	if len(c.Warnings) > 0 {
		terminal.PrintTitle(w, "Found")
	}
	for _, warning := range c.Warnings {
		terminal.PrintProse(w, "  - ", warning)
	}
	if all {
		c.printAll(w)
	} else {
		c.printJumps(w)
	}
	for _, table := range c.Tables {
		printSideTable(w, table)
	}
	terminal.PrintCaveats(w, c.Caveats)
}

func printSideTable(w io.Writer, table market.TableSummary) {
	terminal.PrintTitle(w, "Table "+filepath.Base(table.Path))
	terminal.PrintProse(w, "", table.Description)
	var rows [][]string
	for _, field := range table.Fields {
		rows = append(rows, []string{"$" + field.Name, field.Holds, fmt.Sprintf("%.1f%%", 100*field.Coverage)})
	}
	terminal.PrintTable(w, 2, []string{"field", "holds", "bars with a value"}, rows)
}

// printJumps shows the decisions that most deserve a second look: doubtful jumps first, then inferred splits.
func (c dataCheck) printJumps(w io.Writer) {
	const most = 25
	kinds := []clean.Kind{clean.Jump, clean.LastPrice, clean.Split, clean.Unit}
	jumps := slices.DeleteFunc(slices.Clone(c.Repairs), func(r market.Repair) bool {
		return !slices.Contains(kinds, r.Kind)
	})
	slices.SortStableFunc(jumps, func(a, b market.Repair) int {
		return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind)
	})
	shown := jumps[:min(most, len(jumps))]
	const title = "Jumps. To settle one, add its line to the market.actions file, headed symbol,date,action,value"
	printRepairs(w, title, shown)
	if more := len(c.Repairs) - len(shown); more > 0 {
		fmt.Fprintf(w, "\n--all or --json lists %s.\n", framework.Count(more, "more finding"))
	}
}

func (c dataCheck) printAll(w io.Writer) {
	var rows [][]string
	for _, s := range c.Series {
		rows = append(rows, []string{s.Symbol, s.Period[0].String(), s.Period[1].String(), framework.Commas(s.Bars)})
	}
	terminal.PrintTitle(w, "Symbols")
	terminal.PrintTable(w, 3, []string{"symbol", "first", "last", "bars"}, rows)
	if len(c.MissingMembers) > 0 {
		terminal.PrintTitle(w, "Members with no data")
		terminal.PrintProse(w, "", strings.Join(c.MissingMembers, " "))
	}
	printRepairs(w, "Findings", c.Repairs)
}

func printRepairs(w io.Writer, title string, repairs []market.Repair) {
	if len(repairs) == 0 {
		return
	}
	rows := make([][]string, len(repairs))
	for i, r := range repairs {
		rows[i] = []string{
			r.Symbol, r.Time.String(), string(r.Kind), string(r.Done), cmp.Or(r.Overrule, "-"), cmp.Or(r.Settle, "-"),
			r.Detail,
		}
	}
	terminal.PrintTitle(w, title)
	terminal.PrintTable(w, 7, []string{"symbol", "date", "kind", "done", "to overrule", "to confirm", "detail"}, rows)
}
