package job

import (
	"github.com/gamut-sim/gamut/pkg/explore"
)

// The files of an explore job, beside [RunsFile].
const (
	// SamplesFile holds fresh runs from the learned proposal: parameters,
	// outputs, behaviour, seed and, if any failed, error.
	SamplesFile = "samples.csv"
	// UniformFile holds the same for uniform parameters.
	UniformFile = "uniform.csv"
	// ProposalFile holds the proposal itself.
	ProposalFile = "proposal.json"
)

// BehaviourColumn holds the ID of a fresh run's behaviour.
const BehaviourColumn = "behaviour"

// ExploreFields are the fields of an explore job.
type ExploreFields struct {
	Samples   int                   `json:"samples,omitempty" doc:"Fresh runs from the proposal, and as many uniform ones, for the report. The default is 10,000, or a tenth to a sixth of the budget for an external model."`
	Aggregate explore.Aggregates    `json:"aggregate,omitempty" doc:"What to explore of a point's replicates: mean (the default), sd, median, a quantile such as q90, or a list of those."`
	Clusters  int                   `json:"clusters,omitempty" doc:"The number of behaviours. By default it is chosen."`
	From      *Reference            `json:"from,omitempty" doc:"A finished exploration to go on from, with a larger budget. Its model is used unless one is given."`
	Flow      explore.FlowSpec      `json:"flow,omitzero" doc:"The shape of the normalising flow."`
	Optimiser explore.OptimiserSpec `json:"optimiser,omitzero" doc:"The settings of AdamW."`
	Pathwise  explore.PathwiseSpec  `json:"pathwise,omitzero" doc:"The settings of the pathwise method."`
}

// Reference names an earlier job.
type Reference struct {
	Job string `json:"job" doc:"Its id or, for gamut run, its folder."`
}

// ExploreResult is the result of an explore job.
type ExploreResult struct {
	Outcome
	Runs       int `json:"runs" doc:"The runs that counted against the budget."`
	ReportRuns int `json:"report_runs" doc:"The further runs made for the report."`
	explore.Findings
	Outputs []ExploredOutput `json:"outputs" doc:"The outputs in samples.csv and uniform.csv."`
}

// ExploredOutput says which columns hold an output.
type ExploredOutput struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns" doc:"Its own name, or one for each point of a series."`
	Log     bool     `json:"log,omitempty" doc:"Whether it was explored on a log scale."`
}
