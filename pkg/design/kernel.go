package design

import (
	"cmp"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// DefaultKernel fills in the type and θ of a kernel that lacks them, for a design
// of so many points from some candidates. The type is Matérn 5/2. θ makes
// neighbours in an even design correlate at about 0.3, whatever the size and
// dimension: enough for every point to count, and far from singular.
func DefaultKernel(spec *gp.KernelSpec, scaling *gp.Scaling, candidates rows.Matrix, size int) {
	if spec.Type == "" {
		spec.Type = gp.Matern52
	}
	if len(spec.Theta) > 0 || spec.Type == gp.Brownian {
		return
	}
	coordinates := gp.ByColumn(scaling.Coordinates(candidates))
	// Under earth scaling each input has its own unit, and so its own θ.
	extents, first := []float64(nil), 0
	for _, width := range scaling.Widths() {
		extent := 1.0
		if scaling.Method == gp.Earth {
			extent = diameter(coordinates, first, width)
		}
		for c := first; c < first+width; c++ {
			for j := range coordinates.Column(c) {
				coordinates.Column(c)[j] /= extent
			}
		}
		extents, first = append(extents, extent), first+width
	}
	if scaling.Method != gp.Earth {
		extents = extents[:1]
	}
	// θ multiplies gap, which is a distance to some power.
	power, gap := 2.0, spacing(coordinates, size, simd.AddSquaredDiff)
	switch spec.Type {
	case gp.Matern32, gp.Matern52:
		power, gap = 1, math.Sqrt(gap)
	case gp.Exponential:
		power = *cmp.Or(spec.Power, new(1.0))
		gap = math.Pow(gap, power-1) * math.Pow(spacing(coordinates, size, simd.AddAbsDiff), 2-power)
	}
	for _, extent := range extents {
		theta := 1.25 / (gap * math.Pow(extent, power))
		spec.Theta = append(spec.Theta, numeric.Round(theta, max(3, 1+int(math.Log10(theta)))))
	}
}

// diameter returns the diagonal of the box around some of the coordinates.
func diameter(p gp.Points, first, count int) (length float64) {
	for c := first; c < first+count; c++ {
		length = math.Hypot(length, slices.Max(p.Column(c))-slices.Min(p.Column(c)))
	}
	if length == 0 {
		return 1
	}
	return length
}

// spacing estimates the distance between neighbours when size of the points are
// spread evenly, as a sum of what add gives for each coordinate. It does so by
// farthest-point sampling, which follows the points' true shape and dimension.
// Beyond a few hundred it extrapolates, at the rate that the distance was falling.
func spacing(p gp.Points, size int, add func(dst []float64, w float64, x []float64, c float64)) float64 {
	const mostTaken = 256
	nearest, distances := slices.Repeat([]float64{math.Inf(1)}, p.Len()), make([]float64, p.Len())
	gaps := []float64{1} // gaps[i] lies between the first i+1 points
	for next := 0; len(gaps) < min(max(size, 2), mostTaken); {
		clear(distances)
		for c := range p.Dim() {
			add(distances, 1, p.Column(c), p.Column(c)[next])
		}
		simd.Min(nearest, nearest, distances)
		if next = simd.ArgMax(nearest); nearest[next] == 0 {
			return gaps[len(gaps)-1]
		}
		gaps = append(gaps, nearest[next])
	}
	last := len(gaps) - 1
	if size <= len(gaps) {
		return gaps[last]
	}
	return gaps[last] * math.Pow(gaps[last]/gaps[last/4], math.Log(float64(size)/mostTaken)/math.Log(4))
}
