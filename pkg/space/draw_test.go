package space

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// cube returns the parameters x1 … xn on [0,1], and the text of their sum.
func cube(n int) (parameters []Parameter, sum string) {
	var names []string
	for i := range n {
		names = append(names, fmt.Sprint("x", i+1))
		parameters = append(parameters, ranged(names[i], 0, 1))
	}
	return parameters, strings.Join(names, " + ")
}

// draw returns n uniform points, having checked that they are feasible.
func draw(t *testing.T, s *Space, n int) rows.Matrix {
	t.Helper()
	unit, err := s.Uniform(t.Context(), n, 1)
	return checked(t, s, unit, err)
}

func checked(t *testing.T, s *Space, unit rows.Matrix, err error) rows.Matrix {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	points := s.Points(unit)
	for r, feasible := range s.Feasible(points) {
		if !feasible || !s.Inside(points.Row(r)) {
			t.Fatalf("the point %v is not feasible", points.Row(r))
		}
	}
	return points
}

// distance is Kolmogorov's, between a sample and a distribution function.
func distance(sample []float64, cdf func(float64) float64) (d float64) {
	slices.Sort(sample)
	for i, x := range sample {
		d = max(d, math.Abs(cdf(x)-(float64(i)+0.5)/float64(len(sample))))
	}
	return d
}

func TestUniformMatchesClosedForms(t *testing.T) {
	beta := func(b float64) func(float64) float64 {
		return func(x float64) float64 { return 1 - math.Pow(1-x, b) }
	}
	identity := func(x float64) float64 { return x }
	for _, c := range []struct {
		name       string
		dim        int
		constraint string
		cdf        func(float64) float64 // of x1
	}{
		{"triangle", 2, "SUM <= 1", beta(2)},
		{"ten weights", 10, "SUM <= 1", beta(10)},
		{"fifty weights", 50, "SUM <= 1", beta(50)},
		{"weights that sum to about 1", 10, "0.9999 <= SUM <= 1", beta(9)},
		{"ordered", 8, "x1 < x2 < x3 < x4 < x5 < x6 < x7 < x8", beta(8)},
		{"diagonal band", 2, "abs(x1 - x2) < 1e-9", identity},
		{"slanted band", 3, "abs(x1 - 3*x2) < 1e-6 && abs(x1 - 2*x3) < 1e-4", identity},
		{"tiny rate", 1, "x1 < 1e-15", func(x float64) float64 { return x * 1e15 }},
		{"margins that are NaN", 2, "sqrt(0.5 - x1 - x2) >= sqrt(0.499)", func(x float64) float64 { return beta(2)(x * 1e3) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			parameters, sum := cube(c.dim)
			x1 := draw(t, mustNew(t, parameters, strings.ReplaceAll(c.constraint, "SUM", sum)), 10_000).Column(0)
			d := distance(x1, c.cdf)
			if distinct := len(slices.Compact(x1)); d > 0.03 || distinct < 9500 {
				t.Errorf("the distance from the true law is %.4f, with %d distinct values", d, distinct)
			}
		})
	}
}

func TestSeparatePartsGetTheirShares(t *testing.T) {
	parameters, _ := cube(3)
	// The balls' volumes are as 1 to 8.
	s := mustNew(t, parameters, "(x1-0.2)^2 + (x2-0.2)^2 + (x3-0.2)^2 < 1e-6 || (x1-0.8)^2 + (x2-0.7)^2 + (x3-0.9)^2 < 4e-6")
	points := draw(t, s, 20_000)
	if share := (0.8 - stat.Mean(points.Column(0), nil)) / 0.6; math.Abs(share-1.0/9) > 0.01 {
		t.Errorf("the small ball has %.4f of the draws, want 1/9", share)
	}
}

func TestDiscreteConstraints(t *testing.T) {
	var parameters []Parameter
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		parameters = append(parameters, integer(name, 0, 100))
	}
	parameters = append(parameters, Parameter{Name: "policy", Choices: []string{"none", "masks"}},
		ranged("cover", 0, 1), Parameter{Name: "total", Value: new(20.0)})
	points := draw(t, mustNew(t, parameters, "a + b + c + d + e == total", `policy == "masks" || cover < 0.25`), 10_000)
	// Of the C(24,4) ways to split 20 in five, C(23,3) give the first nothing.
	zeros := len(slices.DeleteFunc(points.Column(0), func(a float64) bool { return a > 0 }))
	if share := float64(zeros) / 10_000; math.Abs(share-1.0/6) > 0.015 {
		t.Errorf("a is 0 in %.4f of the draws, want 1/6", share)
	}
	if share := stat.Mean(points.Column(5), nil); math.Abs(share-0.8) > 0.015 {
		t.Errorf("masks has %.4f of the draws, want 0.8", share)
	}
}

func TestImpossibleConstraintsAreNamed(t *testing.T) {
	for _, c := range []struct {
		dim         int
		constraints []string
		want        string
	}{
		{3, []string{"x3 < 0.5", "x1 + x2 > 3"}, `constraints[1]: no point within the parameters' ranges was found to meet "x1 + x2 > 3"`},
		{2, []string{"x1 < x2", "x2 < x1 - 0.1"}, "together with constraints["},
		{20, []string{"SUM < -1"}, "constraints[0]: no point"},
		{1, []string{"x1 <= 0"}, "constraints[0]: no point"},
		{1, []string{"sqrt(x1 - 2) > 0"}, "constraints[0]: no point"},
		{2, []string{"SUM <= 1", "SUM >= 1"}, "acts as an equality"},
	} {
		parameters, sum := cube(c.dim)
		for i := range c.constraints {
			c.constraints[i] = strings.ReplaceAll(c.constraints[i], "SUM", sum)
		}
		s := mustNew(t, parameters, c.constraints...)
		expectFaults(t, s.Check(t.Context()), c.want)
		_, err := s.Uniform(t.Context(), 1, 1)
		expectFaults(t, err, c.want)
	}
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	parameters, _ := cube(5)
	run := func(threads int, seed int64) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		s := mustNew(t, parameters, "x1 + x2 < 0.01", "x3 < x4")
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Uniform(cancelled, 10, seed); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled draw returned %v", err)
		}
		unit, err := s.Uniform(t.Context(), 5000, seed)
		return checked(t, s, unit, err).Data
	}
	if one := run(1, 7); !slices.Equal(one, run(3, 7)) || slices.Equal(one[:2], run(1, 8)[:2]) {
		t.Error("draws must follow the seed, and not the number of threads")
	}
}

func TestSpreadPointsAreFeasible(t *testing.T) {
	for _, dim := range []int{2, 8} {
		parameters, sum := cube(dim)
		s := mustNew(t, parameters, sum+" <= 1")
		sobol, err := s.Sobol(t.Context(), 2000)
		checked(t, s, sobol, err)
		latin, err := s.LatinHypercube(t.Context(), 2000, 1)
		checked(t, s, latin, err)
		for _, unit := range []rows.Matrix{sobol, latin} {
			if mean := stat.Mean(unit.Column(1), nil); unit.Rows != 2000 || math.Abs(mean-1/float64(dim+1)) > 0.015 {
				t.Errorf("%d dimensions: %d points with mean %v", dim, unit.Rows, mean)
			}
		}
	}
}

// stratified reports whether each of n equal slices holds one of n values.
func stratified(values []float64) bool {
	slices.Sort(values)
	for i, u := range values {
		if int(u*float64(len(values))) != i {
			return false
		}
	}
	return true
}

func TestLatinHypercubeFillsEverySlice(t *testing.T) {
	parameters, _ := cube(2)
	unit, err := mustNew(t, parameters).LatinHypercube(t.Context(), 100, 1)
	if err != nil || !stratified(unit.Column(0)) || !stratified(unit.Column(1)) {
		t.Errorf("a slice is empty, or %v", err)
	}
}

func TestSobol(t *testing.T) {
	points := Sobol(2048, 300)
	for k := range points.Cols {
		if !stratified(points.Column(k)) {
			t.Errorf("coordinate %d is not stratified", k)
		}
	}
	// From scipy.stats.qmc.Sobol(64, scramble=False): Σ (k+1)·point[k], times 2048.
	for row, want := range map[int]float64{0: 0, 1: 2129920, 100: 2101664, 341: 1770632, 1365: 1987548, 2047: 2182196} {
		sum := 0.0
		for k, u := range points.Row(row)[:64] {
			sum += float64(k+1) * u * 2048
		}
		if sum != want {
			t.Errorf("point %d has the checksum %v, want %v", row, sum, want)
		}
	}
}

func BenchmarkUniformWeights(b *testing.B) {
	for _, size := range [][2]int{{10, 10_000}, {10, 100_000}, {10, 1_000_000}, {50, 10_000}} {
		b.Run(fmt.Sprintf("%d weights, %d draws", size[0], size[1]), func(b *testing.B) {
			parameters, sum := cube(size[0])
			for b.Loop() {
				if _, err := mustNew(b, parameters, sum+" <= 1").Uniform(b.Context(), size[1], 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
