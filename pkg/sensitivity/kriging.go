package sensitivity

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

const (
	// mostTuned and mostKriged bound the runs that a Gaussian process takes its
	// hyperparameters from, and predicts from.
	mostTuned  = 256
	mostKriged = 1000
	// mostKrigedInputs is where tuning a length for each input starts to cost more than it finds.
	mostKrigedInputs = 40
)

// krigingLearner returns a Gaussian process with the kernel that an emulator
// would choose, or nil if it does not suit the space.
func krigingLearner(ctx context.Context, s *space.Space, units rows.Matrix, y []float64) (learner, error) {
	inputs, err := emulator.NewInputs(s, "")
	if err != nil || inputs.Scaling.Dim() > mostKrigedInputs {
		return nil, err
	}
	n := min(len(y), mostTuned)
	data := emulator.Data{Points: s.Points(units.Slice(0, n)), Outputs: []emulator.Output{{Name: "y", Values: y[:n]}}}
	search := emulator.NewSearch(inputs, data, emulator.Options{Transforms: map[string]emulator.Transform{"y": emulator.Identity}})
	if err := search.Finish(ctx); err != nil {
		return nil, ctx.Err() // an output that cannot be emulated has other surrogates
	}
	e, _, err := search.Result()
	if err != nil || e.Outputs[0].Constant() {
		return nil, nil
	}
	return func(units rows.Matrix, y []float64) predictor {
		n := min(len(y), mostKriged)
		mean, err := e.Recondition(ctx, e.Outputs[0], s.Points(units.Slice(0, n)), y[:n])
		return func(units rows.Matrix) []float64 {
			if err != nil {
				return make([]float64, units.Rows)
			}
			return mean(s.Points(units))
		}
	}, nil
}
