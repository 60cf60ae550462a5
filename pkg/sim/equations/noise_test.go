package equations_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// means are stochastic models in a and b whose mean outputs are known exactly.
var means = []struct {
	name, model string
	smooth      bool
	want        func(a, b float64) []float64
}{
	{
		"continuous draws", outputs("(a + b*normal())^2", "a*uniform()", "a*bernoulli(0.25)", "b*(normal() > 0)", "abs(a*normal())"),
		true, func(a, b float64) []float64 {
			return []float64{a*a + b*b, a / 2, a / 4, b / 2, a * math.Sqrt(2/math.Pi)}
		},
	},
	{
		"small counts", outputs("b*bernoulli(a)", "poisson(3*a)^2", "binomial(9, b)^2", "poisson(b) == 0", "poisson(a*uniform())"),
		false, func(a, b float64) []float64 {
			return []float64{a * b, 3*a + 9*a*a, 9*b*(1-b) + 81*b*b, math.Exp(-b), a / 2}
		},
	},
	{
		"large counts", outputs("(poisson(100*a) - 60)^2", "(binomial(200, b) - 60)^2", "binomial(200, a) - 120"),
		false, func(a, b float64) []float64 {
			return []float64{100*a + (100*a-60)*(100*a-60), 200*b*(1-b) + (200*b-60)*(200*b-60), 200*a - 120}
		},
	},
	{
		"a define is one draw", `define: {z: "poisson(a)"}` + outputs("z - z", "z*z", "b > 0.9 ? poisson(-a) : 1"),
		false, func(a, _ float64) []float64 { return []float64{0, a + a*a, 1} },
	},
	{
		"births and deaths", `
steps: 3
define: {births: "poisson(a*n)"}
states: [{name: n, initial: "poisson(2*b)", next: "binomial(n, b) + births"}]` + outputs("n", "at(births, 1)", "at(n, 2) - at(births, 1)", "series(poisson(a*n), 3)"),
		false, func(a, b float64) []float64 {
			n := func(t float64) float64 { return 2 * b * math.Pow(a+b, t) }
			return []float64{n(3), a * n(1), b * n(1), a * n(1), a * n(2), a * n(3)}
		},
	},
	{
		"a draw made once", `
steps: 4
define: {z: "bernoulli(a)"}
states: [{name: x, initial: "z", next: "x*b"}]` + outputs("x*z", "mean(z)"),
		false, func(a, b float64) []float64 { return []float64{a * math.Pow(b, 4), a} },
	},
	{
		"Ornstein-Uhlenbeck", `
duration: 2
steps: 50
states: [{name: x, initial: 1, rate: "-a*x", noise: b}, {name: y, initial: 0, rate: 0, noise: 1}]` + outputs("x", "x^2", "at(x, 1)", "x*y", "y^2"),
		true, func(a, b float64) []float64 {
			return []float64{math.Exp(-2 * a), math.Exp(-4*a) - b*b*math.Expm1(-4*a)/(2*a), math.Exp(-a), 0, 2}
		},
	},
	{
		"geometric Brownian motion, in Itô's sense", `
duration: 1
steps: 100
states: [{name: x, initial: 1, rate: "a*x", noise: "b*x"}]` + outputs("x", "log(x)"),
		true, func(a, b float64) []float64 { return []float64{math.Exp(a), a - b*b/2} },
	},
	{
		"counts observed from an ODE", `
duration: 2
states: [{name: x, initial: 4, rate: "-a*x"}]` + outputs("series(poisson(b*x), 2)"),
		false, func(a, b float64) []float64 { return []float64{4 * b * math.Exp(-a), 4 * b * math.Exp(-2*a)} },
	},
}

func TestMeansAndTheirDerivativesAreUnbiased(t *testing.T) {
	const runs, a, b, step = 30_000, 0.6, 0.3, 1e-6
	for _, c := range means {
		t.Run(c.name, func(t *testing.T) {
			m := compile(t, c.model, "a", "b")
			answers := m.repeat(t, runs, a, b)
			if !m.Stochastic || m.Smooth != c.smooth || (answers.Scores.Rows == 0) != c.smooth || len(answers.Notes)+len(answers.Failures) > 0 {
				t.Fatalf("stochastic %v, smooth %v, %d scores, notes %v, %d failures", m.Stochastic, m.Smooth, answers.Scores.Rows, answers.Notes, len(answers.Failures))
			}
			// The last term allows for the steps of an SDE.
			check := func(what string, sample []float64, want float64) {
				mean, sd := stat.MeanStdDev(sample, nil)
				if limit := 4*sd/math.Sqrt(runs) + 1e-3; !(math.Abs(mean-want) <= limit) {
					t.Errorf("%s = %g, want %g ± %g", what, mean, want, limit)
				}
			}
			for o, want := range c.want(a, b) {
				name := m.Outputs[o].Name
				check(name, answers.Outputs.Column(o), want)
				check("d"+name+"/da", answers.Jacobians.Column(2*o), (c.want(a+step, b)[o]-c.want(a-step, b)[o])/(2*step))
				check("d"+name+"/db", answers.Jacobians.Column(2*o+1), (c.want(a, b+step)[o]-c.want(a, b-step)[o])/(2*step))
			}
		})
	}
}

func TestPathwiseDerivativesMatchFiniteDifferences(t *testing.T) {
	summaries := outputs("x", "peak(x)", "trough(x*t)", "mean(x)", "sd(x)", "series(x^2, 3)")
	for name, text := range map[string]string{
		"map": `
steps: 20
states: [{name: x, initial: b, next: "a*sin(x) - 0.3*lag + b*normal()"}, {name: lag, initial: x, next: x}]`,
		"SDE": `
duration: 3
states: [{name: x, initial: b, rate: "a*x - x^3 + cos(t)", noise: "b*(1 + tanh(x))"}]`,
	} {
		t.Run(name, func(t *testing.T) {
			m := compile(t, text+summaries, "a", "b")
			m.agrees(t, m.itself(t), []float64{0.6, 0.3}, 1e-6, 0, 1e-6)
		})
	}
}

// Each case marks, for every output, the derivatives by a and b that no run
// can estimate with an x.
func TestDerivativesThatWouldBeWrongAreBlankAndExplained(t *testing.T) {
	walk := `{name: x, initial: 0, next: "x + a + normal()"}`
	for _, c := range []struct {
		model, blanks, note string
		a                   float64
	}{
		{outputs("b*(uniform() < a)", "floor(b*normal())", "a"), "x. .x ..", "hard threshold", 0.5},
		{"steps: 3\nstates: [" + walk + `, {name: y, initial: b, next: "y + (x > 1)"}]` + outputs("x", "y", "peak_time(x)", "peak(x)"), ".. x. x. ..", "hard threshold", 0.5},
		{`duration: 1` + "\n" + `states: [{name: x, initial: 0, rate: "t < a", noise: 1}]` + outputs("x", "at(x, b)"), "x. xx", "hard threshold", 0.5},
		{`duration: 1` + "\n" + `states: [{name: x, initial: "normal()", rate: "t < a"}]` + outputs("x", "b*(x > 0)"), ".. x.", "hard threshold", 0.5},
		{outputs("binomial(4*a, b)"), "x.", "number of trials", 0.5},
		{outputs("bernoulli(a)*b"), "x.", "exactly 0 or 1", 1},
		{outputs("poisson(a)*b"), "x.", "exactly 0 or 1", 0},
		{outputs("sqrt(a) + b"), "x.", "infinite", 0},
		{`duration: 1` + "\n" + `states: [{name: x, initial: "sqrt(a)", rate: "b - x"}]` + outputs("x"), "x.", "infinite", 0},
	} {
		answers := compile(t, c.model, "a", "b").repeat(t, 1, c.a, 0.3)
		var marks []byte
		for _, d := range answers.Jacobians.Data {
			marks = append(marks, map[bool]byte{true: 'x', false: '.'}[math.IsNaN(d)])
		}
		if string(marks) != strings.ReplaceAll(c.blanks, " ", "") || len(answers.Failures) > 0 || !strings.Contains(strings.Join(answers.Notes, "\n"), c.note) {
			t.Errorf("%s\nblanks %s, want %s; notes %v; failures %v", c.model, marks, c.blanks, answers.Notes, answers.Failures)
		}
	}
	if compile(t, outputs("uniform() < a"), "a").Smooth {
		t.Error("a threshold on noise is called smooth")
	}
}
