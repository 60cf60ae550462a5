package infer

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
)

// verdict is how a learned likelihood did on runs that it had not seen.
type verdict struct {
	tests int
	// power is that of the likelihood which gave the best posteriors. Below 1 it
	// widens one that was too sure.
	power float64
	// coverage holds, for each parameter, how often a 90% interval then held the truth.
	coverage []float64
}

// powers lists those that are tried.
var powers = []float64{1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4}

// validate treats each of some pairs of fold 0 as the observed data. The prior is
// its own parameters and those of other runs, in equal parts, which makes the test
// exact however few they are. values holds each pair's parameters.
func validate(ctx context.Context, density conditional, data pairs, values rows.Matrix) (verdict, error) {
	const mostTests, others, leastGain = 400, 200, 1
	rest, held := data.split(0)
	restValues, heldValues := pairs{values, values}.split(0)
	prior, cases := lists.Sample(rest.x.Rows, others), lists.Sample(held.x.Rows, mostTests)
	x, candidates, own := rest.x.Pick(append(prior, 0)), restValues.x.Pick(prior), len(prior)
	var logs rows.Matrix
	scores, work := make([]float64, len(powers)), make([]float64, x.Rows)
	weigh := func(test int, power float64) []float64 {
		simd.Scale(work, power, logs.Row(test))
		return sampler.Shares(work)
	}
	for test, i := range cases {
		if err := ctx.Err(); err != nil {
			return verdict{}, err
		}
		copy(x.Row(own), held.x.Row(i))
		logs.Append(density(x, repeated(held.s.Slice(i, i+1), x.Rows)))
		for k, v := range logs.Row(test) {
			if !(v > -1e30) {
				logs.Row(test)[k] = -1e30
			}
		}
		for k, power := range powers {
			scores[k] += math.Log(weigh(test, power)[own] + 1e-7) // one stray run must not decide
		}
	}
	scores[0] += leastGain
	v := verdict{len(cases), powers[floats.MaxIdx(scores)], make([]float64, values.Cols)}
	for test, i := range cases {
		shares := weigh(test, v.power)
		for j, truth := range heldValues.x.Row(i) {
			below, tied := 0.0, shares[own]+1e-12
			for k, share := range shares[:own] {
				if value := candidates.At(k, j); value < truth {
					below += share
				} else if value == truth {
					tied += share
				}
			}
			// The truth's rank is even over its own share.
			v.coverage[j] += max(min(below+tied, 0.95)-max(below, 0.05), 0) / tied / float64(len(cases))
		}
	}
	return v, nil
}
