package equations_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// closedForm is a model in a and b whose outputs are known exactly.
type closedForm struct {
	name, model string
	a, b        float64
	want        func(a, b float64) []float64
}

func checkClosedForms(t *testing.T, forms []closedForm) {
	t.Helper()
	for _, c := range forms {
		t.Run(c.name, func(t *testing.T) {
			want := func(p []float64) []float64 { return c.want(p[0], p[1]) }
			compile(t, c.model, "a", "b").agrees(t, want, []float64{c.a, c.b}, 1e-6, 1e-6, 2e-4)
			for _, order := range testkit.Size([]int{8}, []int{8, 5}) {
				compileAtOrder(t, order, c.model).agrees(t, want, []float64{c.a, c.b}, 1e-6, 1e-6, 2e-4)
			}
		})
	}
}

var closedForms = []closedForm{
	{
		"decay", `{duration: 3, states: [{name: x, initial: b, rate: "-a*x"}]}` + outputs("x", "mean(x)", "sd(x)", "at(x^2, 2*b)", "at(x*t, 1)", "at(x, 0)", "peak(x)", "trough(x)", "peak_time(-x)", "series(x, 3)/peak(x)"),
		0.7, 0.9, func(a, b float64) []float64 {
			mean, square := b*-math.Expm1(-3*a)/(3*a), b*b*-math.Expm1(-6*a)/(6*a)
			end := b * math.Exp(-3*a)
			return []float64{end, mean, math.Sqrt(square - mean*mean), b * b * math.Exp(-4*a*b), b * math.Exp(-a), b, b, end, 3, math.Exp(-a), math.Exp(-2 * a), math.Exp(-3 * a)}
		},
	},
	{
		"a peak between steps", `{duration: 30, states: [{name: x, initial: 1, rate: "-a*x"}, {name: y, initial: 0, rate: "a*x - b*y"}]}` + outputs("peak(y)", "peak_time(y)", "peak(t*x)", "peak_time(t*x)"),
		0.7, 0.2, func(a, b float64) []float64 {
			when := math.Log(a/b) / (a - b)
			return []float64{a / b * math.Exp(-a*when), when, 1 / (a * math.E), 1 / a}
		},
	},
	{
		"the first of equal peaks", `{duration: 60, states: [{name: x, initial: 0, rate: "v"}, {name: v, initial: b, rate: "-a^2*x"}]}` + outputs("peak(x)", "peak_time(x)", "trough(x)", "peak(abs(x))", "peak_time(-abs(x - b/2))"),
		0.8, 0.5, func(a, b float64) []float64 {
			return []float64{b / a, math.Pi / 2 / a, -b / a, b / a, math.Asin(a/2) / a}
		},
	},
	{
		"a start at equilibrium", `{duration: 50, states: [{name: x, initial: 0, rate: "a - 3*x + b*sin(t)"}]}` + outputs("x"),
		0, 0, func(a, b float64) []float64 { return []float64{a/3 + b*(3*math.Sin(50)-math.Cos(50))/10} },
	},
	{
		"tiny units", `{duration: 3, states: [{name: x, initial: "1e-20*b", rate: "-a*x*t"}]}` + outputs("1e20*x"),
		0.7, 0.9, func(a, b float64) []float64 { return []float64{b * math.Exp(-4.5*a)} },
	},
	{
		"a switch in time", `{duration: 2, states: [{name: x, initial: 1, rate: "t < a ? b*x : -x"}]}` + outputs("x", "peak(x)", "peak_time(x)"),
		0.7, 0.9, func(a, b float64) []float64 { return []float64{math.Exp(a*b - 2 + a), math.Exp(a * b), a} },
	},
	{
		"switches that coincide", `{duration: 2, states: [{name: x, initial: 0, rate: "(t < a) + 3*(t > b)"}]}` + outputs("x", "series(x, 4)"),
		0.7, 0.7, func(a, b float64) []float64 {
			return []float64{a + 3*(2-b), 0.5, a + 3*(1-b), a + 3*(1.5-b), a + 3*(2-b)}
		},
	},
	{
		"a switch on a stop", `{duration: 2, states: [{name: x, initial: 0, rate: "b*(t > 2*a)"}]}` + outputs("x", "0*at(x, 1)"),
		0.5, 0.7, func(a, b float64) []float64 { return []float64{b * (2 - 2*a), 0} },
	},
	{
		"a brief pulse", `{duration: 1000, states: [{name: x, initial: 0, rate: "500 + a < t < 501 + b"}]}` + outputs("x"),
		0.9, 0.1, func(a, b float64) []float64 { return []float64{1 + b - a} },
	},
	{
		"a smooth pulse", `{duration: 100, states: [{name: x, initial: 0, rate: "b*exp(-((t - 60)/a)^2)"}]}` + outputs("x"),
		0.3, 0.8, func(a, b float64) []float64 { return []float64{a * b * math.SqrtPi} },
	},
	{
		"a repeating dose", `{duration: 20, states: [{name: x, initial: 0, rate: "t % (6 + b) < a"}]}` + outputs("x", "mean(floor(t*b))"),
		0.5, 0.12, func(a, b float64) []float64 { return []float64{4 * a, (40 - 3/b) / 20} },
	},
	{
		"a switch in a state", `{duration: 4, states: [{name: x, initial: 1, rate: "x > b ? -a*x : -0.1"}]}` + outputs("x", "mean(x > b)", "peak(x < b ? 5*x : 0)"),
		0.7, 0.4, func(a, b float64) []float64 {
			when := -math.Log(b) / a
			return []float64{b - 0.1*(4-when), when / 4, 5 * b}
		},
	},
	{
		"a slow crossing at a high level", `{duration: 4, states: [{name: x, initial: 1e5, rate: "a"}, {name: y, initial: 0, rate: "x > 1e5 + b"}]}` + outputs("y"),
		0.5, 0.4, func(a, b float64) []float64 { return []float64{4 - b/a} },
	},
	{
		"a start on the threshold", `{duration: 2, states: [{name: x, initial: 0, rate: "x > 0 ? a : b"}, {name: z, initial: 0, rate: "z > 0"}]}` + outputs("x", "z"),
		0.5, 0.4, func(a, _ float64) []float64 { return []float64{2 * a, 0} },
	},
	{
		"a tank that runs dry", `{duration: 9, states: [{name: x, initial: b, rate: "x > 0 ? -a*sqrt(x) : 0"}]}` + outputs("x", "mean(x)"),
		0.5, 0.8, func(a, b float64) []float64 { return []float64{0, 2 * math.Pow(b, 1.5) / (27 * a)} },
	},
	{
		"a kink", `{duration: 3, states: [{name: x, initial: 1, rate: "-min(x, b)*a"}]}` + outputs("x"),
		0.9, 0.6, func(a, b float64) []float64 { return []float64{b * math.Exp(-3*a+(1-b)/b)} },
	},
	{
		"sliding, twice at once", `{duration: 5, states: [{name: x, initial: 1, rate: "-a*sign(x - b)"}, {name: y, initial: 0, rate: "(y < b) - y"}, {name: fuel, initial: 0, rate: "y < b"}]}` + outputs("x", "y", "fuel", "peak(y)", "peak_time(y)"),
		0.5, 0.3, func(_, b float64) []float64 {
			warm := -math.Log(1 - b)
			return []float64{b, b, warm + b*(5-warm), b, warm}
		},
	},
	{
		"sliding that ends", `{duration: 5, states: [{name: x, initial: 0.1, rate: "a*t - sign(x) + 0*b"}]}` + outputs("x"),
		0.5, 0.3, func(a, _ float64) []float64 { return []float64{a / 2 * (5 - 1/a) * (5 - 1/a)} },
	},
	{
		"stiff, forced and switched", `{duration: 3, states: [{name: x, initial: 0, rate: "-1e7*(x - sin(a*t)) + a*cos(a*t)"}, {name: y, initial: 0, rate: "x*(t > b)"}]}` + outputs("x", "y", "peak(x)", "peak_time(-(y - 1)^2)"),
		0.9, 0.6, func(a, b float64) []float64 {
			return []float64{math.Sin(3 * a), (math.Cos(a*b) - math.Cos(3*a)) / a, 1, math.Acos(math.Cos(a*b)-a) / a}
		},
	},
}

func TestODEsMatchClosedForms(t *testing.T) { checkClosedForms(t, closedForms) }

func TestPeakTimeAtEveryStiffness(t *testing.T) {
	for speed := 1e1; speed <= 1e7; speed *= 10 {
		m := compile(t, fmt.Sprintf("duration: 3\nstates: [{name: x, initial: 0, rate: %g*(sin(a*t) - x) + a*cos(a*t)}]", speed)+outputs("peak_time(x)"), "a")
		for _, a := range []float64{0.6, 0.75, 0.9} {
			got := m.repeat(t, 1, a)
			near(t, fmt.Sprint("time at speed ", speed), got.Outputs.At(0, 0), math.Pi/2/a, 1e-3)
			// It may be blank, with a note, once the state is far faster than a step.
			if d := got.Jacobians.At(0, 0); speed < 1e3 || !math.IsNaN(d) || len(got.Notes) == 0 {
				near(t, fmt.Sprint("derivative at speed ", speed), d, -math.Pi/2/(a*a), 1e-3)
			}
		}
	}
}

const robertson = `
define: {slow: "0.04*a*x", mixed: "1e4*b*y*z", fast: "3e7*y^2"}
states:
  - {name: x, initial: 1, rate: "mixed - slow"}
  - {name: y, initial: 0, rate: "slow - mixed - fast"}
  - {name: z, initial: 0, rate: "fast"}
`

const vanDerPol = `
duration: 2
states:
  - {name: x, initial: "2*b", rate: "v"}
  - {name: v, initial: 0, rate: "1e6*(a*(1 - x^2)*v - x)"}
`

// The references are those of Hairer and Wanner's test set for stiff solvers.
func TestStiffProblemsMatchPublishedValues(t *testing.T) {
	for _, c := range []struct {
		name, model string
		want        []float64
	}{
		{"Robertson", robertson + "duration: 1e11" + outputs("1e8*x", "1e14*y", "z"), []float64{2.083340149701255, 8.333360770334713, 0.999999979166505}},
		{"Van der Pol", vanDerPol + outputs("x", "v"), []float64{1.706167732170483, -0.8928097010247975}},
	} {
		m := compile(t, c.model, "a", "b")
		for o, got := range m.values(t, 1, 1) {
			near(t, fmt.Sprint(c.name, " output ", o), got, c.want[o], 2e-6)
		}
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	for name, text := range map[string]string{
		"Robertson":   robertson + "duration: 4000" + outputs("x", "1e5*y", "mean(z)", "1e5*peak(y)", "1e3*peak_time(y)"),
		"Van der Pol": vanDerPol + outputs("x", "v", "trough(x)", "at(x, 0.5*a)"),
		"a lockdown that holds infections at a level": `
duration: 200
define: {infections: "(I > 0.05*b ? 0.05 : 0.4*a)*S*I"}
states:
  - {name: S, initial: 0.999, rate: "-infections"}
  - {name: I, initial: 0.001, rate: "infections - 0.1*I"}` + outputs("S", "peak(I)", "peak_time(I)", "sd(I)", "mean(I > 0.01)"),
		"a random coefficient": `
duration: 2
states: [{name: k, initial: "a*exp(0.1*normal())", rate: 0}, {name: x, initial: "k + uniform()", rate: "-k*x^b"}]` + outputs("x", "series(x + b*normal(), 2)"),
	} {
		t.Run(name, func(t *testing.T) {
			m := compile(t, "tolerance: 1e-9"+text, "a", "b")
			m.agrees(t, m.itself(t), []float64{0.9, 0.8}, 2e-4, 1e-6, 2e-4)
		})
	}
}

// chain returns an ODE in which material passes down a line of states.
func chain(states, parameters int, fastest float64) (text string, names []string) {
	text = fmt.Sprint("duration: ", 0.3*float64(states)) + "\ntolerance: 1e-6\nstates:\n  - {name: x0, initial: 1, rate: \"-p0*x0\"}"
	flow := func(i int) string {
		if i == 5 {
			return fmt.Sprintf("%g*p5*x5", fastest)
		}
		return fmt.Sprintf("%d*p%d*x%d", min(i, 1)*3+1, i%parameters, i)
	}
	for i := 1; i < states; i++ {
		text += fmt.Sprintf("\n  - {name: x%d, initial: 0, rate: \"%s - %s\"}", i, flow(i-1), flow(i))
	}
	for i := range parameters {
		names = append(names, fmt.Sprint("p", i))
	}
	return text + outputs(fmt.Sprintf("100*x%d", states-1)), names
}

func TestManyStatesAndParameters(t *testing.T) {
	for _, c := range []struct {
		states, parameters int
		fastest            float64
	}{{100, 50, 4}, {30, 24, 1e6}} {
		text, names := chain(c.states, c.parameters, c.fastest)
		m, point := compile(t, text, names...), slices.Repeat([]float64{0.9}, c.parameters)
		points := rows.Of(point, point, point, point, point, point)
		checked := []int{0, 5, c.parameters - 1}
		for k, j := range checked {
			points.Row(2 * k)[j] += 1e-3
			points.Row(2*k + 1)[j] -= 1e-3
		}
		moved, a := m.batch(t, &sim.Batch{Points: points}).Outputs.Data, m.repeat(t, 1, point...)
		if a.Outputs.At(0, 0) < 0.1 {
			t.Fatalf("little reached the end of the chain: %v", a)
		}
		for k, j := range checked {
			near(t, "derivative by "+names[j], a.Jacobians.At(0, j), (moved[2*k]-moved[2*k+1])/2e-3, 1e-4)
		}
	}
}
