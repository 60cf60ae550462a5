package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// climb is a search for a mode of the posterior within a trust region. Its
// curvature is the Fisher information where the data are known, and is otherwise
// built up by BFGS and measured afresh from time to time. Discrete parameters stay where they start.
type climb struct {
	// At is the best point so far, in probits, and Trial the next to try.
	At, Trial []float64
	// Height is the log posterior at At. Curvature is minus its Hessian.
	Height              float64
	Gradient, Curvature []float64
	// Expected is the gain that the trial should bring.
	Radius, Expected float64
	Steps            int
	// Measured holds the rows of a new curvature while it is being measured, and
	// Stale counts the steps of BFGS since the last.
	Measured  []float64
	Measuring bool
	Stale     int
	// Done is set at the end, and Merged if that was at another climb's mode.
	Done, Merged bool
	// OwnScales takes the density on the parameters' own scales, not on probits.
	OwnScales bool
}

// slope is what is known of the log posterior at one point.
type slope struct {
	height   float64
	gradient []float64
	// curvature is empty if only the likelihood's value is known.
	curvature linalg.Matrix
}

func (c *climb) curvature() linalg.Matrix { return linalg.View(len(c.At), len(c.At), c.Curvature) }

// stencil returns the trial, and then the trial moved a little along each
// coordinate. The moves are tiny if derivatives will stand in for runs.
func (c *climb) stencil(p *Problem, derivatives bool) rows.Matrix {
	probits := rows.Of(c.Trial)
	for j, parameter := range p.Space.Free() {
		if p.Space.Discrete(parameter) {
			continue
		}
		step := 1e-3
		if derivatives {
			step = 1e-6
		} else if c.At != nil {
			step = min(max(0.05/math.Sqrt(c.curvature().At(j, j)), 1e-6), step)
		}
		probits.Append(c.Trial)
		probits.Row(probits.Rows - 1)[j] -= math.Copysign(step, c.Trial[j])
		if !p.feasible(probits.Row(probits.Rows - 1)) {
			probits.Row(probits.Rows - 1)[j] += 2 * math.Copysign(step, c.Trial[j])
		}
	}
	return probits
}

// measure returns the slope at the trial, from the outputs at its stencil.
func (c *climb) measure(p *Problem, probits, points, outputs rows.Matrix) slope {
	dim := probits.Cols
	s := slope{height: p.logLikelihoods(points.Slice(0, 1), outputs.Slice(0, 1))[0], gradient: make([]float64, dim)}
	// changes has a row for each move. It holds the change in each argument, and then that times its root information.
	cells := len(p.Observed())
	changes, roots, slopes := rows.New(points.Rows, 3*cells), make([]float64, 3*cells), make([]float64, 3*cells)
	p.eachTerm(points, outputs, func(t *term) {
		if copy(changes.Row(t.point)[3*t.cell:], t.arguments[:]); t.point == 0 {
			scores, information := t.series.Family.scores(t.datum.Value, t.arguments)
			copy(slopes[3*t.cell:], scores[:])
			copy(roots[3*t.cell:], information[:])
		}
	})
	jacobian, row := linalg.New(dim, 3*cells), 0
	for j, parameter := range p.Space.Free() {
		if p.Space.Discrete(parameter) {
			continue
		}
		row++
		step := probits.At(row, j) - probits.At(0, j)
		if cells == 0 {
			s.gradient[j] = (outputs.At(row, p.LogLikelihood) - s.height) / step
		}
		for k, moved := range changes.Row(row) {
			if change := (moved - changes.At(0, k)) / step; change != 0 && numeric.Finite(change*roots[k]*slopes[k]) {
				s.gradient[j] += change * slopes[k]
				jacobian.Set(j, k, change*roots[k])
			}
		}
		if !numeric.Finite(s.gradient[j]) {
			s.gradient[j] = 0
		}
	}
	if cells > 0 {
		s.curvature = linalg.New(dim, dim)
		linalg.Syrk(linalg.NoTrans, 1, jacobian, 0, s.curvature)
	}
	c.addPrior(p, &s)
	return s
}

// addPrior turns the slope of the likelihood into that of the posterior.
func (c *climb) addPrior(p *Problem, s *slope) {
	const step, leastCurvature = 1e-3, 1e-3
	for j, parameter := range p.Space.Free() {
		logPrior := func(x float64) float64 {
			if c.OwnScales {
				return p.logPrior(parameter, p.Space.Value(parameter, sampler.Unit(x)))
			}
			return -x * x / 2
		}
		x, curvature := c.Trial[j], 1.0
		below, at, above := logPrior(x-step), logPrior(x), logPrior(x+step)
		if s.height += at; !p.Space.Discrete(parameter) && numeric.Finite(above-below) {
			s.gradient[j] += (above - below) / (2 * step)
			curvature = max((2*at-above-below)/(step*step), leastCurvature)
		}
		if s.curvature.Rows > 0 {
			s.curvature.Row(j)[j] += curvature
		}
	}
}

// advance takes or refuses the trial, and chooses the next.
func (c *climb) advance(p *Problem, s slope) {
	if c.Measuring {
		c.measureRow(p, s)
		return
	}
	if c.Steps++; s.curvature.Rows == 0 && len(p.Series) == 0 {
		c.Stale++
	}
	if c.At == nil {
		if c.Done = !numeric.Finite(s.height); c.Done {
			return
		}
		c.Radius, c.Height, c.Curvature = 1, math.Inf(-1), identity(len(c.Trial)).Data
	} else {
		length := floats.Distance(c.Trial, c.At, 2)
		if ratio := (s.height - c.Height) / c.Expected; !(ratio > 0.25) {
			c.Radius = length / 3
		} else if ratio > 0.6 {
			c.Radius = min(max(c.Radius, 2.5*length), 2)
		}
		if s.curvature.Rows == 0 && s.height > c.Height-10*c.Expected { // a wild trial says little of the curvature here
			c.updateCurvature(s.gradient)
		}
	}
	if s.height > c.Height {
		c.At, c.Height, c.Gradient = c.Trial, s.height, s.gradient
		if s.curvature.Rows > 0 {
			c.Curvature = s.curvature.Data
		}
	}
	// BFGS can take a steep wall for the curvature here, and stop short.
	if c.propose(p); c.Stale > 0 && c.Done && !c.OwnScales || c.Stale > 10+2*len(c.At) {
		c.Done, c.Measuring, c.Measured, c.Stale = false, true, nil, 0
		c.nextRow(p)
	}
}

// measureRow adds a row to the new curvature, from the change in the gradient.
func (c *climb) measureRow(p *Problem, s slope) {
	dim := len(c.At)
	j, row := len(c.Measured)/dim, slices.Clone(c.curvature().Row(len(c.Measured)/dim))
	if numeric.Finite(s.height) {
		floats.SubTo(row, c.Gradient, s.gradient)
		floats.Scale(1/(c.Trial[j]-c.At[j]), row)
	}
	c.Measured = append(c.Measured, row...)
	c.nextRow(p)
}

// nextRow sets the trial for the next row that needs one. After the last it takes
// the new curvature, nowhere flatter than the prior's, and goes on with the climb.
func (c *climb) nextRow(p *Problem) {
	dim := len(c.At)
	for j := len(c.Measured) / dim; j < dim; j++ {
		c.Trial = slices.Clone(c.At)
		c.Trial[j] -= math.Copysign(min(0.1/math.Sqrt(c.curvature().At(j, j)), 0.02), c.At[j])
		if !p.Space.Discrete(p.Space.Free()[j]) && c.Trial[j] != c.At[j] && p.feasible(c.Trial) {
			return
		}
		c.Measured = append(c.Measured, c.curvature().Row(j)...)
	}
	values, vectors := make([]float64, dim), linalg.New(dim, dim)
	linalg.Transpose(vectors, linalg.View(dim, dim, c.Measured))
	floats.Add(vectors.Data, c.Measured)
	if linalg.Eigen(context.Background(), values, vectors, vectors) == nil {
		for k, twice := range values {
			floats.Scale(math.Sqrt(max(math.Abs(twice)/2, 1)), vectors.Row(k))
		}
		linalg.Syrk(linalg.Trans, 1, vectors, 0, c.curvature())
	}
	c.Measuring, c.Radius = false, max(c.Radius, 0.1)
	c.propose(p)
}

func (p *Problem) feasible(probits []float64) bool {
	return !p.Space.Constrained() || p.Space.Feasible(sampler.Points(p.Space, rows.Of(probits)))[0]
}

// updateCurvature is BFGS with Powell's damping, which keeps it positive definite.
func (c *climb) updateCurvature(gradient []float64) {
	dim := len(gradient)
	move, fall, image := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	simd.Sub(move, c.Trial, c.At)
	simd.Sub(fall, c.Gradient, gradient)
	linalg.Gemv(linalg.NoTrans, 1, c.curvature(), move, 0, image)
	expected, seen := simd.Dot(move, image), simd.Dot(move, fall)
	if !(expected > 0) || !numeric.Finite(simd.Dot(fall, fall)) {
		return
	}
	if seen < 0.2*expected {
		share := 0.8 * expected / (expected - seen)
		simd.Scale(fall, share, fall)
		simd.Axpy(fall, 1-share, image)
		seen = 0.2 * expected
	}
	linalg.Ger(1/seen, fall, fall, c.curvature())
	linalg.Ger(-1/expected, image, image, c.curvature())
}

// propose sets the trial to the Levenberg-Marquardt step that fits the trust
// region and the constraints, or ends the climb.
func (c *climb) propose(p *Problem) {
	const leastRadius, farthest = 1e-8, 7
	dim, tolerance := len(c.At), 5e-3
	if c.OwnScales {
		tolerance = 1e-5
	}
	step, image, damped := make([]float64, dim), make([]float64, dim), linalg.New(dim, dim)
	for damping := 0.0; c.Radius > leastRadius && c.Steps < 60+4*dim && damping < 1e300; damping = max(3*damping, 1e-7*simd.GreatestAbs(c.Gradient)/c.Radius, 1e-3) {
		linalg.Copy(damped, c.curvature())
		for j := range dim {
			damped.Row(j)[j] += damping
		}
		factor := factorise(damped)
		copy(step, c.Gradient)
		linalg.SolveVec(linalg.NoTrans, factor, step)
		linalg.SolveVec(linalg.Trans, factor, step)
		linalg.Gemv(linalg.NoTrans, 1, c.curvature(), step, 0, image)
		if c.Expected = simd.Dot(step, c.Gradient) - simd.Dot(step, image)/2; c.Expected < tolerance {
			break
		}
		c.Trial = slices.Clone(c.At)
		floats.Add(c.Trial, step)
		if floats.Norm(step, 2) <= c.Radius && simd.GreatestAbs(c.Trial) < farthest && p.feasible(c.Trial) {
			return
		}
	}
	c.Done = true
}

// holds reports whether a point lies within a deviation of the climb's mode.
func (c *climb) holds(probits []float64) bool {
	gap, image := make([]float64, len(probits)), make([]float64, len(probits))
	simd.Sub(gap, probits, c.At)
	linalg.Gemv(linalg.NoTrans, 1, c.curvature(), gap, 0, image)
	return simd.Dot(gap, image) < 1
}

// laplace returns the Gaussian that has the climb's mode and curvature, and the
// logarithm of the mass that it implies, up to a constant.
func (c *climb) laplace() (g gaussian, logMass float64) {
	curvature := linalg.View(len(c.At), len(c.At), slices.Clone(c.Curvature))
	for j := 0; c.Stale > 0 && j < len(c.At); j++ {
		curvature.Row(j)[j]++ // BFGS may have lost the prior's part
	}
	precision := factorise(curvature)
	root, covariance := identity(len(c.At)), linalg.New(len(c.At), len(c.At))
	linalg.Solve(linalg.NoTrans, precision, root)
	linalg.Syrk(linalg.Trans, 1, root, 0, covariance)
	return gaussian{c.At, factorise(covariance)}, c.Height - linalg.LogDet(precision)/2
}
