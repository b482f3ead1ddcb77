package result

import (
	"fmt"
	"maps"
	"slices"
)

// Inputs identifies what went into a run. Each value is a hash, apart from the version.
type Inputs struct {
	Data      string            `json:"data" help:"a hash of all the data, as the run saw it"`
	DataParts map[string]string `json:"data_parts" help:"the same for its prices, its benchmark, and each column and file of scores"`
	Plugins   map[string]string `json:"plugins" help:"a hash of the code of each family that the run used"`
	Recipe    string            `json:"recipe" help:"a hash of the settings that can change a result"`
	Version   string            `json:"version" help:"the version of bt"`
}

// ChangedData names the parts of the data that both runs read, and that differ.
func (in *Inputs) ChangedData(other *Inputs) []string { return changed(in.DataParts, other.DataParts) }

// ChangedCode names the programs that both runs used, and that differ.
func (in *Inputs) ChangedCode(other *Inputs) (programs []string) {
	if in.Version != other.Version {
		programs = append(programs, fmt.Sprintf("bt (%s and %s)", in.Version, other.Version))
	}
	for _, family := range changed(in.Plugins, other.Plugins) {
		programs = append(programs, "plugin "+family)
	}
	return programs
}

func changed(a, b map[string]string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if hash, shared := b[name]; shared && hash != a[name] {
			names = append(names, name)
		}
	}
	return names
}
