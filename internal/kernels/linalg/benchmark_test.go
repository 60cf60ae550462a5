package linalg

import (
	"fmt"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
)

// Benchmark times each routine on n×n matrices. Those that work in place include a copy.
func Benchmark(b *testing.B) {
	ctx := b.Context()
	for _, n := range []int{10, 30, 63, 90, 124, 500, 2000} {
		x, a, l, dst, values := New(n, n), New(n, n), New(n, n), New(n, n), make([]float64, n)
		Copy(x, randomMatrix(n, n))
		Copy(a, identity(n))
		Syrk(NoTrans, 1, x, 1, a)
		Copy(l, a)
		testkit.Check(b, Cholesky(ctx, l))
		cube := float64(n) * float64(n) * float64(n)
		for _, routine := range []struct {
			name  string
			flops float64
			call  func()
		}{
			{"Gemm", 2 * cube, func() { Gemm(NoTrans, NoTrans, 1, x, a, 0, dst) }},
			{"GemmTransposed", 2 * cube, func() { Gemm(Trans, Trans, 1, x, a, 0, dst) }},
			{"Syrk", cube, func() { Syrk(NoTrans, 1, x, 0, dst) }},
			{"SyrkTransposed", cube, func() { Syrk(Trans, 1, x, 0, dst) }},
			{"Cholesky", cube / 3, func() { copy(dst.Data, a.Data); testkit.Check(b, Cholesky(ctx, dst)) }},
			{"Solve", cube, func() { copy(dst.Data, x.Data); Solve(NoTrans, l, dst) }},
			{"InvertLower", cube / 3, func() { testkit.Check(b, InvertLower(ctx, dst, l)) }},
			{"CholeskyInverse", 2 * cube / 3, func() { testkit.Check(b, CholeskyInverse(ctx, dst, l)) }},
			{"Eigenvalues", 0, func() { testkit.Check(b, Eigenvalues(ctx, values, a)) }},
			{"Eigen", 0, func() { testkit.Check(b, Eigen(ctx, values, dst, a)) }},
			{"Gemv", 2 * cube / float64(n), func() { Gemv(NoTrans, 1, a, x.Row(0), 0, values) }},
			{"GemvTransposed", 2 * cube / float64(n), func() { Gemv(Trans, 1, a, x.Row(0), 0, values) }},
		} {
			b.Run(fmt.Sprint(routine.name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					routine.call()
				}
				if routine.flops > 0 {
					b.ReportMetric(routine.flops*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
				}
			})
		}
	}
}

// BenchmarkWide times the passes that a design makes over all its candidates,
// which memory limits.
func BenchmarkWide(b *testing.B) {
	for _, size := range [][2]int{{100, 10_000}, {250, 100_000}} {
		rows, cols := size[0], size[1]
		a, left, right := randomMatrix(rows, cols), randomMatrix(rows, 2), randomMatrix(2, cols)
		for name, call := range map[string]func(){
			"Gemv":           func() { Gemv(NoTrans, 1, a, right.Row(0), 0, left.Data[:rows]) },
			"GemvTransposed": func() { Gemv(Trans, 1, a, a.Row(0)[:rows], 0, right.Row(1)) },
			"Ger":            func() { Ger(1e-9, right.Row(0)[:rows], right.Row(0), a) },
			"RankTwo":        func() { Gemm(NoTrans, NoTrans, 1e-9, left, right, 1, a) },
		} {
			b.Run(fmt.Sprint(name, "/", cols), func(b *testing.B) {
				b.SetBytes(int64(8 * rows * cols))
				for b.Loop() {
					call()
				}
			})
		}
	}
}
