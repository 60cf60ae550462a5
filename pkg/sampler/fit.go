package sampler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// FitOptions steers [Fit]. The zero value suits most uses.
type FitOptions struct {
	// Components is the most to fit. Zero chooses it from the effective size.
	Components int
	// Hints, if set, has a row for each point: a few coordinates, such as its
	// outputs, in which points that belong together lie near each other.
	Hints rows.Matrix
	// Fits is how many fits to average, each from a start of its own and with
	// fewer components than the last. Zero means 2, or 1 if Components is set.
	Fits int
	// Seed picks where the components start.
	Seed int64
}

const (
	// fittedRows is how many weighted rows are enough to fit to.
	fittedRows = 8000
	// plainDim is the dimension up to which points are clustered as they are.
	plainDim = 8
)

// Fit fits a mixture of Gaussians to weighted probits. nil weights are all
// equal. Each component is the prior, changed only as far as its points clearly
// differ from that: in its mean, a common scale, the scales of single
// coordinates, and a few directions. So it needs far fewer points than there
// are dimensions, and a parameter that does not matter keeps its prior.
func Fit(ctx context.Context, probits rows.Matrix, weights []float64, o FitOptions) (flow.Mixture, error) {
	s, err := newSample(ctx, probits, weights, o.Hints)
	if err != nil {
		return nil, err
	}
	features, err := s.features(ctx)
	if err != nil {
		return nil, err
	}
	components := cmp.Or(o.Components, Components(s.size, probits.Cols))
	fits := cmp.Or(o.Fits, 2-min(o.Components, 1))
	var mean flow.Mixture
	for k := range min(fits, components) {
		m, err := s.fit(ctx, features, components-components/2*k/max(fits-1, 1), o.Seed+int64(k))
		if err != nil {
			return nil, err
		}
		mean = Blend(mean, m, 1/float64(k+1))
	}
	return mean, nil
}

// Refit moves each component of m to the weighted probits that it holds: one step
// of expectation-maximisation, shrunk as in [Fit]. hints may be empty.
func Refit(ctx context.Context, m flow.Mixture, probits rows.Matrix, weights []float64, hints rows.Matrix) (flow.Mixture, error) {
	s, err := newSample(ctx, probits, weights, hints)
	if err != nil {
		return nil, err
	}
	return s.maximise(ctx, m, s.points)
}

// Components returns how many [Fit] gives to points that are worth size equal ones.
func Components(size float64, dim int) int {
	const most = 40
	return min(max(int(2*math.Sqrt(size/float64(min(dim, plainDim)+2))), 1), most)
}

// FitFlow is [Fit], as a flow with no layers.
func FitFlow(ctx context.Context, probits rows.Matrix, weights []float64, o FitOptions) (*flow.Flow, error) {
	m, err := Fit(ctx, probits, weights, o)
	if err != nil {
		return nil, err
	}
	return m.Flow()
}

// sample is the weighted points of a fit.
type sample struct {
	points, hints rows.Matrix
	shares        []float64
	size          float64
	// spreads is the unit of blur in each coordinate: 1, or less if the points are narrow.
	spreads []float64
	// shared holds the trends, which all clusters look along.
	shared rows.Matrix
}

func newSample(ctx context.Context, probits rows.Matrix, weights []float64, hints rows.Matrix) (*sample, error) {
	shares := slices.Clone(weights)
	if weights == nil {
		shares = slices.Repeat([]float64{1}, probits.Rows)
	}
	total := floats.Sum(shares)
	if len(shares) != probits.Rows || !numeric.Finite(total) || !numeric.Finite(1/total) || floats.Min(shares) < 0 {
		return nil, errors.New("sampler: a fit needs a weight for each point, finite and not negative, and some above zero")
	}
	floats.Scale(1/total, shares)
	s := &sample{size: EffectiveSize(shares)}
	kept, shares := Thinned(shares, min(int(2*s.size)+50, fittedRows))
	floats.Scale(1/floats.Sum(shares), shares)
	if s.points, s.shares, s.size = probits.Pick(kept), shares, min(s.size, EffectiveSize(shares)); hints.Cols > 0 {
		s.hints = hints.Pick(kept)
	}
	s.spreads = spreads(s.points, shares, s.size)
	var err error
	if probits.Cols > plainDim {
		s.shared, err = s.trends(ctx)
	}
	return s, err
}

// spreads returns 1 for each coordinate, unless enough points show it narrower.
func spreads(points rows.Matrix, shares []float64, size float64) []float64 {
	const enoughRows = 100
	points, shares = Thin(points, shares, enoughRows)
	spreads := make([]float64, points.Cols)
	for j := range spreads {
		// Quantiles, as a few light strays would make a deviation wide.
		values, weights := points.Column(j), slices.Clone(shares)
		stat.SortWeighted(values, weights)
		spread := stat.Quantile(0.9, stat.Empirical, values, weights) - stat.Quantile(0.1, stat.Empirical, values, weights)
		spreads[j] = min(max(1.2*spread, 9/(size*size)), 1)
	}
	return spreads
}

// features returns the coordinates to cluster the points by. Of many, those are
// the leading principal components, the distance from the middle, and the hints.
func (s *sample) features(ctx context.Context) (rows.Matrix, error) {
	n, dim := s.points.Rows, s.points.Cols
	if dim <= plainDim {
		features := s.points.Clone()
		for i := range n {
			floats.Div(features.Row(i), s.spreads)
		}
		return features, nil
	}
	whole := s.whole(s.points)
	_, directions, err := linalg.Leading(ctx, whole.residuals, plainDim/2, subspaceIterations)
	features, centred := rows.New(n, directions.Rows+1+s.hints.Cols), make([]float64, dim)
	for i := range n {
		simd.Sub(centred, s.points.Row(i), whole.mean)
		linalg.Gemv(linalg.NoTrans, 1, directions, centred, 0, features.Row(i)[:directions.Rows])
		features.Row(i)[directions.Rows] = math.Log(simd.Dot(centred, centred) + 1e-12)
		if s.hints.Cols > 0 {
			copy(features.Row(i)[directions.Rows+1:], s.hints.Row(i))
		}
	}
	for j := range features.Cols {
		_, deviation := stat.PopMeanStdDev(features.Column(j), s.shares)
		for i := 0; i < n && deviation > 0; i++ {
			features.Row(i)[j] /= deviation
		}
	}
	return features, err
}

// fit clusters the points by their features, and fits a Gaussian to each cluster.
func (s *sample) fit(ctx context.Context, features rows.Matrix, components int, seed int64) (flow.Mixture, error) {
	options := flow.MixtureOptions{Components: components, Seed: seed, Iterations: 20, AddedVariance: 0.3 / s.size}
	clusters, err := flow.FitMixture(ctx, features, s.shares, options)
	if err != nil {
		return nil, err
	}
	m, err := s.maximise(ctx, clusters, features)
	if err == nil && s.points.Cols > plainDim && len(m) > 1 {
		m, err = s.maximise(ctx, m, s.points)
	}
	return m, err
}

// maximise fits a Gaussian to the points that each of some clusters claims by their features.
func (s *sample) maximise(ctx context.Context, clusters flow.Mixture, features rows.Matrix) (flow.Mixture, error) {
	const leastShare = 0.01
	claims := clusters.Claims(features, leastShare)
	m, errs := make(flow.Mixture, len(claims)), make([]error, len(claims))
	parallel.Each(len(m), 1, func(_, k, _ int) {
		if len(claims[k]) == 0 {
			return
		}
		members, weights := make([]int, len(claims[k])), make([]float64, len(claims[k]))
		for i, claim := range claims[k] {
			members[i], weights[i] = int(claim.Row), float64(claim.Share)*s.shares[claim.Row]
		}
		c := newCluster(s.points, members, weights)
		m[k], errs[k] = c.gaussian(ctx, s.blur(c.size), s.shared)
	})
	return slices.DeleteFunc(m, func(c flow.Component) bool { return c.Weight == 0 }), errors.Join(errs...)
}

// blur returns the variances to add to a cluster of the given size. They fade as
// it, and the whole sample, hold more numbers. A lone point has no spread of its own.
func (s *sample) blur(size float64) []float64 {
	many := max(float64(s.points.Cols)/plainDim, 1)
	lone := 2 / (2 + (size-1)*many)
	blur := make([]float64, len(s.spreads))
	for j, spread := range s.spreads {
		blur[j] = spread * spread * (0.3/(s.size*many) + lone*lone/4)
	}
	return blur
}
