package flow

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// MixtureOptions steers [FitMixture].
type MixtureOptions struct {
	// Components is how many to fit. Fewer come back if some end up empty.
	Components int
	// Start, if set, is an earlier fit to go on from. If it has too few
	// components more are seeded, and if too many the lightest are dropped.
	Start Mixture
	// Seed picks where new components start.
	Seed int64
	// Iterations caps the rounds of EM. Zero means 30. They stop sooner once
	// a round gains less than a thousandth of a nat for each point.
	Iterations int
	// AddedVariance is added to every variance, as if the points were blurred.
	AddedVariance float64
}

// FitMixture fits a mixture of Gaussians to weighted points by
// expectation-maximisation. nil weights are all equal. Covariances are shrunk
// as far as their effective sample sizes call for, so they are positive
// definite however few the points.
func FitMixture(ctx context.Context, x rows.Matrix, weights []float64, o MixtureOptions) (Mixture, error) {
	const tolerance = 1e-3
	if o.Components < 1 || o.Components > MaxComponents || o.Iterations < 0 || o.AddedVariance < 0 || !numeric.Finite(o.AddedVariance) {
		return nil, fmt.Errorf("flow: a mixture needs 1 to %d components, and options that are not negative", MaxComponents)
	}
	shares, err := sharesOf(x, weights)
	if err == nil && len(o.Start) > 0 {
		err = fault.Under("start", o.Start.validate(x.Cols))
	}
	if err != nil {
		return nil, err
	}
	s := newSample(x, shares)
	m := s.seed(o)
	previous := math.Inf(-1)
	for range cmp.Or(o.Iterations, 30) {
		sums, logLikelihood, err := s.expect(ctx, m)
		if err != nil {
			return nil, err
		}
		if m, err = s.maximise(ctx, m, sums, o.AddedVariance); err != nil {
			return nil, err
		}
		if math.Abs(logLikelihood-previous) < tolerance {
			break
		}
		previous = logLikelihood
	}
	for _, c := range m {
		simd.Add(c.Mean, c.Mean, s.centre)
	}
	return m, nil
}

// sample is the weighted points, centred so that float32 resolves their spread.
type sample struct {
	x        rows.Matrix
	shares   []float64
	centre   []float64
	variance []float64 // of each coordinate, and never 0
	points   []row     // tile after tile
	weights  []row
	scratch  []*expectScratch // for each worker
}

func newSample(x rows.Matrix, shares []float64) *sample {
	dim, n := x.Cols, tiles(x.Rows)
	s := &sample{
		x: x, shares: shares, centre: make([]float64, dim), variance: make([]float64, dim),
		points: make([]row, n*dim), weights: make([]row, n), scratch: make([]*expectScratch, parallel.Workers()),
	}
	for i, share := range shares {
		for j, v := range x.Row(i) {
			s.centre[j] += share * v
		}
	}
	// Where a few points hold all the weight, the rest still tell the scale.
	even := math.Pow(simd.Dot(shares, shares), 2) / float64(x.Rows)
	for i, share := range shares {
		for j, v := range x.Row(i) {
			s.variance[j] += (share + even) * (v - s.centre[j]) * (v - s.centre[j])
		}
	}
	simd.AddConst(s.variance, leastVariance, s.variance)
	centred := scaling{s.centre, identityScaling(dim).scale}
	for i := range n {
		centred.load(s.points[i*dim:][:dim], tileOf(x, i))
		loadShares(&s.weights[i], shares, i)
	}
	return s
}

// seed returns the mixture to start from, centred like the points. It places
// new components by k-means++ on a resample.
func (s *sample) seed(o MixtureOptions) Mixture {
	m := o.Start.clone()
	slices.SortStableFunc(m, func(a, b Component) int { return cmp.Compare(b.Weight, a.Weight) })
	m = m[:min(len(m), o.Components)]
	total := simd.Sum(m.weights())
	for k := range m {
		simd.Sub(m[k].Mean, m[k].Mean, s.centre)
		m[k].Weight *= float64(len(m)) / total // a new component has weight 1
	}
	if len(m) == o.Components {
		return m
	}

	stream := random.New(o.Seed, "mixture")
	candidates := s.resample(1024, &stream)
	nearest, distance := slices.Repeat([]float64{1e30}, candidates.Cols), make([]float64, candidates.Cols)
	approach := func(mean []float64) {
		clear(distance)
		for j, v := range mean {
			simd.AddSquaredDiff(distance, 1/s.variance[j], candidates.Row(j), v)
		}
		simd.Min(nearest, nearest, distance)
	}
	for _, c := range m {
		approach(c.Mean)
	}
	deviations := make([]float64, len(s.variance))
	simd.Scale(deviations, math.Pow(float64(o.Components), -2/float64(len(deviations)))/4, s.variance)
	simd.Sqrt(deviations, deviations)
	choose.KMeansPlusPlus(nearest, o.Components-len(m), &stream, func(centre int) {
		mean := candidates.Column(centre)
		m = append(m, diagonalGaussian(1, mean, deviations))
		approach(mean)
	})
	return m
}

// resample returns n centred points, drawn by weight, one to a column.
func (s *sample) resample(n int, stream *random.Stream) rows.Matrix {
	drawn, points := rows.New(s.x.Cols, n), choose.NewPicker(s.shares)
	for i := range n {
		for j, v := range s.x.Row(points.Pick(stream.Float64())) {
			drawn.Row(j)[i] = v - s.centre[j]
		}
	}
	return drawn
}

// moments holds, for each component, the lower triangle of Σ share·vvᵀ with
// v = (1, x − mean): so the mass, and the first and second moments about the
// old mean. The rows are padded to a multiple of four, which the kernel likes.
type moments struct {
	side          int
	sums          []float32
	overlap       []float32 // Σ share·weight, for the effective sample sizes
	logLikelihood []float32
}

func (m moments) of(k int) []float32 { return m.sums[k*m.side*m.side:][:m.side*m.side] }

type expectScratch struct {
	density           densityScratch
	centred, weighted []row
}

// expect shares each point among the components, and sums their moments.
func (s *sample) expect(ctx context.Context, m Mixture) (total moments, logLikelihood float64, err error) {
	const mostShards, leastWork = 8, 1024 // work is counted in tiles × components × dimensions
	dim, d := m.dim(), newDensity(m)
	means := make([]float32, 0, len(m)*dim)
	for _, c := range m {
		for _, v := range c.Mean {
			means = append(means, float32(v))
		}
	}
	side, n := (dim+4)/4*4, len(s.weights)
	grain := max((n+mostShards-1)/mostShards, leastWork/len(means))
	shards := make([]moments, (n+grain-1)/grain)
	err = parallel.For(ctx, n, grain, func(worker, lo, hi int) {
		if s.scratch[worker] == nil {
			s.scratch[worker] = &expectScratch{centred: make([]row, side), weighted: make([]row, side)}
			s.scratch[worker].centred[0] = ones[0]
		}
		sums := moments{side, make([]float32, len(m)*side*side), make([]float32, len(m)), make([]float32, 1)}
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			sums.add(s.scratch[worker], d, means, s.points[i*dim:][:dim], s.weights[i:i+1])
		}
		shards[lo/grain] = sums
	})
	if err != nil {
		return moments{}, 0, err
	}
	total = shards[0]
	for _, shard := range shards[1:] {
		addTo(total.sums, shard.sums)
		addTo(total.overlap, shard.overlap)
		addTo(total.logLikelihood, shard.logLikelihood)
	}
	return total, float64(total.logLikelihood[0]), nil
}

func addTo(dst, src []float32) {
	for i, v := range src {
		dst[i] += v
	}
}

// add takes in one tile.
func (m moments) add(s *expectScratch, d *density, means []float32, points, weight []row) {
	d.evaluate(&s.density, points, &weight[0])
	simd32.AddDots(m.logLikelihood, 0, weight, s.density.logDensity)
	simd32.AddDots(m.overlap, 0, weight, s.density.shares)
	for k := range s.density.shares {
		s.weighted[0] = s.density.shares[k]
		simd32.Centre(s.centred[1:][:d.dim], s.weighted[1:], points, means[k*d.dim:], &s.weighted[0])
		for lo := 0; lo < m.side; lo += 4 {
			simd32.AddDots(m.of(k)[lo*m.side:], m.side, s.weighted[lo:lo+4], s.centred[:lo+4])
		}
	}
}
