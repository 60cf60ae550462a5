// Package probability is the kind of job that says how likely a condition is,
// however rare. The estimate itself is in pkg/rare.
package probability

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Kind registers probability jobs.
var Kind = &kind.Kind{Name: "probability", MainFile: DrawsFile, PointsFile: DrawsFile, Sample: sample, DividesBudget: true, Implementation: kind.Of(plan, outline)}

const (
	// DrawsFile holds parameters from the prior given the event, of equal weight.
	DrawsFile = "draws.csv"
	// RegionColumn numbers each draw's region, from 1.
	RegionColumn = "(region)"
)

// Spec describes a probability job.
type Spec struct {
	kind.Common
	Where string `json:"where" doc:"The event: a condition on outputs and parameters, such as stress > 500."`
}

// Result is the result of a probability job.
type Result struct {
	job.Outcome
	Where       string           `json:"where"`
	Probability job.Probability  `json:"probability" doc:"The chance under the prior that a run succeeds and meets the condition."`
	Emulated    bool             `json:"emulated" doc:"The estimate is an emulator's, corrected by fresh runs. The rows of draws.csv were then judged by the emulator."`
	Regions     []Region         `json:"regions" doc:"The separate parts of the event that the runs found, the likeliest first."`
	Runs        int              `json:"runs" doc:"The runs made."`
	FailedRuns  int              `json:"failed_runs,omitempty"`
	Failures    []sim.Failure    `json:"failures,omitempty" doc:"The commonest reasons for failing."`
	Failing     *job.Probability `json:"failing,omitempty" doc:"The chance of a run that fails, if any did. Its value is 0 if only runs of the search did."`
}

// Region is a part of the event that a valley in the prior's density parts from the others.
type Region struct {
	Probability job.Probability `json:"probability"`
	Parameters  []Range         `json:"parameters" doc:"The parameters that lie otherwise here than under the prior, those that differ most first."`
}

// Range is where a parameter lies in a region.
type Range struct {
	Name string `json:"name"`
	// A label has its place among the choices.
	Lower   float64  `json:"lower" doc:"The 5% quantile."`
	Median  float64  `json:"median"`
	Upper   float64  `json:"upper" doc:"The 95% quantile."`
	Choices []string `json:"choices,omitempty" doc:"For labels, those that a twentieth or more of the region has."`
}

func sample(_ context.Context, files job.Files, request job.SampleRequest) (*kind.Draws, error) {
	var result Result
	if err := files.Decode(job.ResultFile, &result); err != nil {
		return nil, err
	}
	if len(result.Regions) == 0 {
		return nil, fault.New("", "the job found no parameters that bring about %s", result.Where)
	}
	draws, err := kind.SampleStored(files, DrawsFile, request)
	if err == nil {
		draws.HitRate = nil // a fresh run of a random or emulated model may miss
	}
	return draws, err
}
