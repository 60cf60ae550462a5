package sampler_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// This finds the chance that two of fifty parameters add up to less than 0.001,
// which is 5e-7, by lowering the threshold in rounds.
func Example() {
	ctx, s, r := context.Background(), cube(50), rand.New(rand.NewPCG(1, 2))
	var (
		pool     sampler.Pool
		proposal *flow.Flow
		sums     []float64
	)
	for range 8 {
		batch, _ := sampler.Draw(ctx, s, proposal, 500, r)
		pool.Add(batch.Probits, batch.Source)
		for i := range batch.Points.Rows {
			sums = append(sums, batch.Points.At(i, 0)+batch.Points.At(i, 1))
		}
		threshold, logs := max(slices.Sorted(slices.Values(sums))[100], 0.001), pool.LogWeights()
		for i, sum := range sums {
			if sum > threshold {
				logs[i] = math.Inf(-1)
			}
		}
		shares, _ := sampler.Temper(logs, 50)
		proposal, _ = sampler.FitFlow(ctx, pool.Probits, shares, sampler.FitOptions{})
	}

	fresh, _ := sampler.Draw(ctx, s, proposal, 4000, r)
	var hits []float64
	for i, logRatio := range sampler.LogRatio(proposal, fresh.Probits) {
		if fresh.Points.At(i, 0)+fresh.Points.At(i, 1) < 0.001 {
			hits = append(hits, math.Exp(-logRatio))
		}
	}
	fmt.Printf("%.0e\n", floats.Sum(hits)/4000)
	// Output: 5e-07
}
