package flow

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// Component is one Gaussian of a [Mixture]: Mean + L·ε, with ε standard normal.
// L is either Factor, which costs d² for each point, or made of Scale and r
// Axes, which costs d·r:
//
//	L = diag(Scale) · (I + Σ (Stretch − 1)·Direction·Directionᵀ).
type Component struct {
	// Weight is the component's share, relative to the sum of them all.
	Weight float64   `json:"weight"`
	Mean   []float64 `json:"mean"`
	// Factor is the lower triangle of L. Its row i holds i + 1 numbers, the
	// last of them positive.
	Factor [][]float64 `json:"factor,omitempty"`
	Scale  []float64   `json:"scale,omitempty"`
	Axes   []Axis      `json:"axes,omitempty"`
}

// Axis is a direction along which a [Component] is stretched or shrunk. The
// directions of a component have length 1, and are orthogonal.
type Axis struct {
	Direction []float64 `json:"direction"`
	Stretch   float64   `json:"stretch"`
}

func diagonalGaussian(weight float64, mean, deviations []float64) Component {
	c := Component{Weight: weight, Mean: slices.Clone(mean)}
	if len(mean) > denseDim {
		c.Scale = slices.Clone(deviations)
		return c
	}
	for i, deviation := range deviations {
		c.Factor = append(c.Factor, append(make([]float64, i, i+1), deviation))
	}
	return c
}

// denseDim is the dimension above which a factor of zeros is too wasteful.
const denseDim = 64

func (c Component) lowRank() bool { return c.Factor == nil && c.Scale != nil }

func (c Component) clone() Component {
	clone := Component{Weight: c.Weight, Mean: slices.Clone(c.Mean), Scale: slices.Clone(c.Scale)}
	for _, r := range c.Factor {
		clone.Factor = append(clone.Factor, slices.Clone(r))
	}
	for _, a := range c.Axes {
		clone.Axes = append(clone.Axes, Axis{slices.Clone(a.Direction), a.Stretch})
	}
	return clone
}

// place sets point to Mean + L·noise. It overwrites noise.
func (c *Component) place(point, noise []float64) {
	if c.lowRank() {
		for _, a := range c.Axes {
			simd.Axpy(noise, (a.Stretch-1)*simd.Dot(a.Direction, noise), a.Direction)
		}
		simd.MulAdd(point, c.Scale, noise, c.Mean)
		return
	}
	for j, factor := range c.Factor {
		v := c.Mean[j]
		for k, f := range factor {
			v += f * noise[k]
		}
		point[j] = v
	}
}

// logVolume is ln det L.
func (c Component) logVolume() (sum float64) {
	for i, r := range c.Factor {
		sum += math.Log(r[i])
	}
	for _, scale := range c.Scale {
		sum += math.Log(scale)
	}
	for _, a := range c.Axes {
		sum += math.Log(a.Stretch)
	}
	return sum
}

// invert sets dst to L⁻¹.
func (c Component) invert(dst linalg.Matrix) {
	clear(dst.Data)
	if !c.lowRank() {
		for i, r := range c.Factor {
			copy(dst.Row(i), r)
		}
		_ = linalg.InvertLower(context.Background(), dst, dst) // the diagonal is positive, and that context never ends
		return
	}
	for i := range dst.Rows {
		r := dst.Row(i)
		r[i] = 1
		for j, scale := range c.Scale {
			for _, a := range c.Axes {
				r[j] += (1/a.Stretch - 1) * a.Direction[i] * a.Direction[j]
			}
			r[j] /= scale
		}
	}
}

// Dense returns the same Gaussian with a Factor.
func (c Component) Dense() Component {
	if !c.lowRank() {
		return c
	}
	dim := len(c.Mean)
	covariance := linalg.New(dim, dim)
	for i := range dim {
		covariance.Set(i, i, 1+1e-13) // so that rounding cannot make it indefinite
	}
	for _, a := range c.Axes {
		linalg.Ger(a.Stretch*a.Stretch-1, a.Direction, a.Direction, covariance)
	}
	_ = linalg.Cholesky(context.Background(), covariance) // the stretches are positive, and that context never ends
	dense := Component{Weight: c.Weight, Mean: c.Mean, Factor: make([][]float64, dim)}
	for i, scale := range c.Scale {
		dense.Factor[i] = slices.Clip(covariance.Row(i)[:i+1])
		simd.Scale(dense.Factor[i], scale, dense.Factor[i])
	}
	return dense
}

func (c Component) validate(dim int) error {
	var faults fault.List
	if !numeric.Finite(c.Weight) || c.Weight <= 0 {
		faults.Add("weight", "must be positive")
	}
	checkNumbers(&faults, "mean", c.Mean, dim)
	switch {
	case c.lowRank():
		c.checkLowRank(&faults, dim)
	case c.Scale != nil || c.Axes != nil:
		faults.Add("", "needs either a factor, or a scale and its axes")
	case len(c.Factor) != dim:
		faults.Add("factor", "has %d rows, and needs %d", len(c.Factor), dim)
	default:
		for i, r := range c.Factor {
			field := fault.Index("factor", i)
			if checkNumbers(&faults, field, r, i+1); len(r) == i+1 && r[i] <= 0 {
				faults.Add(field, "must end in a positive number")
			}
		}
	}
	return faults.Err()
}

func (c Component) checkLowRank(faults *fault.List, dim int) {
	if checkNumbers(faults, "scale", c.Scale, dim); slices.ContainsFunc(c.Scale, func(v float64) bool { return v <= 0 }) {
		faults.Add("scale", "must be positive")
	}
	for k, a := range c.Axes {
		field := fault.Index("axes", k)
		if !numeric.Finite(a.Stretch) || a.Stretch <= 0 {
			faults.Add(field+".stretch", "must be positive")
		}
		if checkNumbers(faults, field+".direction", a.Direction, dim); *faults != nil {
			return
		}
		skew := math.Abs(simd.Dot(a.Direction, a.Direction) - 1)
		for _, earlier := range c.Axes[:k] {
			skew = max(skew, math.Abs(simd.Dot(a.Direction, earlier.Direction)))
		}
		if skew > 1e-6 {
			faults.Add(field+".direction", "must have length 1, and be orthogonal to the others")
		}
	}
}
