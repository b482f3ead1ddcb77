package result

// Findings is what a run shows as a whole.
type Findings struct {
	Verdict Verdict `json:"verdict"`
	// Trials counts each model under each strategy, and the candidates of this run's searches and of any
	// that its config came from. To those it adds the effective number of earlier tries on the same dates.
	Trials int `json:"trials"`
	// Looks counts the different runs that have seen some of those dates, with this one. It is 0 with no record.
	Looks int `json:"looks,omitempty"`
	// Overfitting is the probability of backtest overfitting: that the model which did best in half the test is
	// no better than the median in the rest.
	Overfitting Figure `json:"overfitting"`
	// SPA is Hansen's p-value for no model's mean return being above the benchmark's.
	SPA Figure `json:"spa_p"`
	// Pairs compares the AUCs of each two of the best twelve models.
	Pairs []Pair `json:"pairs"`
}

// Verdict says whether a model has an edge after costs.
type Verdict struct {
	Level Level `json:"level"`
	// Model is the one that the verdict is about, or "" if all failed.
	Model string `json:"model"`
	// Headline is one sentence, and Detail the figures behind it.
	Headline string `json:"headline"`
	Detail   string `json:"detail"`
}

// Level is a verdict in one word.
type Level string

// The levels of a verdict.
const (
	Edge      Level = "edge"       // profit after costs that neither luck nor the market explains
	Flattered Level = "flattered"  // the same, but under fills, costs, choices or a universe that could not be had
	SkillOnly Level = "skill-only" // the scores rank the moves, but no such profit is shown
	NoEdge    Level = "none"
	TooShort  Level = "too-short"
	Found     Level = "found" // a study or a comparison finds more than luck
)

// Pair is the first model's AUC less the second's.
type Pair struct {
	Models [2]string  `json:"models"`
	AUC    Difference `json:"auc"`
}

// Evidence is how sure one model's results are. Intervals are 95%, from a stationary bootstrap.
type Evidence struct {
	// Level is the verdict on this account alone. It is given only where strategies are compared.
	Level        Level    `json:"verdict,omitempty"`
	Sharpe       Measured `json:"sharpe"`
	CAGR         Measured `json:"cagr"`
	MeanBPS      Measured `json:"mean_bps"`
	BreakEvenBPS Measured `json:"break_even_bps"`
	// InformationRatio is nil in a folder that has no interval for it.
	InformationRatio *Measured `json:"information_ratio,omitempty"`
	// ProbabilisticSharpe is the confidence that the true ratio is above 0, and DeflatedSharpe that it is above
	// the best that luck would give in as many trials.
	ProbabilisticSharpe Figure `json:"probabilistic_sharpe"`
	DeflatedSharpe      Figure `json:"deflated_sharpe"`
	// UniverseAlpha is the yearly alpha over the symbols held in equal weights.
	UniverseAlpha Figure `json:"universe_alpha"`
	// SkillZ is how many standard errors the scores' foresight of the traded returns is above chance.
	SkillZ *Figure `json:"skill_z"`
	// AUCPHolm and AlphaPHolm are one-sided, and allow for the models and the earlier tries. AUCPHolm is for SkillZ,
	// and AlphaPHolm for the weaker of the alphas over the benchmark and over the universe.
	AUCPHolm   Figure `json:"auc_p_holm"`
	AlphaPHolm Figure `json:"alpha_p_holm"`
	// PlaceboP is for earning no more than scores with no skill do, and allows for the number of models.
	// It and WorstCase are nil unless the verdict hung on them, or the config asked for them.
	PlaceboP  *Figure    `json:"placebo_p"`
	WorstCase *WorstCase `json:"worst_case"`
	// BestDaysShare is the share of the summed returns that the ten best days made; undefined for a loss.
	BestDaysShare         Figure `json:"best_days_share"`
	ReturnWithoutBestDays Figure `json:"return_without_best_days"`
	// TimingAUC is that of each date's mean score, and PickingAUC that of pairs within one date.
	TimingAUC  Figure `json:"timing_auc"`
	PickingAUC Figure `json:"picking_auc"`
}

// WorstCase is the account with all that the data leaves open going against it.
type WorstCase struct {
	Sharpe Figure `json:"sharpe"`
	// If says what went against it.
	If string `json:"if"`
	// Stands says that its profit still passes the tests of an edge.
	Stands bool `json:"stands"`
}
