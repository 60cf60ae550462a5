package emulator

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp"
)

// jitter is the least that lets Cholesky's method factorise thousands of
// observations of a very smooth process.
const jitter, mostJitter = 1e-11, 1e-4

// role says what a hyperparameter sets.
type role int

const (
	varianceRole   role = iota // ln σ²
	rateRole                   // ln of the inverse length of one input
	warpRole                   // κ of one coordinate
	noiseRole                  // ln of noise/σ², for one kind of observation
	positionRole               // of one label of an embedding, along one of its two axes
	noiseTrendRole             // the coefficient of one term of one coordinate
	rippleRole                 // artanh of one amplitude of a ripple
)

// hyperparameter is one coordinate of the search for a covariance.
type hyperparameter struct {
	role   role
	index  int // the input, coordinate, kind, embedding or ripple
	term   int // its place among the several that a refinement gives an index
	lo, hi float64
	// maxStep is the furthest that a step should move it when the likelihood
	// gives no curvature to go by.
	maxStep float64
	// centre and spread are those of its prior, unless it is a variance.
	centre, spread float64
}

// prior returns −2·ln of the prior density, with its slope and a positive
// curvature. For all but variances the density is Student's t with 4 degrees of
// freedom: it steadies a fit on few runs, and gives way to clear evidence. For
// the noise on values it falls off past a seventh of σ², just fast enough to
// cancel what the prior of σ² would gain by calling the whole output noise.
func (k hyperparameter) prior(x float64) (value, slope, curvature float64) {
	if k.role == noiseRole && k.index == 0 {
		odds := math.Exp(x + 2)
		slope = priorDegrees * odds / (1 + odds)
		return priorDegrees * math.Log1p(odds), slope, slope / (1 + odds)
	}
	if k.spread == 0 {
		return 0, 0, 0
	}
	const degrees = 4
	gap, width := x-k.centre, degrees*k.spread*k.spread
	curvature = 2 * (degrees + 1) / (width + gap*gap)
	return (degrees + 1) * math.Log1p(gap*gap/width), curvature * gap, curvature
}

// family is the covariances of one type of kernel, indexed by a vector of
// hyperparameters. What the user's kernel gives is held fixed.
type family struct {
	given           gp.KernelSpec // in standardised units
	widths          []int
	kinds           int
	hyperparameters []hyperparameter
	// scaleFree is set when σ², the first hyperparameter, multiplies the whole covariance.
	scaleFree bool
	// embeddings and rippled say which choices and coordinates are refined.
	embeddings []Embedding
	rippled    []int
}

func newFamily(given gp.KernelSpec, warps bool, inputs *Inputs, r *Runs) *family {
	f := &family{given: given, widths: inputs.Scaling.Widths(), kinds: 1 + len(r.Slopes)}
	squareScale := r.Scale * r.Scale
	if given.Variance == nil {
		f.hyperparameters = append(f.hyperparameters, hyperparameter{role: varianceRole, lo: -60, hi: 60, maxStep: 4})
		f.scaleFree = !slices.ContainsFunc(r.Errors.Data, func(e float64) bool { return e > 0 }) &&
			(given.Nugget == nil || *given.Nugget == 0)
	} else {
		f.given.Variance = new(*given.Variance / squareScale)
	}
	if given.Theta == nil && given.Type != gp.Brownian {
		f.addShape(warps, inputs, r)
	}
	if given.Nugget != nil {
		f.given.Nugget = new(*given.Nugget / squareScale)
	} else if given.Theta == nil || given.Variance == nil {
		for kind := range f.kinds {
			f.hyperparameters = append(f.hyperparameters, hyperparameter{role: noiseRole, index: kind, lo: math.Log(jitter / 100), hi: 9, maxStep: 6})
		}
	}
	if given.Trend == "" {
		f.given.Trend = gp.ConstantTrend
	} else if given.TrendCovariance == nil && given.Trend != gp.NoTrend && given.Trend != gp.ConstantTrend {
		f.given.TrendCovariance = gp.TrendCovariance{{vagueTrend}}
	}
	return f
}

// vagueTrend is the prior variance of a slope's coefficient, in units of σ².
const vagueTrend = 100

const fewestLevelsToWarp = 8

// addShape adds the hyperparameters for lengths and warps.
func (f *family) addShape(warps bool, inputs *Inputs, r *Runs) {
	input := 0
	for axis, a := range inputs.Scaling.Axes {
		first, next := inputs.Scaling.First(axis), inputs.Scaling.First(axis+1)
		if first == next {
			continue
		}
		centre := -math.Log(float64(len(f.widths)))/2 - math.Log(r.extent(first, next))
		f.hyperparameters = append(f.hyperparameters, hyperparameter{
			role: rateRole, index: input, lo: centre - 9, hi: centre + 8, maxStep: 1.5, centre: centre, spread: 2,
		})
		// A warp can bend a few levels to fit any smooth kernel, and so pass every test.
		if levels := r.levels(first); warps && a.Span > 0 && (levels == nil || len(levels) >= fewestLevelsToWarp) {
			f.hyperparameters = append(f.hyperparameters, hyperparameter{role: warpRole, index: first, lo: -10, hi: 10, maxStep: 1.5, spread: 0.7})
		}
		input++
	}
}

// covariance returns the member of the family at the hyperparameters at.
func (f *family) covariance(at []float64) Covariance {
	c := Covariance{Kernel: f.given, Noise: make([]float64, f.kinds), Jitter: jitter}
	c.Kernel.Nugget = nil
	for _, width := range f.widths {
		c.Warps = append(c.Warps, make([]float64, width)...)
	}
	if f.given.Nugget != nil {
		c.Noise = slices.Repeat([]float64{*f.given.Nugget}, f.kinds)
	}
	for _, e := range f.embeddings {
		c.Embeddings = append(c.Embeddings, Embedding{e.First, slices.Clone(e.Positions)})
	}
	for _, coordinate := range f.rippled {
		c.Ripples = append(c.Ripples, Ripple{Coordinate: coordinate})
	}
	for i, k := range f.hyperparameters {
		switch k.role {
		case varianceRole:
			c.Kernel.Variance = new(math.Exp(at[i]))
		case rateRole:
			c.Kernel.Theta = append(c.Kernel.Theta, math.Exp(f.given.ThetaExponent()*at[i]))
		case warpRole:
			c.Warps[k.index] = at[i]
		case noiseRole:
			c.Noise[k.index] = math.Exp(at[i]) * *c.Kernel.Variance
		case positionRole:
			c.Embeddings[k.index].Positions[k.term/2][k.term%2] = at[i]
		case noiseTrendRole:
			if c.NoiseTrend == nil {
				c.NoiseTrend = make([][2]float64, len(c.Warps))
			}
			c.NoiseTrend[k.index][k.term] = at[i]
		case rippleRole:
			c.Ripples[k.index].Amplitudes[k.term] = math.Tanh(at[i])
		}
	}
	c.Kernel.Normalise()
	return c
}
