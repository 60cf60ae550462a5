package simd32

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/random"
)

// The maps' values and derivatives are tested through package flow, against
// a naive flow and finite differences. Here are the shapes and the extremes.

func noise(rows int, deviation float64, seed int64) []Row {
	data, r := make([]Row, rows), random.Rand(seed, "noise")
	for i := range Flat(data) {
		Flat(data)[i] = float32(deviation * r.NormFloat64())
	}
	return data
}

func expectNear(t *testing.T, what string, got float32, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s: got %g, want %g", what, got, want)
	}
}

// eachShape covers every remainder of the kernels' blocks, and no inputs at all.
func eachShape(t *testing.T, test func(t *testing.T, outputs, inputs int)) {
	isatest.Each(t, func(t *testing.T) {
		for outputs := 1; outputs < 12; outputs++ {
			for inputs := range 10 {
				test(t, outputs, inputs)
			}
		}
	})
}

func TestProductWithEveryStep(t *testing.T) {
	weights, bias := Flat(noise(4, 1, 1)), Flat(noise(1, 1, 2))
	eachShape(t, func(t *testing.T, outputs, inputs int) {
		before := noise(outputs+1, 1, 3)
		out := slices.Clone(before)
		p := Product{
			Weights: isatest.Fenced(t, weights[:outputs+13*max(inputs-1, 0)]), OutStride: 1, InStride: 13,
			Bias: isatest.Fenced(t, bias[:outputs]), In: isatest.Fenced(t, noise(inputs, 1, 4)),
			Gate: isatest.Fenced(t, noise(outputs, 1, 5)), Add: out, Out: out[:outputs], Rectified: isatest.Fenced(t, make([]Row, outputs)),
		}
		p.Run()
		for o := range outputs {
			for lane := range Lanes {
				want := float64(bias[o])
				for i := range inputs {
					want += float64(weights[o+13*i]) * float64(p.In[i][lane])
				}
				if p.Gate[o][lane] <= 0 {
					want = 0
				}
				want += float64(before[o][lane])
				expectNear(t, "out", out[o][lane], want, 1e-5)
				expectNear(t, "rectified", p.Rectified[o][lane], max(want, 0), 1e-5)
			}
		}
		if out[outputs] != before[outputs] {
			t.Fatalf("%d×%d wrote past its output", outputs, inputs)
		}
	})
}

func TestAddDotsTouchesOnlyItsBlock(t *testing.T) {
	const stride = 13
	eachShape(t, func(t *testing.T, rows, columns int) {
		a, b, before := noise(rows, 1, 1), noise(columns, 1, 2), Flat(noise(3, 1, 3))
		dst := isatest.Fenced(t, before[:(rows-1)*stride+columns])
		AddDots(dst, stride, isatest.Fenced(t, a), isatest.Fenced(t, b))
		for k, got := range dst {
			want := float64(before[k])
			if i, j := k/stride, k%stride; i < rows && j < columns {
				for lane := range Lanes {
					want += float64(a[i][lane]) * float64(b[j][lane])
				}
			}
			expectNear(t, "sum", got, want, 5e-5)
		}
	})
}

func TestShortOperandsPanic(t *testing.T) {
	one, two := make([]Row, 1), make([]Row, 2)
	for name, call := range map[string]func(){
		"weights": (&Product{Weights: []float32{1}, OutStride: 1, In: one, Out: two}).Run,
		"gate":    (&Product{Gate: one, Out: two}).Run,
		"dots":    func() { AddDots([]float32{0}, 1, one, two) },
		"formula": func() { Drain(two, one) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

// Raw parameters of ±100 give slopes from 10⁻⁶ to 10⁶, where the textbook root
// of the inverse cancels to nothing in float32.
func TestExtremeSplinesInvert(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		for seed := range int64(50) {
			knots, sizes, x := noise(25, 100, seed), make([]Row, 25), noise(1, 3, -seed-1)[0]
			var bin Bin
			var u, again, logSlope, ignored Row
			FindBinOfX(&bin, knots, sizes, &x)
			SplinePull(&u, &logSlope, &bin, &x)
			FindBinOfU(&bin, knots, sizes, &u)
			SplinePush(&again, &ignored, &bin, &u)
			for lane, want := range x {
				// Rounding u moves x by as many times more as the slope.
				expectNear(t, "x", again[lane], float64(want), 4e-6*(1+math.Exp(float64(logSlope[lane]))))
			}
		}
	})
}

func reportFlops(b *testing.B, width int) {
	b.ReportMetric(2*float64(width*width*Lanes)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

func BenchmarkSquareMaps(b *testing.B) {
	for _, width := range []int{16, 20, 32, 64} {
		in, out, weights := noise(width, 1, 1), noise(width, 1, 2), Flat(noise(width, 1, 3))
		b.Run(fmt.Sprint("Product/", width), func(b *testing.B) {
			p := Product{Weights: weights, OutStride: width, InStride: 1, Bias: weights, In: in, Rectified: out}
			for b.Loop() {
				p.Run()
			}
			reportFlops(b, width)
		})
		b.Run(fmt.Sprint("AddDots/", width), func(b *testing.B) {
			for b.Loop() {
				AddDots(weights, width, in, out)
			}
			reportFlops(b, width)
		})
	}
}

func TestGaussiansFollowTheirFormula(t *testing.T) {
	eachShape(t, func(t *testing.T, count, dim int) {
		if dim == 0 {
			return
		}
		length := GaussianLength(dim)
		g, z, shares := Gaussians(Flat(noise(count*length/Lanes+1, 0.3, 1))), noise(dim, 1, 2), noise(count, 1, 3)
		g, z = isatest.Fenced(t, g[:count*length]), isatest.Fenced(t, z)
		terms, grad := isatest.Fenced(t, make([]Row, count)), isatest.Fenced(t, make([]Row, dim))
		g.LogTerms(terms, z)
		g.AddGradient(grad, shares, z)
		for lane := 0; lane < Lanes; lane += 7 {
			want := make([]float64, dim)
			for k := range count {
				term := float64(g[(k+1)*length-1])
				for i := range dim {
					numbers := g[k*length+i*(1+dim):]
					y := float64(numbers[0])
					for j := range dim {
						y += float64(numbers[1+j] * z[j][lane])
					}
					for j := range dim {
						want[j] += float64(shares[k][lane]*numbers[1+j]) * y
					}
					term -= y * y / 2
				}
				expectNear(t, "a term", terms[k][lane], term, 1e-4)
			}
			for j := range dim {
				expectNear(t, "the gradient", grad[j][lane], want[j], 1e-4)
			}
		}
	})
}
