// Package emulate is the kind of job that fits an emulator to a table of runs.
// A sequential design plans, stores and reports its emulator with the same code.
package emulate

import (
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Kind registers emulate jobs.
var Kind = &kind.Kind{Name: "emulate", NoModel: true, MainFile: EmulatorFile, Implementation: kind.Of(plan, outline)}

// The data files of a job that fits an emulator.
const (
	// EmulatorFile holds all that a prediction needs.
	EmulatorFile = kind.EmulatorFile
	// ValidationFile has a row for each value that was left out and predicted:
	// output, row (the run's, as the user's table numbers it), observed,
	// predicted, sd, lower and upper. It is absent if none could be.
	ValidationFile = "validation.csv"
	// EffectsFile has a row for each output, input and value of that input:
	// output, input, value, label (of a choice, whose value is its index), and
	// the mean, lower and upper of the output's average over the other inputs.
	// It is absent if the job was cancelled.
	EffectsFile = "effects.csv"
	// SeriesFile has a row for each value of each series: output, index, its
	// standard deviation sd, and its rmse on the runs left out.
	SeriesFile = "series.csv"
	// CurvesFile has a row for each value of a few runs of each series that were
	// left out: output, row, index, observed, predicted, lower and upper.
	CurvesFile = "curves.csv"
)

// Spec describes an emulate job.
type Spec struct {
	kind.Common
	Process
	Fitting
	From   *kind.Reference `json:"from,omitempty" doc:"A finished job whose parameters and runs are the defaults for parameters and data."`
	Exact  bool            `json:"exact,omitempty" doc:"Fits up to 10,000 runs exactly, which is slow. By default more than 4,096 are fitted by an approximation."`
	Inputs []string        `json:"inputs,omitempty" doc:"The columns of data to predict from. The default is the parameters."`
}

// Process holds the fields that describe a Gaussian process, in any kind of job.
type Process struct {
	Kernel      *gp.KernelSpec   `json:"kernel,omitempty" doc:"How the output at one point covaries with that at another."`
	Scaling     string           `json:"scaling,omitempty" enum:"bounds,common,earth" doc:"bounds takes each input to [0,1]; common keeps the proportions of a map; earth takes latitude and longitude, with theta per kilometre."`
	Derivatives kind.Derivatives `json:"derivatives,omitzero" doc:"true for the derivatives by every continuous input, or a list of inputs."`
}

// Fitting holds the fields that say what to fit an emulator to, and how.
type Fitting struct {
	Data       *table.Source                 `json:"data,omitempty" doc:"A table of runs made earlier."`
	Outputs    []string                      `json:"outputs,omitempty" doc:"The outputs to emulate; in an emulate job, y stands for the series y[0], y[1] and so on. The default is the model's, or else every other column of numbers."`
	Warp       *bool                         `json:"warp,omitempty" doc:"Lets the fit bend each input towards a log scale. The default is true."`
	Transforms map[string]emulator.Transform `json:"transforms,omitempty" doc:"log or none, for any of the outputs: the scale on which to fit it. The default is log for a model's output with scale: log, and otherwise cross-validation chooses."`
}

// Result is the result of an emulate job.
type Result struct {
	job.Outcome
	Runs    int                `json:"runs" doc:"The rows of data that have every input."`
	Inputs  []string           `json:"inputs" doc:"The inputs that vary."`
	Scaling *gp.Scaling        `json:"scaling" doc:"The coordinates in which the kernels work, before any warp."`
	Outputs []emulator.Summary `json:"outputs"`
}
