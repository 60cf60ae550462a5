package exact

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
)

// Relaxation names a concave function of weights 0 ≤ x ≤ 1, Σx = size, that
// equals the log-determinant wherever the weights are whole. A candidate's
// observations all share its weight.
type Relaxation uint8

const (
	unchosen Relaxation = iota
	diagonalOnly
	byFactorization
	byComplement
	byLinx
)

// concave is a relaxation at work on one node. Its methods fail where rounding
// would make the bound unsafe.
type concave interface {
	// load prepares for p, and may change the node's weights and scaling.
	load(ctx context.Context, p Problem, node *Node, work *Work) (ok bool)
	// evaluate returns the value at x. It sets the gradient, and a positive
	// estimate of each weight's curvature.
	evaluate(ctx context.Context, x, gradient, curvature []float64, work *Work) (value float64, ok bool)
}

// effort limits an ascent.
type effort struct {
	evaluations int
	// An ascent that cannot close its node ends once the room left to climb is
	// this share of the distance to the target.
	slack float64
}

var (
	rootEffort = effort{evaluations: 40, slack: 0.02}
	nodeEffort = effort{evaluations: 12, slack: 0.4}
)

const (
	workPerAscent = 300 * Millisecond
	// denseRows is the most rows for which a node can afford a cubic cost.
	denseRows = 400
	// leastCurvature keeps a step finite where a relaxation is flat.
	leastCurvature = 0.01
)

// relaxRoot tries each relaxation, and returns the one with the lowest bound.
func (v *solver) relaxRoot(ctx context.Context, root *Node, target float64) Relaxation {
	best, lowest, start := diagonalOnly, v.planes.bound, *root
	for _, r := range []Relaxation{byFactorization, byComplement, byLinx} {
		if r != byFactorization && v.rest.Covariance.Rows > denseRows || v.planes.bound < target {
			break
		}
		trial := start
		trial.Weights = slices.Clone(start.Weights)
		if bound := v.relax(ctx, r, &trial, target, rootEffort); bound < lowest {
			best, lowest, *root = r, bound, trial
		}
	}
	return best
}

// relax adds tangent planes of r to v.planes, and returns the lowest bound of any.
func (v *solver) relax(ctx context.Context, r Relaxation, node *Node, target float64, e effort) float64 {
	var f concave
	switch r {
	case byFactorization:
		f = &v.factorization
	case byComplement:
		f = &v.complement
	case byLinx:
		f = &v.linx
	}
	a, x, lowest := &v.ascent, node.Weights, math.Inf(1)
	a.start(x, v.rest.Size)
	if f == nil || !f.load(ctx, v.rest, node, &v.work) {
		return lowest
	}
	for limit := v.work + workPerAscent; e.evaluations > 0 && v.work < limit && ctx.Err() == nil; e.evaluations-- {
		value, ok := f.evaluate(ctx, x, a.gradient, a.curvature, &v.work)
		if !ok {
			a.retreat(x)
			continue
		}
		lowest = min(lowest, v.planes.add(value-simd.Dot(a.gradient, x), a.gradient))
		if v.planes.bound < target || lowest-value < max(e.slack*(value-target), Tolerance/100) {
			break
		}
		a.advance(x)
	}
	return lowest
}

// ascent climbs by projected gradient steps, scaled by each weight's curvature
// and sized by the rule of Barzilai and Borwein. It needs no line search, since
// a tangent plane is a bound wherever it touches.
type ascent struct {
	size                int
	step                float64
	gradient, curvature []float64
	lastX, lastGradient []float64 // empty before the first step
	reach               []float64
}

// start makes x feasible.
func (a *ascent) start(x []float64, size int) {
	n := len(x)
	a.size, a.step = size, 1
	a.gradient, a.curvature, a.reach = resize(a.gradient, n), resize(a.curvature, n), resize(a.reach, n)
	a.lastX = a.lastX[:0]
	for j := range x {
		a.reach[j] = 1e-3 + x[j]*(1-x[j])
	}
	project(x, a.reach, size)
}

// advance moves x uphill.
func (a *ascent) advance(x []float64) {
	const shortestStep, longestStep = 0.1, 3 // in units of a Newton step on one weight
	if len(a.lastX) > 0 {
		move := a.lastX
		simd.Sub(move, x, a.lastX)
		if step, ok := numeric.BarzilaiBorwein(move, a.lastGradient, a.gradient, a.curvature); ok {
			a.step = min(max(step, shortestStep), longestStep)
		}
	}
	a.lastX, a.lastGradient = append(a.lastX[:0], x...), append(a.lastGradient[:0], a.gradient...)
	for j := range x {
		a.reach[j] = a.step / a.curvature[j]
		x[j] += a.reach[j] * a.gradient[j]
	}
	project(x, a.reach, a.size)
}

// retreat backs away from an x at which the relaxation failed.
func (a *ascent) retreat(x []float64) {
	for j := range x {
		safe := float64(a.size) / float64(len(x))
		if len(a.lastX) > 0 {
			safe = a.lastX[j]
		}
		x[j] = (x[j] + safe) / 2
	}
}

// project replaces x by clip(x − ν·reach) to [0,1], with the ν that makes the
// sum equal size. The sum is piecewise linear in ν, so Newton's method within a
// shrinking bracket ends in a few steps.
func project(x, reach []float64, size int) {
	lo, hi := math.Inf(1), math.Inf(-1)
	for j, r := range reach {
		lo, hi = min(lo, (x[j]-1)/r), max(hi, x[j]/r)
	}
	shift := (lo + hi) / 2
	for range 200 {
		excess, slope := -float64(size), 0.0
		for j, r := range reach {
			if y := x[j] - shift*r; y >= 1 {
				excess++
			} else if y > 0 {
				excess += y
				slope += r
			}
		}
		if math.Abs(excess) < 1e-11 {
			break
		}
		if excess > 0 {
			lo = shift
		} else {
			hi = shift
		}
		if shift += excess / slope; !(lo < shift && shift < hi) {
			shift = (lo + hi) / 2
		}
	}
	for j, r := range reach {
		x[j] = min(max(x[j]-shift*r, 0), 1)
	}
}
