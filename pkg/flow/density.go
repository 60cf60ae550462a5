package flow

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
)

// density is a mixture laid out for the kernels. With y = L⁻¹(z − mean), a
// component's term is exp(peak − |y|²/2).
type density struct {
	dim       int
	whiteners []whitener
	peaks     []float32
}

// whitener is the L⁻¹ of one component. Both methods may overwrite spare.
type whitener interface {
	// whiten sets y = L⁻¹(z − mean).
	whiten(y, z, spare []row)
	// addTransposed adds L⁻ᵀy to grad. It may overwrite y.
	addTransposed(grad, y, spare []row)
}

func newDensity(m Mixture) *density {
	d, total := &density{dim: m.dim()}, simd.Sum(m.weights())
	for _, c := range m {
		peak := math.Log(c.Weight/total) - float64(d.dim)*math.Log(2*math.Pi)/2
		for i, r := range c.Factor {
			peak -= math.Log(r[i])
		}
		for _, scale := range c.Scale {
			peak -= math.Log(scale)
		}
		for _, a := range c.Axes {
			peak -= math.Log(a.Stretch)
		}
		d.peaks = append(d.peaks, float32(peak))
		switch {
		case !c.lowRank():
			d.whiteners = append(d.whiteners, newDense(c.Mean, c.inverseFactor()))
		case d.dim <= triangleStep && len(c.Axes) > 0: // one small product in place of three steps
			d.whiteners = append(d.whiteners, newDense(c.Mean, c.inverseOfLowRank()))
		default:
			d.whiteners = append(d.whiteners, newLowRank(c))
		}
	}
	return d
}

// densityScratch is what evaluating a tile leaves behind. It grows as needed.
type densityScratch struct {
	logDensity      []row // one row
	shares          []row // each component's share of each point's weight
	whitened, spare []row // y of one component
}

// densityScratches serves short evaluations, which would spend longer on making their own.
var densityScratches = sync.Pool{New: func() any { return new(densityScratch) }}

// evaluate finds the log-density of z, and shares out the points' weights.
func (d *density) evaluate(s *densityScratch, z []row, weight *row) {
	if len(s.shares) != len(d.peaks) || len(s.whitened) != d.dim {
		sized := func(old []row, n int) []row { return slices.Grow(old[:0], n)[:n] }
		*s = densityScratch{sized(s.logDensity, 1), sized(s.shares, len(d.peaks)), sized(s.whitened, d.dim), sized(s.spare, d.dim)}
	}
	for k, w := range d.whiteners {
		w.whiten(s.whitened, z, s.spare)
		simd32.LogGaussian(&s.shares[k], s.whitened, d.peaks[k])
	}
	simd32.Softmax(s.shares, &s.logDensity[0], weight)
}

// differentiate follows evaluate, and sets grad to the derivative by z of
// −weight·ln density, which is Σ share·L⁻ᵀy.
func (d *density) differentiate(s *densityScratch, z, grad []row) {
	clear(grad)
	for k, w := range d.whiteners {
		w.whiten(s.whitened, z, s.spare) // cheaper than keeping every component's
		simd32.Scale(s.whitened, &s.shares[k])
		w.addTransposed(grad, s.whitened, s.spare)
	}
}

// dense is the whitener of a component whose L⁻¹ is written out. That is lower
// triangular, unless it has no more than triangleStep rows.
type dense struct {
	inverse []float32
	offsets []float32 // −L⁻¹·mean
}

// triangleStep is how many rows of a triangular matrix go to a kernel at once.
const triangleStep = 8

func newDense(mean []float64, inverse linalg.Matrix) *dense {
	dim := len(mean)
	t := &dense{make([]float32, dim*dim), make([]float32, dim)}
	for i := range dim {
		offset := 0.0
		for j, v := range inverse.Row(i) {
			t.inverse[i*dim+j] = float32(v)
			offset -= float64(float32(v)) * mean[j]
		}
		t.offsets[i] = float32(offset)
	}
	return t
}

func (c Component) inverseFactor() linalg.Matrix {
	factor, inverse := linalg.New(len(c.Mean), len(c.Mean)), linalg.New(len(c.Mean), len(c.Mean))
	for i, r := range c.Factor {
		copy(factor.Row(i), r)
	}
	_ = linalg.InvertLower(context.Background(), inverse, factor) // the diagonal is positive, and that context never ends
	return inverse
}

func (c Component) inverseOfLowRank() linalg.Matrix {
	inverse := linalg.New(len(c.Mean), len(c.Mean))
	for i := range inverse.Rows {
		r := inverse.Row(i)
		r[i] = 1
		for j, scale := range c.Scale {
			for _, a := range c.Axes {
				r[j] += (1/a.Stretch - 1) * a.Direction[i] * a.Direction[j]
			}
			r[j] /= scale
		}
	}
	return inverse
}

func (t *dense) whiten(y, z, _ []row) {
	dim := len(t.offsets)
	p := simd32.Product{OutStride: dim, InStride: 1}
	for lo := 0; lo < dim; lo += triangleStep {
		hi := min(lo+triangleStep, dim)
		p.Weights, p.Bias, p.In, p.Out = t.inverse[lo*dim:], t.offsets[lo:], z[:hi], y[lo:hi]
		p.Run()
	}
}

func (t *dense) addTransposed(grad, y, _ []row) {
	dim := len(t.offsets)
	p := simd32.Product{OutStride: 1, InStride: dim}
	for lo := 0; lo < dim; lo += triangleStep {
		hi := min(lo+triangleStep, dim)
		p.Weights, p.In, p.Add, p.Out = t.inverse[lo*dim+lo:], y[lo:], grad[lo:hi], grad[lo:hi]
		p.Run()
	}
}

// lowRank is the whitener of a component with a scale and axes.
type lowRank struct {
	mean, inverseScale []float32
	// The rows of changes are those of directions, times 1/stretch − 1.
	directions, changes []float32
}

func newLowRank(c Component) *lowRank {
	l := new(lowRank)
	for j, scale := range c.Scale {
		l.mean, l.inverseScale = append(l.mean, float32(c.Mean[j])), append(l.inverseScale, float32(1/scale))
	}
	for _, a := range c.Axes {
		for _, v := range a.Direction {
			l.directions, l.changes = append(l.directions, float32(v)), append(l.changes, float32(v*(1/a.Stretch-1)))
		}
	}
	return l
}

// unstretch undoes the stretch along every axis, in place.
func (l *lowRank) unstretch(y, spare []row) {
	along := spare[:len(l.directions)/len(y)]
	if len(along) == 0 {
		return
	}
	p := simd32.Product{Weights: l.directions, OutStride: len(y), InStride: 1, In: y, Out: along}
	p.Run()
	p = simd32.Product{Weights: l.changes, OutStride: 1, InStride: len(y), In: along, Add: y, Out: y}
	p.Run()
}

func (l *lowRank) whiten(y, z, spare []row) {
	simd32.Standardise(y, z, l.mean, l.inverseScale)
	l.unstretch(y, spare)
}

func (l *lowRank) addTransposed(grad, y, spare []row) {
	l.unstretch(y, spare)
	for j := range grad {
		p := simd32.Product{Weights: l.inverseScale[j:], In: y[j : j+1], Add: grad[j : j+1], Out: grad[j : j+1]}
		p.Run()
	}
}
