// Package simulate is the kind of job that runs a model at given points.
package simulate

import (
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind registers simulate jobs.
var Kind = &kind.Kind{Name: "simulate", MainFile: job.RunsFile, PointsFile: job.RunsFile, Implementation: kind.Of(plan, outline)}

// The files of a job with replicates, beside [job.RunsFile].
const (
	// QuantilesFile has a row a point, and for each output y and level the
	// columns y_q5, y_q5_lower and y_q5_upper.
	QuantilesFile = "quantiles.csv"
	// ReplicatesFile is a table of every run.
	ReplicatesFile = "replicates.csv"
	// DifferencesFile is a table of runs whose outputs are mean differences from the first point.
	DifferencesFile = "differences.csv"
)

// Spec describes a simulate job.
type Spec struct {
	kind.Common
	Derivatives kind.Derivatives `json:"derivatives,omitzero" doc:"true for the derivatives by every continuous input, or a list of inputs."`
	Replicates  int              `json:"replicates,omitempty" doc:"How many runs to make at each point. The default is 1."`
	Points      *Points          `json:"points,omitempty" doc:"Where to run the model."`
	Quantiles   []float64        `json:"quantiles,omitzero" doc:"With replicates, the quantiles to estimate. The default is 0.05, 0.5 and 0.95."`
	KeepRuns    bool             `json:"keep_runs,omitempty" doc:"With replicates, also writes every single run."`
	CommonSeeds bool             `json:"common_seeds,omitempty" doc:"Runs every point with the same seeds. With replicates, each is then compared with the first, with a paired error."`
}

// Points says where to run a model: a table, or one of the other fields. A
// table's seed column, if it has one, replays those runs.
type Points struct {
	table.Source
	Sobol int    `json:"sobol,omitempty" doc:"This many Sobol points."`
	LHS   int    `json:"lhs,omitempty" doc:"A Latin hypercube of this many points."`
	Job   string `json:"job,omitempty" doc:"The points of an earlier job: a design, an exploration's samples or a simulation."`
}

// Result is the result of a simulate job. Its numbers are in runs.csv.
type Result struct {
	job.Outcome
	Points      int           `json:"points" doc:"The rows of runs.csv."`
	Replicates  int           `json:"replicates" doc:"The runs made at each point."`
	Runs        int           `json:"runs" doc:"The runs made."`
	FailedRuns  int           `json:"failed_runs" doc:"The runs that failed. Means are over the others."`
	Failures    []sim.Failure `json:"failures,omitempty" doc:"The commonest reasons for failing."`
	Parameters  []string      `json:"parameters" doc:"The columns of runs.csv that hold parameters."`
	Outputs     []string      `json:"outputs" doc:"The columns of runs.csv that hold mean outputs."`
	Quantiles   []float64     `json:"quantiles,omitempty" doc:"The levels in quantiles.csv."`
	Spreads     []Spread      `json:"spreads,omitempty" doc:"How the first few outputs that are single numbers vary over the points, if those are 20 or more."`
	Differences []Difference  `json:"differences,omitempty" doc:"The start of differences.csv, with common_seeds."`
}

// Difference is how far an output's mean at a point lies above that at the first.
type Difference struct {
	Point  int     `json:"point" doc:"The row of runs.csv, from 1."`
	Output string  `json:"output"`
	Value  float64 `json:"value"`
	Lower  float64 `json:"lower" doc:"The lower end of the 95% interval, by Student's t on the pairs."`
	Upper  float64 `json:"upper"`
}

// Spread holds quantiles of a column of runs.csv, without the points that failed.
type Spread struct {
	Output string  `json:"output"`
	Lower  float64 `json:"lower" doc:"The 5% quantile."`
	Median float64 `json:"median"`
	Upper  float64 `json:"upper" doc:"The 95% quantile."`
}
