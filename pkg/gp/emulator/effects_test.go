package emulator

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

var product = function{"product", 5, floats.Prod}

func explained(t testing.TB, data Data, options Options) ([]InputSummary, []Effect) {
	e, summaries := fitted(t, cube(data.Points.Cols), data, options)
	return summaries[0].Inputs, testkit.Must(e.Explain(t.Context(), summaries))
}

func (i Interval) holds(x float64) bool { return i.Lower <= x && x <= i.Upper }

func checkEffect(t *testing.T, effect Effect, widest float64, want func(float64) float64) {
	t.Helper()
	for i, x := range effect.Values {
		if band := (Interval{effect.Lower[i], effect.Upper[i]}); !band.holds(want(x)) || band.Upper-band.Lower > widest {
			t.Errorf("at %g the effect of input %d is %g, and its band %v", x, effect.Parameter, want(x), band)
		}
	}
}

func TestExplainFindsKnownIndicesAndEffects(t *testing.T) {
	inputs, effects := explained(t, function{dim: 3, at: ishigami}.latin(70, true, 1), Options{Kernel: gp.KernelSpec{Type: gp.Gaussian}})
	for i, want := range [][2]float64{{0.3139, 0.5576}, {0.4424, 0.4424}, {0, 0.2437}} {
		testkit.Near(t, "main effect", *inputs[i].MainEffect, want[0], 0.02)
		testkit.Near(t, "importance", *inputs[i].Importance, want[1], 0.02)
	}
	checkEffect(t, effects[1], 1.5, func(u float64) float64 { return 7 * square(math.Sin(2*math.Pi*u)) })
}

func TestBandsCarryTheErrorOfAveraging(t *testing.T) {
	_, effects := explained(t, function{dim: 2, at: total}.latin(20, false, 1), auto)
	checkEffect(t, effects[0], 0.01, func(x float64) float64 { return x + 0.5 })
	_, effects = explained(t, product.latin(100, false, 1), Options{Transforms: map[string]Transform{"y": Identity}})
	checkEffect(t, effects[2], 0.05, func(x float64) float64 { return x / 16 })
}

func TestEqualInputsAreNotToldApart(t *testing.T) {
	variance := math.Pow(3, -5) - math.Pow(4, -5)
	inputs, _ := explained(t, product.latin(100, false, 1), auto)
	for _, input := range inputs {
		all, alone := *input.ImportanceInterval, *input.MainEffectInterval
		if !all.holds(math.Pow(3, -4)/12/variance) || !alone.holds(math.Pow(4, -4)/12/variance) || all.Upper-all.Lower > 0.15 {
			t.Errorf("%s has the intervals %v and %v", input.Name, all, alone)
		}
	}
}

// noiseIsRanked reports whether any input of pure noise is said to matter.
func noiseIsRanked(t testing.TB, runs, dim int, seed int64) (ranked bool) {
	noise := random.Rand(seed, "noise")
	f := function{dim: dim, at: func([]float64) float64 { return noise.NormFloat64() }}
	inputs, _ := explained(t, f.observe(uniform(runs, dim, seed), false), auto)
	for _, input := range inputs {
		ranked = ranked || input.ImportanceInterval.Lower > 0
	}
	return ranked
}

func TestNoiseIsNotRankedButASignalInItIs(t *testing.T) {
	for seed := range int64(12) {
		if noiseIsRanked(t, 25, 2+int(seed%3), seed) {
			t.Errorf("seed %d: an input matters", seed)
		}
	}
	noise := random.Rand(1, "noise")
	f := function{dim: 2, at: func(u []float64) float64 { return 2*u[1] + noise.NormFloat64() }}
	if inputs, _ := explained(t, f.latin(200, false, 1), auto); inputs[1].ImportanceInterval.Lower <= inputs[0].ImportanceInterval.Upper {
		t.Errorf("the intervals are %v and %v", inputs[0].ImportanceInterval, inputs[1].ImportanceInterval)
	}
}

func TestCorrelatedInputsAreAveragedWhereTheRunsLie(t *testing.T) {
	// The probits of the first two inputs have a correlation ρ, and y is the sum of all three.
	const rho, n = 0.95, 150
	var points rows.Matrix
	normal, stream := distuv.UnitNormal, random.Rand(1, "inputs")
	for range n {
		z := stream.NormFloat64()
		points.Append([]float64{0.5 + z/8, 0.5 + (rho*z+math.Sqrt(1-rho*rho)*stream.NormFloat64())/8, 0.5 + normal.Quantile(stream.Float64())/8})
	}
	inputs, effects := explained(t, function{dim: 3, at: total}.observe(points, false), auto)
	variance := 3 + 2*rho
	for want, got := range map[float64]*Interval{
		square(1+rho) / variance: inputs[0].MainEffectInterval, (1 - rho*rho) / variance: inputs[0].ImportanceInterval, 1 / variance: inputs[2].ImportanceInterval,
	} {
		if !got.holds(want) || got.Upper-got.Lower > 0.35 {
			t.Errorf("an index of %g has the interval %v", want, got)
		}
	}
	effect := effects[0]
	effect.Values, effect.Lower, effect.Upper = effect.Values[3:14], effect.Lower[3:14], effect.Upper[3:14]
	checkEffect(t, effect, 0.2, func(x float64) float64 { return 1.5 + (1+rho)*(x-0.5) })
}
