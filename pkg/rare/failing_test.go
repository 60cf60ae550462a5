package rare

import (
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
)

// failingKnowns have the budget of an external model, and runs that fail: far from
// the event, across it, in the prior's middle, and at random.
var failingKnowns = []known{
	{"external-far", 3, 200, "4 - (x0 + x1)/sqrt(2) + 0*sqrt(1.5 + x0 + x1)", tail(4)},
	{"external-across", 3, 200, "4 - x0 + 0.1*x2 + 0*sqrt(0.5 - x1)", tail(4/math.Sqrt(1.01)) * tail(-0.5)},
	{"external-beyond", 3, 200, "3.5 - x0 + 0*sqrt(3.8 - x0)", tail(3.5) - tail(3.8)},
	{"external-random", 3, 200, "4 - (x0 + x1)/sqrt(2) + 0*sqrt(1.2816 + normal())", 0.9 * tail(4)},
	{"external-four-branch", 2, 200, fourBranch + " + 0*sqrt(x0^2 + x1^2 - 1)", 4.4573e-3},
	{"external-oscillator", 6, 200, oscillator + " + 0*sqrt(1.6449 + normal())", 0.95 * 9.131e-6},
}

func TestRunsThatFailLeaveTheEmulatorInTheLead(t *testing.T) {
	for _, k := range testkit.Size(failingKnowns[1:2], failingKnowns) {
		k.runs = testkit.Size(100, k.runs)
		f := k.study(t, 1)
		if p := f.Probability; !f.Emulated || p.Upper > 2*p.Lower || math.Abs(p.Value/k.truth-1) > 0.15 {
			t.Errorf("%s gave %+v, want %g", k.name, p, k.truth)
		}
		if p := f.Failing; k.name == "external-across" && (p.Lower > tail(0.5) || p.Upper < tail(0.5) || p.Lower == 0) {
			t.Errorf("the chance of failing is %+v, want %g", p, tail(0.5))
		}
	}
}

func TestFailuresThatTheLastRunsHappenToMissStillWidenTheInterval(t *testing.T) {
	const runs, chance = 50, 0.95
	m := &emulation{Weights: slices.Repeat([]float64{1e-6}, 100*runs), Picked: lists.UpTo(runs)}
	m.Chances, m.Odds = slices.Repeat([]float64{chance}, len(m.Weights)), slices.Repeat([]float64{0.01}, len(m.Weights))
	e := evidence{weights: m.Weights, hits: m.Chances, emulation: m, outcomes: slices.Repeat([]bool{true}, runs), runsFail: true}
	if p := e.estimate(func(int) bool { return true }); p.Lower > chance*5e-3 {
		t.Errorf("got %+v, though all %d runs succeed once in 13 times", p, runs)
	}
}

func BenchmarkFailingRuns(b *testing.B) {
	for _, k := range failingKnowns {
		b.Run(k.name, func(b *testing.B) {
			var widths []float64
			k.measure(b, func(seed int64) *Findings {
				f := k.study(b, seed)
				widths = append(widths, f.Probability.Upper/f.Probability.Lower)
				return f
			})
			b.ReportMetric(choose.Ranked(widths, len(widths)/2), "upper/lower")
		})
	}
}
