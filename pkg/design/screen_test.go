package design

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/space"
)

// screenedProblems are just large enough to be screened. Each keeps 40 points.
func screenedProblems(method Method) map[string]Problem {
	rng := rand.New(rand.NewPCG(8, 9))
	clustered := randomPoints(rng, 5000, 3)
	for i, x := range clustered.Data {
		clustered.Data[i] = x * x * x
	}
	uneven := gp.KernelSpec{Type: gp.Exponential, Theta: gp.Theta{9, 0.2, 2}, Trend: gp.LinearTrend, Nugget: new(0.01)}
	problems := map[string]Problem{
		"smooth":      among(randomPoints(rng, 5000, 5), kernel(gp.Gaussian, 2), method, 40),
		"clustered":   among(clustered, uneven, method, 40),
		"ties":        among(Grid(cube(2), 70), kernel(gp.Matern52, 8), method, 40),
		"no lengths":  among(randomPoints(rng, 5000, 2), gp.KernelSpec{Type: gp.Brownian}, method, 40),
		"unrelated":   among(randomPoints(rng, 5000, 4), kernel(gp.Gaussian, 1e3), method, 40),
		"derivatives": among(randomPoints(rng, 2500, 2), kernel(gp.Matern52, 9), method, 20, 1),
	}
	for name, p := range problems {
		kept := lists.Sample(len(p.Candidates), 40)
		p.Kept, p.Candidates = kept, Without(p.Candidates, kept)
		problems[name] = p
	}
	return problems
}

// checkGreedy checks each pick against the gain of every candidate.
func checkGreedy(t *testing.T, p Problem, picks []int) {
	t.Helper()
	for i, site := range picks {
		b := testkit.Must(newBasis(t.Context(), p.Covariance, slices.Concat(p.Kept, picks[:i])))
		gains := testkit.Must(b.gains(t.Context(), p.Candidates))
		at, _ := slices.BinarySearch(p.Candidates, site)
		testkit.Near(t, fmt.Sprint("gain ", i), gains[at], slices.Max(gains), 1e-9)
	}
}

func TestScreeningChangesNoPick(t *testing.T) {
	for name, p := range screenedProblems(Greedy) {
		t.Run(name, func(t *testing.T) { checkGreedy(t, p, testkit.Must(Choose(t.Context(), p)).Sites) })
	}
}

// impatient is a context that ends once it has been asked so often.
type impatient struct {
	context.Context
	left *atomic.Int64
}

func (c impatient) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestARoundThatIsCutShortSpoilsNoBound(t *testing.T) {
	p := screenedProblems(Greedy)["smooth"]
	s, ctx := testkit.Must(NewSearch(t.Context(), p)), impatient{t.Context(), new(atomic.Int64)}
	for patience, done := int64(1), false; !done; patience++ {
		ctx.left.Store(patience)
		done, _ = s.Step(ctx)
		g := &s.state.Stage.Greedy
		if len(g.Picks) == p.Stages[0] {
			break
		}
		gains := testkit.Must(testkit.Must(newBasis(t.Context(), p.Covariance, slices.Concat(p.Kept, g.Picks))).gains(t.Context(), p.Candidates))
		for j, bound := range g.Bounds {
			if bound < gains[j]-1e-9 {
				t.Fatalf("with a patience of %d, a gain of %v has the bound %v", patience, gains[j], bound)
			}
		}
	}
}

func TestScreeningMissesNoBetterSwap(t *testing.T) {
	for name, p := range screenedProblems(Greedy) {
		t.Run(name, func(t *testing.T) {
			checkRatios(t, p, sorted(testkit.Must(Choose(t.Context(), p)).Sites))
			// In a poor design, the best member to replace may be far away.
			checkRatios(t, p, lists.Pick(p.Candidates, lists.Sample(len(p.Candidates), p.Stages[0])))
		})
	}
}

// checkRatios checks a design's best ratios against those of every swap.
func checkRatios(t *testing.T, p Problem, design []int) {
	t.Helper()
	ctx := t.Context()
	s := &selection{covariance: p.Covariance, given: p.Kept, candidates: p.Candidates, size: len(design)}
	var all swaps
	testkit.Check(t, all.load(ctx, testkit.Must(s.basis(ctx, design)), len(p.Kept), p.Candidates))
	want := make([]float64, len(p.Candidates))
	for i := range design {
		for j, ratio := range all.ratiosFor(i) {
			want[j] = max(want[j], ratio)
		}
	}
	for j, got := range testkit.Must(s.bestRatios(ctx, design, 100)) {
		if !slices.Contains(design, p.Candidates[j]) && (want[j] > 1+leastGain || !math.IsInf(got, -1)) {
			testkit.Near(t, fmt.Sprint("ratio ", j), got, want[j], 1e-6*want[j]+1e-9)
		}
	}
}

func TestALocalOptimumListsTheHighestRatios(t *testing.T) {
	const listed = 500
	ctx, p := t.Context(), among(space.Sobol(10_000, 5), kernel(gp.Gaussian, 2), Exchange, 100)
	s := testkit.Must(NewSearch(ctx, p))
	for !s.state.Stage.Exchange.Settled {
		testkit.Must(s.Step(ctx))
	}
	design := s.state.Stage.Best.Sites
	got, all := testkit.Must(s.selection.bestRatios(ctx, design, listed)), testkit.Must(s.selection.bestRatios(ctx, design, len(p.Candidates)))
	for _, j := range highest(all, listed*2/3) {
		testkit.Near(t, fmt.Sprint("ratio ", j), got[j], all[j], 0)
	}
}

// This is what the number of neighbours and the size of a cell buy.
func TestScreeningRulesOutNearlyAllThatATrueGainWould(t *testing.T) {
	for _, dim := range []int{2, 6} {
		ctx, p := t.Context(), among(space.Sobol(20_000, dim), kernel(gp.Matern52, 24/float64(dim)), Greedy, 200)
		design := testkit.Must(Choose(ctx, p)).Sites
		s := &selection{covariance: p.Covariance, candidates: p.Candidates}
		b := testkit.Must(s.basis(ctx, design))
		g := greedy{Bounds: make([]float64, len(p.Candidates)), Given: make([]uint16, len(p.Candidates))}
		testkit.Check(t, g.screen(ctx, s, b, -1, len(p.Candidates)))
		greatest := slices.Max(testkit.Must(b.gains(ctx, p.Candidates)))
		if left := len(above(nil, g.Bounds, greatest, 0)); left > len(p.Candidates)/100 {
			t.Errorf("in %d dimensions, %d bounds are above the greatest gain", dim, left)
		}
	}
}
