package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"path"
	"reflect"
	"runtime"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// workload is a call of a kernel, with the Go code around it.
type workload struct {
	name string
	run  func()
}

func workloads() []workload {
	return slices.Concat(onAnyArguments(
		simd.Add, simd.Sub, simd.Mul, simd.Div, simd.Min, simd.Max, simd.MulAdd, simd.Axpy, simd.Scale, simd.AddConst,
		simd.AddSquaredDiff, simd.AddAbsDiff, simd.Sqrt, simd.Sum, simd.Dot, simd.Greatest, simd.GreatestAbs,
		simd.Exp, simd.Expm1, simd.Log, simd.Log1p, simd.Tanh, simd.Sin, simd.Cos, simd.FractionalPower, linalg.Decay, simd.Draw, simd.Rank,
		simd32.AffinePush, simd32.AffinePull, simd32.AffinePushGrad, simd32.AffinePullGrad, simd32.FindBinOfU, simd32.FindBinOfX,
		simd32.SplinePush, simd32.SplinePull, simd32.SplinePushGrad, simd32.SplinePullGrad, simd32.KnotsGrad, simd32.LogGaussian,
		simd32.Softmax, simd32.Centre, simd32.Standardise, simd32.Scale, simd32.Drain, simd32.Mask, simd32.AdamW,
	), networks(), matrices(), interpreter(), neighbours())
}

const elements, rowCount = 512, 13

var source = rand.New(rand.NewPCG(1, 2))

func uniform[T float32 | float64](x []T) []T {
	for i := range x {
		x[i] = T(source.Float64())
	}
	return x
}

func uniformRows(n int) []simd32.Row {
	all := make([]simd32.Row, n)
	uniform(simd32.Flat(all))
	return all
}

// onAnyArguments calls kernels on numbers between 0 and 1.
func onAnyArguments(kernels ...any) (all []workload) {
	x, tile := uniform(make([]float64, elements)), uniformRows(rowCount)
	samples := map[reflect.Type]reflect.Value{}
	for _, kernel := range kernels {
		f := reflect.ValueOf(kernel)
		var arguments []reflect.Value
		for t := range f.Type().Ins() {
			x, tile := slices.Clone(x), slices.Clone(tile)
			for _, sample := range []any{
				0.5, float32(0.5), x, simd32.Flat(tile), tile, &tile[0], (*simd32.Affine)(tile), (*simd32.Bin)(tile),
				(*simd.Block)(x), make([]simd.Block, rowCount), new([32]uint64),
			} {
				samples[reflect.TypeOf(sample)] = reflect.ValueOf(sample)
			}
			arguments = append(arguments, samples[t])
		}
		all = append(all, workload{path.Base(runtime.FuncForPC(f.Pointer()).Name()), func() { f.Call(arguments) }})
	}
	return all
}

func networks() []workload {
	const width = 16
	in, out, weights := uniformRows(width), uniformRows(width), uniform(make([]float32, width*width))
	layer := simd32.Product{Weights: weights, OutStride: width, InStride: 1, Bias: weights, In: in, Rectified: out}
	gaussians, z := simd32.Gaussians(weights), in[:3]
	return []workload{
		{"simd32.Product", layer.Run},
		{"simd32.AddDots", func() { simd32.AddDots(weights, width, in, out) }},
		{"simd32.LogTerms", func() { gaussians.LogTerms(out, z) }},
		{"simd32.AddGradient", func() { gaussians.AddGradient(out[:len(z)], in, z) }},
	}
}

func matrices() []workload {
	const n = 60
	a, dst, positive, x := linalg.View(n, n, uniform(make([]float64, n*n))), linalg.New(n, n), linalg.New(n, n), uniform(make([]float64, n))
	copy(positive.Data, slices.Repeat(append([]float64{1}, slices.Repeat([]float64{0.1}, n)...), n))
	y, ctx := make([]float64, n), context.Background()
	return []workload{
		{"linalg.Gemm", func() { linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, a, a, 0, dst) }},
		{"linalg.Solve", func() { linalg.Solve(linalg.NoTrans, positive, dst) }},
		{"linalg.Cholesky", func() { copy(dst.Data, positive.Data); check(linalg.Cholesky(ctx, dst)) }},
		{"linalg.Gemv", func() { linalg.Gemv(linalg.Trans, 1, a, x, 0, y) }},
		{"linalg.Ger", func() { linalg.Ger(1, x, x, dst) }},
		{"linalg.UpdateGemv", func() { linalg.UpdateGemv(dst, [2][]float64{x, x}, [2][]float64{x, x}, x, y) }},
		{"linalg.SquaredDistances", func() { linalg.SquaredDistances(y, a, x, x) }},
		{"linalg.Transpose", func() { linalg.Transpose(dst, a) }},
	}
}

func interpreter() (all []workload) {
	g := autodiff.NewGraph()
	scope := autodiff.NewScope(g)
	inputs := []autodiff.Node{scope.Declare("x"), scope.Declare("y")}
	formula, err := scope.Parse("x*(1 - 0.3*y)/(1 + x^2) + max(x*y, 0.2) - sqrt(y + 1)")
	check(err)
	m := g.Compile(inputs, append(g.Derive(inputs[0], formula), formula)).NewMachine()
	for _, lanes := range []int{autodiff.Lanes, autodiff.FewLanes} {
		all = append(all, workload{fmt.Sprintf("interpreter, %d lanes", lanes), func() { m.Run(lanes) }})
	}
	return all
}

func neighbours() (all []workload) {
	const n = 200
	for _, dim := range []int{2, 8} {
		points := rows.New(n, dim)
		uniform(points.Data)
		index, err := entropy.NewIndex(context.Background(), points)
		check(err)
		all = append(all, workload{fmt.Sprintf("neighbours, %d-D", dim), func() {
			_, err := index.Radii(context.Background(), 4)
			check(err)
		}})
	}
	return all
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
