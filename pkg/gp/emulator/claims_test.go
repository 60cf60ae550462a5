package emulator

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

func total(u []float64) (sum float64) {
	for _, x := range u {
		sum += x
	}
	return sum
}

// onLevels returns random points whose inputs take so many evenly spaced values.
func onLevels(n, dim, levels int, seed int64) rows.Matrix {
	points := uniform(n, dim, seed)
	for i, u := range points.Data {
		points.Data[i] = math.Floor(u*float64(levels)) / float64(levels-1)
	}
	return points
}

// withCluster returns some points, and n more within a width of a centre.
func withCluster(points rows.Matrix, n int, centre []float64, width float64, seed int64) rows.Matrix {
	near := uniform(n, points.Cols, seed)
	for i, u := range near.Data {
		near.Data[i] = min(max(centre[i%near.Cols]+width*(2*u-1), 0), 1)
	}
	points = points.Clone()
	points.Extend(near)
	return points
}

func TestWhatTheRunsCannotTestIsNotClaimed(t *testing.T) {
	arch := function{dim: 6, at: func(u []float64) float64 { return total(u) + 8*u[0]*(1-u[0]) }}
	ripple := function{dim: 3, at: func(u []float64) float64 { return total(u) + math.Sin(2*math.Pi*u[1])/4 }}
	hinge := function{dim: 2, at: func(u []float64) float64 { return total(u) + 3*square(max(u[0]-0.5, 0)) }}
	nearCorners, leftHalf := onLevels(30, 6, 2, 2), uniform(30, 2, 3)
	for i, u := range uniform(30, 6, 4).Data {
		nearCorners.Data[i] = math.Abs(nearCorners.Data[i] - u/1000)
	}
	for i := range leftHalf.Rows {
		leftHalf.Row(i)[0] /= 2
	}
	for name, c := range map[string]struct {
		function
		points rows.Matrix
	}{
		"corners": {arch, onLevels(30, 6, 2, 1)}, "near corners": {arch, nearCorners},
		"three levels": {ripple, onLevels(40, 3, 3, 1)}, "half the range": {hinge, leftHalf},
	} {
		e, summaries := fitted(t, cube(c.dim), c.observe(c.points, false), auto)
		actual, coverage := score(e, c.observe(uniform(300, c.dim, 9), false))
		if s := summaries[0]; *s.Error < actual/2 || coverage < 0.9 || !strings.Contains(strings.Join(s.Notes, ""), "cannot tell") {
			t.Errorf("%s: the error is %g and stated as %g, the coverage is %g, and the notes are %q", name, actual, *s.Error, coverage, s.Notes)
		}
	}
}

func TestThereIsNoGapWhereNoPointCanBe(t *testing.T) {
	plane, points := function{dim: 5, at: total}, onLevels(24, 5, 2, 1)
	switches := cube(5).Parameters
	for i := range switches {
		switches[i] = space.Parameter{Name: switches[i].Name, Choices: []string{"0", "1"}}
	}
	for inputs, region := range map[*Inputs]*Region{inputsOf(switches...): nil, cube(5): cube(5).Among(onLevels(200, 5, 2, 2))} {
		if _, summaries := fitted(t, inputs, plane.observe(points, false), Options{Region: region}); *summaries[0].Error > 1e-3 || summaries[0].Notes != nil {
			t.Errorf("the error is %g, and the notes are %q", *summaries[0].Error, summaries[0].Notes)
		}
	}
}

func TestRandomRunsHaveNoGapsOrClusters(t *testing.T) {
	for seed := range int64(60) {
		f := function{dim: 1 + int(seed%4), at: total}
		data := f.observe(uniform(8+int(seed), f.dim, seed), false)
		s := NewSearch(cube(f.dim), data, auto)
		r := s.outputs[0].runs[Form{Transform: Identity}]
		if gaps := r.findGaps(s.inputs.Scaling, data.Points); gaps != nil || r.clustered() && f.dim > 1 || s.options.Region.Dependent() {
			t.Errorf("seed %d: gaps %v, clustered %t, dependent %t", seed, gaps, r.clustered(), s.options.Region.Dependent())
		}
	}
}

// In the square, the median distance to the nearest of n random points is √(ln 2/πn).
func TestTheSpacingOfAnyNumberOfRunsIsThatOfRandomPoints(t *testing.T) {
	square := cube(2)
	for n := 10; n < 100; n++ {
		if ratio := square.spacing(square.Box(), n) / math.Sqrt(math.Ln2/math.Pi/float64(n)); ratio < 0.6 || ratio > 1.6 {
			t.Errorf("the spacing of %d runs is %.2f times the true one", n, ratio)
		}
	}
}

func TestAGridIsTestedBetweenItsLevels(t *testing.T) {
	var grid rows.Matrix
	for i := range 6 * 6 * 6 {
		grid.Append([]float64{float64(i%6) / 5, float64(i/6%6) / 5, float64(i/36) / 5})
	}
	for _, f := range []function{
		{"kinked", 3, func(u []float64) float64 { return math.Sin(3*u[0]) + math.Abs(u[1]-0.47)*math.Cos(2*u[2]) }},
		{"additive", 3, func(u []float64) float64 { return math.Sin(7*u[0]) + math.Exp(2*u[1]) + u[2] }},
		validation[2],
	} {
		e, summaries := fitted(t, cube(3), f.observe(grid, false), auto)
		actual, coverage := score(e, f.observe(uniform(300, 3, 9), false))
		if stated := *summaries[0].Error; stated < actual/3 || coverage < 0.8 {
			t.Errorf("%s: the error is %g and stated as %g, and the coverage is %g", f.name, actual, stated, coverage)
		}
	}
}

func TestTwinsDoNotGiveEachOtherAway(t *testing.T) {
	f := function{dim: 3, at: ishigami}
	points := uniform(30, 3, 1)
	twins := points.Clone()
	for i, u := range uniform(30, 3, 2).Data {
		twins.Data[i] += u / 200
	}
	points.Extend(twins)
	e, summaries := fitted(t, cube(3), f.observe(points, false), auto)
	actual, coverage := score(e, f.observe(uniform(300, 3, 9), false))
	if stated := *summaries[0].LeftOutError; stated < actual/2 || coverage < 0.85 {
		t.Errorf("the error is %g and stated as %g, and the coverage is %g", actual, stated, coverage)
	}
}

// clusterEffect returns the error after a cluster has joined some spread runs, over that before.
func clusterEffect(t testing.TB, f function, centre []float64, width float64, seed int64) float64 {
	spread, fresh := uniform(15*f.dim, f.dim, seed), f.observe(uniform(300, f.dim, 0), false)
	without, _ := fitted(t, cube(f.dim), f.observe(spread, false), auto)
	with, _ := fitted(t, cube(f.dim), f.observe(withCluster(spread, 20*f.dim, centre, width, -seed), false), auto)
	before, _ := score(without, fresh)
	after, _ := score(with, fresh)
	return after / before
}

func TestAClusterAtAnOptimumDoesNoHarm(t *testing.T) {
	var changes []float64
	for seed := range int64(3) {
		for _, c := range []struct {
			function
			optimum []float64
		}{{validation[0], []float64{0.543, 0.152}}, {validation[0], []float64{0.124, 0.818}}, {training[3], []float64{0.522, 0.144}}} {
			changes = append(changes, clusterEffect(t, c.function, c.optimum, 0.04, 1+seed))
		}
	}
	// Any change to the runs moves the hyperparameters, and so the error, a little either way.
	if stat.GeometricMean(changes, nil) > 0.9 || slices.Max(changes) > 1.7 {
		t.Errorf("the errors grew %.2f times", changes)
	}
}

var cornerPeak = function{"cornerpeak", 6, func(u []float64) float64 { return math.Pow(1+total(u)/2, -7) }}

func TestASkewedOutputIsFittedOnALogScale(t *testing.T) {
	data, fresh := cornerPeak.latin(50, false, 1), cornerPeak.observe(uniform(500, 6, 2), false)
	e, summaries := fitted(t, cube(6), data, auto)
	plain, _ := fitted(t, cube(6), data, Options{Warp: true, Transforms: map[string]Transform{"y": Identity}})
	got, _ := score(e, fresh)
	without, _ := score(plain, fresh)
	if least := slices.Min(testkit.Must(e.Predict(t.Context(), fresh.Points, false))[0].Lower); summaries[0].Transform != Log || got > 0.06 || got > without/4 || least <= 0 {
		t.Errorf("under %q the error is %g, against %g, and an interval reaches %g", summaries[0].Transform, got, without, least)
	}
	if _, summaries := fitted(t, cube(2), validation[0].latin(30, false, 1), auto); summaries[0].Transform != Identity {
		t.Error("Branin's function, which is smoother as it is, was transformed")
	}
}

func TestALogScaleKeepsTheUsersUnits(t *testing.T) {
	f := function{dim: 2, at: func(u []float64) float64 { return math.Exp(8*u[0] - 3*u[1]*u[1]) }}
	logged, point := Options{Transforms: map[string]Transform{"y": Log}}, []float64{0.3, 0.6}
	e, summaries := fitted(t, cube(2), f.latin(10, true, 1), logged)
	p := predictAt(t, e, point...)[0]
	testkit.Near(t, "derivatives used", float64(summaries[0].Derivatives), 20, 0)
	testkit.Near(t, "mean", p.Mean[0], f.at(point), 1e-2)
	testkit.Near(t, "slope", p.Gradient.At(0, 0), 8*f.at(point), 0.1)

	noise := random.Rand(1, "noise")
	noisy := function{dim: 2, at: func(u []float64) float64 { return f.at(u) * math.Exp(noise.NormFloat64()-0.5) }}
	e, _ = fitted(t, cube(2), noisy.latin(200, false, 1), logged)
	testkit.Near(t, "mean of noisy runs", predictAt(t, e, point...)[0].Mean[0]/f.at(point), 1, 0.25)

	if _, summaries = fitted(t, cube(2), wave.latin(10, false, 1), logged); summaries[0].Transform != Identity || len(summaries[0].Notes) == 0 {
		t.Errorf("an output of both signs has the transform %q and the notes %q", summaries[0].Transform, summaries[0].Notes)
	}
}
