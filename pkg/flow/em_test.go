package flow

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// divergence estimates how many nats the fit loses on fresh draws from truth.
func divergence(truth, fit Mixture) float64 {
	fresh, p, q, sum := truth.draw(1000, 99), naiveMixture(truth), naiveMixture(fit), 0.0
	for i := range fresh.Rows {
		sum += p(fresh.Row(i)) - q(fresh.Row(i))
	}
	return sum / float64(fresh.Rows)
}

func TestOneComponentHasTheWeightedMoments(t *testing.T) {
	x, weights := randomMixture(1, 9, random.Rand(1, "truth")).draw(5001, 1), make([]float64, 5001)
	for i := range weights {
		weights[i] = 1 / (1 + math.Exp(x.At(i, 0)))
	}
	var want mat.SymDense
	stat.CovarianceMatrix(&want, x.Dense(), weights)
	for j := range x.Cols {
		want.SetSym(j, j, want.At(j, j)+0.25)
	}
	isatest.Each(t, func(t *testing.T) {
		c := testkit.Must(FitMixture(t.Context(), x, weights, MixtureOptions{Components: 1, AddedVariance: 0.25}))[0]
		expectClose(t, "mean", c.Mean[8:], []float64{stat.Mean(x.Column(8), weights)}, 1e-5)
		if !mat.EqualApprox(covarianceOf(c), &want, 0.01) {
			t.Errorf("covariance\n%.3f", mat.Formatted(covarianceOf(c)))
		}
	})
}

// separate has a broad mode, a tiny one and a thin slanting one, far from the origin.
var separate = Mixture{
	{Weight: 0.5, Mean: []float64{-20, 20}, Factor: [][]float64{{1}, {0.3, 1}}},
	{Weight: 0.3, Mean: []float64{-8, 24}, Factor: [][]float64{{0.01}, {0, 0.01}}},
	{Weight: 0.2, Mean: []float64{-14, 8}, Factor: [][]float64{{1}, {1, 0.01}}},
}

func TestFitMixtureResolvesNarrowModes(t *testing.T) {
	x := separate.draw(5000, 1)
	isatest.Each(t, func(t *testing.T) {
		fit := testkit.Must(FitMixture(t.Context(), x, nil, MixtureOptions{Components: 3, Seed: 1}))
		slices.SortFunc(fit, func(a, b Component) int { return cmp.Compare(b.Weight, a.Weight) })
		expectClose(t, "weights", fit.weights(), separate.weights(), 0.015)
		if lost := divergence(separate, fit); lost > 0.02 {
			t.Errorf("%g nats lost", lost)
		}
	})
}

func TestWarmStartDropsEmptyComponentsAndSeedsMissingOnes(t *testing.T) {
	x, stray := separate.draw(3000, 1), diagonalGaussian(0.1, []float64{50, 50}, []float64{1, 1})
	for name, start := range map[string]Mixture{"empty": append(separate.clone(), stray), "missing": separate[:2]} {
		fit := testkit.Must(FitMixture(t.Context(), x, nil, MixtureOptions{Components: max(3, len(start)), Start: start}))
		if lost := divergence(separate, fit); len(fit) != 3 || lost > 0.02 {
			t.Errorf("%s: %d components, and %g nats lost", name, len(fit), lost)
		}
	}
}

// The sample covariance of 30 points in 40 dimensions is singular.
func TestFewPointsInManyDimensionsStaySane(t *testing.T) {
	testkit.SkipIfShort(t)
	truth := Mixture{diagonalGaussian(1, make([]float64, 40), identityScaling(40).scale)}
	x, weights := truth.draw(1000, 1), make([]float64, 1000)
	for i := range weights {
		weights[i] = math.Exp(-float64(i) / 15)
	}
	for components, limit := range map[int]float64{1: 3, 8: 8} {
		fit := testkit.Must(FitMixture(t.Context(), x, weights, MixtureOptions{Components: components}))
		if lost := divergence(truth, fit); !(lost < limit) {
			t.Errorf("%d components lose %g nats", components, lost)
		}
	}
}

func TestDegeneratePointsGiveAUsableMixture(t *testing.T) {
	line := rows.New(500, 3)
	for i := range line.Rows {
		copy(line.Row(i), []float64{float64(i), -2 * float64(i), 7})
	}
	for name, x := range map[string]rows.Matrix{"one": line.Slice(0, 1), "two": line.Slice(0, 2), "same": rows.New(99, 3), "line": line} {
		f := testkit.Must(New(typical, 1))
		testkit.Must(0, f.SetBase(testkit.Must(FitMixture(t.Context(), x, nil, MixtureOptions{Components: 4}))))
		if v := slices.Min(f.LogDensity(x)); !numeric.Finite(v) {
			t.Errorf("%s: a log-density of %g", name, v)
		}
	}
}

func TestFitMixtureRefusesBadInput(t *testing.T) {
	x, o := normals(2, 2, 1, 1), MixtureOptions{Components: 2}
	refuses := func(name string, x rows.Matrix, weights []float64, o MixtureOptions) {
		if _, err := FitMixture(t.Context(), x, weights, o); err == nil {
			t.Errorf("accepted %s", name)
		}
	}
	refuses("no points", rows.Matrix{}, nil, o)
	refuses("an infinite point", rows.Of([]float64{math.Inf(1)}), nil, o)
	refuses("a negative weight", x, []float64{2, -1}, o)
	refuses("no weight", x, []float64{0, 0}, o)
	refuses("too few weights", x, []float64{1}, o)
	refuses("no components", x, nil, MixtureOptions{})
	refuses("a start of another dimension", normals(2, 3, 1, 1), nil, MixtureOptions{Components: 1, Start: separate})
}

func TestClaimsAreTheResponsibilitiesThatAreLargeEnough(t *testing.T) {
	const least = 0.01
	var m Mixture
	for k := range 12 {
		m = append(m, diagonalGaussian(1, []float64{float64(k) / 4, 0}, []float64{1, 1}))
	}
	x := m.draw(1000, 1)
	all, claims := m.Responsibilities(x), m.Claims(x, least)
	for k := range m {
		var want []Claim
		for i, share := range all.Column(k) {
			if float32(share) > least {
				want = append(want, Claim{int32(i), float32(share)})
			}
		}
		if len(want) == 0 || !slices.Equal(claims[k], want) {
			t.Errorf("component %d has %d claims, want these %d: %v", k, len(claims[k]), len(want), want)
		}
	}
}
