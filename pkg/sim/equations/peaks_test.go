package equations_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
)

func TestPeaksThatRiseOutOfRounding(t *testing.T) {
	pulse := func(shape, rate string) string {
		return `{duration: 100, define: {z: "(t - 100*a)/b", f: "` + shape + `"}, states: [{name: x, initial: 0, rate: "` + rate + `"}]}`
	}
	checkClosedForms(t, []closedForm{
		{"a squared secant", pulse("1 - tanh(z)^2", "f") + outputs("peak(f)", "peak_time(f)", "period(f)", "peak(x)"), 0.5, 0.9,
			func(a, b float64) []float64 { return []float64{1, 100 * a, 0, 2 * b} }},
		{"inside a function", pulse("log(1 + exp(-z^2))", "0") + outputs("peak(f)", "peak(sin(1 - erf(z)^2))", "period(sin(z)^2 + cos(z)^2 - 1)"), 0.37, 0.3,
			func(_, _ float64) []float64 { return []float64{math.Ln2, math.Sin(1), 0} }},
		// A state that is this fast follows its forcing.
		{"a large forcing", pulse("1e6*(1 - tanh(z)^2)", "1e5*(f - x)") + outputs("peak(x)/1e6"), 0.5, 0.9,
			func(_, _ float64) []float64 { return []float64{1} }},
		{"a tail that underflows", pulse("logistic(z)*(1 - logistic(z))", "1e5*(f - x)") + outputs("peak(x)"), 0.8, 0.1,
			func(_, _ float64) []float64 { return []float64{0.25} }},
	})
}

func TestTheTimeOfAPeakThatIsFlatOverAStep(t *testing.T) {
	// x is 1000 + t·exp(−a·t), and the quick wave keeps the steps short.
	checkClosedForms(t, []closedForm{{
		"beside a quick wave", `{duration: 4, states: [{name: x, initial: 1000, rate: "(1 - a*t)*exp(-a*t)"}, {name: u, initial: 0, rate: "200*v"}, {name: v, initial: b, rate: "-200*u"}]}` +
			outputs("peak_time(x)"), 0.7, 0.9, func(a, _ float64) []float64 { return []float64{1 / a} },
	}})
}

// The lesser peak of this wave counts or not, as its swing passes a third of the range.
func TestAPeriodDoesNotDependOnWhereStepsEnd(t *testing.T) {
	const wave = `{duration: 20, define: {x: "u + (0.7 + b)*p"}, states: [{name: u, initial: 0, rate: "(1 + a)*v"}, {name: v, initial: 1, rate: "-(1 + a)*u"},
	  {name: p, initial: 0, rate: "2*(1 + a)*q"}, {name: q, initial: 1, rate: "-2*(1 + a)*p"}]}`
	const runs = 64
	got := compileAtOrder(t, 8, wave+outputs("period(x)")).spread(t, runs, sim.NoDerivatives)
	// A step ends at each point of a series.
	want := compileAtOrder(t, 5, wave+outputs("period(x)", "series(u, 2000)")).spread(t, runs, sim.NoDerivatives)
	for run := range runs {
		testkit.Near(t, fmt.Sprint("the period of run ", run), got.Outputs.At(run, 0), want.Outputs.At(run, 0), 1e-6)
	}
}

func TestAPlateauHasNoPeakTimeToDifferentiate(t *testing.T) {
	for _, rate := range []string{"(1 + a)*(b - x)", "(1 + a)*(b*(t < 80) - x)"} {
		got := compile(t, `{duration: 100, states: [{name: x, initial: 0, rate: "`+rate+`"}]}`+outputs("peak_time(x)", "peak(x)"), "a", "b").repeat(t, 1, 0.5, 0.9)
		// Either the errors chose the time, or it is the true one: the end of the rise.
		when, slope := got.Outputs.At(0, 0), got.Jacobians.At(0, 0)
		if exact := (when == 100 || math.Abs(when-80) < 1e-6) && slope == 0; !exact && (!math.IsNaN(slope) || !strings.Contains(strings.Join(got.Notes, "\n"), "plateau")) {
			t.Errorf("%s: the time %v has the derivative %v, and the notes %v", rate, when, slope, got.Notes)
		}
		near(t, "the derivative of the height", got.Jacobians.At(0, 3), 1, 1e-6)
	}
}

// Near its rest a state's slope is mostly error, and seems to turn in every long step.
func TestAPlateauCostsFewSteps(t *testing.T) {
	const cascade = `{duration: 20000, tolerance: 1e-11, max_steps: 5000, states: [{name: x, initial: 0, rate: "(1 + a)*(1 - x)/(2 - x) - x/(1 + x)"},
	  {name: y, initial: 0, rate: "x*(1 - y)/(1.1 - y)/100 - (1 + b)*y/(1 + y)"}]}`
	if got := compile(t, cascade+outputs("peak_time(y)", "period(y)"), "a", "b").spread(t, 16, sim.Exact); len(got.Failures) > 0 {
		t.Error(got.Failures)
	}
}
