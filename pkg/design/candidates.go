package design

import (
	"context"
	"math"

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
	values := make([]float64, n)
	for i := range values {
		if n == s.Levels(parameter) {
			values[i] = s.Level(parameter, i)
		} else {
			values[i] = s.Value(parameter, float64(i)/float64(max(n-1, 1)))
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
	s, err := s.Box()
	if err != nil {
		return rows.Matrix{}, err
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
