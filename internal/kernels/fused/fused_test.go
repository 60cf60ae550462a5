package fused

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(a, b, c float32) float32 {
	wide := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	sum := wide(a)
	rounded, _ := sum.Add(sum.Mul(sum, wide(b)), wide(c)).Float32()
	return rounded
}

func TestMulAdd32RoundsOnce(t *testing.T) {
	r, twice := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 20_000 {
		// The product lies a hair's breadth from half of c's last place, or at random.
		exponent, hair := r.IntN(200)-140, math.Ldexp(float64(r.IntN(3)), -23)
		c := float32(math.Ldexp(r.NormFloat64(), exponent))
		last := math.Abs(float64(math.Nextafter32(c, 0) - c))
		a, b := float32(math.Ldexp(1+hair, -40)), float32(math.Ldexp(math.Copysign(1-hair, r.NormFloat64())*last, 39))
		if i%2 == 0 {
			a = float32(r.NormFloat64())
		}
		want := exact(a, b, c)
		if got, emulated := MulAdd32(a, b, c), emulate(a, b, c); got != want || emulated != want {
			t.Fatalf("%x·%x + %x is %x, not %x or %x", a, b, c, want, got, emulated)
		}
		if float32(math.FMA(float64(a), float64(b), float64(c))) != want {
			twice++
		}
	}
	if twice < 1000 {
		t.Errorf("rounding twice is wrong in only %d of these cases", twice)
	}
}
