// Package simd applies arithmetic to whole slices of float64, with the widest
// vector instructions that the processor has.
//
// The destination comes first and sets the length. It may be one of the
// inputs, but must not overlap one otherwise. A shorter input panics.
//
// A result other than NaN has the same bits on every processor, and an element's
// does not depend on its place in the slice. Zeros, infinities, NaN and subnormal
// numbers are treated as package math treats them. Exp and Log are within one
// unit in the last place, Tanh within three and the others within two. The
// exception is Sin and Cos beyond 2³⁰ in size, which are left to package math.
//
// Most of the package is generated from the formulas in ../gen/kernel_slices.go.
package simd

import (
	"math"
	"slices"
)

// Sin sets dst = sin x.
func Sin(dst, x []float64) {
	nearSin(dst, x)
	finishHuge(dst, math.Sin)
}

// Cos sets dst = cos x.
func Cos(dst, x []float64) {
	nearCos(dst, x)
	finishHuge(dst, math.Cos)
}

// finishHuge applies f to the arguments that a kernel passed through because
// they were too large for it.
func finishHuge(dst []float64, f func(float64) float64) {
	if GreatestAbs(dst) <= 1 {
		return
	}
	for i, x := range dst {
		if math.Abs(x) > 1 {
			dst[i] = f(x)
		}
	}
}

// ArgMax returns the first index of the greatest element, ignoring NaN, or -1
// if there is none.
func ArgMax(x []float64) int {
	// Only the block that holds the greatest is searched one element at a time.
	const block = 256
	greatest, start := math.Inf(-1), 0
	for lo := 0; lo < len(x); lo += block {
		if v := Greatest(x[lo:min(lo+block, len(x))]); v > greatest {
			greatest, start = v, lo
		}
	}
	return start + slices.Index(x[start:], greatest)
}
