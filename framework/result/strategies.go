package result

// Strategy is one model's scores, traded by one of a run's strategies.
type Strategy struct {
	Model string `json:"model"`
	Name  string `json:"strategy"`
	Use   string `json:"use"`
	// Own marks the strategy that the rest of the run's results describe.
	Own       bool      `json:"own"`
	Portfolio Portfolio `json:"portfolio"`
	Evidence  Evidence  `json:"evidence"`
}

// Label is its name in a table, with a star if it is the run's own.
func (s Strategy) Label() string {
	if s.Own {
		return s.Name + " *"
	}
	return s.Name
}

// StrategiesHelp explains a table of strategies.
const StrategiesHelp = "Each strategy trades the same scores, after costs. Every row counts as a trial in every " +
	"verdict. The star marks the run's own strategy, which all other results describe."
