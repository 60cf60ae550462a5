package equations_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/testkit"
)

// windowed is [outputs] with one window for all.
func windowed(from, to float64, values ...string) string {
	return strings.ReplaceAll(outputs(values...), `"}`, fmt.Sprintf(`", window: [%v, %v]}`, from, to))
}

func TestSummariesMatchClosedForms(t *testing.T) {
	const (
		// x is b·sin(a·t), after a large transient.
		wave  = `{duration: 100, define: {x: "u + fast"}, states: [{name: u, initial: 0, rate: "a*v"}, {name: v, initial: b, rate: "-a*u"}, {name: fast, initial: 50, rate: "-fast"}]}`
		decay = `{duration: 30, states: [{name: x, initial: b, rate: "-a*x"}]}`
	)
	checkClosedForms(t, []closedForm{
		{"a cycle after a transient", wave + windowed(40, 90, "amplitude(x)", "period(x)", "count(x > 0.1)", "first_time(x < -0.1)", "integral(x)", "settled(x)", "peak_time(x)", "series(x, 2)"), 0.7, 0.9,
			func(a, b float64) []float64 {
				return []float64{2 * b, 2 * math.Pi / a, 6, (9*math.Pi + math.Asin(0.1/b)) / a, b / a * (math.Cos(40*a) - math.Cos(90*a)), 0, 10.5 * math.Pi / a, b * math.Sin(65*a), b * math.Sin(90*a)}
			}},
		{"ripples are no cycles", wave + windowed(41, 100, "period(u + 0.2*sin(5*a*t))", "period(u*exp(t/20))", "period(u*exp(-t/40))", "period(fast)", "period(1 + 1e-13*u)"), 0.7, 0.9,
			func(a, _ float64) []float64 {
				return []float64{2 * math.Pi / a, 2 * math.Pi / a, 2 * math.Pi / a, 0, 0}
			}},
		{"a window on a decay", decay + windowed(1, 2, "peak(x)", "trough(x)", "mean(x)", "sd(x)", "first_time(x < 5)", "first_time(x < 0)", "count(x < 5)", "mean(sqrt(t - 0.5)^2)"), 0.7, 0.9,
			func(a, b float64) []float64 {
				from, to := b*math.Exp(-a), b*math.Exp(-2*a)
				mean := (from - to) / a
				return []float64{from, to, mean, math.Sqrt((from*from-to*to)/(2*a) - mean*mean), 1, 2, 0, 1}
			}},
		{"no window", decay + outputs("settled(x)", "settled(x^0.1)", "settled(b)", "period(x)", "integral(x)", "first_time(x < 0.5)", "amplitude(x)"), 0.7, 0.9,
			func(a, b float64) []float64 { return []float64{1, 0, 1, 0, b / a, math.Log(2*b) / a, b} }},
		{"spikes", `{duration: 20, states: [{name: v, initial: 0, rate: "1 - v"}], events: [{when: "v > a", set: {v: b}}]}` + outputs("period(v)", "count(v > a)", "first_time(v > a)"), 0.8, 0.3,
			func(a, b float64) []float64 { return []float64{math.Log((1 - b) / (1 - a)), 15, -math.Log(1 - a)} }},
		{"a square wave", decay + outputs("period(t % (3 + a) < b)", "count(abs(t - 17) < a/1000)"), 0.7, 0.9,
			func(a, _ float64) []float64 { return []float64{3 + a, 1} }},
		{"a level that slides", `{duration: 3, states: [{name: x, initial: 0, rate: "x > b ? -1 : a"}]}` + outputs("first_time(x >= b)", "count(x >= b)"), 0.7, 0.9,
			func(a, b float64) []float64 { return []float64{b / a, 1} }},
		{"a map", `{steps: 30, states: [{name: x, initial: 0, next: "(x + 1) % 4"}]}` + windowed(10, 28, "amplitude(a*x)", "period(x)", "count(x == 2)", "first_time(x == 1)", "integral(b*x)", "mean(t)", "sd(t)", "peak_time(x)"), 0.7, 0.9,
			func(a, b float64) []float64 { return []float64{3 * a, 4, 4, 13, 27 * b, 19, math.Sqrt(30), 11} }},
		{"an SDE", `{duration: 4, states: [{name: x, initial: 0, rate: a}, {name: w, initial: 0, rate: 0, noise: 1}]}` + windowed(1, 3, "integral(x)", "amplitude(b*x)"), 0.7, 0.9,
			func(a, b float64) []float64 { return []float64{4 * a, 2 * a * b} }},
	})
}

func TestThePeriodOfANoisyCycle(t *testing.T) {
	m := compile(t, `{duration: 100, steps: 2000, states: [{name: x, initial: 0, rate: "5*(sin(a*t) - x)", noise: 0.3}]}`+outputs("period(x)", "first_time(x > 0.5)"), "a")
	got := m.repeat(t, 8, 1)
	for run := range 8 {
		testkit.Near(t, "the period", got.Outputs.At(run, 0), 2*math.Pi, 0.1)
	}
	if !math.IsNaN(got.Jacobians.At(0, 0)) || !math.IsNaN(got.Jacobians.At(0, 1)) || len(got.Notes) != 2 {
		t.Errorf("derivatives %v, notes %v", got.Jacobians.Row(0), got.Notes)
	}
}

func TestInputsFollowTheirTables(t *testing.T) {
	// A spike of area 1 amid a long calm, in rows that are out of order and have a gap.
	const spike = `inputs: [{name: u, table: {csv: "t,u\n1000,0\n0,0\n200,\n500,0\n500.01,100\n500.02,0"}}]`
	const steps = `inputs: [{name: u, between: hold, column: dose, time: day, table: {csv: "day,dose\n0,1\n1,3\n2,0"}}]`
	long := []string{"t,u"}
	for i := range 101 {
		long = append(long, fmt.Sprint(i, ",", i%2))
	}
	checkClosedForms(t, []closedForm{
		{"corners", `{duration: 1000, ` + spike + `, states: [{name: x, initial: u, rate: "a*u"}]}` + outputs("x", "peak(u)", "peak_time(u)", "first_time(u > 100*b)", "at(u, 500 + b/100)"), 0.7, 0.9,
			func(a, b float64) []float64 { return []float64{a, 100, 500.01, 500 + b/100, 100 * b} }},
		{"jumps", `{duration: 5, ` + steps + `, states: [{name: x, initial: 0, rate: "u*(t > a)"}, {name: n, initial: 0, rate: 0}], events: [{when: "u > 2", set: {n: "b + t"}}]}` +
			outputs("x", "n", "count(u > 2)", "at(u, 1)", "integral(x < u)"), 0.7, 0.9,
			func(a, b float64) []float64 { return []float64{4 - a, b + 1, 1, 3, 1 + (2+a)/3} }},
		{"a switch on a knot", `{duration: 5, ` + steps + `, states: [{name: x, initial: 0, rate: "b*u + (t > 2*a)"}]}` + outputs("x"), 0.5, 0.9,
			func(a, b float64) []float64 { return []float64{4*b + 5 - 2*a} }},
		{"many rows, stiffly", `{duration: 100, inputs: [{name: u, table: {csv: "` + strings.Join(long, `\n`) + `"}}], states: [{name: x, initial: 0, rate: "1e8*(a*u - x)"}]}` + outputs("mean(x)"), 0.7, 0.9,
			func(a, _ float64) []float64 { return []float64{a / 2} }},
		{"a map", `{steps: 4, ` + steps + `, states: [{name: x, initial: 0, next: "x + a*u"}]}` + outputs("x"), 0.7, 0.9,
			func(a, _ float64) []float64 { return []float64{4 * a} }},
	})
	brief := `{duration: 100, inputs: [{name: u, table: {csv: "t,u\n0,0\n50.02,0\n50.05,50\n50.06,0\n100,0"}}], states: [{name: x, initial: 0, rate: u, noise: 1e-5}]}`
	testkit.Near(t, "a spike between the steps of an SDE", compile(t, brief+outputs("x"), "a").values(t, 1)[0], 1, 0.01)
}

func TestStatesShareNoises(t *testing.T) {
	m := compile(t, `{duration: 1, steps: 4, noises: [W, V], states: [{name: x, initial: 0, rate: 0, noise: "2*W"},
	  {name: y, initial: 0, rate: 0, noise: "a*W + sqrt(1 - a^2)*V"}, {name: z, initial: 0, rate: 0, noise: "-W*2"}, {name: own, initial: 0, rate: 0, noise: 1}]}`+
		outputs("x*y", "y^2", "x + z", "x*own"), "a")
	const runs = 4000
	got := m.repeat(t, runs, 0.6)
	for o, want := range [][2]float64{{1.2, 2}, {1, 0}, {0, 0}, {0, 0}} {
		for i, column := range [][]float64{got.Outputs.Column(o), got.Jacobians.Column(o)} {
			mean, sd := stat.MeanStdDev(column, nil)
			testkit.Near(t, fmt.Sprint("moment ", o, " of order ", i), mean, want[i], 1e-12+4*sd/math.Sqrt(runs))
		}
	}
}

func TestFirstTimeNeverPrecedesItsWindow(t *testing.T) {
	m := compile(t, `duration: 8
states: [{name: Off, initial: 1}, {name: On, initial: 0}, {name: M, initial: 0}]
reactions:
  - {reaction: "Off -> On", rate: "0.5*Off"}
  - {reaction: "On -> Off", rate: "On"}
  - {reaction: "On -> On + M", rate: "k*On"}
  - {reaction: "M ->", rate: "M"}
outputs: [{name: start, value: "first_time(On > 0)"}, {name: later, value: "first_time(t > 4)", window: [4, 8]}]`, "k")
	for k := 5.0; k <= 40; k++ {
		for i, got := range m.values(t, k) {
			if from := 4 * float64(i); got < from || got > from+1e-6 {
				t.Errorf("at k = %v, a window from %v has the first time %v", k, from, got)
			}
		}
	}
}
