package infer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// chains is Hamiltonian Monte Carlo, for a posterior that no mixture fits: one
// that is thin and bent in many dimensions. Its chains move in step. Without
// derivatives each path is one step with no force, which is a random walk.
type chains struct {
	Chains      []*chain
	Derivatives bool
	// Factor is the Cholesky factor of the inverse of the mass matrix.
	Factor []float64
	Step   float64
	// Paths counts those that have ended, and Leaps the steps left in this one.
	Paths, Leaps int
	// Runs counts the runs so far. The first WarmUp of them tune the sampler, in Windows.
	Runs, WarmUp, Windows int
	// Draws holds each chain's probits and then its log likelihood, for each path kept.
	Draws rows.Matrix
	// Points and Outputs are those of the latest draws.
	Points, Outputs rows.Matrix
	Done            bool
}

// chain is at one place, and follows a path to another.
type chain struct {
	At, Ahead    place
	Momentum     []float64
	Step, Energy float64
	// Lost is set once the path has met a point without a likelihood.
	Lost bool
}

// place is a point, and the slope of the log posterior there.
type place struct {
	Probits, Gradient, Outputs []float64
	Height                     float64
}

const chainCount = 16

// newChains starts chains at some probits, in turn, with a guess at the posterior's shape.
func newChains(starts rows.Matrix, shape gaussian, derivatives bool, runs int) *chains {
	h := &chains{Derivatives: derivatives, Factor: shape.factor.Data, Step: 0.1, WarmUp: min(runs/4, 100_000), Leaps: 1}
	for k := range chainCount {
		h.Chains = append(h.Chains, &chain{Ahead: place{Probits: starts.Row(k % starts.Rows)}})
	}
	return h
}

func (h *chains) factor() linalg.Matrix {
	dim := len(h.Chains[0].Ahead.Probits)
	return linalg.View(dim, dim, h.Factor)
}

func (h *chains) moving() []*chain {
	return slices.DeleteFunc(slices.Clone(h.Chains), func(c *chain) bool { return c.Lost })
}

// ask returns the runs for the next step of each path, or nil at the end.
func (h *chains) ask(p *Problem, left int) *driver.Request {
	const enough, interval, mostIdle = 1500, 16, 1000
	for idle := 0; !h.Done && (h.Leaps == 0 || len(h.moving()) == 0); idle++ {
		r := random.Rand(p.Seed, "chains", h.Paths)
		h.endPaths(p, r)
		h.Done = idle == mostIdle || h.Windows == warmUpWindows && h.Draws.Rows%(interval*chainCount) == 0 && h.kept() && h.effectiveSize() > enough
		h.startPaths(p, r)
	}
	if h.Done = h.Done || left < chainCount; h.Done {
		return nil
	}
	var probits rows.Matrix
	for _, c := range h.moving() {
		probits.Append(c.Ahead.Probits)
	}
	request := &driver.Request{Points: sampler.Points(p.Space, probits)}
	if h.Runs += probits.Rows; h.Derivatives {
		request.Derivatives = sim.Exact
	}
	return request
}

// tell takes each path a step further.
func (h *chains) tell(p *Problem, points rows.Matrix, logLikelihoods []float64, answers *sim.Answers) {
	moving := h.moving()
	h.Leaps--
	parallel.Each(len(moving), 4, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			c := moving[i]
			if c.Lost = i >= points.Rows || !numeric.Finite(logLikelihoods[i]); c.Lost {
				continue
			}
			x := c.Ahead.Probits
			c.Ahead = place{x, make([]float64, len(x)), slices.Clone(answers.Outputs.Row(i)), logLikelihoods[i] - simd.Dot(x, x)/2}
			if h.Derivatives {
				at := climb{Trial: x}
				probits := at.stencil(p, true)
				near := sampler.Points(p.Space, probits)
				if outputs, known := extrapolate(p, near, answers, i); known {
					c.Ahead.Gradient = at.measure(p, probits, near, outputs).gradient
				}
			}
			if c.Momentum == nil {
				continue
			}
			if h.kick(c); h.Leaps > 0 {
				h.leap(p, c)
			}
		}
	})
}

// kick adds half a step's force to the momentum.
func (h *chains) kick(c *chain) {
	linalg.Gemv(linalg.Trans, c.Step/2, h.factor(), c.Ahead.Gradient, 1, c.Momentum)
}

// leap begins a step of the leapfrog, which a kick at the new place ends.
func (h *chains) leap(p *Problem, c *chain) {
	h.kick(c)
	c.Ahead.Probits = slices.Clone(c.Ahead.Probits)
	linalg.Gemv(linalg.NoTrans, c.Step, h.factor(), c.Momentum, 1, c.Ahead.Probits)
	c.Lost = !(floats.Norm(c.Ahead.Probits, math.Inf(1)) < sampler.Farthest) || !p.feasible(c.Ahead.Probits)
}

func (h *chains) startPaths(p *Problem, r *rand.Rand) {
	const length = 1.6 // in deviations of the posterior
	if h.Leaps = 1; h.Derivatives {
		h.Leaps = int(min(math.Ceil(length/h.Step), float64(int(6)<<h.Windows)))
	}
	for _, c := range h.Chains {
		// Steps of many sizes let a chain out of the posterior's thinner parts.
		c.Ahead, c.Step, c.Momentum = c.At, h.Step*(0.3+r.Float64()), make([]float64, len(c.At.Probits))
		for j := range c.Momentum {
			c.Momentum[j] = r.NormFloat64()
		}
		c.Energy = simd.Dot(c.Momentum, c.Momentum)/2 - c.At.Height
		h.leap(p, c)
	}
}

// kept reports whether the last path's ends were kept. A random walk's mostly are not.
func (h *chains) kept() bool { return h.Derivatives || h.Paths%10 == 0 }

// endPaths accepts or refuses the end of each path, and keeps the draws.
func (h *chains) endPaths(p *Problem, r *rand.Rand) {
	accepted := 0.0
	for _, c := range h.Chains {
		chance := 0.0
		if c.Momentum == nil { // the start
			c.At, chance = c.Ahead, 0.5
			if c.Lost {
				c.At = place{c.Ahead.Probits, make([]float64, len(c.Ahead.Probits)), nil, math.Inf(-1)}
			}
		} else if gain := c.Energy - simd.Dot(c.Momentum, c.Momentum)/2 + c.Ahead.Height; !c.Lost && !math.IsNaN(gain) {
			if chance = math.Exp(min(gain, 0)); r.Float64() < chance {
				c.At = c.Ahead
			}
		}
		accepted += chance / chainCount
	}
	h.Paths++
	for _, c := range h.Chains {
		if x := c.At.Probits; h.kept() {
			h.Draws.Append(append(slices.Clone(x), c.At.Height+simd.Dot(x, x)/2))
			if h.Windows == warmUpWindows && c.At.Outputs != nil {
				h.Points.Extend(sampler.Points(p.Space, rows.Of(x)))
				h.Outputs.Append(c.At.Outputs)
			}
		}
	}
	from := max(h.Points.Rows-predictiveDraws(h.Outputs.Cols+len(p.Observed())), 0)
	if h.Points, h.Outputs = h.Points.Slice(from, h.Points.Rows), h.Outputs.Slice(from, h.Points.Rows); h.Windows < warmUpWindows {
		h.tune(accepted)
	}
}

const warmUpWindows = 4

// tune adapts the step to the share of paths accepted and, at the end of each
// window but the last, the mass matrix to that window's draws.
func (h *chains) tune(accepted float64) {
	target, gain := 0.25, 0.1
	if h.Derivatives {
		target, gain = 0.85, 0.9
	}
	h.Step = min(h.Step*math.Exp(gain*(accepted-target)), 1.5)
	if float64(h.Runs) < [warmUpWindows]float64{0.15, 0.35, 0.7, 1}[h.Windows]*float64(h.WarmUp) || h.Draws.Rows == 0 {
		return
	}
	if h.Windows++; h.Windows < warmUpWindows {
		probits := h.probits()
		_, covariance := moments(probits, nil)
		linalg.Syrk(linalg.NoTrans, float64(probits.Cols)/float64(probits.Rows), h.factor(), 1, covariance)
		h.Factor = factorise(covariance).Data
	}
	h.Draws = rows.Matrix{}
}

// probits returns those of the draws.
func (h *chains) probits() (probits rows.Matrix) {
	for i := range h.Draws.Rows {
		probits.Append(h.Draws.Row(i)[:h.Draws.Cols-1])
	}
	return probits
}

// effectiveSize is the least among the parameters and the likelihood, from how far
// the means of the chains' halves differ. Chains that are stuck apart give about 32.
func (h *chains) effectiveSize() float64 {
	const halves = 2 * chainCount
	length, least := h.Draws.Rows/halves, float64(h.Draws.Rows)
	for j := 0; j < h.Draws.Cols && length > 0; j++ {
		values, means := h.Draws.Column(j)[:length*halves], make([]float64, halves)
		for i, v := range values {
			means[i%chainCount+i/(length*chainCount)*chainCount] += v / float64(length)
		}
		if !numeric.Finite(floats.Sum(means)) {
			return 1
		} else if between := stat.Variance(means, nil); between > 0 {
			least = min(least, halves*stat.Variance(values, nil)/between)
		}
	}
	return least
}

// bridge returns the log evidence and its standard error, from the log weights under
// one proposal of its own draws and of the posterior's, which are worth size
// independent ones (Meng and Wong 1996).
func bridge(proposed, sampled []float64, size float64) (logEvidence, standardError float64) {
	odds, above, below := size/float64(len(proposed)), make([]float64, len(proposed)), make([]float64, len(sampled))
	logEvidence = floats.LogSumExp(proposed) - math.Log(float64(len(proposed)))
	for range 100 {
		for i, w := range proposed {
			above[i] = 1 / (odds + math.Exp(logEvidence-w))
		}
		for i, w := range sampled {
			below[i] = 1 / (odds*math.Exp(w-logEvidence) + 1)
		}
		logEvidence += math.Log(stat.Mean(above, nil) / stat.Mean(below, nil))
	}
	relative := func(terms []float64) float64 { return stat.Variance(terms, nil) / square(stat.Mean(terms, nil)) }
	return logEvidence, math.Sqrt(relative(above)/float64(len(above)) + relative(below)/size)
}
