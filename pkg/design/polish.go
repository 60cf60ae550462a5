package design

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// polish moves a design's points up the gradient of the log-determinant,
//
//	∂ ln det K = tr(K⁻¹ ∂K),
//
// by projected steps whose length follows Barzilai and Borwein. Integers and
// choices stay as the candidates had them.
type polish struct {
	// Unit holds the points, as the box's unit points.
	Unit  rows.Matrix
	Step  float64
	Moves int
	Work  exact.Work
	Done  bool
}

const (
	mostMoves    = 300
	workPerBurst = 50 * exact.Millisecond
)

// logDetFunction is the log-determinant of some points beside others that stay.
type logDetFunction struct {
	*Sites
	fixed rows.Matrix
	work  *exact.Work
}

// burst makes some moves, and records the log-determinant reached in best.
func (p *polish) burst(ctx context.Context, sites *Sites, given []int, best *scored) error {
	l, unit := logDetFunction{sites, sites.Points.Pick(given), &p.Work}, p.Unit
	if unit.Rows == 0 {
		unit = sites.Box.Unit(sites.Points.Pick(best.Sites))
	}
	value, gradient := l.evaluate(ctx, unit, math.Inf(-1))
	for limit := p.Work + workPerBurst; ctx.Err() == nil; {
		if p.Done = gradient == nil || p.Moves >= mostMoves || p.Work >= stageWork; p.Done {
			break
		}
		if p.Step == 0 {
			p.Step = 0.01 / (1e-9 + max(slices.Max(gradient), -slices.Min(gradient)))
		}
		next, move := unit.Clone(), make([]float64, len(gradient))
		simd.Axpy(next.Data, p.Step, gradient)
		confine(sites.Box, next, unit)
		simd.Sub(move, next.Data, unit.Data)
		promised := simd.Dot(move, gradient)
		if p.Done = !(promised > leastGain/10); p.Done {
			break
		}
		reached, nextGradient := l.evaluate(ctx, next, value+promised/1e4)
		if ctx.Err() != nil {
			break
		}
		if nextGradient == nil {
			p.Step /= 4
			continue
		}
		if step, ok := numeric.BarzilaiBorwein(move, gradient, nextGradient, nil); ok {
			p.Step = step
		} else {
			p.Step *= 4
		}
		unit, value, gradient = next, reached, nextGradient
		p.Unit, best.LogDet = unit, value
		if p.Moves++; p.Work >= limit {
			break
		}
	}
	return ctx.Err()
}

// evaluate returns the log-determinant at some unit points and its gradient by
// them. The gradient is nil unless the value is above the bar.
func (l logDetFunction) evaluate(ctx context.Context, unit rows.Matrix, bar float64) (float64, []float64) {
	points := l.fixed.Clone()
	points.Extend(l.Box.Points(unit))
	observed := gp.Observe(gp.ByColumn(l.Scaling.Coordinates(points)), l.Slopes, nil)
	matrix := linalg.New(observed.Len(), observed.Len())
	l.Kernel.Matrix(matrix, observed)
	*l.work += scanWork(matrix.Rows, matrix.Rows)
	if linalg.Cholesky(ctx, matrix) != nil {
		return math.Inf(-1), nil
	}
	value := linalg.LogDet(matrix)
	if value <= bar || linalg.CholeskyInverse(ctx, matrix, matrix) != nil {
		return value, nil
	}
	fixed := l.fixed.Rows
	return value, l.byUnit(l.Kernel.PointGradient(matrix, observed, fixed, points.Rows), points.Slice(fixed, points.Rows), unit)
}

// byUnit turns a gradient by the coordinates of some points into that by the
// unit points, which stand for the first of them.
func (s *Sites) byUnit(byCoordinate, points, unit rows.Matrix) []float64 {
	gradient := rows.New(unit.Rows, unit.Cols)
	for i := range unit.Rows {
		byValue := s.Scaling.Chain(points.Row(i), byCoordinate.Row(i))
		for k, parameter := range s.Box.Free() {
			gradient.Row(i)[k] = byValue[parameter] * s.Box.Slope(parameter, unit.At(i, k))
		}
	}
	return gradient.Data
}

// confine brings unit points into the box. One that breaks a constraint is
// projected on to it, so that points slide along a boundary. Failing that, it
// goes back towards its feasible origin.
func confine(box *space.Space, unit, origins rows.Matrix) {
	const projections, halvings = 6, 20
	for i, u := range unit.Data {
		unit.Data[i] = min(max(u, 0), 1)
	}
	if !box.Constrained() {
		return
	}
	for range projections {
		for i, violation := range box.Violations(unit) {
			if violation > 0 {
				project(box, unit.Row(i), violation)
			}
		}
	}
	inside, outside := origins.Clone(), unit.Clone()
	for range halvings {
		for i, feasible := range box.Feasible(box.Points(unit)) {
			if feasible {
				copy(inside.Row(i), unit.Row(i))
			} else {
				copy(outside.Row(i), unit.Row(i))
			}
		}
		simd.Add(unit.Data, inside.Data, outside.Data)
		simd.Scale(unit.Data, 0.5, unit.Data)
	}
	copy(unit.Data, inside.Data)
}

// project moves a unit point by a Newton step on its violation, to just past
// where that should vanish.
func project(box *space.Space, u []float64, violation float64) {
	const nudge, overshoot = 1e-7, 1e-9
	probes := rows.New(2*len(u), len(u))
	for k := range u {
		for side, shift := range []float64{nudge, -nudge} {
			copy(probes.Row(2*k+side), u)
			probes.Row(2*k + side)[k] += shift
		}
	}
	nudged, normal := box.Violations(probes), make([]float64, len(u))
	for k, parameter := range box.Free() {
		// The violation has a kink at the boundary, so the slope is taken on
		// the side where it rises. A coordinate at its bound may not go further.
		switch up, down := nudged[2*k]-violation, nudged[2*k+1]-violation; {
		case box.Discrete(parameter):
		case up > down && u[k] > 0:
			normal[k] = max(up, -down) / nudge
		case down > up && u[k] < 1:
			normal[k] = -max(down, -up) / nudge
		}
	}
	if length := math.Sqrt(simd.Dot(normal, normal)); length > 0 {
		for k := range u {
			u[k] = min(max(u[k]-(violation/length+overshoot)*normal[k]/length, 0), 1)
		}
	}
}
