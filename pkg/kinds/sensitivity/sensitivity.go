// Package sensitivity is the kind of job that says which parameters matter to
// each output. The estimates themselves are in pkg/sensitivity.
package sensitivity

import (
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Kind registers sensitivity jobs.
var Kind = &kind.Kind{Name: "sensitivity", MainFile: IndicesFile, PointsFile: job.RunsFile, DividesBudget: true, Implementation: kind.Of(plan, outline)}

// The files of a sensitivity job, beside [job.RunsFile].
const (
	// IndicesFile has a row for each column of an output and each parameter.
	IndicesFile = "indices.csv"
	// DrawsFile holds those of the runs that are independent draws from the prior.
	DrawsFile = "draws.csv"
)

// Spec describes a sensitivity job.
type Spec struct {
	kind.Common
	Behaviours []explore.NamedBehaviour `json:"behaviours,omitempty" doc:"Conditions whose truth is analysed as if it were an output."`
}

// Result is the result of a sensitivity job.
type Result struct {
	job.Outcome
	Runs       int           `json:"runs" doc:"The runs made."`
	FailedRuns int           `json:"failed_runs,omitempty"`
	Failures   []sim.Failure `json:"failures,omitempty" doc:"The commonest reasons for failing."`
	Radial     bool          `json:"radial" doc:"Whether runs were spent on moving one parameter at a time, as the surrogates alone were not good enough."`
	Outputs    []Output      `json:"outputs" doc:"The model's outputs, then each label of a label output, then the named behaviours."`
}

// Output is what one output does under the prior, and what moves it.
type Output struct {
	Name         string        `json:"name"`
	Where        string        `json:"where,omitempty" doc:"The condition, if this is a behaviour or a label. Its mean is then its probability."`
	Length       int           `json:"length,omitempty" doc:"The points of a series. Its indices are then those of all points, weighted by their variances, and its mean, sd and quantiles those of the last."`
	Mean         float64       `json:"mean"`
	MeanInterval [2]float64    `json:"mean_interval" doc:"Its 95% interval."`
	SD           float64       `json:"sd"`
	Quantiles    []Quantile    `json:"quantiles,omitempty"`
	Chance       *job.Estimate `json:"chance,omitempty" doc:"For a random model, the share of the variance that remains with every parameter fixed."`
	Unexplained  float64       `json:"unexplained" doc:"The share of the variance that the surrogate left, chance included. The intervals allow for it."`
	Inputs       []Input       `json:"inputs" doc:"The free parameters, in the spec's order. Empty if the output never varied."`
}

// Quantile is a value that so much of the prior's outputs lie below.
type Quantile struct {
	Level float64  `json:"level"`
	Value float64  `json:"value"`
	Lower *float64 `json:"lower,omitempty" doc:"The lower end of its 95% interval, unless the runs are too few to bound it."`
	Upper *float64 `json:"upper,omitempty"`
}

// Input holds a parameter's Sobol indices.
type Input struct {
	Name  string       `json:"name"`
	First job.Estimate `json:"first" doc:"The share of the variance that it explains alone."`
	Total job.Estimate `json:"total" doc:"The share that involves it, alone or with others."`
}
