package flow

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Mixture is a mixture of Gaussians.
type Mixture []Component

// MaxComponents is the most that a [Mixture] may have.
const MaxComponents = 256

// Component is one Gaussian of a [Mixture].
type Component struct {
	// Weight is the component's share, relative to the sum of them all.
	Weight float64   `json:"weight"`
	Mean   []float64 `json:"mean"`
	// Factor is the lower triangle of L, where the covariance is LLᵀ. Its row
	// i holds i + 1 numbers, the last of them positive.
	Factor [][]float64 `json:"factor"`
}

func diagonalGaussian(weight float64, mean, deviations []float64) Component {
	c := Component{Weight: weight, Mean: slices.Clone(mean)}
	for i, deviation := range deviations {
		c.Factor = append(c.Factor, append(make([]float64, i, i+1), deviation))
	}
	return c
}

func (m Mixture) dim() int { return len(m[0].Mean) }

func (m Mixture) weights() []float64 {
	weights := make([]float64, len(m))
	for k, c := range m {
		weights[k] = c.Weight
	}
	return weights
}

func (m Mixture) clone() Mixture {
	clone := make(Mixture, len(m))
	for k, c := range m {
		clone[k] = Component{Weight: c.Weight, Mean: slices.Clone(c.Mean)}
		for _, r := range c.Factor {
			clone[k].Factor = append(clone[k].Factor, slices.Clone(r))
		}
	}
	return clone
}

func (m Mixture) validate(dim int) error {
	if len(m) == 0 || len(m) > MaxComponents {
		return fault.New("", "must have from 1 to %d components, not %d", MaxComponents, len(m))
	}
	var faults fault.List
	for k, c := range m {
		faults.Nest(fault.Index("", k), c.validate(dim))
	}
	if faults == nil && !numeric.Finite(simd.Sum(m.weights())) {
		faults.Add("", "has weights too large to add up")
	}
	return faults.Err()
}

func (c Component) validate(dim int) error {
	var faults fault.List
	if !numeric.Finite(c.Weight) || c.Weight <= 0 {
		faults.Add("weight", "must be positive")
	}
	checkNumbers(&faults, "mean", c.Mean, dim)
	if len(c.Factor) != dim {
		faults.Add("factor", "has %d rows, and needs %d", len(c.Factor), dim)
		return faults
	}
	for i, r := range c.Factor {
		field := fault.Index("factor", i)
		if checkNumbers(&faults, field, r, i+1); len(r) == i+1 && r[i] <= 0 {
			faults.Add(field, "must end in a positive number")
		}
	}
	return faults.Err()
}

// draw gives each block of rows a random stream of its own.
func (m Mixture) draw(n int, seed int64) rows.Matrix {
	const block = 2048
	z, components := rows.New(n, m.dim()), choose.NewPicker(m.weights())
	parallel.Each(n, block, func(_, lo, hi int) {
		stream := random.New(seed, "base", lo)
		normal, noise := rand.New(&stream), make([]float64, m.dim())
		for i := lo; i < hi; i++ {
			c, point := &m[components.Pick(stream.Float64())], z.Row(i)
			for j, factor := range c.Factor {
				noise[j] = normal.NormFloat64()
				v := c.Mean[j]
				for k, f := range factor {
					v += f * noise[k]
				}
				point[j] = v
			}
		}
	})
	return z
}

// density is a mixture laid out for the kernels. With y = L⁻¹(z − mean), a
// component's term is exp(peak − |y|²/2).
type density struct {
	dim     int
	whiten  []float32 // each component's L⁻¹, one below the other
	offsets []float32 // −L⁻¹·mean
	peaks   []float32
}

func newDensity(m Mixture) *density {
	dim, total := m.dim(), simd.Sum(m.weights())
	d := &density{dim: dim, whiten: make([]float32, len(m)*dim*dim), offsets: make([]float32, len(m)*dim)}
	factor, inverse := linalg.New(dim, dim), linalg.New(dim, dim)
	for k, c := range m {
		for i, r := range c.Factor {
			copy(factor.Row(i), r)
		}
		_ = linalg.InvertLower(context.Background(), inverse, factor) // the diagonal is positive, and that context never ends
		peak := math.Log(c.Weight/total) - float64(dim)*math.Log(2*math.Pi)/2
		for i := range dim {
			peak -= math.Log(factor.At(i, i))
			offset := 0.0
			for j, v := range inverse.Row(i)[:i+1] {
				d.whiten[(k*dim+i)*dim+j] = float32(v)
				offset -= float64(float32(v)) * c.Mean[j]
			}
			d.offsets[k*dim+i] = float32(offset)
		}
		d.peaks = append(d.peaks, float32(peak))
	}
	return d
}

// densityScratch is what evaluating a tile leaves behind. It grows as needed.
type densityScratch struct {
	logDensity []row // one row
	shares     []row // each component's share of each point's weight
	whitened   []row // y of one component
}

// triangleStep is how many rows of a triangular matrix go to a kernel at once.
const triangleStep = 8

// evaluate finds the log-density of z, and shares out the points' weights.
func (d *density) evaluate(s *densityScratch, z []row, weight *row) {
	if len(s.shares) != len(d.peaks) {
		*s = densityScratch{make([]row, 1), make([]row, len(d.peaks)), make([]row, d.dim)}
	}
	for k, peak := range d.peaks {
		d.standardise(s.whitened, z, k)
		simd32.LogGaussian(&s.shares[k], s.whitened, peak)
	}
	simd32.Softmax(s.shares, &s.logDensity[0], weight)
}

// standardise sets y for component k.
func (d *density) standardise(y, z []row, k int) {
	p := simd32.Product{OutStride: d.dim, InStride: 1}
	for lo := 0; lo < d.dim; lo += triangleStep {
		hi, first := min(lo+triangleStep, d.dim), k*d.dim+lo
		p.Weights, p.Bias, p.In, p.Out = d.whiten[first*d.dim:], d.offsets[first:], z[:hi], y[lo:hi]
		p.Run()
	}
}

// differentiate follows evaluate, and sets grad to the derivative by z of
// −weight·ln density, which is Σ share·L⁻ᵀy.
func (d *density) differentiate(s *densityScratch, z, grad []row) {
	clear(grad)
	p := simd32.Product{OutStride: 1, InStride: d.dim}
	for k := range d.peaks {
		d.standardise(s.whitened, z, k) // cheaper than keeping every component's
		simd32.Scale(s.whitened, &s.shares[k])
		for lo := 0; lo < d.dim; lo += triangleStep {
			hi := min(lo+triangleStep, d.dim)
			p.Weights, p.In, p.Add, p.Out = d.whiten[(k*d.dim+lo)*d.dim+lo:], s.whitened[lo:], grad[lo:hi], grad[lo:hi]
			p.Run()
		}
	}
}
