// Package simulate is the kind of job that runs a model at given points.
package simulate

import (
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind registers simulate jobs.
var Kind = &kind.Kind{Name: "simulate", MainFile: job.RunsFile, PointsFile: job.RunsFile, Behaviour: kind.Of(plan, outline)}

// Spec describes a simulate job.
type Spec struct {
	kind.Common
	Derivatives kind.Derivatives `json:"derivatives,omitzero" doc:"true for the derivatives by every continuous input, or a list of inputs."`
	Replicates  int              `json:"replicates,omitempty" doc:"How many runs to make at each point. The default is 1."`
	Points      *Points          `json:"points,omitempty" doc:"Where to run the model."`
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
	Points     int           `json:"points" doc:"The rows of runs.csv."`
	Replicates int           `json:"replicates" doc:"The runs made at each point."`
	Runs       int           `json:"runs" doc:"The runs made."`
	FailedRuns int           `json:"failed_runs" doc:"The runs that failed. Means are over the others."`
	Failures   []sim.Failure `json:"failures,omitempty" doc:"The commonest reasons for failing."`
	Parameters []string      `json:"parameters" doc:"The columns of runs.csv that hold parameters."`
	Outputs    []string      `json:"outputs" doc:"The columns of runs.csv that hold mean outputs."`
}
