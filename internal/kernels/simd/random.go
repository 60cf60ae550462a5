package simd

import (
	"math"
	"math/bits"
)

// Uniforms sets each element of dst to a draw strictly between 0 and 1. Each has
// a xoroshiro128+ generator of its own (Blackman and Vigna, 2021), whose state
// is the bits of its elements of first and second. Those must not both be zero.
func Uniforms(dst, first, second []float64) { uniforms(dst, first[:len(dst)], second[:len(dst)]) }

// Exponentials is [Uniforms] for draws from the standard exponential distribution.
func Exponentials(dst, first, second []float64) {
	exponentials(dst, first[:len(dst)], second[:len(dst)])
}

func uniformsGo(dst, first, second []float64) {
	for i := range dst {
		a, b := math.Float64bits(first[i]), math.Float64bits(second[i])
		dst[i] = math.Float64frombits((a+b)>>12|math.Float64bits(1)) - (1 - 0x1p-53)
		b ^= a
		first[i], second[i] = math.Float64frombits(bits.RotateLeft64(a, 24)^b^b<<16), math.Float64frombits(bits.RotateLeft64(b, 37))
	}
}

func exponentialsGo(dst, first, second []float64) {
	uniformsGo(dst, first, second)
	Log(dst, dst)
	Scale(dst, -1, dst)
}
