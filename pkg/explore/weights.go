package explore

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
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
	return cappedShares(estimate.Terms), nil
}

// cappedShares turns the logarithms of n weights, in place, into shares. None is
// much above 1/√n, so that one stray run cannot take over (Ionides 2008).
func cappedShares(logs []float64) []float64 {
	shares := logs
	floats.AddConst(-floats.Max(logs), logs)
	simd.Exp(shares, logs)
	limit := 1 / math.Sqrt(float64(len(shares)))
	floats.Scale(1/floats.Sum(shares), shares)
	for pass := 0; pass < 30 && floats.Max(shares) > 1.2*limit; pass++ {
		for i, share := range shares {
			shares[i] = min(share, limit)
		}
		floats.Scale(1/floats.Sum(shares), shares)
	}
	return shares
}

// effectiveSize is the number of equal points that shares are worth (Kish).
func effectiveSize(shares []float64) float64 { return 1 / floats.Dot(shares, shares) }

// thin keeps about n of the weighted points without changing what they stand
// for: each light one is kept, at weight 1/n, with probability n times its share.
func thin(points rows.Matrix, shares []float64, n int) (rows.Matrix, []float64) {
	var (
		kept    []int
		weights []float64
	)
	least, carried := 1/float64(n), 0.5/float64(n)
	for i, share := range shares {
		if share >= least {
			kept, weights = append(kept, i), append(weights, share)
		} else if carried += share; carried >= least {
			kept, weights, carried = append(kept, i), append(weights, least), carried-least
		}
	}
	return points.Pick(kept), weights
}
