package flow

import (
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/numeric"
)

// Optimiser holds the settings of AdamW (Loshchilov and Hutter 2019). They may
// change between steps.
type Optimiser struct {
	// Rate is the learning rate.
	Rate float64
	// WeightDecay shrinks every weight by Rate·WeightDecay at each step.
	WeightDecay float64
	// MaxNorm scales a longer gradient down to this length. Zero never does.
	MaxNorm float64
}

const beta1, beta2, epsilon = 0.9, 0.999, 1e-8

// adamW is the optimiser's memory.
type adamW struct {
	steps         int
	first, second []row // running means of the gradient and of its square
	mask          []row // 1 for the weights that may move
}

func newAdamW(f *Flow) adamW {
	n := len(f.weights)
	a := adamW{first: make([]row, n), second: make([]row, n), mask: make([]row, n)}
	mask := simd32.Flat(a.mask)
	for _, l := range f.layers {
		for i, m := range l.network {
			for k, allowed := range l.connections(i) {
				if allowed {
					mask[k] = 1
				}
			}
			for o := range m.out {
				m.bias(mask)[o] = 1
			}
		}
	}
	return a
}

// step moves the weights against grad, which it masks. If the gradient is not
// finite it changes nothing else, and returns false.
func (a *adamW) step(o Optimiser, weights, grad []row) bool {
	var squares row
	simd32.Mask(grad, a.mask, &squares)
	norm := math.Sqrt(squares.Sum())
	if !numeric.Finite(norm) {
		return false
	}
	gradScale := 1.0
	if o.MaxNorm > 0 && norm > o.MaxNorm {
		gradScale = o.MaxNorm / norm
	}
	// The corrections for moments that start at zero fold into rate and epsilon.
	a.steps++
	first, second := 1-math.Pow(beta1, float64(a.steps)), math.Sqrt(1-math.Pow(beta2, float64(a.steps)))
	simd32.AdamW(weights, a.first, a.second, grad, float32(gradScale), beta1, beta2,
		float32(1-o.Rate*o.WeightDecay), float32(o.Rate*second/first), float32(epsilon*second))
	return true
}
