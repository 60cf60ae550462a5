package job

import (
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// SequentialFields are the fields of a design job that has a model or data.
type SequentialFields struct {
	TargetError float64 `json:"target_error,omitempty" doc:"Stops the design early, once every output's cross-validated error over its standard deviation is no greater."`
}

// SequentialResult is what a design with a model or data adds to its result.
// Its entropies are then those of Student's t, in the outputs' units, given any
// earlier runs. In place of variance.csv it leaves runs.csv and the files of an
// emulator, whose rows are those of runs.csv.
type SequentialResult struct {
	Runs       int                `json:"runs,omitempty" doc:"The runs made, retries included."`
	FailedRuns int                `json:"failed_runs,omitempty" doc:"The runs that failed."`
	Failures   []sim.Failure      `json:"failures,omitempty" doc:"The commonest reasons for failing."`
	Outputs    []emulator.Summary `json:"outputs,omitempty" doc:"How well the emulator predicts each output."`
}
