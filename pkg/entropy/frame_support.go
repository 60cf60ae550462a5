package entropy

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// edgeRuns is how many of the outermost runs show whether an axis ends there.
const edgeRuns = 8

// findSupport finds the ties and the support bounds of an axis from its sums,
// which it overwrites. A bound is as far past the last run as the last few lie
// apart: close to an end that runs crowd, and well clear of one that is open.
func (a *Axis) findSupport(sums []float64) {
	choose.Sort(sums)
	few, top := min(edgeRuns, len(sums))-1, len(sums)-1
	first, last := sums[0], sums[top]
	low, high := first-(sums[few]-first), last+(last-sums[top-few])
	a.ties = findTies(sums, a.Span)
	a.bounds = [2]float64{(low-a.Origin)/a.Span - a.cellAt(first)/2, (high-a.Origin)/a.Span + a.cellAt(last)/2}
}

// trimToSupport shrinks each ball to the volume of its part within the support bounds,
// taking the cuts along different axes to be independent.
func trimToSupport(points rows.Matrix, radii []float64, support [][2]float64) {
	beyond := capShare(points.Cols)
	parallel.Each(points.Rows, 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			within := 1.0
			for j, x := range points.Row(i) {
				bounds := support[j]
				within *= 1 - beyond((x-bounds[0])/radii[i]) - beyond((bounds[1]-x)/radii[i])
			}
			if within < 1 {
				radii[i] *= math.Pow(within, 1/float64(points.Cols))
			}
		}
	})
}

// capShare returns the share of an m-dimensional ball that lies beyond a plane
// t radii from its centre, I(1 − t²; (m+1)/2, ½)/2, from a table.
func capShare(m int) func(t float64) float64 {
	const steps = 32
	var table [steps + 1]float64
	for i := range table {
		t := float64(i) / steps
		table[i] = mathext.RegIncBeta(float64(m+1)/2, 0.5, 1-t*t) / 2
	}
	return func(t float64) float64 {
		if !(t < 1) {
			return 0
		}
		at := max(t, 0) * steps
		i := int(at)
		return table[i] + (at-float64(i))*(table[i+1]-table[i])
	}
}
