// Package sequential is the design job that has a model or data to learn from:
// it fits an emulator, and picks each stage by it. The method itself is in
// pkg/design/sequential.
package sequential

import (
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	plain "github.com/gamut-sim/gamut/pkg/kinds/design"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Kind registers the designs that give a model or data.
var Kind = &kind.Kind{
	Name: plain.Kind.Name, SpecHas: []string{"model", "data"}, ResultHas: []string{"runs", "outputs", "goal"},
	MainFile: job.DesignFile, PointsFile: job.DesignFile, FillsTime: true, Implementation: kind.Of(plan, outline),
}

// Spec describes a sequential design.
type Spec struct {
	plain.Spec
	emulate.Fitting
	TargetError float64 `json:"target_error,omitempty" doc:"Stops the design early, once every output's error over its standard deviation is no greater."`
	Goal        *Goal   `json:"goal,omitempty" doc:"Steers the runs to an optimum or a boundary, in place of learning the outputs everywhere."`
	Batch       int     `json:"batch,omitempty" doc:"With a goal, how many runs to make side by side in each stage after the first. It sets the default stages."`
}

// Result is the result of a sequential design.
// Its entropies are those of Student's t, in the outputs' units, given any
// earlier runs. In place of variance.csv it leaves runs.csv and the files of an
// emulator, whose rows are those of runs.csv.
type Result struct {
	job.DesignResult
	Runs       int                `json:"runs,omitempty" doc:"The runs made, retries included."`
	FailedRuns int                `json:"failed_runs,omitempty" doc:"The runs that failed."`
	Failures   []sim.Failure      `json:"failures,omitempty" doc:"The commonest reasons for failing."`
	Outputs    []emulator.Summary `json:"outputs,omitempty" doc:"How well the emulator predicts each output."`
	Goal       *Goal              `json:"goal,omitempty"`
	Best       *Best              `json:"best,omitempty" doc:"With a goal, the run that serves it best."`
	Share      *job.Estimate      `json:"share,omitempty" doc:"With a boundary, the share of the prior or of the candidates in which its condition holds, by the emulator."`
}
