package local

import (
	"context"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// Neighbourhoods returns the rows nearest to each of a few of the points, spread
// through the list, at some inverse length along each coordinate. A kernel that
// is fitted to them suits the distances at which [Kriging] uses it. So few
// searches do not repay an index.
func Neighbourhoods(ctx context.Context, points gp.Points, rates []float64, count, size int) (found [][]int, err error) {
	weights, squares := make([]float64, len(rates)), make([]float64, points.Len())
	simd.Mul(weights, rates, rates)
	size = min(size, points.Len())
	for _, centre := range lists.Sample(points.Len(), count) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		linalg.SquaredDistances(squares, points.Columns(), points.Point(centre), weights)
		// The nearest of some of the rows bound how far the nearest of all can be.
		const ample = 32
		radius := choose.Ranked(lists.Pick(squares, lists.Sample(len(squares), ample*size)), size-1)
		var entries []choose.Entry
		for row, square := range squares {
			if square <= radius {
				entries = append(entries, choose.Entry{Key: square, Row: int32(row)})
			}
		}
		choose.Quickselect(entries, size-1)
		nearest := make([]int, size)
		for i := range nearest {
			nearest[i] = int(entries[i].Row)
		}
		found = append(found, nearest)
	}
	return found, nil
}
