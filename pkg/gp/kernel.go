// Package gp holds the covariances of Gaussian processes and of their first
// derivatives, and the map from a user's points to the coordinates they work
// in. Designs and emulators both stand on it.
//
// A point yields observations of several kinds. Kind 0 is the value, and kind
// 1 + a is the derivative along coordinate slopes[a].
package gp

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Matrix is what a kernel writes into: a view of row-major storage, with Rows,
// Cols, Stride and Data. Its Resize method gives the zero value a shape.
type Matrix = linalg.Matrix

// Kernel is the covariance that a [KernelSpec] describes. It is safe for
// concurrent use.
type Kernel struct {
	spec             KernelSpec
	inputs           int
	variance, nugget float64
	correlation      correlation
	trend            trend
	trendPrior       linalg.Matrix // variance·V
}

// correlation is one family of kernels, scaled by the variance.
type correlation interface {
	// values writes the covariances of the values alone.
	values(dst, x []float64, p Points, s *scratch)
	// fill writes the covariances of x with each point of p.
	fill(dst block, x []float64, p Points, slopes []int, s *scratch)
	// pull adds the gradient of Σ weights∘fill to the two gradients: by x, and
	// by each input's ln θ.
	pull(byPoint, byLogTheta []float64, weights block, x []float64, p Points, slopes []int, s *scratch)
}

// block is a strip of the matrix that [Kernel.Block] writes.
type block struct {
	linalg.Matrix
	points int // in the whole matrix
	lo, hi int
}

// at returns the entries for kind a at the one point and kind b at the many.
func (m block) at(a, b int) []float64 { return m.Row(a)[b*m.points+m.lo : b*m.points+m.hi] }

// NewKernel returns the kernel of a spec. Input i has widths[i] coordinates,
// as [Scaling.Widths] lists them; they share a θ, and the distance along the
// input is the Euclidean one among them.
func NewKernel(spec KernelSpec, widths []int) (*Kernel, error) {
	if spec.Type == "" {
		return nil, fault.New("type", "is required")
	}
	if err := spec.Check(len(widths)); err != nil {
		return nil, err
	}
	spec.Normalise()
	theta := []float64(spec.Theta)
	if len(theta) == 1 {
		theta = slices.Repeat(theta, len(widths))
	}
	var owners []int // the input of each coordinate
	for input, width := range widths {
		owners = append(owners, slices.Repeat([]int{input}, width)...)
	}
	k := &Kernel{spec: spec, inputs: len(widths), variance: *spec.Variance}
	if spec.Nugget != nil {
		k.nugget = *spec.Nugget
	}
	switch {
	case spec.Type == Brownian && len(owners) > len(widths):
		return nil, fault.New("type", "the brownian kernel takes plain ranges, not labelled choices or places on the earth")
	case spec.Type == Brownian:
		k.correlation = brownian{k.variance}
	case spec.Differentiable():
		k.correlation = newRadial(spec.Type, k.variance, theta, owners)
	default:
		k.correlation = powerExponential{k.variance, *spec.Power, theta, widths}
	}
	var err error
	k.trend = newTrend(spec.Trend, len(owners))
	k.trendPrior, err = spec.TrendCovariance.matrix(len(k.trend), k.variance)
	return k, fault.Under("trend_covariance", err)
}

// Spec returns the kernel's spec, with the defaults filled in.
func (k *Kernel) Spec() KernelSpec { return k.spec }

// Nugget returns the variance of the noise on each observation.
func (k *Kernel) Nugget() float64 { return k.nugget }

// Covariances sets dst[j] to the covariance of the values at x and at point j.
// It leaves out the nugget, which belongs to an observation and not to a place.
func (k *Kernel) Covariances(dst, x []float64, p Points) {
	k.Block(linalg.View(1, p.Len(), dst), x, p, nil)
}

// Between sets row i of dst to the [Kernel.Covariances] of row listed[i] of some
// coordinates. Where p is short, that is quicker than a call for each.
func (k *Kernel) Between(dst Matrix, coordinates rows.Matrix, listed []int, p Points) {
	s := borrow()
	defer s.release()
	for lo := 0; lo < p.Len(); lo += strip {
		hi := min(lo+strip, p.Len())
		points := p.Slice(lo, hi)
		for i, row := range listed {
			s.used = 0
			k.correlation.values(dst.Row(i)[lo:hi], coordinates.Row(row), points, s)
			if len(k.trend) > 0 {
				k.addTrend(block{dst.Slice(i, i+1, 0, p.Len()), p.Len(), lo, hi}, coordinates.Row(row), points, nil, s)
			}
		}
	}
}

// Block is [Kernel.Covariances] with derivatives. For n points and m = 1 +
// len(slopes) kinds, dst has m rows and m·n columns. Row a and column b·n + j
// get the covariance of kind a at x with kind b at point j. dst may also have
// the first row alone. With any slopes the kernel must be differentiable.
func (k *Kernel) Block(dst Matrix, x []float64, p Points, slopes []int) {
	for lo := 0; lo < p.Len(); lo += strip {
		part := block{dst, p.Len(), lo, min(lo+strip, p.Len())}
		s := borrow()
		k.correlation.fill(part, x, p.Slice(lo, part.hi), slopes, s)
		k.addTrend(part, x, p.Slice(lo, part.hi), slopes, s)
		s.release()
	}
}

// Own sets the m×m matrix dst to the covariance of the observations at x,
// nugget included.
func (k *Kernel) Own(dst Matrix, x []float64, slopes []int) {
	k.Block(dst, x, Points{linalg.View(len(x), 1, x)}, slopes)
	for a := range dst.Rows {
		dst.Row(a)[a] += k.nugget
	}
}

// Stationary reports whether [Kernel.Own] is the same at every point.
func (k *Kernel) Stationary() bool { return k.spec.Type != Brownian && len(k.trend) <= 1 }

// Variances sets dst[j] to the variance of the value at point j, nugget included.
func (k *Kernel) Variances(dst []float64, p Points) {
	for j := range p.Len() {
		if j > 0 && k.Stationary() {
			dst[j] = dst[0]
		} else {
			k.Own(linalg.View(1, 1, dst[j:j+1]), p.Point(j), nil)
		}
	}
}

// pull adds the gradients of Σ weights∘Block(x, p).
func (k *Kernel) pull(byPoint, byLogTheta []float64, weights linalg.Matrix, x []float64, p Points, slopes []int) {
	for lo := 0; lo < p.Len(); lo += strip {
		part := block{weights, p.Len(), lo, min(lo+strip, p.Len())}
		s := borrow()
		k.correlation.pull(byPoint, byLogTheta, part, x, p.Slice(lo, part.hi), slopes, s)
		k.pullTrend(byPoint, part, x, p.Slice(lo, part.hi), slopes, s)
		s.release()
	}
}

// difference sets dst = factor·(x − column).
func difference(dst []float64, factor, x float64, column []float64) {
	simd.AddConst(dst, -x, column)
	simd.Scale(dst, -factor, dst)
}
