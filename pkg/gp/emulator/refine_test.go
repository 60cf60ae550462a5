package emulator

import (
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// byThirds returns the coverage of fresh runs in each third of the first input.
func (f function) byThirds(e *Emulator) (coverages []float64) {
	for third := range 3 {
		points := uniform(1000, f.dim, 7)
		for i := range points.Rows {
			points.Row(i)[0] = (points.At(i, 0) + float64(third)) / 3
		}
		_, coverage := score(e, f.observe(points, false))
		coverages = append(coverages, coverage)
	}
	return coverages
}

func growingNoise(u []float64) float64 { return 0.02 + 0.38*u[0] }

func TestIntervalsFollowNoiseThatGrows(t *testing.T) {
	f := wave.withNoise(1, growingNoise)
	for name, points := range map[string]rows.Matrix{"single runs": uniform(300, 2, 1), "replicates": repeated(uniform(60, 2, 1), 5)} {
		e, summaries := fitted(t, cube(2), f.observe(points, false), auto)
		if coverages := f.byThirds(e); slices.Min(coverages) < 0.88 || slices.Max(coverages) > 0.99 || summaries[0].NoiseRange == nil {
			t.Errorf("%s: the thirds cover %.3f, with %v", name, coverages, summaries[0].Refinements)
		}
	}
	even := wave.withNoise(1, func([]float64) float64 { return 0.2 })
	if _, summaries := fitted(t, cube(2), even.latin(100, false, 1), auto); summaries[0].Refinements != nil {
		t.Errorf("even noise gets %v", summaries[0].Refinements)
	}
}

// twoFamilies has six levels, of which three rise where the others fall.
var twoFamilies = function{dim: 2, at: func(u []float64) float64 {
	return []float64{1, 1.1, 0.9, -1, -1.1, -0.9}[int(u[1])]*math.Sin(9*u[0])*math.Exp(u[0]) + 0.1*u[1]*u[0]
}}

func sixLevels(n int, seed int64) (*Inputs, rows.Matrix) {
	points := uniform(n, 2, seed)
	for i := range n {
		points.Row(i)[1] = float64(i % 6)
	}
	return inputsOf(cube(1).Parameters[0], space.Parameter{Name: "level", Choices: []string{"a", "b", "c", "d", "e", "f"}}), points
}

func TestRelatedLevelsShareTheirRuns(t *testing.T) {
	inputs, fresh := sixLevels(300, 0)
	for seed := range int64(3) {
		_, points := sixLevels(36, 1+seed)
		e, summaries := fitted(t, inputs, twoFamilies.observe(points, false), auto)
		// With its levels kept apart, the error is about 0.5.
		if got, coverage := score(e, twoFamilies.observe(fresh, false)); got > 0.14 || coverage < 0.8 {
			t.Errorf("seed %d: the error is %g and the coverage %g, with %v", seed, got, coverage, summaries[0].Refinements)
		}
	}
}

func TestALengthVariesWhereThatHelps(t *testing.T) {
	front := function{dim: 2, at: func(u []float64) float64 { return math.Tanh(25*(u[0]-0.45)) + math.Sin(3*u[1]) }}
	data, fresh := front.latin(50, false, 1), front.observe(uniform(300, 2, 0), false)
	e, summaries := fitted(t, cube(2), data, auto)
	plain, _ := fitted(t, cube(2), data, Options{})
	got, _ := score(e, fresh)
	if without, _ := score(plain, fresh); got > without/1.5 {
		t.Errorf("the error is %g with %v, and %g without", got, summaries[0].Refinements, without)
	}
	point := []float64{0.43, 0.58}
	testkit.Near(t, "slope", predictAt(t, e, point...)[0].Gradient.At(0, 0),
		difference(func(x []float64) float64 { return predictAt(t, e, x...)[0].Mean[0] }, point, 0, 1e-5), 1e-2)
}

func TestRefinedDevianceGradientMatchesFiniteDifferences(t *testing.T) {
	inputs, points := sixLevels(18, 1)
	s := NewSearch(inputs, twoFamilies.observe(points, false), auto)
	trial := Trial{Transform: Identity, KernelType: gp.Matern52, Refinements: RelatedLevels | VaryingNoise | VaryingLengths}
	l := newLikelihood(s.family(trial, Covariance{Ripples: []Ripple{{}}}), []*Runs{s.runs(trial)})
	at := l.at(usualStarts[1])
	for i := range at {
		at[i] += 0.4 * math.Sin(float64(i))
	}
	l.deviance(t.Context(), at)
	for i, got := range testkit.Must(l.slope(t.Context(), at)).gradient {
		want := difference(func(at []float64) float64 { return l.deviance(t.Context(), at) }, at, i, 1e-4)
		if !(math.Abs(got-want) < 1e-5*(1+math.Abs(want))) {
			t.Errorf("hyperparameter %d has slope %g, want %g", i, got, want)
		}
	}
}

// BenchmarkVaryingNoise reports in how many of 20 tables of 300 runs the intervals
// of every third hold 88% to 99%, where the noise grows twentyfold along an input.
func BenchmarkVaryingNoise(b *testing.B) {
	for name, sd := range map[string]func([]float64) float64{"linear": growingNoise, "exponential": func(u []float64) float64 { return 0.02 * math.Pow(20, u[0]) }} {
		for kind, replicates := range map[string]int{"single": 1, "replicated": 5} {
			b.Run(name+"/"+kind, func(b *testing.B) {
				held, least := 0.0, 1.0
				for seed := range int64(20) {
					f := wave.withNoise(seed, sd)
					e, _ := fitted(b, cube(2), f.observe(repeated(uniform(300/replicates, 2, seed), replicates), false), auto)
					coverages := f.byThirds(e)
					if least = min(least, slices.Min(coverages)); slices.Min(coverages) >= 0.88 && slices.Max(coverages) <= 0.99 {
						held++
					}
				}
				b.ReportMetric(held, "of-20")
				b.ReportMetric(least, "least")
			})
		}
	}
}
