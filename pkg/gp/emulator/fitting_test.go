package emulator

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
)

// scores returns the error and coverage of a fit to each of some Latin hypercubes.
func (f function) scores(t *testing.T, runs int, derivatives bool, options Options, seeds ...int64) (errors, coverages []float64) {
	fresh := f.observe(uniform(200, f.dim, 0), false)
	for _, seed := range seeds {
		e, _ := fitted(t, cube(f.dim), f.latin(runs, derivatives, seed), options)
		relativeError, coverage := score(e, fresh)
		errors, coverages = append(errors, relativeError), append(coverages, coverage)
	}
	return errors, coverages
}

func TestPriorsAndStartsLowerTheError(t *testing.T) {
	quick := function{dim: 1, at: func(u []float64) float64 { return math.Sin(45*u[0]) + u[0] }}
	mixed := function{dim: 4, at: func(u []float64) float64 { return math.Cos(13*u[2])*(2-u[0]) + u[3]/5 }}
	for name, c := range map[string]struct {
		function
		runs        int
		derivatives bool
		seeds       []int64
		most        float64
	}{
		"the prior of the noise":             {training[2], 10, false, []int64{300, 301, 302}, 0.5},
		"the priors of length and warp":      {training[8], 22, false, []int64{300, 301, 302}, 0.4},
		"a start that is quick":              {quick, 30, false, []int64{0, 1, 2, 3}, 0.03},
		"a start that is quick in one input": {mixed, 40, false, []int64{0, 1, 2, 3}, 0.03},
	} {
		errors, _ := c.scores(t, c.runs, c.derivatives, auto, c.seeds...)
		if stat.GeometricMean(errors, nil) > c.most {
			t.Errorf("%s: the errors are %.2g", name, errors)
		}
	}
}

func TestOptimismKeepsFewRunsFromLookingCertain(t *testing.T) {
	_, coverages := validation[2].scores(t, 20, false, auto, 1, 2, 3, 4, 5, 6, 7, 8)
	testkit.Near(t, "mean coverage", stat.Mean(coverages, nil), Level, 0.04)
}

func TestRivalKernelsWidenIntervalsWhereTheErrorsAre(t *testing.T) {
	f, coverage := validation[0], map[bool]float64{}
	fresh := f.observe(uniform(300, 2, 0), false)
	for _, kernel := range []string{"", gp.Gaussian} { // a named kernel has no rivals
		e, _ := fitted(t, cube(2), f.latin(30, false, 103), Options{Kernel: gp.KernelSpec{Type: kernel}, Warp: true})
		_, coverage[len(e.Outputs[0].Rivals) > 0] = score(e, fresh)
	}
	if coverage[true] < coverage[false]+0.15 {
		t.Errorf("the coverage is %g with rivals, and %g without", coverage[true], coverage[false])
	}
}

func TestNoiseIsFoundAmongManyDerivatives(t *testing.T) {
	data, noise := wave.latin(60, true, 1), random.Rand(1, "noise")
	for _, observed := range [][]float64{data.Outputs[0].Values, data.Outputs[0].Gradients.Data} {
		for i := range observed {
			observed[i] += 0.3 * noise.NormFloat64()
		}
	}
	e, summaries := fitted(t, cube(2), data, Options{Kernel: gp.KernelSpec{Type: gp.Gaussian}})
	if got, _ := score(e, wave.observe(uniform(200, 2, 0), false)); got > 0.05 || summaries[0].Derivatives == 0 {
		t.Errorf("the error is %g, with %d derivatives", got, summaries[0].Derivatives)
	}
}

// With many derivatives the two usual starts are enough, and the curvature of
// the warps lets Newton's method end soon.
func TestADescentWithManyDerivativesIsShort(t *testing.T) {
	r := NewSearch(cube(8), borehole.latin(40, true, 0), auto).outputs[0].runs[Form{Log, true}]
	l := newLikelihood(newFamily(gp.KernelSpec{Type: gp.Gaussian}, true, cube(8), r), []*Runs{r})
	starts, steps := l.starts(t.Context()), 0
	for d := (&descent{at: starts[0]}); !d.converged && steps < maxSteps; steps++ {
		testkit.Must(0, d.run(t.Context(), l, 1))
	}
	if len(starts) != len(usualStarts) || steps > 18 {
		t.Errorf("there are %d starts, and the first takes %d steps", len(starts), steps)
	}
}
