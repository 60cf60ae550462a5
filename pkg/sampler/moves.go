package sampler

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Kernels returns a Gaussian near each row of centres, shaped like the component
// of m that holds it. With that component's mean μ and covariance Σ, it is
//
//	N(μ + √(1 − step²)·(centre − μ), step²·Σ).
//
// So kernels about draws from m add up to m again (Liu and West 2001), and those
// about runs keep the detail that m smooths over. m must come from this package.
func Kernels(m flow.Mixture, centres rows.Matrix, step float64) flow.Mixture {
	kernels, responsibilities := make(flow.Mixture, centres.Rows), m.Responsibilities(centres)
	for i := range kernels {
		c := m[max(simd.ArgMax(responsibilities.Row(i)), 0)]
		k := flow.Component{Weight: 1, Mean: slices.Clone(c.Mean), Scale: scaled(step, c.Scale), Axes: c.Axes}
		kept := math.Sqrt(1 - step*step)
		simd.Scale(k.Mean, 1-kept, k.Mean)
		simd.Axpy(k.Mean, kept, centres.Row(i))
		kernels[i] = k
	}
	return kernels
}

// Frontier is the runs that a local search starts from.
type Frontier struct {
	Probits rows.Matrix
	// Trends is what [Trends] returns, for hints that have a range of about 1, and
	// Outwards holds the direction in those hints that each run should go in. Both
	// may be empty.
	Trends, Outwards rows.Matrix
}

// Moves returns a Gaussian for each run, shaped like the component of m that holds
// it and of a random size. It lies about the run, or further out along the trends,
// or nearer the component's mean, where the run's chance errors average out. Some
// let one coordinate go anywhere. m must come from this package.
func (f Frontier) Moves(m flow.Mixture, r *rand.Rand) flow.Mixture {
	const leastStep, longestTrend, averagingShare, freeingShare, trendingShare = 0.05, 0.7, 0.4, 0.25, 0.35
	moves, coordinates := Kernels(m, f.Probits, 1), choose.NewPicker(f.leverage())
	for i := range moves {
		c, run := &moves[i], f.Probits.Row(i)
		step := math.Pow(leastStep, r.Float64())
		simd.Scale(c.Scale, step, c.Scale)
		if r.Float64() < averagingShare {
			simd.Scale(c.Mean, 1-step, c.Mean)
			simd.Axpy(c.Mean, step, run)
		} else {
			copy(c.Mean, run)
		}
		switch kind := r.Float64(); {
		case kind < freeingShare:
			c.Axes = nil
			free(c, coordinates.Pick(r.Float64()))
		case kind < freeingShare+trendingShare && f.Trends.Rows > 0:
			length := longestTrend * math.Pow(0.1, r.Float64())
			for k, outwards := range f.Outwards.Row(i) {
				simd.Axpy(c.Mean, length*outwards, f.Trends.Row(k))
			}
			c.Axes = axesAlong(f.Trends, scaled(2/length, c.Scale))
		}
	}
	return moves
}

// leverage returns a weight for each coordinate: half shared evenly, and half as the trends use them.
func (f Frontier) leverage() []float64 {
	weights := make([]float64, f.Probits.Cols)
	for k := range f.Trends.Rows {
		simd.MulAdd(weights, f.Trends.Row(k), f.Trends.Row(k), weights)
	}
	simd.AddConst(weights, cmp.Or(simd.Sum(weights), 1)/float64(len(weights)), weights)
	return weights
}

// free lets one coordinate go wherever the prior does, and stay where it is too.
func free(c *flow.Component, j int) {
	c.Mean[j] /= 2
	c.Scale[j] = max(c.Scale[j], 1, math.Abs(c.Mean[j]))
}

// Around returns a proposal that leads from one point out to the prior: Gaussians
// of every width between the two, and narrow ones that each let some coordinate go
// anywhere.
func Around(point []float64) flow.Mixture {
	const widths, mostFreeing, freeingShare = 12, 128, 0.5
	dim := len(point)
	narrowest := 0.15 / math.Sqrt(float64(dim))
	at := func(step float64) flow.Component { return Kernels(Prior(dim), rows.Of(point), step)[0] }
	var ladder, freeing flow.Mixture
	for k := range widths {
		ladder = append(ladder, at(math.Pow(narrowest, float64(k+2)/(widths+1))))
	}
	for j := range dim {
		if j < mostFreeing {
			freeing = append(freeing, at(narrowest))
		}
		free(&freeing[j%mostFreeing], j)
	}
	return Blend(ladder, freeing, freeingShare)
}

// Resample returns n row numbers, each about as often as its weight calls for.
// They come from equal slices of the total weight, so they vary less than
// independent picks do.
func Resample(weights []float64, n int, r *rand.Rand) []int {
	picker, picked, offset := choose.NewPicker(weights), make([]int, n), r.Float64()
	for i := range picked {
		picked[i] = picker.Pick((float64(i) + offset) / float64(n))
	}
	return picked
}

func scaled(factor float64, values []float64) []float64 {
	result := make([]float64, len(values))
	simd.Scale(result, factor, values)
	return result
}
