package explore

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// volumeNeighbour is small because a ball at the edge of the outputs reaches
// outside them, and is too large by more the more neighbours it must hold. The
// noise of a small ball does no harm: it cancels the chance gaps in the runs.
const volumeNeighbour = 2

// volumes returns the share of all outputs reached that each run stands for,
// by the ball out to a near neighbour. So weighted, the runs are even.
func volumes(ctx context.Context, frame *entropy.Frame, outputs rows.Matrix, seed int64) ([]float64, error) {
	if outputs.Rows < leastBatch/2 || frame.Dim == 0 { // too few to have neighbours
		return slices.Repeat([]float64{1 / float64(outputs.Rows)}, outputs.Rows), nil
	}
	estimate, err := frame.Estimate(ctx, outputs, volumeNeighbour, seed)
	if err != nil {
		return nil, err
	}
	return sampler.CappedShares(estimate.Terms), nil
}
