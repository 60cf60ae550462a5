package sampler_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

func cube(dim int, constraints ...string) *space.Space {
	parameters := make([]space.Parameter, dim)
	for i := range parameters {
		parameters[i] = space.Parameter{Name: fmt.Sprint("x", i), Min: new(0.0), Max: new(1.0)}
	}
	return testkit.Must(space.New(parameters, constraints))
}

func draws(m flow.Mixture, n, seed int) rows.Matrix {
	return testkit.Must(m.Flow()).Draw(n, random.Rand(int64(seed), "test"))
}

// loss is the divergence of a fit to n draws from their distribution, in nats.
func loss(t *testing.T, truth flow.Mixture, n int) float64 {
	fitted := testkit.Must(sampler.FitFlow(t.Context(), draws(truth, n, 1), nil, sampler.FitOptions{}))
	fresh := draws(truth, 2000, 2)
	return stat.Mean(testkit.Must(truth.Flow()).LogDensity(fresh), nil) - stat.Mean(fitted.LogDensity(fresh), nil)
}

func TestAFitLosesLittleOnHeldOutPoints(t *testing.T) {
	changed := func(dim int, change func(c *flow.Component)) flow.Mixture {
		m := sampler.Prior(dim)
		change(&m[0])
		return m
	}
	diagonal := func(dim int) []float64 {
		v := make([]float64, dim)
		floats.AddConst(1/math.Sqrt(float64(dim)), v)
		return v
	}
	narrow := changed(100, func(c *flow.Component) { floats.Scale(0.03, c.Scale[1:]) })
	// A mean and a full covariance would lose about d²/4n.
	for name, c := range map[string]struct {
		truth flow.Mixture
		n     int
		most  float64
	}{
		"the prior in 3":       {sampler.Prior(3), 300, 0.1},
		"the prior in 20":      {sampler.Prior(20), 300, 0.3},
		"the prior in 1000":    {sampler.Prior(1000), 300, 1},
		"two of 200 moved":     {changed(200, func(c *flow.Component) { c.Mean[3], c.Scale[3], c.Mean[70] = 4, 0.1, -2 }), 300, 1},
		"all but one narrow":   {narrow, 300, 1},
		"narrow beside prior":  {sampler.Blend(narrow, sampler.Prior(100), 0.5), 600, 1},
		"a wide direction":     {changed(100, func(c *flow.Component) { c.Axes = []flow.Axis{{Direction: diagonal(100), Stretch: 8}} }), 500, 1},
		"a shift of all":       {changed(100, func(c *flow.Component) { floats.AddConst(0.5, c.Mean) }), 500, 1},
		"a ridge in 10":        {changed(10, func(c *flow.Component) { c.Axes = []flow.Axis{{Direction: diagonal(10), Stretch: 0.01}} }), 500, 1},
		"narrow and far, in 2": {changed(2, func(c *flow.Component) { c.Mean[0], c.Scale[0], c.Scale[1] = 5, 1e-3, 1e-2 }), 200, 0.2},
	} {
		got := loss(t, c.truth, c.n)
		if !(got < c.most) {
			t.Errorf("%s: the fit loses %.2f nats", name, got)
		}
	}
}

func TestAnyFewPointsCanBeFitted(t *testing.T) {
	for _, dim := range []int{1, 2, 9, 40} {
		for _, n := range []int{1, 2, 5, 50} {
			for _, points := range []rows.Matrix{draws(sampler.Prior(dim), n, 1), rows.New(n, dim)} {
				f, err := sampler.FitFlow(t.Context(), points, nil, sampler.FitOptions{})
				if err != nil || math.IsInf(floats.Sum(f.LogDensity(points)), 0) {
					t.Errorf("%d points in %d dimensions: %v", n, dim, err)
				}
			}
		}
	}
}

func TestAPoolsWeightsIntegrateThePriorOverTheFeasiblePoints(t *testing.T) {
	s, r := cube(3, "x0 + x1 + x2 < 1"), random.Rand(1, "pool")
	shifted := sampler.Prior(3)
	shifted[0].Mean[0] = -3
	var pool sampler.Pool
	for _, proposal := range []*flow.Flow{nil, testkit.Must(testkit.Must(sampler.Start(t.Context(), s, r)).Flow()), testkit.Must(shifted.Flow())} {
		b := testkit.Must(sampler.Draw(t.Context(), s, proposal, 4000, r))
		pool.Add(b.Probits, b.Source)
	}
	all, thin := 0.0, 0.0
	for i, w := range pool.LogWeights() {
		if all += math.Exp(w) / float64(pool.Len()); sampler.Unit(pool.Probits.At(i, 0)) < 1e-4 {
			thin += math.Exp(w) / float64(pool.Len())
		}
	}
	testkit.Near(t, "the simplex", all, 1.0/6, 0.005)
	testkit.Near(t, "a thin slice of it", thin, 0.5e-4, 0.05e-4)
}

func TestTemperingKeepsTheSizeAskedFor(t *testing.T) {
	logs := draws(sampler.Prior(1), 1000, 1).Data
	floats.Scale(10, logs)
	logs[0] = math.Inf(-1)
	shares, power := sampler.Temper(logs, 300)
	testkit.Near(t, "the size", sampler.EffectiveSize(shares), 300, 1)
	testkit.Near(t, "a ratio of shares", math.Log(shares[1]/shares[2]), power*(logs[1]-logs[2]), 1e-9)
}

func TestKernelsAboutDrawsAddUpToTheirMixture(t *testing.T) {
	m := flow.Mixture{{Weight: 1, Mean: []float64{3, -1}, Scale: []float64{0.5, 2}}}
	drawn := draws(sampler.Kernels(m, draws(m, 1000, 1), 0.6), 20_000, 2)
	for j := range 2 {
		mean, deviation := stat.MeanStdDev(drawn.Column(j), nil)
		testkit.Near(t, "the mean", mean, m[0].Mean[j], 0.1*m[0].Scale[j])
		testkit.Near(t, "the deviation", deviation, m[0].Scale[j], 0.05*m[0].Scale[j])
	}
}

func TestAPoolThatForgetsIsThePoolOfItsLatestBatches(t *testing.T) {
	var all, latest sampler.Pool
	for i := range 5 {
		m := sampler.Prior(2)
		m[0].Mean[0] = float64(i)
		source := sampler.Source{Proposal: testkit.Must(m.Flow()), Feasible: 1}
		if all.Add(draws(m, 100, i), source); i >= 3 {
			latest.Add(draws(m, 100, i), source)
		}
	}
	if dropped := all.Forget(150); dropped != 300 || !floats.EqualApprox(all.LogWeights(), latest.LogWeights(), 1e-9) {
		t.Errorf("%d runs were dropped, or the weights differ", dropped)
	}
}

func TestAnAscentClimbsANarrowRidge(t *testing.T) {
	height := func(x []float64) (h float64) {
		for j, v := range x {
			h -= math.Pow(3, float64(j)) * (v - 1) * (v - 1)
		}
		return h
	}
	a := sampler.Ascent{Point: make([]float64, 10)}
	a.Height = height(a.Point)
	for step := 0; step < 40 && a.Turn(fd.Gradient(nil, height, a.Point, &fd.Settings{Formula: fd.Central})); step++ {
		trials, heights := a.Trials(), make([]float64, sampler.Trials)
		for k := range heights {
			heights[k] = height(trials.Row(k))
		}
		if !a.Step(trials, heights) {
			break
		}
	}
	testkit.Near(t, "the height", a.Height, 0, 1e-6)
}
