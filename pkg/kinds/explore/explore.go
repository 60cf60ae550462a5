// Package explore is the kind of job that learns where a model's outputs vary.
// The learning itself is in pkg/explore.
package explore

import (
	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind registers explore jobs.
var Kind = &kind.Kind{Name: kindName, MainFile: job.RunsFile, PointsFile: SamplesFile, Sample: Sample, DividesBudget: true, Implementation: kind.Of(plan, outline)}

const kindName job.Kind = "explore"

// The files of an explore job, beside [job.RunsFile].
const (
	// SamplesFile holds fresh runs from the learned proposal: parameters,
	// outputs, behaviour, prior_weight, seed and, if any failed, error.
	SamplesFile = "samples.csv"
	// UniformFile holds the same for uniform parameters.
	UniformFile = "uniform.csv"
	// ProposalFile holds the proposal itself.
	ProposalFile = "proposal.json"
)

// BehaviourColumn holds the ID of a fresh run's behaviour.
const BehaviourColumn = "behaviour"

// Spec describes an explore job.
type Spec struct {
	kind.Common
	Method     explore.Method        `json:"method,omitempty" enum:"auto,reweight,pathwise" doc:"How to learn. The default is auto."`
	Data       *table.Source         `json:"data,omitempty" doc:"A table of runs made earlier."`
	Replicates int                   `json:"replicates,omitempty" doc:"How many runs to make at each point. The default is 1."`
	Samples    int                   `json:"samples,omitempty" doc:"Fresh runs from the proposal, and as many uniform ones, for the report. The default is 10,000, or a tenth to a sixth of the budget for an external model."`
	Aggregate  explore.Aggregates    `json:"aggregate,omitempty" doc:"What to explore of a point's replicates: mean (the default), sd, median, a quantile such as q90, or a list of those."`
	Clusters   int                   `json:"clusters,omitempty" doc:"The number of behaviours to find. By default there are as many as the model has regimes; more cut a continuum into slices."`
	Behaviours []NamedBehaviour      `json:"behaviours,omitempty" doc:"Behaviours to measure beside those that are found. They may overlap."`
	From       *kind.Reference       `json:"from,omitempty" doc:"A finished exploration to go on from, with a larger budget. Its model is used unless one is given."`
	Flow       explore.FlowSpec      `json:"flow,omitzero" doc:"The shape of the normalising flow."`
	Optimiser  explore.OptimiserSpec `json:"optimiser,omitzero" doc:"The settings of AdamW."`
	Pathwise   explore.PathwiseSpec  `json:"pathwise,omitzero" doc:"The settings of the pathwise method."`
}

// Result is the result of an explore job.
type Result struct {
	job.Outcome
	Runs         int `json:"runs" doc:"The runs that counted against the budget."`
	ReportRuns   int `json:"report_runs" doc:"The further runs made for the report."`
	ReplayedRuns int `json:"replayed_runs,omitempty" doc:"How many runs were then made again, to see whether they had settled."`
	explore.Findings
	Outputs []runs.OutputColumns `json:"outputs" doc:"The outputs in samples.csv and uniform.csv."`
}
