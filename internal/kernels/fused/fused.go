// Package fused is math.FMA for float32, which the standard library lacks.
package fused

import (
	"math"
	"runtime"
)

// native says that the compiler turns a·b + c into one instruction.
const native = runtime.GOARCH == "arm64"

// MulAdd32 returns a·b + c, rounded once.
func MulAdd32(a, b, c float32) float32 {
	if native {
		return a*b + c
	}
	return emulate(a, b, c)
}

// emulate works in float64, where the product is exact. Rounding the sum twice could
// go wrong at a tie, so an inexact sum is first rounded to odd (Boldo and Melquiond, 2008).
func emulate(a, b, c float32) float32 {
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	const belowTie = 1<<28 - 1 // the bits past float32's precision and one more
	if math.Float64bits(sum)&belowTie != 0 {
		return float32(sum)
	}
	taken := sum - product
	if lost := (product - (sum - taken)) + (addend - taken); lost > 0 || lost < 0 {
		sum = math.Nextafter(sum, math.Inf(int(math.Copysign(1, lost))))
	}
	return float32(sum)
}
