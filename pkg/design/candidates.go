package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/internal/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// gridLevels returns how many values a grid of n gives a parameter: every
// choice, and no more integers than there are.
func gridLevels(s *space.Space, parameter, n int) int {
	if levels := s.Levels(parameter); levels > 0 && (levels < n || s.Parameters()[parameter].Choices != nil) {
		return levels
	}
	return n
}

// GridSize returns how many points a grid of n has, feasible or not. It is a
// float64 because it may be vast.
func GridSize(s *space.Space, n int) float64 {
	size := 1.0
	for _, parameter := range s.Free() {
		size *= float64(gridLevels(s, parameter, n))
	}
	return size
}

// Grid returns the feasible points of a grid with n values of each parameter,
// both ends included. The last parameter changes fastest.
func Grid(s *space.Space, n int) rows.Matrix {
	points := s.Points(rows.New(int(GridSize(s, n)), s.Dim()))
	period := points.Rows
	for _, parameter := range s.Free() {
		values := gridValues(s, parameter, gridLevels(s, parameter, n))
		period /= len(values)
		for i := range points.Rows {
			points.Row(i)[parameter] = values[i/period%len(values)]
		}
	}
	return feasible(s, points)
}

func gridValues(s *space.Space, parameter, n int) []float64 {
	p, values := s.Parameters()[parameter], make([]float64, n)
	for i := range values {
		switch u := float64(i) / float64(max(n-1, 1)); {
		case p.Choices != nil:
			values[i] = s.Value(parameter, (float64(i)+0.5)/float64(n))
		case n == s.Levels(parameter):
			values[i] = s.Value(parameter, 0) + float64(i)
		default:
			values[i] = s.Value(parameter, u)
		}
	}
	return values
}

func feasible(s *space.Space, points rows.Matrix) rows.Matrix {
	if !s.Constrained() {
		return points
	}
	kept := rows.Matrix{Cols: points.Cols}
	for i, ok := range s.Feasible(points) {
		if ok {
			kept.Append(points.Row(i))
		}
	}
	return kept
}

// StartCount returns the most points that [Starts] makes for a design of a size.
func StartCount(size int) int { return max(512, min(40*size, 20_000), 4*size) }

// Lattice returns the levels of the [Grid] that holds every point of a space,
// or 0 if it has a continuous parameter or too many points to list.
func Lattice(s *space.Space, size int) int {
	levels := 0
	for _, parameter := range s.Free() {
		if !s.Discrete(parameter) {
			return 0
		}
		levels = max(levels, s.Levels(parameter))
	}
	if GridSize(s, levels) > float64(8*StartCount(size)) {
		return 0
	}
	return levels
}

// Starts returns feasible points from which to choose a design of a size that
// will then move freely. They are Sobol points, with those near a face of the
// box pushed on to it, since that is where much of a design belongs.
func Starts(ctx context.Context, s *space.Space, size int) (rows.Matrix, error) {
	if levels := Lattice(s, size); levels > 0 {
		return Grid(s, levels), nil
	}
	unit, err := s.Sobol(ctx, StartCount(size))
	if err != nil {
		return rows.Matrix{}, err
	}
	// In a lattice of k points a side, each face holds a k-th of them.
	margin := 0.5 / (1 + math.Pow(float64(size), 1/float64(s.Dim())))
	pushed := unit.Clone()
	for i := range pushed.Rows {
		for k, parameter := range s.Free() {
			if !s.Discrete(parameter) {
				pushed.Row(i)[k] = min(max((unit.At(i, k)-margin)/(1-2*margin), 0), 1)
			}
		}
	}
	points := s.Points(pushed)
	for i, ok := range s.Feasible(points) {
		if !ok {
			copy(points.Row(i), s.Points(unit.Slice(i, i+1)).Data)
		}
	}
	return points, nil
}

// Suit fills in the type and θ of a kernel that lacks them, for a design of so
// many points from some candidates. The type is Matérn 5/2. θ makes neighbours
// in an even design correlate at about 0.3, whatever the size and dimension:
// enough for every point to count, and far from singular.
func Suit(spec *gp.KernelSpec, scaling *gp.Scaling, candidates rows.Matrix, size int) {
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
	power, gap := 1.0, spacing(coordinates, size)
	if spec.Type == gp.Gaussian {
		power = 2
	} else if spec.Power != nil {
		power = *spec.Power
	}
	for _, extent := range extents {
		spec.Theta = append(spec.Theta, threeDigits(1.25/math.Pow(gap*extent, power)))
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

func threeDigits(x float64) float64 {
	if scale := 2 - math.Floor(math.Log10(x)); scale > 0 {
		return math.Round(x*math.Pow(10, scale)) / math.Pow(10, scale)
	}
	return math.Round(x)
}

// spacing estimates the distance between neighbours when size of the points are
// spread evenly. It takes the farthest point from those taken, again and again,
// which follows the points' true shape and dimension. Beyond a few hundred it
// extrapolates, by the rate at which that distance has been falling.
func spacing(p gp.Points, size int) float64 {
	const mostTaken = 256
	nearest, squares := slices.Repeat([]float64{math.Inf(1)}, p.Len()), make([]float64, p.Len())
	gaps := []float64{1} // gaps[i] lies between the first i+1 points
	for next := 0; len(gaps) < min(max(size, 2), mostTaken); {
		clear(squares)
		for c := range p.Dim() {
			simd.AddSquaredDiff(squares, 1, p.Column(c), p.Column(c)[next])
		}
		simd.Min(nearest, nearest, squares)
		if next = simd.ArgMax(nearest); nearest[next] == 0 {
			return gaps[len(gaps)-1]
		}
		gaps = append(gaps, math.Sqrt(nearest[next]))
	}
	last := len(gaps) - 1
	if size <= len(gaps) {
		return gaps[last]
	}
	return gaps[last] * math.Pow(gaps[last]/gaps[last/4], math.Log(float64(size)/mostTaken)/math.Log(4))
}
