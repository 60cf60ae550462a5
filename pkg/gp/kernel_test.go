package gp

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

var (
	testTheta  = Theta{0.7, 2, 1.3}
	testWidths = []int{1, 1, 1}
	testSpecs  = []KernelSpec{
		{Type: Gaussian, Theta: testTheta, Variance: new(2.0), Nugget: new(0.1)},
		{Type: Matern32, Theta: testTheta, Trend: LinearTrend},
		{Type: Matern52, Theta: testTheta, Trend: QuadraticTrend, TrendCovariance: TrendCovariance{{0.5}}},
		{Type: Exponential, Theta: testTheta, Trend: ConstantTrend},
		{Type: Exponential, Theta: testTheta, Power: new(1.5), Variance: new(3.0)},
		{Type: Brownian, Variance: new(2.0)},
	}
)

func randomRows(n, dim int, seed int64) rows.Matrix {
	m, stream := rows.New(n, dim), random.New(seed, "test")
	for i := range m.Data {
		m.Data[i] = stream.Float64()
	}
	return m
}

func mustKernel(t *testing.T, spec KernelSpec, widths []int) *Kernel {
	t.Helper()
	k, err := NewKernel(spec, widths)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
		t.Errorf("%s = %g, want %g", what, got, want)
	}
}

// naive is the covariance as the doc comments write it.
func naive(spec KernelSpec, x, y []float64) float64 {
	spec.Normalise()
	var powers, squares, scaled, linear, quadratic float64
	sheet := 1.0
	for i := range x {
		d, theta := math.Abs(x[i]-y[i]), testTheta[i]
		if spec.Power != nil {
			powers += theta * math.Pow(d, *spec.Power)
		}
		squares, scaled = squares+theta*d*d, scaled+theta*theta*d*d
		sheet, linear = sheet*min(x[i], y[i]), linear+x[i]*y[i]
		for j := range i + 1 {
			quadratic += x[i] * x[j] * y[i] * y[j]
		}
	}
	a3, a5 := math.Sqrt(3*scaled), math.Sqrt(5*scaled)
	r := map[string]float64{
		Exponential: math.Exp(-powers), Gaussian: math.Exp(-squares), Brownian: sheet,
		Matern32: (1 + a3) * math.Exp(-a3), Matern52: (1 + a5 + a5*a5/3) * math.Exp(-a5),
	}[spec.Type]
	if spec.TrendCovariance != nil {
		r += spec.TrendCovariance[0][0] *
			map[string]float64{ConstantTrend: 1, LinearTrend: 1 + linear, QuadraticTrend: 1 + linear + quadratic}[spec.Trend]
	}
	return *spec.Variance * r
}

// differenced applies f's central difference along c, or f itself for none.
func differenced(x []float64, c int, f func([]float64) float64) float64 {
	if c == none {
		return f(x)
	}
	const h = 1e-4
	up, down := slices.Clone(x), slices.Clone(x)
	up[c], down[c] = x[c]+h, x[c]-h
	return (f(up) - f(down)) / (2 * h)
}

func slopesFor(spec KernelSpec) []int {
	if spec.Differentiable() {
		return []int{2, 0}
	}
	return nil
}

func TestBlocksAreDerivativesOfTheFormula(t *testing.T) {
	points, x := randomRows(strip+3, 3, 1), []float64{0.3, 0.6, 0.9}
	for _, spec := range testSpecs {
		slopes := slopesFor(spec)
		m, n := 1+len(slopes), points.Rows
		block := linalg.New(m, m*n)
		mustKernel(t, spec, testWidths).Block(block, x, ByColumn(points), slopes)
		for _, j := range []int{0, 7, n - 1} {
			for ab := range m * m {
				a, b := ab/m, ab%m
				want := differenced(x, direction(slopes, a), func(x []float64) float64 {
					return differenced(points.Row(j), direction(slopes, b), func(y []float64) float64 { return naive(spec, x, y) })
				})
				near(t, spec.Type, block.At(a, b*n+j), want, 1e-6)
			}
		}
	}
}

func TestVariancesIncludeTheNugget(t *testing.T) {
	points := randomRows(4, 3, 2)
	for _, spec := range testSpecs {
		got := make([]float64, points.Rows)
		k := mustKernel(t, spec, testWidths)
		k.Variances(got, ByColumn(points))
		for j := range got {
			near(t, spec.Type, got[j], naive(spec, points.Row(j), points.Row(j))+k.Nugget(), 1e-12)
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	points := randomRows(5, 3, 3)
	for _, spec := range testSpecs {
		observe := func(data []float64) *Observations {
			p := ByColumn(rows.Matrix{Rows: 5, Cols: 3, Data: data})
			return Observe(p, slopesFor(spec), func(point, kind int) bool { return point != 1+kind })
		}
		o := observe(points.Data)
		weights := linalg.View(o.Len(), o.Len(), randomRows(o.Len(), o.Len(), 4).Data)
		linalg.Mirror(weights)
		total := func(spec KernelSpec, o *Observations) (sum float64) {
			covariance := linalg.New(o.Len(), o.Len())
			mustKernel(t, spec, testWidths).Matrix(covariance, o)
			linalg.Mirror(covariance)
			for i, v := range covariance.Data {
				sum += v * weights.Data[i]
			}
			return sum
		}
		k := mustKernel(t, spec, testWidths)
		for i, got := range append(k.PointGradient(weights, o, 0, 2).Data, k.PointGradient(weights, o, 2, 5).Data...) {
			want := differenced(points.Data, i, func(data []float64) float64 { return total(spec, observe(data)) })
			near(t, spec.Type+" by point", got, want, 1e-5)
		}
		_, byTheta := k.Gradients(weights, o)
		for i, got := range byTheta[:len(spec.Theta)] {
			want := differenced(spec.Theta, i, func(theta []float64) float64 {
				moved := spec
				moved.Theta = theta
				return total(moved, o)
			})
			near(t, spec.Type+" by theta", got, want*spec.Theta[i], 1e-5)
		}
	}
}

func TestApplyAndCrossAgreeWithTheMatrix(t *testing.T) {
	points := ByColumn(randomRows(6, 3, 5))
	for _, spec := range testSpecs {
		spec.Nugget = nil
		k := mustKernel(t, spec, testWidths)
		o := Observe(points, slopesFor(spec), func(point, kind int) bool { return point != 1+kind })
		covariance, product := linalg.New(o.Len(), o.Len()), linalg.New(1+len(o.Slopes), points.Len())
		k.Matrix(covariance, o)
		linalg.Mirror(covariance)
		weights := randomRows(1, o.Len(), 6).Data
		k.Apply(product, points, weights, o)
		for r := range o.Len() {
			near(t, spec.Type, product.At(o.Kind(r), o.Point(r)), floats.Dot(covariance.Row(r), weights), 1e-12)
		}
		mean := func(x []float64) float64 {
			cross := make([]float64, o.Len())
			k.Cross(cross, x, o)
			return floats.Dot(cross, weights)
		}
		near(t, spec.Type+" mean", mean(points.Point(0)), product.At(0, 0), 1e-12)
		x := []float64{0.31, 0.62, 0.93}
		for c, got := range k.CrossGradient(x, weights, o) {
			near(t, spec.Type+" slope", got, differenced(x, c, mean), 1e-6)
		}
	}
}

func TestFaultsNameTheirField(t *testing.T) {
	for text, want := range map[string]string{
		`{"type": "gausian"}`:                                                 `did you mean "gaussian"`,
		`{"type": "gaussian", "theta": [1, 2]}`:                               "theta: has 2 values",
		`{"type": "gaussian", "theta": -1}`:                                   "theta: must be above 0",
		`{"type": "gaussian", "power": 1}`:                                    "power: only the exponential",
		`{"type": "exponential", "power": 3}`:                                 "power: must be above 0 and at most 2",
		`{"type": "gaussian", "trend": "cubic"}`:                              `trend: "cubic" is not one of`,
		`{"type": "gaussian", "trend": "linear", "trend_covariance": [1, 2]}`: "the trend has 4 terms",
		`{"type": "gaussian", "trend": "constant", "trend_covariance": -1}`:   "not positive semidefinite",
	} {
		var spec KernelSpec
		if err := json.Unmarshal([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if _, err := NewKernel(spec, testWidths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestBetweenHasTheBitsOfARowAtATime(t *testing.T) {
	coordinates, listed := randomRows(strip+9, 3, 1), []int{7, 2, strip}
	points, got, want := ByColumn(coordinates), linalg.New(len(listed), coordinates.Rows), make([]float64, coordinates.Rows)
	for _, spec := range testSpecs {
		k := mustKernel(t, spec, testWidths)
		k.Between(got, coordinates, listed, points)
		for i, row := range listed {
			if k.Covariances(want, coordinates.Row(row), points); !slices.Equal(got.Row(i), want) {
				t.Errorf("%s: row %d differs", spec.Type, row)
			}
		}
	}
}
