package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// network is a perceptron with two hidden layers, which gives the Gaussian of some
// statistics s at a point. Its outputs are a mean μ, log precisions a, and the
// entries u of a triangle, so that
//
//	zᵢ = exp(aᵢ)·(rᵢ + Σ_{j<i} uᵢⱼ·rⱼ),  with r = s − μ,
//
// are standard normal. Matrices hold a point in each column, and a layer's input
// ends in a row of ones.
type network struct {
	inputs, statistics int
	weights            []float64
}

const (
	hiddenUnits = 32
	batchSize   = 64
)

func newNetwork(inputs, statistics int) network {
	return network{inputs, statistics, make([]float64, hiddenUnits*(inputs+hiddenUnits+2)+(hiddenUnits+1)*statistics*(statistics+3)/2)}
}

// layers views some weights, or their gradient, as the three matrices.
func (n network) layers(weights []float64) (layers [3]linalg.Matrix) {
	widths := [...]int{n.inputs, hiddenUnits, hiddenUnits, n.statistics * (n.statistics + 3) / 2}
	for l := range layers {
		size := widths[l+1] * (widths[l] + 1)
		layers[l], weights = linalg.View(widths[l+1], widths[l]+1, weights[:size]), weights[size:]
	}
	return layers
}

// pass is the working memory for one batch.
type pass struct {
	// values holds the input of each layer and then the outputs, and slopes the loss's derivatives by them.
	values, slopes   [4]linalg.Matrix
	r, z             linalg.Matrix
	logs, work, ones []float64
}

func (n network) newPass() *pass {
	p := &pass{r: linalg.New(n.statistics, batchSize), z: linalg.New(n.statistics, batchSize), logs: make([]float64, batchSize), work: make([]float64, hiddenUnits*batchSize)}
	p.ones = slices.Repeat([]float64{1}, batchSize)
	for l, layer := range n.layers(n.weights) {
		p.values[l], p.slopes[l+1], p.values[3] = linalg.New(layer.Cols, batchSize), linalg.New(layer.Rows, batchSize), linalg.New(layer.Rows, batchSize)
		copy(p.values[l].Row(layer.Cols-1), p.ones)
	}
	return p
}

// forward sets p.logs to the log densities of some pairs, but for a constant. It
// leaves exp(a) in the place of a.
func (n network) forward(p *pass, data pairs, picked []int) {
	for lane, i := range picked {
		for j, v := range data.x.Row(i) {
			p.values[0].Set(j, lane, v)
		}
		for j, v := range data.s.Row(i) {
			p.r.Set(j, lane, v)
		}
	}
	for l, layer := range n.layers(n.weights) {
		out := p.values[l+1].Data[:layer.Rows*batchSize]
		if linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, layer, p.values[l], 0, linalg.View(layer.Rows, batchSize, out)); l < 2 {
			simd.Tanh(out, out)
		}
	}
	dim, out := n.statistics, p.values[3]
	simd.Sub(p.r.Data, p.r.Data, out.Data)
	copy(p.z.Data, p.r.Data)
	clear(p.logs)
	for i, entry := 0, 2*dim; i < dim; i++ {
		z, a := p.z.Row(i), out.Row(dim+i)
		for j := range i {
			simd.MulAdd(z, out.Row(entry), p.r.Row(j), z)
			entry++
		}
		simd.Add(p.logs, p.logs, a)
		simd.Exp(a, a)
		simd.Mul(z, z, a)
		simd.AddSquaredDiff(p.logs, -0.5, z, 0)
	}
}

// backward sets gradient to that of the sum of p.logs.
func (n network) backward(p *pass, gradient []float64) {
	dim, out, slopes, pull := n.statistics, p.values[3], p.slopes[3], p.work[:batchSize]
	for i, entry := 0, 2*dim; i < dim; i++ {
		simd.Mul(pull, p.z.Row(i), out.Row(dim+i))
		copy(slopes.Row(i), pull)
		copy(slopes.Row(dim+i), p.ones)
		simd.AddSquaredDiff(slopes.Row(dim+i), -1, p.z.Row(i), 0)
		for j := range i {
			simd.MulAdd(slopes.Row(j), pull, out.Row(entry), slopes.Row(j))
			simd.Mul(slopes.Row(entry), pull, p.r.Row(j))
			simd.Scale(slopes.Row(entry), -1, slopes.Row(entry))
			entry++
		}
	}
	layers, gradients := n.layers(n.weights), n.layers(gradient)
	for l := 2; l >= 0; l-- {
		linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, p.slopes[l+1], p.values[l], 0, gradients[l])
		if l > 0 {
			linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, layers[l].Slice(0, layers[l].Rows, 0, hiddenUnits), p.slopes[l+1], 0, p.slopes[l])
			clear(p.work)
			simd.AddSquaredDiff(p.work, -1, p.values[l].Data, 0)
			simd.MulAdd(p.slopes[l].Data, p.slopes[l].Data, p.work, p.slopes[l].Data)
		}
	}
}

func (n network) logDensities(data pairs) []float64 {
	logs, all := make([]float64, data.x.Rows), lists.UpTo(data.x.Rows)
	parallel.Each(len(logs), 32*batchSize, func(_, first, last int) {
		p := n.newPass()
		for lo := first; lo < last; lo += batchSize {
			hi := min(lo+batchSize, last)
			n.forward(p, data, all[lo:hi])
			simd.AddConst(logs[lo:hi], -float64(n.statistics)*logRootTwoPi, p.logs)
		}
	})
	return logs
}

// train takes steps of AdamW, and keeps the running mean of the weights that best
// predicted some pairs held out.
func (n network) train(ctx context.Context, data, held pairs, steps int, seed int64) error {
	const (
		rate, decay, mostNorm = 0.01, 0.05, 3 * batchSize
		beta1, beta2, memory  = 0.9, 0.99, 0.98
		interval, patience    = 50, 4
	)
	r, p, size := random.Rand(seed, "network"), n.newPass(), len(n.weights)
	layers := n.layers(n.weights)
	for _, layer := range layers[:2] { // the last starts at 0, which gives the standard normal
		for i := range layer.Data {
			layer.Data[i] = r.NormFloat64() / math.Sqrt(float64(layer.Cols))
		}
	}
	gradient, first, second, picked := make([]float64, size), make([]float64, size), make([]float64, size), make([]int, batchSize)
	mean, best, bestScore, bestStep := network{n.inputs, n.statistics, slices.Clone(n.weights)}, slices.Clone(n.weights), math.Inf(-1), 0
	for step := 1; step <= steps && step <= bestStep+max(patience*interval, bestStep/2) && ctx.Err() == nil; step++ {
		for i := range picked {
			picked[i] = r.IntN(data.x.Rows)
		}
		n.forward(p, data, picked)
		n.backward(p, gradient)
		if norm := math.Sqrt(simd.Dot(gradient, gradient)); norm < math.Inf(1) {
			clip, stride := min(mostNorm/norm, 1), rate*min(float64(step)/interval, 1.1-float64(step)/float64(steps))
			simd.Scale(first, beta1, first)
			simd.Axpy(first, (1-beta1)*clip, gradient)
			simd.Scale(second, beta2, second)
			simd.AddSquaredDiff(second, (1-beta2)*clip*clip, gradient, 0)
			simd.Sqrt(gradient, second)
			simd.AddConst(gradient, 1e-8, gradient)
			simd.Div(gradient, first, gradient)
			simd.Scale(n.weights, 1-stride*decay, n.weights)
			simd.Axpy(n.weights, stride*math.Sqrt(1-math.Pow(beta2, float64(step))), gradient)
		}
		simd.Scale(mean.weights, memory, mean.weights)
		if simd.Axpy(mean.weights, 1-memory, n.weights); step%interval == 0 {
			if score := floats.Sum(mean.logDensities(held)); score > bestScore {
				bestScore, bestStep = score, step
				copy(best, mean.weights)
			}
		}
	}
	copy(n.weights, best)
	return ctx.Err()
}

// fitNetwork is a regression, plus Gaussian noise that a network shapes at each point.
func fitNetwork(ctx context.Context, b basis, data, held pairs, steps int, seed int64) (conditional, error) {
	const judged = 1000
	mean, residuals := b.fit(data.x, data.s)
	frame := fitGaussian(residuals, nil)
	white := func(x, s rows.Matrix) pairs { return pairs{x, frame.whiten(mean.residuals(x, s))} }
	n := newNetwork(data.x.Cols, data.s.Cols)
	some := lists.Sample(held.x.Rows, judged)
	err := n.train(ctx, white(data.x, data.s), white(held.x.Pick(some), held.s.Pick(some)), steps, seed)
	return func(x, s rows.Matrix) []float64 {
		logs := n.logDensities(white(x, s))
		floats.AddConst(-linalg.LogDet(frame.factor)/2, logs)
		return logs
	}, err
}
