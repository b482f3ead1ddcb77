package experiment

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/result"
)

// backtestLines is the YAML that trades the strongest factor not in doubt, on the dates that a study held out.
func (d *Data) backtestLines(study *result.FactorStudy, formulas named) []string {
	if study.TestFrom == nil {
		return nil
	}
	split := fmt.Sprintf("split: {test_from: %v}", *study.TestFrom)
	for _, f := range study.Factors {
		of, _ := formulas.Get(f.Name)
		score := d.spell(f.Name, of)
		if score == "" || f.Untested != "" || f.TooGood != "" || f.Hindsight != "" {
			continue
		}
		best := f.Best()
		if best.RankIC.Value < 0 {
			score = "-(" + score + ")"
		}
		if best.Within {
			group, _ := d.config.Features.Names().Group(study.Within) // The study has used it.
			score = fmt.Sprintf("GroupRank(%s, %s)", score, d.spell(study.Within, group))
		}
		if _, err := d.config.Features.Names().Compile(score); err != nil {
			continue
		}
		return []string{
			split,
			fmt.Sprintf("models: {chosen: {use: formula, score: %q}}", score),
			fmt.Sprintf("label: {horizon: %d}", best.Horizon),
			fmt.Sprintf("strategy: {use: long-short, quantile: %.3g}", 1/float64(d.config.Factors.Quantiles)),
		}
	}
	return []string{split}
}

// spell gives the text for a channel, group or model in another formula, or "" if it has none.
func (d *Data) spell(name string, f formula.Formula) string {
	ranked := strings.TrimSuffix(name, "-rank")
	texts := []string{
		name, "$" + strings.TrimPrefix(name, "$"), "CSRankNorm(" + ranked + ")", "CSRankNorm($" + ranked + ")",
	}
	for _, m := range d.config.Models {
		var params config.FormulaScore
		if m.Value.Score != nil && json.Unmarshal(m.Value.Params, &params) == nil {
			texts = append(texts, params.Score)
		}
	}
	scope := d.config.Features.Names()
	for _, text := range texts {
		// An indicator's channel is clipped, which hardly changes its ranks.
		isIndicator := text == name && slices.Contains(d.config.Features.Add, name)
		if compiled, err := scope.Compile(text); err == nil && (compiled.ID() == f.ID() || isIndicator) {
			return text
		}
	}
	return ""
}
