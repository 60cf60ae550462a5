package design

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

var methods = []Method{Auto, Greedy, Exchange, Exact}

func TestSixPointsOnAGrid(t *testing.T) {
	for _, c := range []struct {
		grid   int
		kernel string
		slopes []int
		want   float64
	}{
		{5, gp.Exponential, nil, -1.6569545988},
		{5, gp.Gaussian, nil, -4.6921004970},
		{5, gp.Gaussian, []int{0, 1}, -30.2910867543},
		{6, gp.Exponential, nil, -1.6218045630},
		{6, gp.Gaussian, nil, -4.6529918933},
		{6, gp.Gaussian, []int{0, 1}, -30.6322535129},
		{11, gp.Exponential, nil, -1.5816567127},
	} {
		for _, method := range []Method{Greedy, Exchange, Exact} {
			name := fmt.Sprint(method, c)
			d := testkit.Must(Choose(t.Context(), among(Grid(cube(2), c.grid), kernel(c.kernel, 1), method, 6, c.slopes...)))
			if method != Greedy {
				testkit.Near(t, name, d.Value, c.want, 1e-8)
			}
			proved := Proved(d.Value, d.UpperBound)
			if d.UpperBound < c.want-1e-6 || proved && d.Value < c.want-1e-6 || method == Exact && !proved {
				t.Errorf("%s: value %v with bound %v", name, d.Value, d.UpperBound)
			}
		}
	}
}

func TestKeptPointsAreExtended(t *testing.T) {
	for _, method := range methods {
		p, _ := Placement{
			Process:    process(cube(1), kernel(gp.Exponential, 1)),
			Candidates: Grid(cube(1), 5),
			Kept:       rows.Of([]float64{0}, []float64{1}, []float64{1}),
		}.Problem(1)
		p.Method = method
		d := testkit.Must(Choose(t.Context(), p))
		testkit.Near(t, "logdet", d.Value, -0.917350, 1e-6)
		if !slices.Equal(d.Sites, []int{2}) || len(d.Kept) != 2 || !Proved(d.Value, d.UpperBound) {
			t.Errorf("%s gave %+v", method, d)
		}
	}
}

func TestRepeatedCandidatesAreNeverBothChosen(t *testing.T) {
	points := rows.Of([]float64{0}, []float64{math.Copysign(0, -1)}, []float64{1}, []float64{0.01}, []float64{1})
	noisy := kernel(gp.Gaussian, 1)
	noisy.Nugget = new(1.0)
	for _, method := range methods {
		if d := testkit.Must(Choose(t.Context(), among(points, noisy, method, 3))); !slices.Equal(sorted(d.Sites), []int{0, 2, 3}) {
			t.Errorf("%s chose %v", method, d.Sites)
		}
	}
}

// The lazy rounds must pick what the plain rule picks.
func TestGreedyTakesTheGreatestGainEachTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	trend := gp.KernelSpec{Type: gp.Matern32, Theta: gp.Theta{3}, Trend: gp.LinearTrend, Nugget: new(0.01)}
	for _, slopes := range [][]int{nil, {0, 2}} {
		p := among(randomPoints(rng, 5000, 3), trend, Greedy, 25, slopes...)
		d := testkit.Must(Choose(t.Context(), p))
		for i, site := range d.Sites {
			rest := Without(p.Candidates, d.Sites[:i])
			gains := testkit.Must(testkit.Must(newBasis(t.Context(), p.Covariance, d.Sites[:i])).gains(t.Context(), rest))
			gain := logDetOf(p.Covariance, d.Sites[:i], []int{site}) - logDetOf(p.Covariance, d.Sites[:i])
			testkit.Near(t, fmt.Sprint("gain ", i), gain, slices.Max(gains), 1e-9)
		}
	}
}

func TestSwapsScoreEveryExchange(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for width := 1; width <= 3; width++ {
		c, given, list := randomMatrix(rng, 12, width, 50), []int{10, 11}, lists.UpTo(10)
		var table swaps
		if err := table.load(t.Context(), testkit.Must(newBasis(t.Context(), c, []int{10, 11, 7, 2, 4})), 2, list); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			i, j := rng.IntN(3), Without(list, table.design())[rng.IntN(7)]
			before, ratio := logDetOf(c, given, table.design()), table.ratiosFor(i)[j]
			table.swap(i, j)
			testkit.Near(t, "the gain of a swap", math.Log(ratio), logDetOf(c, given, table.design())-before, 1e-9)
		}
	}
}

func TestExchangeEndsWhereNoSwapHelps(t *testing.T) {
	p := among(space.Sobol(3000, 3), kernel(gp.Matern52, 2), Exchange, 8)
	d := testkit.Must(Choose(t.Context(), p))
	testkit.Near(t, "logdet", d.Value, logDetOf(p.Covariance, d.Sites), 1e-9)
	for i := range d.Sites {
		others := slices.Delete(slices.Clone(d.Sites), i, i+1)
		b := testkit.Must(newBasis(t.Context(), p.Covariance, others))
		best := slices.Max(testkit.Must(b.gains(t.Context(), Without(p.Candidates, others))))
		testkit.Near(t, "the best replacement", b.logDet(len(others))+best, d.Value, 1e-8)
	}
}

func TestExactEqualsEnumeration(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 5))
		n, width, kept := 6+rng.IntN(6), 1+rng.IntN(3), rng.IntN(3)
		size := 1 + rng.IntN(n-kept)
		var c Covariance = randomMatrix(rng, n, width, (kept+size)*width+rng.IntN(n))
		if seed%3 == 0 {
			c = process(cube(2), kernel(gp.Matern52, 3), lists.UpTo(width-1)...).At(randomPoints(rng, n, 2))
		}
		p := Problem{Covariance: c, Kept: lists.UpTo(kept), Candidates: lists.UpTo(n)[kept:], Stages: []int{size}, Method: Exact}
		d := testkit.Must(Choose(t.Context(), p))
		want := enumerate(p.Candidates, size, func(sites []int) float64 { return logDetOf(c, p.Kept, sites) })
		testkit.Near(t, fmt.Sprint("seed ", seed), d.Value, want, 1e-6)
		testkit.Near(t, "the bound", d.UpperBound, want, 1e-6)
	}
}

func TestMutualInformationFollowsItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 7))
	for width := 1; width <= 2; width++ {
		c, all := randomMatrix(rng, 10, width, 30), lists.UpTo(10)
		information := func(sites []int) float64 {
			sites = append(slices.Clone(sites), 0)
			return (logDetOf(c, sites) + logDetOf(c, Without(all, sites)) - logDetOf(c, all)) / 2
		}
		best := enumerate(all[1:], 3, information)
		for _, method := range methods {
			d := testkit.Must(Choose(t.Context(), Problem{
				Covariance: c, Kept: all[:1], Candidates: all[1:], Stages: []int{3}, Method: method, Criterion: MutualInformation,
			}))
			testkit.Near(t, "the value", d.Value, information(d.Sites), 1e-9)
			if method != Greedy {
				testkit.Near(t, "the optimum", d.Value, best, 1e-6)
			}
		}
	}
	p := fromMatrix(randomMatrix(rng, 10, 1, 6), Auto, 2)
	p.Criterion = MutualInformation
	if _, err := Choose(t.Context(), p); !errors.Is(err, ErrDetermined) {
		t.Errorf("a singular covariance gave %v", err)
	}
}

func TestEachStageIsBestGivenThoseBefore(t *testing.T) {
	p := among(Grid(cube(2), 5), kernel(gp.Exponential, 1), Exact, 0)
	p.Stages = []int{2, 1, 3}
	d := testkit.Must(Choose(t.Context(), p))
	done := 0
	for _, stage := range d.Stages {
		before := d.Sites[:done]
		want := enumerate(Without(p.Candidates, before), stage.Size, func(sites []int) float64 { return logDetOf(p.Covariance, before, sites) })
		testkit.Near(t, "a stage", stage.Value, want, 1e-6)
		done += stage.Size
	}
	testkit.Near(t, "the bound on all stages together", d.UpperBound, -1.6569545988, 1e-6)
}

func TestASizeAboveTheRankIsNamed(t *testing.T) {
	m := randomMatrix(rand.New(rand.NewPCG(8, 9)), 30, 1, 7)
	for _, method := range methods {
		_, err := Choose(t.Context(), fromMatrix(m, method, 8))
		if rank, ok := errors.AsType[*RankError](err); !ok || rank.Reached != 7 {
			t.Errorf("%s gave %v", method, err)
		}
	}
}

func TestAMatrixThatIsNoCovarianceIsNamed(t *testing.T) {
	for want, m := range map[string]linalg.Matrix{
		"not square":          linalg.New(2, 3),
		"not symmetric":       linalg.View(2, 2, []float64{1, 0.5, 0.4, 1}),
		"variance 2":          linalg.View(2, 2, []float64{1, 0, 0, -1}),
		"variances 1 and 0":   linalg.View(2, 2, []float64{0, 0.1, 0.1, 1}),
		"negative eigenvalue": linalg.View(3, 3, []float64{1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1}),
	} {
		if _, err := NewMatrix(t.Context(), m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnitsOfAMatrixDoNotMatter(t *testing.T) {
	m := linalg.View(3, 3, []float64{1e12, 0, 0, 0, 1e-12, 0, 0, 0, 0})
	d := testkit.Must(Choose(t.Context(), fromMatrix(testkit.Must(NewMatrix(t.Context(), m)), Auto, 2)))
	testkit.Near(t, "logdet", d.Value, 0, 1e-12)
}

func TestTooLargeAProblemNamesAMethodThatServes(t *testing.T) {
	for _, c := range []struct {
		shape  Shape
		method Method
		want   string
	}{
		{Shape{Candidates: 10_000, Size: 10, Width: 1}, Exact, "use exchange"},
		{Shape{Candidates: 1000, Size: 200, Width: 1}, Exact, "budget.seconds"},
		{Shape{Candidates: 500, Size: 5, Width: 1, Free: true}, Exact, "list of candidates"},
		{Shape{Candidates: 1_000_000, Size: 2000, Width: 1}, Exchange, "use greedy"},
		{Shape{Candidates: 10_000, Size: 10, Width: 1, Criterion: MutualInformation}, Auto, "criterion entropy"},
		{Shape{Candidates: 5, Size: 6, Width: 1}, Auto, "only 5 distinct"},
	} {
		if err := c.shape.Check(c.method, false); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v, want %q", c.shape, err, c.want)
		}
	}
}
