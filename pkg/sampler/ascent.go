package sampler

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Ascent climbs a function of the probits by limited-memory BFGS, for a caller
// who evaluates it in batches. Set Point and Height, and then repeat:
// [Ascent.Turn] with the gradient at Point, and [Ascent.Step] with the heights at
// [Ascent.Trials]. A checkpoint can hold it, which it cannot gonum's method.
type Ascent struct {
	Point  []float64
	Height float64
	// Gradient is the last one given, and Direction where it leads.
	Gradient, Direction []float64
	// Moves are the latest steps, and Bends how much the gradient fell over each.
	// Pending is the step since the last gradient.
	Moves, Bends [][]float64
	Pending      []float64
}

// Trials is how many points a step chooses among.
const Trials = 6

// Turn finds the direction to go in. It reports whether there is one.
func (a *Ascent) Turn(gradient []float64) bool {
	const memory = 64
	if a.Pending != nil {
		if bend := floats.SubTo(make([]float64, len(gradient)), a.Gradient, gradient); simd.Dot(bend, a.Pending) > 0 {
			forget := max(len(a.Moves)+1-memory, 0)
			a.Moves, a.Bends = append(a.Moves[forget:], a.Pending), append(a.Bends[forget:], bend)
		}
	}
	a.Gradient, a.Pending, a.Direction = gradient, nil, slices.Clone(gradient)
	along := make([]float64, len(a.Moves))
	for k, move := range slices.Backward(a.Moves) {
		along[k] = simd.Dot(move, a.Direction) / simd.Dot(move, a.Bends[k])
		simd.Axpy(a.Direction, -along[k], a.Bends[k])
	}
	// What is not yet known is taken to be as flat as the flattest step so far,
	// since the steep directions show themselves first.
	flattest := 0.0
	for k, move := range a.Moves {
		flattest = max(flattest, simd.Dot(move, move)/simd.Dot(move, a.Bends[k]))
	}
	simd.Scale(a.Direction, cmp.Or(flattest, 1/floats.Norm(gradient, 2)), a.Direction)
	for k, move := range a.Moves {
		simd.Axpy(a.Direction, along[k]-simd.Dot(a.Bends[k], a.Direction)/simd.Dot(move, a.Bends[k]), move)
	}
	length := floats.Norm(a.Direction, 2)
	simd.Scale(a.Direction, min(1, 1/length), a.Direction)
	return length > 0 && numeric.Finite(length)
}

// Trials returns the points to try next: steps of several lengths, from a little
// over the one that the curvature suggests down to a hundredth of it.
func (a *Ascent) Trials() rows.Matrix {
	trials := rows.New(Trials, len(a.Point))
	for k, length := range [Trials]float64{2.5, 1, 0.5, 0.2, 0.06, 0.01} {
		for j, x := range a.Point {
			trials.Row(k)[j] = min(max(x+length*a.Direction[j], -Farthest), Farthest)
		}
	}
	return trials
}

// Step moves to the highest of the trials. It reports whether that is a gain.
func (a *Ascent) Step(trials rows.Matrix, heights []float64) bool {
	best := floats.MaxIdx(heights)
	if !(heights[best] > a.Height) {
		return false
	}
	a.Pending = floats.SubTo(make([]float64, len(a.Point)), trials.Row(best), a.Point)
	a.Point, a.Height = slices.Clone(trials.Row(best)), heights[best]
	return true
}
