package sensitivity

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/pkg/space"
)

// basis is a set of functions of one parameter, of which few are not zero at any
// point: B-splines on even knots, or an indicator for each level.
type basis struct {
	size int
	// order is how many functions are not zero at a point.
	order int
	// position maps a unit coordinate to [0, 1], or to a level if order is 1.
	position func(u float64) float64
	// penalty is the roughness of the coefficients, as a quadratic form. It is
	// zero for a constant alone, so that a factor can say that a parameter does nothing.
	penalty linalg.Matrix
}

// shape is a kind of spline.
type shape struct{ order, intervals int }

// mostLevels is how many values of a discrete parameter can have a function each.
const mostLevels = 24

func newBasis(s *space.Space, free int, form shape) *basis {
	i := s.Free()[free]
	b := &basis{size: form.intervals + form.order - 1, order: form.order, position: func(u float64) float64 { return u }}
	switch levels := s.Levels(i); {
	case s.Discrete(i) && levels <= mostLevels:
		b.size, b.order, b.position = levels, 1, func(u float64) float64 { return float64(min(max(s.Position(i, s.Value(i, u)), 0), levels-1)) }
	case s.Parameters()[i].Prior != nil && s.Labels(i) == nil:
		// An output is smooth in the parameter, and not in its probability.
		scale := func(u float64) float64 {
			if s.Log(i) {
				return math.Log(s.Value(i, u))
			}
			return s.Value(i, u)
		}
		lo, hi := scale(0), scale(1)
		b.position = func(u float64) float64 { return min(max((scale(u)-lo)/(hi-lo), 0), 1) }
	}
	b.penalty = linalg.New(b.size, b.size)
	add := func(weight float64, at []int, difference ...float64) {
		for k, x := range difference {
			for l, y := range difference {
				b.penalty.Row(at[k])[at[l]] += weight * x * y
			}
		}
	}
	for k := range b.size {
		for l := 0; l < k && b.order == 1; l++ {
			add(1/float64(b.size), []int{k, l}, 1, -1)
		}
		if b.order > 1 && k > 0 {
			add(square(2/float64(b.size)), []int{k - 1, k}, 1, -1)
		}
		if b.order > 1 && k > 1 {
			add(1, []int{k - 2, k - 1, k}, 1, -2, 1)
		}
	}
	return b
}

// support is the functions that are not zero at a point.
type support struct {
	first  int
	values [4]float64
}

func (b *basis) at(u float64) (s support) {
	x := b.position(u)
	if b.order == 1 {
		return support{int(x), [4]float64{1}}
	}
	intervals := b.size - b.order + 1
	s.first = min(int(x*float64(intervals)), intervals-1)
	t := x*float64(intervals) - float64(s.first)
	if r := 1 - t; b.order == 2 {
		s.values = [4]float64{r, t}
	} else {
		s.values = [4]float64{r * r * r / 6, (4 + 3*t*t*(t-2)) / 6, (4 + 3*r*r*(r-2)) / 6, t * t * t / 6}
	}
	return s
}

// sum returns the spline with some coefficients, at the point.
func (s *support) sum(coefficients []float64, order int) (value float64) {
	for k, c := range coefficients[s.first : s.first+order] {
		value += c * s.values[k]
	}
	return value
}
