package flow

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
)

// naive is a flow written for plainness: float64, one point at a time, the
// textbook spline, and an inverse by bisection.
type naive struct {
	*Flow
	w []float64
}

func newNaive(f *Flow) naive {
	n := naive{Flow: f}
	for _, w := range simd32.Flat(f.weights)[:f.arch.Weights()] {
		n.w = append(n.w, float64(w))
	}
	return n
}

func (n naive) linear(m linear, in []float64, rectify bool) []float64 {
	out := slices.Clone(n.w[m.start+m.in*m.out:][:m.out])
	for o := range out {
		for i, v := range in[:m.in] {
			if !rectify || v > 0 {
				out[o] += n.w[m.start+o*m.in+i] * v
			}
		}
	}
	return out
}

func (n naive) params(l layer, u []float64) []float64 {
	ordered := make([]float64, len(u))
	for i, j := range l.order {
		ordered[i] = u[j]
	}
	h := n.linear(l.network[0], ordered, false)
	for b := range n.arch.Blocks {
		floats.Add(h, n.linear(l.network[2*b+2], n.linear(l.network[2*b+1], h, true), true))
	}
	return n.linear(l.network[len(l.network)-1], h, false)
}

func naivePositive(t float64) float64 {
	q := 4 + 1.25*math.Abs(t)
	return (q + t) * (q + t) / ((q - t) * (q - t))
}

func naiveSpline(knots []float64, u float64) (x, slope float64) {
	if math.Abs(u) >= 4 {
		if slope = naivePositive(knots[0]); u > 0 {
			slope = naivePositive(knots[len(knots)-1])
		}
		edge := math.Copysign(4, u)
		return edge + slope*(u-edge), slope
	}
	var widths, heights float64
	for k := 1; k < len(knots); k += 3 {
		widths, heights = widths+naivePositive(knots[k]), heights+naivePositive(knots[k+1])
	}
	for k, left, bottom := 1, -4.0, -4.0; ; k += 3 {
		w, h := 8*naivePositive(knots[k])/widths, 8*naivePositive(knots[k+1])/heights
		if u <= left+w || k+3 == len(knots) {
			t, s, d0, d1 := (u-left)/w, h/w, naivePositive(knots[k-1]), naivePositive(knots[k+2])
			d := s + (d0+d1-2*s)*t*(1-t)
			return bottom + h*(s*t*t+d0*t*(1-t))/d, s * s * (d1*t*t + 2*s*t*(1-t) + d0*(1-t)*(1-t)) / (d * d)
		}
		left, bottom = left+w, bottom+h
	}
}

func naiveMove(params []float64, u float64) (x, slope float64) {
	x, slope = u, 1
	if len(params) > 2 {
		x, slope = naiveSpline(params[2:], u)
	}
	scale := naivePositive(params[1])
	return params[0] + scale*x, scale * slope
}

func (n naive) push(z []float64) (x []float64, volume float64) {
	x = slices.Clone(z)
	for _, l := range n.layers {
		params := n.params(l, x)
		for i, j := range l.order[l.kept:] {
			var slope float64
			x[j], slope = naiveMove(params[i*l.stride:][:l.stride], x[j])
			volume += math.Log(slope)
		}
	}
	for j, scale := range n.outer.scale {
		x[j] = n.outer.shift[j] + scale*x[j]
		volume += math.Log(scale)
	}
	return x, volume
}

func (n naive) latent(x []float64) []float64 {
	z := floats.DivTo(make([]float64, len(x)), floats.SubTo(make([]float64, len(x)), x, n.outer.shift), n.outer.scale)
	for _, l := range slices.Backward(n.layers) {
		for i, j := range l.order[l.kept:] {
			params, lo, hi := n.params(l, z)[i*l.stride:][:l.stride], -1e3, 1e3
			for range 55 {
				if v, _ := naiveMove(params, (lo+hi)/2); v < z[j] {
					lo = (lo + hi) / 2
				} else {
					hi = (lo + hi) / 2
				}
			}
			z[j] = lo
		}
	}
	return z
}

func (n naive) logDensity(x []float64) float64 {
	z := n.latent(x)
	_, volume := n.push(z)
	return naiveMixture(n.base)(z) - volume
}

func covarianceOf(c Component) *mat.SymDense {
	factor := mat.NewDense(len(c.Mean), len(c.Mean), nil)
	for i, r := range c.Factor {
		copy(factor.RawRowView(i), r)
	}
	var covariance mat.SymDense
	covariance.SymOuterK(1, factor)
	return &covariance
}

// naiveMixture returns the log-density, by gonum's normal distribution.
func naiveMixture(m Mixture) func(z []float64) float64 {
	normals, terms, total := make([]*distmv.Normal, len(m)), make([]float64, len(m)), floats.Sum(m.weights())
	for k, c := range m {
		normals[k], _ = distmv.NewNormal(c.Mean, covarianceOf(c), nil)
	}
	return func(z []float64) float64 {
		for k, c := range m {
			terms[k] = math.Log(c.Weight/total) + normals[k].LogProb(z)
		}
		return floats.LogSumExp(terms)
	}
}
