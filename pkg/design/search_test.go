package design

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// free returns the problem of placing points anywhere in a space.
func free(s *space.Space, spec gp.KernelSpec, slopes []int, stages ...int) Problem {
	starts := testkit.Must(Starts(context.Background(), s, sum(stages)))
	DefaultKernel(&spec, testkit.Must(gp.NewScaling(gp.SpaceAxes(s), "")), starts, sum(stages))
	p, _ := Placement{Process: process(s, spec, slopes...), Candidates: starts, Box: s}.Problem(stages...)
	return p
}

func pointsOf(p Problem, d *Design) rows.Matrix { return p.Covariance.(*Sites).Points.Pick(d.Sites) }

// A search that is saved and loaded at every step, on three threads, must end
// as one that runs straight through on one.
func TestResumesAndThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, problem := range map[string]func() Problem{
		"greedy":   func() Problem { return among(space.Sobol(6000, 3), kernel(gp.Gaussian, 20), Greedy, 260) },
		"exchange": func() Problem { return among(space.Sobol(1500, 3), kernel(gp.Matern32, 3), Exchange, 5, 1) },
		"exact":    func() Problem { return among(Grid(cube(2), 6), kernel(gp.Matern52, 4), Exact, 14) },
		"free":     func() Problem { return free(cube(2, "x1 + x2 <= 1.2"), gp.KernelSpec{}, nil, 4, 5) },
	} {
		runtime.GOMAXPROCS(1)
		straight := problem()
		want := testkit.Must(Choose(t.Context(), straight))

		runtime.GOMAXPROCS(3)
		p, steps := problem(), 0
		s := testkit.Must(NewSearch(t.Context(), p))
		for ; !testkit.Must(s.Step(t.Context())); steps++ {
			var checkpoint bytes.Buffer
			if err := gob.NewEncoder(&checkpoint).Encode(s.State()); err != nil {
				t.Fatal(err)
			}
			p = problem()
			s = testkit.Must(NewSearch(t.Context(), p))
			reflect.ValueOf(s.State()).Elem().SetZero()
			if err := gob.NewDecoder(&checkpoint).Decode(s.State()); err != nil {
				t.Fatal(err)
			}
		}
		got := testkit.Must(s.Design(t.Context()))
		if steps < 3 || !reflect.DeepEqual(got, want) || !slices.Equal(pointsOf(p, got).Data, pointsOf(straight, want).Data) {
			t.Errorf("%s, after %d resumes:\n%+v\nwant\n%+v", name, steps, got, want)
		}
	}
}

func TestAStoppedProofReturnsItsDesignAndGap(t *testing.T) {
	p := among(Grid(cube(2), 9), kernel(gp.Matern52, 4), Exact, 20)
	ctx, cancel := context.WithCancelCause(t.Context())
	gaps := []float64{math.Inf(1)}
	d, stop, err := Solve(ctx, &driver.Driver{Report: func(p driver.Progress) {
		if p.Gap != nil {
			gaps = append(gaps, *p.Gap)
		}
		if p.Nodes > 20 {
			cancel(driver.ErrCancelled)
		}
	}}, p)
	if err != nil || stop != driver.Cancelled || len(d.Sites) != 20 || Proved(d.Value, d.UpperBound) {
		t.Fatalf("got %+v, %q, %v", d, stop, err)
	}
	testkit.Near(t, "logdet", d.Value, logDetOf(p.Covariance, d.Sites), 1e-9)
	testkit.Near(t, "the gap", d.UpperBound-d.Value, gaps[len(gaps)-1], 1e-12)
	if slices.Reverse(gaps); !slices.IsSorted(gaps) {
		t.Errorf("the gap rose on its way to %v", gaps)
	}
}

func TestProgressDoesNotRunAheadOfATimeBudget(t *testing.T) {
	for _, method := range []Method{Exchange, Exact} {
		p := among(Grid(cube(2), 9), kernel(gp.Matern52, 4), method, 20)
		p.Seconds = 1e6
		ctx, cancel := context.WithCancelCause(t.Context())
		steps, furthest := 0, 0.0
		_, stop, err := Solve(ctx, &driver.Driver{Budget: driver.Budget{Seconds: p.Seconds}, Report: func(p driver.Progress) {
			if steps, furthest = steps+1, max(furthest, p.Fraction); steps == 8 {
				cancel(driver.ErrCancelled)
			}
		}}, p)
		if err != nil || stop != driver.Cancelled || furthest > 1e-3 {
			t.Errorf("%s reached %v, and ended with %q, %v", method, furthest, stop, err)
		}
	}
}

func TestADesignIsWholeHoweverShortItsTime(t *testing.T) {
	p := among(space.Sobol(3000, 2), kernel(gp.Matern52, 9), Exchange, 0)
	p.Stages, p.Seconds = []int{10, 10, 10}, 1e-9
	d, stop, err := Solve(t.Context(), &driver.Driver{Budget: driver.Budget{Seconds: p.Seconds}}, p)
	if err != nil || stop != driver.OutOfTime || len(slices.Compact(sorted(d.Sites))) != 30 {
		t.Fatalf("got %+v, %q, %v", d, stop, err)
	}
}

// Under exp(−|d|) the determinant is Π (1 − exp(−2·gap)), so even gaps are best.
func TestFreePointsOnALineSpaceThemselvesEvenly(t *testing.T) {
	p := free(cube(1), kernel(gp.Exponential, 1), nil, 8)
	d := testkit.Must(Choose(t.Context(), p))
	testkit.Near(t, "logdet", d.Value, 7*math.Log(1-math.Exp(-2.0/7)), 1e-7)
	for i, x := range slices.Sorted(slices.Values(pointsOf(p, d).Data)) {
		testkit.Near(t, "a point", x, float64(i)/7, 1e-4)
	}
}

// Five weakly correlated points in a disc form a regular pentagon on its rim.
func TestFreePointsSlideAlongAConstraint(t *testing.T) {
	disc := cube(2, "(x1 - 0.5)^2 + (x2 - 0.5)^2 <= 0.16")
	p := free(disc, kernel(gp.Gaussian, 10), nil, 5)
	d := testkit.Must(Choose(t.Context(), p))
	var pentagon rows.Matrix
	for i := range 5 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 5)
		pentagon.Append([]float64{0.5 + 0.4*cos, 0.5 + 0.4*sin})
	}
	testkit.Near(t, "logdet", d.Value, logDetOf(p.Covariance.(*Sites).At(pentagon), lists.UpTo(5)), 1e-6)
	if slices.Contains(disc.Feasible(pointsOf(p, d)), false) {
		t.Errorf("%v breaks the constraint", pointsOf(p, d))
	}
}

func TestPolishEndsWhereNoNudgeHelps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	p := free(cube(2), gp.KernelSpec{Trend: gp.LinearTrend}, []int{0, 1}, 7)
	d := testkit.Must(Choose(t.Context(), p))
	testkit.Near(t, "logdet", d.Value, logDetOf(p.Covariance, d.Sites), 1e-9)
	for range 50 {
		nudged := pointsOf(p, d)
		for i, x := range nudged.Data {
			nudged.Data[i] = min(max(x+1e-3*rng.NormFloat64(), 0), 1)
		}
		if got := logDetOf(p.Covariance.(*Sites).At(nudged), lists.UpTo(7)); got > d.Value {
			t.Fatalf("a nudge raised %v to %v", d.Value, got)
		}
	}
}

func TestTheDefaultKernelFitsAnySizeAndDimension(t *testing.T) {
	for _, c := range []struct{ size, dim int }{{2, 1}, {300, 1}, {600, 2}, {30, 5}, {100, 30}} {
		for _, name := range []string{"", gp.Gaussian, gp.Exponential} {
			p := free(cube(c.dim), gp.KernelSpec{Type: name}, nil, c.size)
			p.Method = Greedy
			s := testkit.Must(NewSearch(t.Context(), p))
			if err := hurry(t.Context(), s); err != nil {
				t.Fatalf("%v under %q: %v", c, name, err)
			}
			// Neighbours matter to each other, and none determines another.
			if each := testkit.Must(s.Design(t.Context())).Value / float64(c.size); each < -1.5 || each > -0.01 {
				t.Errorf("%v under %q: each point adds %v", c, name, each)
			}
		}
	}
}

func TestExchangeReachesTheKnownValues(t *testing.T) {
	known := testTable(t, "known_values.csv")
	sizes, values, matrices := testkit.Must(known.Numbers(1)), testkit.Must(known.Numbers(2)), map[string]*Matrix{}
	for i, name := range known.Text(0) {
		if matrices[name] == nil {
			matrices[name] = testMatrix(t, name)
		}
		// The rest of the default effort could only improve on the value.
		s := testkit.Must(NewSearch(t.Context(), fromMatrix(matrices[name], Exchange, int(sizes[i]))))
		for !testkit.Must(s.Step(t.Context())) && !(s.Progress().LogDet != nil && *s.Progress().LogDet > values[i]-1e-7) {
		}
		d := testkit.Must(s.Design(t.Context()))
		testkit.Near(t, fmt.Sprint(name, " at ", sizes[i]), logDetOf(matrices[name], d.Sites), values[i], 1e-7)
	}
}
