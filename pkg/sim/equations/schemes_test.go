package equations_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/space"
)

func compileAtOrder(t testing.TB, order int, text string) model {
	t.Helper()
	m := compile(t, text, "a", "b")
	equations.StartAtOrder(m.Simulator, order)
	return m
}

// spread makes runs all over the ranges of a and b.
func (m model) spread(t testing.TB, runs int, derivatives sim.Derivatives) *sim.Answers {
	t.Helper()
	return m.batch(t, &sim.Batch{Points: space.ScrambledSobol(runs, 2, 1), Seeds: numbered(runs), Derivatives: derivatives})
}

var nonStiff = []struct{ name, model string }{
	{"predators", `duration: 20, states: [{name: x, initial: 30, rate: "x*(0.5 + a - y/20)"}, {name: y, initial: 1, rate: "y*(x/20 - 0.5 - b)"}]}` + outputs("x", "y")},
	{"orbit", `duration: 20, define: {pull: "(0.9 + a/5)/sqrt(x^2 + y^2)^3"}, states: [{name: x, initial: 1, rate: u}, {name: y, initial: 0, rate: v}, ` +
		`{name: u, initial: 0, rate: "-pull*x"}, {name: v, initial: "0.6 + b/2", rate: "-pull*y"}]}` + outputs("x", "y")},
	{"genes", `duration: 40, define: {s: "5 + 20*a", n: "2 + b"}, states: [{name: x, initial: 1, rate: "s/(1 + z^n) - x"}, ` +
		`{name: y, initial: 0.1, rate: "s/(1 + x^n) - y"}, {name: z, initial: 0.1, rate: "s/(1 + y^n) - z"}]}` + outputs("x", "y")},
	{"peaks", `duration: 20, states: [{name: x, initial: 1, rate: v}, {name: v, initial: 0, rate: "3*a*(1 - x^2)*v - x + 2*b*sin(t)"}]}` + outputs("peak(x)", "sd(v)")},
	{"switches", `duration: 30, states: [{name: x, initial: 1, rate: v}, {name: v, initial: 0, rate: "-(1 + 2*a)*x - v*abs(v)/20 - 5*max(x - b/2, 0)"}]}` + outputs("x", "v")},
}

// medianError returns that of the rows, each relative to its largest value.
func medianError(got, want rows.Matrix) float64 {
	errors := make([]float64, want.Rows)
	for i := range errors {
		errors[i] = floats.Distance(got.Row(i), want.Row(i), math.Inf(1)) / floats.Norm(want.Row(i), math.Inf(1))
	}
	return report.Median(errors)
}

func TestOrderEightIsChosenAndNoLessAccurate(t *testing.T) {
	const runs = 16
	for _, c := range nonStiff {
		want := compileAtOrder(t, 5, "{tolerance: 1e-11, "+c.model).spread(t, runs, sim.Exact)
		low, chosen := compileAtOrder(t, 5, "{"+c.model).spread(t, runs, sim.Exact), compile(t, "{"+c.model, "a", "b").spread(t, runs, sim.Exact)
		if share := floats.Sum(chosen.Work) / floats.Sum(low.Work); share > 0.6 {
			t.Errorf("%s takes %.2f of the instructions of order 5", c.name, share)
		}
		for _, part := range [][3]rows.Matrix{{chosen.Outputs, low.Outputs, want.Outputs}, {chosen.Jacobians, low.Jacobians, want.Jacobians}} {
			if got, limit := medianError(part[0], part[2]), medianError(part[1], part[2]); !(got <= limit) {
				t.Errorf("%s is off by %.2g, and by %.2g at order 5", c.name, got, limit)
			}
		}
	}
}

func TestOrderFiveIsKeptWhereStopsSetTheSteps(t *testing.T) {
	text := `{duration: 3, states: [{name: x, initial: 1, rate: "-a*x^2"}]}` + outputs("series(x, 200)")
	if !slices.Equal(compile(t, text, "a", "b").spread(t, 4, sim.NoDerivatives).Work, compileAtOrder(t, 5, text).spread(t, 4, sim.NoDerivatives).Work) {
		t.Error("the runs were not made at order 5")
	}
}

// The small state needs a lower floor, which a run shows only at its end.
func TestLongStiffRunsAreMadeOnce(t *testing.T) {
	perTime := func(duration float64) float64 {
		m := compile(t, fmt.Sprint(`{duration: `, duration, `, states: [{name: x, initial: 2, rate: "1e6*(2 + sin((10 + a)*t) - x)"}, {name: y, initial: 0, rate: "1e-12*x - y"}]}`, outputs("y")), "a", "b")
		return floats.Sum(m.spread(t, 4, sim.NoDerivatives).Work) / duration
	}
	near(t, "the work of a long run over that of a short one", perTime(500)/perTime(20), 1, 0.3)
}

// Each case has a feature that only a few of its runs put in an awkward place within a step.
func TestLongStepsHideNothing(t *testing.T) {
	// x is cos(t − phase).
	wave := func(phase string) string {
		return fmt.Sprintf(`{name: x, initial: "cos(%s)", rate: v}, {name: v, initial: "sin(%[1]s)", rate: "-x"}`, phase)
	}
	for _, c := range []struct {
		name, model string
		want        func(a, b float64) float64
		tolerance   float64
	}{
		{"a threshold that is grazed", `{duration: 12.566370614359172, states: [` + wave("6*b") + `]}` + outputs("integral(x > 1 - 10^(-2 - 4*a))"),
			func(a, _ float64) float64 { return 4 * math.Acos(1-math.Pow(10, -2-4*a)) }, 1e-4},
		{"a small rise in a fall", `{duration: 3, states: [` + wave("2*b/100^a") + `, {name: y, initial: 1, rate: "x - cos(1/100^a)"}]}` + outputs("peak(y)"),
			func(a, b float64) float64 {
				w := math.Pow(100, -a)
				return 1 + max(0, math.Sin(w)+math.Sin(2*b*w)-math.Cos(w)*(w+2*b*w))
			}, 1e-7},
		{"a weak and narrow bump", `{duration: 100, states: [{name: c, initial: 0, rate: 1}, {name: y, initial: 1, rate: "1e-4*1000^a*exp(-((c - 30 - 40*b)*1000^a)^2)"}]}` + outputs("y"),
			func(_, _ float64) float64 { return 1 + 1e-4*math.SqrtPi }, 1e-6},
	} {
		for _, order := range []int{5, 8} {
			points := space.ScrambledSobol(1024, 2, 1)
			for run, got := range compileAtOrder(t, order, c.model).spread(t, points.Rows, sim.NoDerivatives).Outputs.Data {
				near(t, fmt.Sprint(c.name, " at order ", order, " and ", points.Row(run)), got, c.want(points.At(run, 0), points.At(run, 1)), c.tolerance)
			}
		}
	}
}

// A step often ends as high as such a peak, to within rounding.
func TestTheTimeOfAFlatPeakHasItsDerivative(t *testing.T) {
	for _, order := range []int{5, 8} {
		m := compileAtOrder(t, order, `{duration: 4, states: [{name: x, initial: 1, rate: "1e-4*cos(t - a)"}, {name: y, initial: 1, rate: "cos((2 + 20*b)*t)"}]}`+outputs("peak_time(x)", "y"))
		for _, got := range m.spread(t, 256, sim.Exact).Jacobians.Column(0) {
			near(t, fmt.Sprint("the derivative at order ", order), got, 1, 1e-2)
		}
	}
}

// BenchmarkOrders sets the two explicit schemes side by side, with derivatives.
func BenchmarkOrders(b *testing.B) {
	const runs = 1024
	for _, c := range nonStiff {
		want := compileAtOrder(b, 5, "{tolerance: 1e-12, "+c.model).spread(b, runs, sim.Exact)
		for _, order := range []int{5, 8} {
			b.Run(fmt.Sprint(c.name, "/", order), func(b *testing.B) {
				m := compileAtOrder(b, order, "{"+c.model)
				got := m.spread(b, runs, sim.Exact)
				for b.Loop() {
					m.spread(b, runs, sim.Exact)
				}
				b.ReportMetric(float64(b.N*runs)/b.Elapsed().Seconds(), "runs/s")
				b.ReportMetric(1e9*medianError(got.Jacobians, want.Jacobians), "error/1e-9")
			})
		}
	}
}
