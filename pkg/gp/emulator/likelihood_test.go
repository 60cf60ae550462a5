package emulator

import (
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
)

func TestDevianceGradientMatchesFiniteDifferences(t *testing.T) {
	f := function{dim: 2, at: func(u []float64) float64 { return math.Sin(3*u[0]) * math.Exp(u[1]) }}
	points := uniform(9, 2, 1)
	points.Row(0)[0], points.Row(1)[1] = 1.2, -0.1 // where the warps are straight
	for name, c := range map[string]struct {
		kernel gp.KernelSpec
		errors []float64
	}{
		"gaussian":      {kernel: gp.KernelSpec{Type: gp.Gaussian}},
		"linear trend":  {kernel: gp.KernelSpec{Type: gp.Matern52, Trend: gp.LinearTrend}},
		"given nugget":  {kernel: gp.KernelSpec{Type: gp.Matern32, Nugget: new(0.01)}},
		"given scale":   {kernel: gp.KernelSpec{Type: gp.Gaussian, Variance: new(2.0)}},
		"stated errors": {gp.KernelSpec{Type: gp.Matern52}, slices.Repeat([]float64{0.1}, 9)},
		"rough":         {kernel: gp.KernelSpec{Type: gp.Exponential, Power: new(1.5)}},
	} {
		data := f.observe(points, c.kernel.Differentiable())
		y := &data.Outputs[0]
		y.Values[2], y.Errors = math.NaN(), c.errors
		if c.errors != nil {
			y.GradientErrors, y.Gradients.Row(3)[0] = uniform(9, 2, 2), math.NaN()
		}
		r := NewSearch(cube(2), data, Options{}).outputs[0].runs[Form{Identity, true}]
		l := newLikelihood(newFamily(c.kernel, true, cube(2), r), []*Runs{r, r})
		at := l.at(usualStarts[1])
		for i := range at[1:] {
			at[i] += 0.4 * math.Sin(float64(i-2))
		}
		l.deviance(t.Context(), at)
		for i, got := range testkit.Must(l.slope(t.Context(), at)).gradient {
			want := difference(func(at []float64) float64 { return l.deviance(t.Context(), at) }, at, i, 1e-4)
			if !(math.Abs(got-want) < 1e-5*(1+math.Abs(want))) {
				t.Errorf("%s: hyperparameter %d has slope %g, want %g", name, i, got, want)
			}
		}
	}
}
