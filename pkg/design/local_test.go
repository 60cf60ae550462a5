package design

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// varianceLeft returns the mean variance at some points, by a fresh factorisation.
func varianceLeft(t *testing.T, p Process, design, region rows.Matrix) float64 {
	posterior := testkit.Must(Observe(t.Context(), p.At(design), lists.UpTo(design.Rows)))
	_, after, err := posterior.VariancesAt(t.Context(), region)
	return stat.Mean(testkit.Must(after, err), nil)
}

func TestVarianceUpdatesAgreeWithAFreshFactorisation(t *testing.T) {
	rng, noisy := rand.New(rand.NewPCG(1, 2)), gp.KernelSpec{Type: gp.Matern52, Theta: gp.Theta{2}, Nugget: new(0.05), Trend: gp.LinearTrend}
	for width := 1; width <= 3; width++ {
		sites := process(cube(2), noisy, lists.UpTo(width-1)...).At(randomPoints(rng, 20, 2))
		list, region, members := lists.UpTo(12), lists.UpTo(20)[8:], []int{0, 1, 2}
		v, losses := newMeanVariance(sites, 0.05, list, region, 3), make([]float64, len(list))
		for slot, j := range members {
			v.add(slot, j)
		}
		for range 20 {
			slot, j := rng.IntN(3), Without(list, members)[rng.IntN(9)]
			v.remove(slot, members[slot])
			v.losses(losses)
			members[slot] = j
			v.add(slot, j)
			testkit.Near(t, "the variance", math.Exp(losses[j]), varianceLeft(t, sites.Process, sites.Points.Pick(members), sites.Points.Pick(region)), 1e-9)
		}
	}
}

func TestLeastVarianceEqualsEnumeration(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 3))
		place := Placement{
			Process:    process(cube(2), kernel(gp.Matern32, 3)),
			Candidates: randomPoints(rng, 14, 2), Kept: randomPoints(rng, 2, 2), Region: randomPoints(rng, 30, 2),
		}
		p, sites := place.Problem(4)
		p.Criterion = Variance
		explained := func(chosen []int) float64 {
			return -varianceLeft(t, place.Process, sites.Points.Pick(slices.Concat(p.Kept, chosen)), place.Region)
		}
		testkit.Near(t, fmt.Sprint("seed ", seed), explained(testkit.Must(Choose(t.Context(), p)).Sites), enumerate(p.Candidates, 4, explained), 1e-9)
	}
}

func TestTheGradientOfVarianceAgreesWithDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 5))
	c := descentProblem{Sites: process(cube(2), kernel(gp.Matern52, 3), 1).At(rows.Matrix{}), given: randomPoints(rng, 2, 2)}
	c.Box = cube(2)
	unit, targets := randomPoints(rng, 3, 2), randomPoints(rng, 9, 2)
	want := fd.Gradient(nil, func(x []float64) float64 {
		design := c.given.Clone()
		design.Extend(rows.Matrix{Rows: 3, Cols: 2, Data: x})
		return math.Log(varianceLeft(t, c.Process, design, targets))
	}, unit.Data, &fd.Settings{Formula: fd.Central})
	if got := c.gradient(t.Context(), c.Kernel, unit, targets); !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// With n points on [0, 1], Brownian motion has least mean variance at 3i/(3n + 1).
func TestFreePointsOfLeastVarianceFindTheClosedForm(t *testing.T) {
	p := free(cube(1), gp.KernelSpec{Type: gp.Brownian}, nil, 3)
	p.Criterion = Variance
	for i, x := range slices.Sorted(slices.Values(pointsOf(p, testkit.Must(Choose(t.Context(), p))).Data)) {
		testkit.Near(t, "a point", x, 0.3*float64(i+1), 0.02)
	}
}

// planarSpacing returns the mean distance from a point to its nearest neighbour,
// in the plane of two inputs where that is least.
func planarSpacing(points rows.Matrix) float64 {
	least := math.Inf(1)
	for _, plane := range combin.Combinations(points.Cols, 2) {
		x, y, nearest := points.Column(plane[0]), points.Column(plane[1]), slices.Repeat([]float64{2}, points.Rows)
		for _, pair := range combin.Permutations(points.Rows, 2) {
			i, j := pair[0], pair[1]
			nearest[i] = min(nearest[i], math.Hypot(x[i]-x[j], y[i]-y[j]))
		}
		least = min(least, stat.Mean(nearest, nil))
	}
	return least
}

func TestProjectionGivesALatinHypercubeThatIsSpreadInEveryPlane(t *testing.T) {
	for _, stages := range [][]int{{40}, {20, 20}} {
		p := free(cube(5), gp.KernelSpec{}, nil, stages...)
		p.Criterion = Projection
		points := pointsOf(p, testkit.Must(Choose(t.Context(), p)))
		for k := range points.Cols {
			for i, x := range slices.Sorted(slices.Values(points.Column(k))) {
				if int(x*40) != i {
					t.Fatalf("stages %v leave slice %d of input %d empty", stages, i, k)
				}
			}
		}
		if got, other := planarSpacing(points), planarSpacing(maximin(cube(5), 40, 1)); len(stages) == 1 && got < 1.1*other {
			t.Errorf("stages %v keep points %v apart, and a maximin hypercube %v", stages, got, other)
		}
	}
}

func TestDesignsWithNoKernelAreFeasibleBalancedAndOffTheBorder(t *testing.T) {
	parameters := append(slices.Clone(cube(6).Parameters()), space.Parameter{Name: "metal", Choices: []string{"tin", "zinc", "lead"}})
	for _, constraints := range [][]string{nil, {"x1 + x2 <= 1"}} {
		s := testkit.Must(space.New(parameters, constraints))
		grid := func(s *space.Space) rows.Matrix {
			points := Grid(s, 4)
			return points.Pick(lists.Sample(points.Rows, 500))
		}
		for _, c := range []setting{{criterion: Variance, staged: true}, {criterion: Projection, keep: true}, {criterion: Projection, candidates: grid}} {
			points, inside, metals := c.design(s, 24, 1), 0, [3]int{}
			for i := range points.Rows {
				metals[int(points.At(i, 6))]++
				inside += floats.Count(func(x float64) bool { return 0 < x && x < 1 }, points.Row(i)[:6])
			}
			if slices.Contains(s.Feasible(points), false) || inside < 24*6/3 || slices.Min(metals[:]) < 5 {
				t.Errorf("%+v under %q has %d values inside and the metals %v", c, constraints, inside, metals)
			}
		}
	}
}

// Entropy puts every point of this design on a corner.
func TestAnUnknownKernelMakesABetterEmulatorThanEntropy(t *testing.T) {
	f := tuned[1]
	blind, corners := setting{criterion: Variance}.logRatio(f, 1), setting{criterion: Entropy}.logRatio(f, 1)
	if math.Exp(blind) > 1.5 || math.Exp(corners-blind) < 2 {
		t.Errorf("the errors over a maximin hypercube's are %v and %v", math.Exp(blind), math.Exp(corners))
	}
}
