package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result/record"
)

// explainRefit says why a signal's models were fitted, if any were. It notes in the record what they rest on.
func (d *Data) explainRefit(ctx context.Context, scores *Scores) string {
	why := "there is no record of an earlier signal to compare with"
	if d.Record != nil {
		recipe := *d.config
		recipe.Market.To = nil
		now := d.describeFit(ctx, scores.Folds[len(scores.Folds)-1].Start)
		earlier, err := d.Record.SwapFit(hashText(recipe.Recipe()), now)
		switch {
		case err != nil:
			why = fmt.Sprint("the record cannot say why: ", err)
		case earlier == nil:
			why = "this recipe has given no signal before"
		default:
			why = reasonsToRefit(earlier, d.describeFit(ctx, earlier.Until), now.Until)
		}
	}
	// A fit from the cache takes no time.
	if !slices.ContainsFunc(scores.Models, func(m *ModelScores) bool { return m.Seconds.Fit > 0 }) {
		return ""
	}
	return "Models were fitted for this signal, since " + why + ". To keep a model as it is, use bt freeze."
}

// describeFit covers the data before a time.
func (d *Data) describeFit(ctx context.Context, until framework.Time) record.Fit {
	before := d.market.StepAt(until)
	fit := record.Fit{Time: time.Now(), Until: until, Symbols: hashSymbols(d.market, before)}
	fit.Inputs.Version = d.Version
	fit.Inputs.Plugins = d.hashPlugins(ctx, d.config.Families())
	fit.Inputs.DataParts = d.hashColumns(before)
	return fit
}

// reasonsToRefit compares the same dates, then and now.
func reasonsToRefit(then *record.Fit, now record.Fit, lastFold framework.Time) string {
	var reasons []string
	say := func(format string, names []string) {
		if len(names) > 0 {
			reasons = append(reasons, fmt.Sprintf(format, framework.Some(names)))
		}
	}
	if lastFold != then.Until {
		reasons = append(reasons, fmt.Sprint("the last fold now starts on ", lastFold))
	}
	removed, added, changed := record.SymbolChanges(then.Symbols, now.Symbols)
	say("the earlier bars of %s were restated or revised", changed)
	say("the market has gained %s", added)
	say("the market has lost %s", removed)
	say("the earlier values of %s changed", then.Inputs.ChangedData(&now.Inputs))
	say("the code of %s changed", then.Inputs.ChangedCode(&now.Inputs))
	if reasons == nil {
		return "the cache did not have them: it is off or was pruned, or a file that a plugin loads has changed"
	}
	return fmt.Sprintf("%s (the last signal was on %s)", strings.Join(reasons, ", and "),
		then.Time.Format(time.DateOnly))
}
