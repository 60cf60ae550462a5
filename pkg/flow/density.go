package flow

import (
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
	dim   int
	peaks []float32
	// Up to packedDim dimensions, one kernel takes all the components. With more, each has a whitener.
	packed    simd32.Gaussians
	whiteners []whitener
}

const packedDim = 8

// whitener is the L⁻¹ of one component. Both methods may overwrite spare.
type whitener interface {
	// whiten sets y = L⁻¹(z − mean).
	whiten(y, z, spare []row)
	// addTransposed adds L⁻ᵀy to grad. It may overwrite y.
	addTransposed(grad, y, spare []row)
}

func newDensity(m Mixture) *density {
	d, total := &density{dim: m.dim(), peaks: make([]float32, len(m))}, simd.Sum(m.weights())
	for k, c := range m {
		d.peaks[k] = float32(math.Log(c.Weight/total) - float64(d.dim)*math.Log(2*math.Pi)/2 - c.logVolume())
	}
	if d.dim <= packedDim {
		d.pack(m)
		return d
	}
	for _, c := range m {
		if c.lowRank() {
			d.whiteners = append(d.whiteners, newLowRank(c))
		} else {
			d.whiteners = append(d.whiteners, newTriangular(c))
		}
	}
	return d
}

func (d *density) pack(m Mixture) {
	d.packed = make(simd32.Gaussians, len(m)*simd32.GaussianLength(d.dim))
	rest, inverse := d.packed, linalg.New(d.dim, d.dim)
	for k, c := range m {
		c.invert(inverse)
		for i := range d.dim {
			rest[0], rest = narrow(rest[1:], inverse.Row(i), c.Mean), rest[1+d.dim:]
		}
		rest[0], rest = d.peaks[k], rest[1:]
	}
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
	if d.packed != nil {
		d.packed.LogTerms(s.shares, z)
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
	if d.packed != nil {
		d.packed.AddGradient(grad, s.shares, z)
	}
	for k, w := range d.whiteners {
		w.whiten(s.whitened, z, s.spare) // cheaper than keeping every component's
		simd32.Scale(s.whitened, &s.shares[k])
		w.addTransposed(grad, s.whitened, s.spare)
	}
}

// triangular is the whitener of a component with a factor.
type triangular struct {
	inverse []float32
	offsets []float32 // −L⁻¹·mean
}

// triangleStep is how many rows of a triangular matrix go to a kernel at once.
const triangleStep = 8

func newTriangular(c Component) *triangular {
	dim := len(c.Mean)
	t, inverse := &triangular{make([]float32, dim*dim), make([]float32, dim)}, linalg.New(dim, dim)
	c.invert(inverse)
	for i := range dim {
		t.offsets[i] = narrow(t.inverse[i*dim:], inverse.Row(i), c.Mean)
	}
	return t
}

// narrow copies a row of L⁻¹ to dst, and returns the offset that takes the mean to 0.
func narrow(dst []float32, inverse, mean []float64) float32 {
	offset := 0.0
	for j, v := range inverse {
		dst[j] = float32(v)
		offset -= float64(dst[j]) * mean[j]
	}
	return float32(offset)
}

func (t *triangular) whiten(y, z, _ []row) {
	dim := len(t.offsets)
	p := simd32.Product{OutStride: dim, InStride: 1}
	for lo := 0; lo < dim; lo += triangleStep {
		hi := min(lo+triangleStep, dim)
		p.Weights, p.Bias, p.In, p.Out = t.inverse[lo*dim:], t.offsets[lo:], z[:hi], y[lo:hi]
		p.Run()
	}
}

func (t *triangular) addTransposed(grad, y, _ []row) {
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
