// Package runfolder writes folders of results, so that none is ever half written or lost.
//
// Every file is first written to a draft, which is a hidden folder. A whole draft is then renamed to make a new
// folder, or its files are moved into one that exists.
package runfolder

import (
	"encoding/json"

	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/result"
)

// Describe returns the two files that every folder of results has: config.yaml and summary.json.
// The config is saved with the run's inputs, so that a run of it can tell if they have changed.
func Describe(c *config.Config, summary interface{ Heading() result.Header }) ([]File, error) {
	saved := *c
	saved.Inputs = summary.Heading().Inputs
	resolved, err := saved.YAML()
	if err != nil {
		return nil, err
	}
	file, err := SummaryFile(summary)
	return []File{Text("config.yaml", resolved), file}, err
}

// SummaryFile is summary.json.
func SummaryFile(summary any) (File, error) {
	text, err := json.MarshalIndent(summary, "", "  ")
	return Text(summaryName, append(text, '\n')), err
}

// DetailsFile holds a run's Details.
const DetailsFile = "details.json"

// WinnerFile holds the config with each search replaced by its winner.
const WinnerFile = "winner.yaml"
