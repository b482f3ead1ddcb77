package result

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Search records every trial of one model. All its figures are from validation parts.
type Search struct {
	Metric string `json:"metric"`
	// Until is the last date that any fold's search saw.
	Until  framework.Time `json:"until"`
	Trials []Trial        `json:"trials"`
	// Winner is the place in Trials of the choice over all the folds together.
	Winner int `json:"winner"`
}

// Ranking lists the places in Trials, best first.
func (s *Search) Ranking() []int {
	order := make([]int, len(s.Trials))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Trials[b].Value, s.Trials[a].Value) })
	return order
}

// Winner is one search's choice, in words.
type Winner struct {
	// Title names the model and the number of trials, and Standing says how the Settings did.
	Title, Settings, Standing string
}

// WinnersHelp says why a winner is not a result.
const WinnersHelp = "A winner's validation score flatters, since it was picked from many. " +
	"The test figures are of each fold's own choice, made before its test."

// Winners has the choice of each model's search, with the verdict's model first.
func (s *Summary) Winners() (winners []Winner) {
	for _, m := range s.Models {
		search := m.Value.Search
		if search == nil || search.Winner < 0 || search.Winner >= len(search.Trials) {
			continue
		}
		trial := search.Trials[search.Winner]
		standing := fmt.Sprintf("Validation %s: %.4f.", search.Metric, trial.Value)
		if !trial.Value.Defined() {
			standing = "It has no validation score."
		}
		if len(s.Folds) > 1 {
			standing += fmt.Sprintf(" %d of the %d folds chose it.", trial.Chosen, len(s.Folds))
		}
		at := len(winners)
		if m.Name == s.Verdict.Model {
			at = 0
		}
		winners = slices.Insert(winners, at, Winner{
			Title:    fmt.Sprintf("The winner of %s of %s", framework.Count(len(search.Trials), "trial"), m.Name),
			Settings: DescribeSettings(trial.Settings),
			Standing: standing,
		})
	}
	return winners
}

// Trial is one candidate design.
type Trial struct {
	Settings   framework.Named[any] `json:"settings"`
	Parameters int                  `json:"parameters"`
	// Measured is the mean of the metric over Folds.
	Measured
	ZBehindBest Figure   `json:"z_behind_best"`
	Folds       []Figure `json:"folds"`
	// Chosen counts the folds that used it.
	Chosen int    `json:"chosen"`
	Error  string `json:"error,omitempty"`
}

// DescribeSettings writes settings on one line.
func DescribeSettings(settings framework.Named[any]) string {
	var words []string
	for _, setting := range settings {
		value, _ := json.Marshal(setting.Value) // it came from JSON
		words = append(words, setting.Name+"="+strings.ReplaceAll(string(value), `"`, ""))
	}
	return strings.Join(words, " ")
}
