package job

import (
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

// The data files of a job that fits an emulator.
const (
	// EmulatorFile holds all that a prediction needs.
	EmulatorFile = "emulator.json"
	// ValidationFile has a row for each value that was left out and predicted:
	// output, row (the run's, as the user's table numbers it), observed,
	// predicted, sd, lower and upper. It is absent if none could be.
	ValidationFile = "validation.csv"
	// EffectsFile has a row for each output, input and value of that input:
	// output, input, value, label (of a choice, whose value is its index), and
	// the mean, lower and upper of the output's average over the other inputs.
	// It is absent if the job was cancelled.
	EffectsFile = "effects.csv"
)

// EmulateFields are the fields of an emulate job, besides its data, parameters,
// kernel, scaling and derivatives.
type EmulateFields struct {
	Inputs  []string `json:"inputs,omitempty" doc:"The columns of data to predict from. The default is the parameters."`
	Outputs []string `json:"outputs,omitempty" kinds:"design,emulate" doc:"The outputs to emulate. The default is the model's, or else every other column of numbers."`
	Warp    *bool    `json:"warp,omitempty" kinds:"design,emulate" doc:"Lets the fit bend each input towards a log scale. The default is true."`
}

// EmulateResult is the result of an emulate job.
type EmulateResult struct {
	Outcome
	Runs    int                `json:"runs" doc:"The rows of data that have every input."`
	Inputs  []string           `json:"inputs" doc:"The inputs that vary."`
	Scaling *gp.Scaling        `json:"scaling" doc:"The coordinates in which the kernels work, before any warp."`
	Outputs []emulator.Summary `json:"outputs"`
}
